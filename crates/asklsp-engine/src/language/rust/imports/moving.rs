//! Mends Rust after a move. A file's place gives its module's path, so the module moves too.

use super::{
    crates::Crates,
    modules::{ModulePath, Modules},
    redeclaring, respelling,
};
use crate::language::imports::{Companions, ImportForm, Mending, Move, Tree, paths};

/// A module that gets another name or parent, and takes its children along.
pub(super) struct Relocation {
    pub old: ModulePath,
    pub new: ModulePath,
}

impl Relocation {
    pub fn changes_parent(&self) -> bool {
        self.old.parent() != self.new.parent()
    }
}

/// The path of the folder that a module's children are in, were it declared by its name.
pub(super) fn module_folder(file: &str) -> &str {
    if paths::file_name(file) == "mod.rs" {
        paths::folder(file)
    } else {
        paths::without_extension(file)
    }
}

/// A module's file and the folder of its children stay together.
pub(super) fn companions(tree: &dyn Tree, from: &str, to: &str) -> Companions {
    let is_module = |file: &str| {
        file.ends_with(".rs")
            && tree.has_file(file)
            && Crates::new(tree).children_folder(file) == module_folder(file)
    };

    let mut moves = Vec::new();
    if is_module(from) && module_folder(from) != module_folder(to) {
        let children = tree.below(module_folder(from)).filter(|name| *name != from);
        for child in children.filter(|name| !tree.is_ignored(name)) {
            moves.push((
                child.to_owned(),
                paths::moved(child, module_folder(from), module_folder(to)),
            ));
        }
    } else if is_module(&format!("{from}.rs")) && tree.has_folder(from) {
        moves.push((format!("{from}.rs"), format!("{to}.rs")));
    }
    Companions { moves, ..Companions::default() }
}

pub(super) fn mend(moved: &Move, mending: &mut Mending) {
    mend_paths_to_files(moved, mending);
    if !moved.files.keys().any(|name| name.ends_with(".rs")) {
        return;
    }

    let modules = Modules::new(&*moved.before);
    let after = Crates::new(&*moved.after);
    for root in modules.crates.crates.iter().map(|known| &known.root) {
        if after.crates.iter().all(|known| known.root != moved.new_path(root)) {
            mending.doubt(
                root,
                0,
                "Cargo would not find this target: give its `path` in Cargo.toml.",
            );
        }
    }

    let relocations = redeclaring::mend(moved, &modules, &after, mending);
    respelling::mend(moved, &modules, &relocations, mending);
}

/// `#[path]` and the `include!` macros.
fn mend_paths_to_files(moved: &Move, mending: &mut Mending) {
    for name in moved.concerned_sources() {
        for import in moved.before.written(name).iter().flat_map(|written| &written.imports) {
            if import.form == ImportForm::Path
                && import.members.is_empty()
                && let Some(new) = moved.rebased(name, &import.module)
                && new != import.module
            {
                mending.replace(name, import.span, new);
            }
        }
    }
}
