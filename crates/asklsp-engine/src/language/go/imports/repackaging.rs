//! Moves one Go file to another package, where its names need another qualifier or none.
//!
//! Names are matched by spelling. One that is qualified wrongly, such as a local variable, does
//! not compile, so the proof finds it.

use std::collections::BTreeSet;

use asklsp_text::{Span, words};

use super::{ImportSpec, Packages, import_specs, is_test};
use crate::language::imports::{Code, Mending, Move, Tree, paths};

struct Package<'a> {
    folder: &'a str,
    name: String,
    import_path: String,
}

pub(super) fn mend(moved: &Move, before: &Packages, after: &Packages, mending: &mut Mending) {
    let tree = &*moved.before;
    let Some(code) = tree.code(moved.from) else { return };
    let Some(clause) = code.syntax.package else { return };

    let own_name = code.slice(clause);
    let package = |folder, name: String, packages: &Packages| {
        Some(Package { folder, name, import_path: packages.import_path(folder)? })
    };
    let old = package(paths::folder(moved.from), own_name.to_owned(), before);
    let new = package(paths::folder(moved.to), new_package_name(moved, &code, own_name), after);
    let Some((old, new)) = old.zip(new) else {
        return mending.doubt(moved.from, clause.start, "The package would be in no Go module.");
    };
    mending.respell(moved.from, &code, clause, &new.name);

    let mates = files_of(tree, &old).into_iter().filter(|name| *name != moved.from);
    let mates: Vec<_> = mates.filter_map(|name| Some((name, tree.code(name)?))).collect();
    let leaving = declared_names(&code);
    let staying = mates.iter().flat_map(|(_, mate)| declared_names(mate)).collect();

    let mut own = FileMender { name: moved.from, code: &code, mending };
    own.doubt_initialisers();
    own.qualify(&staying, &old);
    own.requalify(&new, None, None);
    for (name, code) in &mates {
        FileMender { name, code, mending }.qualify(&leaving, &new);
    }

    for name in tree.sources().into_iter().filter(|name| *name != moved.from) {
        let imports = tree.written(name);
        let mut imports = imports.iter().flat_map(|written| &written.imports);
        if imports.any(|import| import.module == old.import_path)
            && let Some(code) = tree.code(name)
        {
            let is_new_mate = files_of(tree, &new).contains(&name);
            let mut importer = FileMender { name, code: &code, mending };
            importer.requalify(&old, Some(&leaving), (!is_new_mate).then_some(&new));
        }
    }
}

/// That of the files which are there, else the folder's.
fn new_package_name(moved: &Move, code: &Code, own_name: &str) -> String {
    let folder = paths::folder(moved.to);
    let mut neighbours = moved.before.files_in(folder);
    neighbours.sort_by_key(|name| is_test(name));
    let known = neighbours.iter().find_map(|name| moved.before.written(name)?.package.clone());

    let name = match &known {
        Some(name) => name.trim_end_matches("_test").to_owned(),
        None if folder.is_empty() || declared_names(code).contains("main") => {
            return own_name.into();
        }
        None => paths::file_name(folder).replace(|letter| !words::is_word_char(letter), ""),
    };
    if is_test(moved.to) && own_name.ends_with("_test") { name + "_test" } else { name }
}

fn files_of<'a>(tree: &'a dyn Tree, package: &Package) -> Vec<&'a str> {
    let mut files = tree.files_in(package.folder);
    files.retain(|name| {
        let written = tree.written(name).filter(|_| !tree.is_ignored(name));
        written.is_some_and(|written| written.package.as_ref() == Some(&package.name))
    });
    files
}

fn declared_names(code: &Code) -> BTreeSet<String> {
    let symbols = code.syntax.symbols.iter();
    let top_level = symbols.filter(|symbol| symbol.parent.is_none() && symbol.owner.is_none());
    let names = top_level.map(|symbol| symbol.name.to_string());
    names.filter(|name| name != "_" && name != "init").collect()
}

struct FileMender<'a> {
    name: &'a str,
    code: &'a Code,
    mending: &'a mut Mending,
}

