//! Mends the names of modules in strings and in configuration, such as `mock.patch("a.b.f")`.

use asklsp_text::{Span, words};

use super::{
    modules::{is_init, module_path},
    respelling::{Meaning, Speller},
};
use crate::language::imports::{Code, Context, ImportForm, Mending, paths};

const MAY_NAME_IT: &str = "These lines may name a module that moves.";

pub(super) fn mend(speller: &Speller, mending: &mut Mending) {
    let moved = speller.moved;
    for name in moved.concerned_sources() {
        mend_dynamic_imports(speller, name, mending);
    }

    let module = module_path(moved.from).unwrap_or(moved.from);
    if !speller.before.exists(module) || speller.new_module(module) == module {
        return;
    }
    for name in moved.mentioning {
        let Some(code) = moved.before.code(name) else { continue };
        let written = moved.before.written(name);
        let imports = written.iter().flat_map(|written| &written.imports);
        let imports: Vec<_> =
            imports.filter(|import| import.form != ImportForm::Computed).collect();

        for word in words::occurrences(code.as_str(), paths::file_name(module)) {
            let context = Context::at(name, &code, word.start);
            let is_python_code = written.is_some() && !code.syntax.is_prose(word.start);
            if context != Context::Code
                && !is_python_code
                && !imports.iter().any(|import| import.span.covers(word))
            {
                Mention { speller, name, code: &code, context, module, word }.mend(mending);
            }
        }
    }
}

fn mend_dynamic_imports(speller: &Speller, name: &str, mending: &mut Mending) {
    let Some(written) = speller.moved.before.written(name) else { return };
    for import in written.imports.iter().filter(|import| import.form == ImportForm::Dynamic) {
        let Some(old) = speller.meaning(name, &import.module) else { continue };
        let new = speller.spell(name, &speller.new_module(&old.module), &old);
        if new.as_ref() == Some(&import.module) {
            continue;
        }

        // A name that was put together from two arguments is longer than its span.
        let is_whole = import.span.range().len() == import.module.len();
        match new.filter(|_| is_whole && !old.is_guess) {
            Some(new) => mending.replace(name, import.span, new),
            None => mending.doubt(name, import.span.start, MAY_NAME_IT),
        }
    }
}

/// The last name of the module that moves, somewhere outside code.
struct Mention<'a> {
    speller: &'a Speller<'a>,
    name: &'a str,
    code: &'a Code,
    context: Context,
    module: &'a str,
    word: Span,
}

impl Mention<'_> {
    fn mend(&self, mending: &mut Mending) {
        let dotted =
            self.code.widen(self.word, |letter| letter == '.' || words::is_word_char(letter));
        let span = Span { start: dotted.start, end: self.word.end };
        let before = self.code.line_before(span.start);
        let after = self.code.line_after(span.end);
        if before.ends_with(['/', '-', '\\'])
            || after.starts_with(['/', '-'])
            || after.starts_with(".py")
        {
            return;
        }

        let is_doctest = before.trim_start().starts_with(">>>") && self.name.ends_with(".py");
        let is_documentation = self.context == Context::Documentation && !is_doctest;
        if !is_documentation && span == self.word && self.is_listed_by_its_package(before) {
            return mending.doubt(self.name, self.word.start, MAY_NAME_IT);
        }
        let old = self.speller.meaning(self.name, self.code.slice(span));
        let Some(old) = old.filter(|old| old.module == self.module && !old.is_relative) else {
            return;
        };

        let is_qualified = span != self.word;
        let member = after
            .strip_prefix(['.', ':'])
            .and_then(|rest| Some(&rest[words::at(rest, 0)?.range()]));
        let has_member = member.map(|member| self.has_member(member));
        let keyword = before.trim_end().rsplit([' ', '"', '\'']).next();
        let is_imported = before.ends_with(' ') && matches!(keyword, Some("-m" | "import"))
            || keyword == Some("from") && after.starts_with(" import ");
        let is_named = is_imported || has_member.unwrap_or(is_qualified);

        if is_documentation {
            if is_named {
                mending.note_document(self.name);
            }
        } else if is_named && self.is_certain(&old, keyword) {
            match self.speller.spell(self.name, &self.speller.new_module(self.module), &old) {
                Some(new) => mending.respell(self.name, self.code, span, &new),
                None => mending.doubt(self.name, span.start, MAY_NAME_IT),
            }
        } else if is_named || is_qualified || self.is_a_setting(&old) {
            mending.doubt(self.name, span.start, MAY_NAME_IT);
        }
    }

    /// An `import` in a string sets a variable, whose uses would have to follow.
    fn is_certain(&self, old: &Meaning, keyword: Option<&str>) -> bool {
        let package = paths::folder(self.module);
        let is_hidden = self.speller.submodule(package, paths::file_name(self.module)).is_none();
        !old.is_guess && !is_hidden && keyword != Some("import")
    }

    fn has_member(&self, member: &str) -> bool {
        let files = self.speller.before.files_of(self.module).iter();
        let mut codes = files.filter_map(|file| self.speller.moved.before.code(file));
        self.speller.before.exists(&paths::child(self.module, member))
            || codes.any(|code| code.unqualified(member).next().is_some())
    }

    /// A top package's bare name, as in `INSTALLED_APPS` or a project's list of packages.
    fn is_a_setting(&self, old: &Meaning) -> bool {
        let before = self.code.line_before(self.word.start).trim_end_matches(['"', '\'']).trim();
        let is_in_a_list = before.is_empty() || before.ends_with(['[', ',']);
        let is_project_file = matches!(paths::stem(self.name), "setup" | "pyproject");
        !old.is_guess
            && !self.speller.before.files_of(self.module).is_empty()
            && self.code.is_whole_string(self.word)
            && is_in_a_list
            && (is_project_file
                || self.speller.before.is_package(self.module) && self.name.ends_with(".py"))
    }

    /// `from package import name` in a string or a notebook, or the name in the package's `__all__`.
    fn is_listed_by_its_package(&self, before: &str) -> bool {
        let package = paths::folder(self.module);
        if is_init(self.name) && paths::folder(self.name) == package {
            let name = self.code.slice(self.word);
            return self.code.is_whole_string(self.word)
                && self.speller.binding_in(package, name).is_none();
        }

        let from = before.rsplit_once("from ").and_then(|(_, rest)| rest.split_once(" import "));
        let from = from.and_then(|(from, _)| self.speller.meaning(self.name, from.trim()));
        from.is_some_and(|from| from.module == package)
    }
}
