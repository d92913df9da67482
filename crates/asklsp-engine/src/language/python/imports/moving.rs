//! Mends Python's import statements after a move.
//!
//! A variable that an import sets keeps its name, by `as` if need be, so that its uses and whoever
//! imports it in turn stay as they are. Only `import a.b` has no such form, and its uses change.

use asklsp_text::Span;
use indexmap::IndexMap;

use super::{
    modules::{Modules, is_init, module_path},
    respelling::{Meaning, Speller},
    statements::{self, Name, Statement},
    strings, uses,
};
use crate::language::imports::{Code, Companions, Mending, Move, Resolver, Tree, paths};

/// A module and its stub stay together, and a new folder is a package where its like are.
pub(super) fn companions(tree: &dyn Tree, from: &str, to: &str) -> Companions {
    let mut companions = Companions::default();
    let modules = Modules::new(tree);
    if !module_path(from).map_or(modules.exists(from), |_| tree.has_file(from)) {
        return companions;
    }

    let twin = |name: &str| match paths::extension(name) {
        "py" => Some(format!("{name}i")),
        "pyi" => Some(name.trim_end_matches('i').to_owned()),
        _ => None,
    };
    let twins = twin(from).zip(twin(to));
    companions.moves.extend(twins.filter(|(old, _)| tree.has_file(old) && !tree.is_ignored(old)));

    let new_folders: Vec<_> =
        paths::ancestors(to).take_while(|folder| !tree.has_folder(folder)).collect();
    let holder = paths::folder(new_folders.last().unwrap_or(&to));
    let comes_from_a_package = modules.is_package(paths::folder(from)) || modules.is_package(from);
    let has_packages = modules.is_package(holder) || comes_from_a_package;
    for folder in
        new_folders.into_iter().filter(|folder| has_packages && paths::file_name(folder) != "src")
    {
        if !(is_init(to) && folder == paths::folder(to)) {
            companions.empty_files.push(paths::child(folder, "__init__.py"));
        }
    }
    companions
}

pub(super) fn mend(moved: &Move, mending: &mut Mending) {
    let speller = Speller::new(moved);
    for name in moved.concerned_sources().into_iter().filter(|name| is_concerned(&speller, name)) {
        let Some(code) = moved.before.code(name) else { continue };
        let statements = statements::read(&code);
        let mut file =
            FileMender { speller: &speller, name, code: &code, statements: &statements, mending };

        for statement in &statements {
            match &statement.from {
                Some(from) => file.mend_from_import(statement, from),
                None => statement.names.iter().for_each(|module| file.mend_plain_import(module)),
            }
        }
        uses::mend(&mut file);
    }
    strings::mend(&speller, mending);
}

/// Whether a file moves or imports what does, rather than merely has its name as a word.
fn is_concerned(speller: &Speller, name: &str) -> bool {
    let moved = speller.moved;
    let written = moved.before.written(name);
    let mut imports = written.iter().flat_map(|written| &written.imports);
    moved.moves(name)
        || imports.any(|import| {
            let found = speller.before.resolve(name, import);
            // A namespace package has no file of its own.
            let is_namespace =
                found.files.is_empty() && speller.meaning(name, &import.module).is_some();
            is_namespace
                || found.files.iter().chain(&found.on_the_way).any(|file| moved.moves(file))
        })
}

pub(super) struct FileMender<'a> {
    pub speller: &'a Speller<'a>,
    pub name: &'a str,
    pub code: &'a Code,
    pub statements: &'a [Statement],
    pub mending: &'a mut Mending,
}

