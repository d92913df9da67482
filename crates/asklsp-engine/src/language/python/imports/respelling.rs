//! The name that a module has after a move, to the file that imports it.

use std::cell::RefCell;

use asklsp_text::words;
use foldhash::HashMap;

use super::{
    modules::{Modules, is_init, module_path},
    statements,
};
use crate::language::imports::{Move, paths};

pub(super) struct Speller<'a> {
    pub moved: &'a Move<'a>,
    pub before: Modules<'a>,
    after: Modules<'a>,
    /// By package.
    bindings: RefCell<HashMap<String, Bindings>>,
}

/// The names that an `__init__.py` sets, each with whether it is the submodule of that name.
type Bindings = HashMap<String, bool>;

/// What a written name meant before the move.
#[derive(Clone)]
pub(super) struct Meaning {
    /// The module's path.
    pub module: String,
    /// The folder at which the name started.
    pub start: String,
    pub is_relative: bool,
    pub is_guess: bool,
}

impl<'a> Speller<'a> {
    pub fn new(moved: &'a Move<'a>) -> Speller<'a> {
        Speller {
            moved,
            before: Modules::new(&*moved.before),
            after: Modules::new(&*moved.after),
            bindings: RefCell::default(),
        }
    }

    /// `None` unless all of `written` is a module of the workspace.
    pub fn meaning(&self, file: &str, written: &str) -> Option<Meaning> {
        let (roots, dotted) = self.before.start_of(file, written);
        roots.folders.iter().find_map(|start| {
            let module = paths::join(start, &dotted.replace('.', "/"))?;
            self.before.exists(&module).then(|| Meaning {
                module,
                start: start.to_string(),
                is_relative: written.starts_with('.'),
                is_guess: roots.is_guess,
            })
        })
    }

    pub fn new_module(&self, module: &str) -> String {
        match self.before.files_of(module).first() {
            Some(file) => {
                let new_file = self.moved.new_path(file);
                module_path(&new_file).unwrap_or(&new_file).to_owned()
            }
            None => self.moved.new_path(module),
        }
    }

    /// The module that is the attribute `name` of a package. `None` if there is none, or if the
    /// package gives that name to something else, as `from .fee import fee` does.
    pub fn submodule(&self, package: &str, name: &str) -> Option<String> {
        let module = Some(paths::child(package, name)).filter(|path| self.before.exists(path))?;
        let is_hidden = self.binding_in(package, name).is_some_and(|is_module| !is_module);
        (!is_hidden).then_some(module)
    }

    /// If a package's `__init__.py` sets this name itself, whether to the submodule of that name.
    pub fn binding_in(&self, package: &str, name: &str) -> Option<bool> {
        let mut known = self.bindings.borrow_mut();
        let bindings =
            known.entry(package.to_owned()).or_insert_with(|| self.read_bindings(package));
        bindings.get(name).copied()
    }

    fn read_bindings(&self, package: &str) -> Bindings {
        let mut bindings = Bindings::default();
        let Some(init) = self.before.files_of(package).iter().find(|file| is_init(file)) else {
            return bindings;
        };
        let Some(code) = self.moved.before.code(init) else { return bindings };

        let mut statements = statements::read(&code);
        statements.retain(|statement| code.syntax.enclosing(statement.span.start).is_none());
        for statement in statements {
            let from = statement.from.and_then(|from| self.meaning(init, &from.dotted));
            let is_from_here = from.is_some_and(|from| from.module == package);
            for name in &statement.names {
                bindings
                    .insert(name.bound().to_owned(), is_from_here && name.dotted == name.bound());
            }
        }

        let declared = code.syntax.symbols.iter().filter(|symbol| symbol.parent.is_none());
        bindings.extend(declared.map(|symbol| (symbol.name.to_string(), false)));
        bindings
    }

    /// The name by which `file` would import the module at `path`, in the style of `old`.
    pub fn spell(&self, file: &str, path: &str, old: &Meaning) -> Option<String> {
        let new_file = self.moved.new_path(file);
        let relative = old.is_relative.then(|| self.relative_name(&new_file, path, old)).flatten();
        let name = relative.or_else(|| self.absolute_name(&new_file, path, old))?;

        let is_identifier = |part: &str| {
            part.chars().all(words::is_word_char)
                && !part.starts_with(|first: char| first.is_ascii_digit())
        };
        name.split('.').all(is_identifier).then_some(name)
    }

    /// A relative import cannot climb out of its top package.
    fn relative_name(&self, file: &str, path: &str, old: &Meaning) -> Option<String> {
        let mut folders = paths::ancestors(file).enumerate();
        let (levels_up, shared, rest) =
            folders.find_map(|(up, folder)| Some((up, folder, paths::inside(path, folder)?)))?;

        let old_start = self.moved.new_path(&old.start);
        let is_within_old_start = paths::inside(shared, &old_start).is_some();
        (self.after.is_in_package(shared) || is_within_old_start)
            .then(|| ".".repeat(levels_up + 1) + &rest.replace('/', "."))
    }

    /// It starts where it did if it can, and else at the nearest folder that looks like a root.
    /// A root itself has the empty name.
    fn absolute_name(&self, file: &str, path: &str, old: &Meaning) -> Option<String> {
        let old_root = self.moved.new_path(&old.start);
        let mut outward = std::iter::once(path).chain(paths::ancestors(path));
        let mut below = "";
        let root = outward.find(|folder| {
            let holds_package = std::mem::replace(&mut below, folder);
            let is_old_root = !old.is_relative && *folder == old_root;
            let stays_in_old_root = !old.is_relative && paths::inside(path, &old_root).is_some();
            let is_root = self.after.is_project_root(folder)
                || !stays_in_old_root
                    && !holds_package.is_empty()
                    && self.after.is_package(holds_package);
            is_old_root || folder.is_empty() || is_root && !self.after.is_in_package(folder)
        })?;

        let name = paths::inside(path, root)?.replace('/', ".");
        let roots = self.after.roots(file, &name);
        let is_found = roots.folders.contains(&root) && (old.is_guess || !roots.is_guess);
        if is_found || name.is_empty() {
            return Some(name);
        }
        // The importer has left the folder that made the old root one.
        let from_top = path.replace('/', ".");
        self.after.roots(file, &from_top).folders.contains(&"").then_some(from_top)
    }

    /// Whether a script found this module only by being beside it, and would not any more.
    pub fn leaves_script_folder(&self, file: &str, old: &Meaning) -> bool {
        let new_file = self.moved.new_path(file);
        let new_module = self.new_module(&old.module);
        !old.is_relative
            && old.start == paths::folder(file)
            && paths::inside(&new_module, paths::folder(&new_file)).is_none()
    }
}