impl FileMender<'_> {
    fn doubt_initialisers(&mut self) {
        for symbol in &self.code.syntax.symbols {
            if &*symbol.name == "init" && symbol.owner.is_none() && symbol.parent.is_none() {
                let reason = "This `init` would run only where the new package is imported.";
                self.mending.doubt(self.name, symbol.name_span.start, reason);
            }
        }
    }

    /// Puts the package before each use of names that were the file's own package's.
    fn qualify(&mut self, names: &BTreeSet<String>, package: &Package) {
        for method in &self.code.syntax.symbols {
            if method.owner.as_deref().is_some_and(|receiver| names.contains(receiver)) {
                let reason = "These methods would be in another package than their type.";
                self.mending.doubt(self.name, method.name_span.start, reason);
            }
        }

        let own_names = declared_names(self.code);
        let mut is_used = false;
        for name in names.difference(&own_names) {
            for word in self.code.unqualified(name).filter(|word| is_use(self.code, *word)) {
                if name.starts_with(char::is_uppercase) && package.name != "main" {
                    self.mending.insert(self.name, word.start, format!("{}.", package.name));
                    is_used = true;
                } else {
                    let reason = "These names would be private to another package.";
                    self.mending.doubt(self.name, word.start, reason);
                }
            }
        }
        if is_used {
            self.add_import(package);
        }
    }

    /// Makes the uses of `names` in the package `from`, or of all its names, uses of the package
    /// `to`. That is `None` for the file's own.
    fn requalify(
        &mut self,
        from: &Package,
        names: Option<&BTreeSet<String>>,
        to: Option<&Package>,
    ) {
        let Some(spec) = self.import_of(from) else { return };
        let qualifier = spec.alias.map_or(from.name.as_str(), |alias| self.code.slice(alias));
        if matches!(qualifier, "." | "_") {
            let reason =
                "These imports use a package that a file leaves or joins, without naming it.";
            return self.mending.doubt(self.name, spec.path.start, reason);
        }

        let uses = self.code.unqualified(qualifier).filter_map(|word| {
            let has_dot = self.code.masked[word.end as usize..].starts_with('.');
            Some((word, words::at(&self.code.masked, word.end + 1).filter(|_| has_dot)?))
        });
        let (changing, others): (Vec<_>, Vec<_>) = uses.partition(|(_, member)| {
            names.is_none_or(|names| names.contains(self.code.slice(*member)))
        });
        if changing.is_empty() {
            return;
        }

        let known_alias =
            to.and_then(|to| self.import_of(to)?.alias).map(|alias| self.code.slice(alias));
        let prefix =
            to.map(|to| format!("{}.", known_alias.unwrap_or(&to.name))).unwrap_or_default();
        for (word, member) in changing {
            let span = Span { start: word.start, end: member.start };
            self.mending.respell(self.name, self.code, span, &prefix);
        }

        let missing = to.filter(|to| self.import_of(to).is_none());
        match missing {
            Some(to) if others.is_empty() => {
                let quoted = format!("\"{}\"", to.import_path);
                self.mending.replace(self.name, spec.whole(), quoted);
            }
            Some(to) => self.add_import(to),
            None if others.is_empty() => self.remove_import(&spec),
            None => {}
        }
    }

    fn import_of(&self, package: &Package) -> Option<ImportSpec> {
        let mut specs = import_specs(self.code).into_iter();
        specs.find(|spec| self.code.slice(spec.path) == package.import_path)
    }

    fn add_import(&mut self, package: &Package) {
        let quoted = format!("\"{}\"", package.import_path);
        let line_break = self.code.line_break();

        let specs = import_specs(self.code);
        let is_in_group =
            |spec: &&ImportSpec| self.code.line_before(spec.whole().start).trim().is_empty();
        if let Some(last) = specs.iter().rfind(is_in_group) {
            let text = self.code.break_after(last.whole()) + &quoted;
            return self.mending.insert(self.name, self.code.line_at(last.path.end).end, text);
        }

        let Some(clause) = self.code.syntax.package else { return };
        let text = format!("{line_break}{line_break}import {quoted}");
        self.mending.insert(self.name, self.code.line_at(clause.end).end, text);
    }

    fn remove_import(&mut self, spec: &ImportSpec) {
        let mut declarations = self.code.syntax.imports.iter().copied();
        let is_alone = |declaration: &Span| {
            let specs = import_specs(self.code);
            specs.iter().filter(|other| declaration.covers(other.path)).count() == 1
        };
        let declaration = declarations.find(|declaration| declaration.covers(spec.path));
        let span = declaration.filter(is_alone).unwrap_or(spec.whole());
        self.mending.replace(self.name, self.code.with_its_lines(span), "");
    }
}

/// Whether a word can be a package-level name, rather than a field, a key or a local variable.
fn is_use(code: &Code, word: Span) -> bool {
    let after = code.masked[word.end as usize..].trim_start_matches(' ');
    let is_case = code.line_before(word.start).trim_start().starts_with("case ");
    // An embedded field is named after its type.
    let is_declared =
        code.syntax.declared_at(word.start).is_some() && !after.starts_with(['\r', '\n']);
    let is_clause = code.syntax.package == Some(word) || code.syntax.is_import(word.start);
    !is_declared && !is_clause && (is_case || !after.starts_with(':')) && !is_shadowed(code, word)
}

/// Whether its function has a variable or a parameter of that name, by that line.
fn is_shadowed(code: &Code, word: Span) -> bool {
    let mut symbols = code.syntax.symbols.iter();
    let Some(function) =
        symbols.find(|symbol| symbol.span.covers(word) && symbol.kind.is_callable())
    else {
        return false;
    };

    let text = &code.masked[function.span.start as usize..word.end as usize];
    words::occurrences(text, code.slice(word)).any(|earlier| {
        let earlier = earlier.shifted(function.span.start);
        let after = code.line_after(earlier.end);
        let after_names =
            after.trim_start_matches(|next| matches!(next, ',' | ' ') || words::is_word_char(next));
        let before = code.line_before(earlier.start).trim_end();
        let is_parameter = function.signature.covers(earlier)
            && before.ends_with(['(', ','])
            && after.starts_with(' ');
        is_parameter || before.ends_with("var") || after_names.starts_with(":=")
    })
}