impl FileMender<'_> {
    /// The name for the module at `path`, in place of one at `span`. Any doubt about it is told.
    fn spell(&mut self, span: Span, path: &str, old: &Meaning) -> Option<String> {
        let name = self.speller.spell(self.name, path, old);
        let changes = name.as_deref() != Some(self.code.slice(span));

        // Only a script's own folder is on `sys.path` without being the top of a project.
        let is_top = old.start.is_empty() || self.speller.before.is_project_root(&old.start);
        let text = self.code.as_str();
        let is_script = !is_top || text.contains("__main__") || text.starts_with("#!");

        let reason = if name.is_none() {
            "The new path cannot be imported from these lines."
        } else if changes && old.is_guess {
            "Only `sys.path` can tell whether these imports mean what moves."
        } else if is_script && self.speller.leaves_script_folder(self.name, old) {
            "Run as a script, this file would no longer have that module in its own folder."
        } else {
            return name;
        };
        self.mending.doubt(self.name, span.start, reason);
        name
    }

    fn is_affected(&self, module: &str) -> bool {
        self.speller.moved.moves(self.name) || self.speller.new_module(module) != module
    }

    fn mend_plain_import(&mut self, module: &Name) {
        let old = self.speller.meaning(self.name, &module.dotted);
        let Some(old) = old.filter(|old| self.is_affected(&old.module)) else { return };
        let new_module = self.speller.new_module(&old.module);
        let Some(new) = self.spell(module.span, &new_module, &old) else { return };

        let needs_alias =
            module.alias.is_none() && !uses::spells_in_full(self.statements, module.bound());
        if new != module.dotted && needs_alias {
            self.mending.replace(self.name, module.span, format!("{new} as {}", module.dotted));
        } else if new != module.dotted {
            self.mending.replace(self.name, module.span, new);
        }
    }

    fn mend_from_import(&mut self, statement: &Statement, from: &Name) {
        let Some(old) = self.speller.meaning(self.name, &from.dotted) else {
            return self.mend_unknown_relative(from);
        };

        // The names, by the module that each would come from, with what it is called there.
        let mut groups = IndexMap::<String, Vec<(&Name, String)>>::new();
        let mut is_affected = self.is_affected(&old.module);
        for name in &statement.names {
            let (source, new_name) = match self.speller.submodule(&old.module, &name.dotted) {
                Some(submodule) => {
                    is_affected |= self.is_affected(&submodule);
                    let new = self.speller.new_module(&submodule);
                    (paths::folder(&new).to_owned(), paths::file_name(&new).to_owned())
                }
                None => (self.speller.new_module(&old.module), name.dotted.clone()),
            };
            groups.entry(source).or_default().push((name, new_name));
        }
        if !is_affected {
            return;
        }

        let mut spelled = Vec::new();
        for (source, names) in groups {
            let Some(source) = self.spell(from.span, &source, &old) else { return };
            spelled.push((source, names));
        }
        // The statement is kept for the names that need the least change.
        spelled.sort_by_key(|(source, _)| (*source != from.dotted, source.is_empty()));
        self.rewrite(statement, from, &spelled);
    }

    fn rewrite(
        &mut self,
        statement: &Statement,
        from: &Name,
        groups: &[(String, Vec<(&Name, String)>)],
    ) {
        let Some(((source, names), others)) = groups.split_first() else { return };
        if source.is_empty() {
            return self.mending.replace(self.name, statement.span, new_statement(source, names));
        }

        if *source != from.dotted {
            self.mending.replace(self.name, from.span, source);
        }
        for (name, new_name) in names.iter().filter(|(name, new_name)| name.dotted != *new_name) {
            self.mending.replace(self.name, name.whole(), name.imported_as(new_name));
        }
        if others.is_empty() {
            return;
        }

        let items: Vec<_> = statement.names.iter().map(Name::whole).collect();
        let leaving = others.iter().flat_map(|(_, names)| names).map(|(name, _)| name.whole());
        self.mending.remove_items(self.name, &items, &leaving.collect::<Vec<_>>());

        self.add_before(
            statement,
            others.iter().map(|(source, names)| new_statement(source, names)),
        );
    }

    /// New statements go first, so that a comment stays with the old one.
    pub fn add_before(&mut self, statement: &Statement, added: impl Iterator<Item = String>) {
        let starts_line = self.code.line_before(statement.span.start).trim().is_empty();
        let separator =
            if starts_line { self.code.break_after(statement.span) } else { "; ".into() };
        let text: String = added.map(|added| added + &separator).collect();
        if !text.is_empty() {
            self.mending.insert(self.name, statement.span.start, text);
        }
    }

    /// A module that is not in the tree, such as a compiled one, is still meant to be at that path.
    fn mend_unknown_relative(&mut self, from: &Name) {
        let rest = from.dotted.trim_start_matches('.');
        let Some(levels_up) = (from.dotted.len() - rest.len()).checked_sub(1) else { return };
        let Some(start) = paths::ancestors(self.name).nth(levels_up) else { return };

        let module = paths::child(start, &rest.replace('.', "/"));
        let new_module = self.speller.moved.new_path(&module);
        let old = Meaning { module, start: start.to_owned(), is_relative: true, is_guess: false };
        if self.speller.moved.moves(self.name)
            && let Some(new) = self.spell(from.span, &new_module, &old)
        {
            self.mending.respell(self.name, self.code, from.span, &new);
        }
    }
}

/// A module at the top has the empty `source`.
fn new_statement(source: &str, names: &[(&Name, String)]) -> String {
    let names: Vec<_> = names.iter().map(|(name, new_name)| name.imported_as(new_name)).collect();
    if source.is_empty() {
        format!("import {}", names.join(", "))
    } else {
        format!("from {source} import {}", names.join(", "))
    }
}
