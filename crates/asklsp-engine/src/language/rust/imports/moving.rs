//! Mends Rust after a move. A file's place gives its module's path, so the module moves too.

use super::{
    crates::{Crate, Crates},
    manifest,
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
    for target in modules.crates.crates.iter().filter(|known| moved.moves(&known.root)) {
        mend_target(moved, &modules.crates, target, &after, mending);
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

/// A target that Cargo found by its name needs a `path` once its file is elsewhere.
fn mend_target(
    moved: &Move,
    before: &Crates,
    target: &Crate,
    after: &Crates,
    mending: &mut Mending,
) {
    let new_root = moved.new_path(&target.root);
    if let Some(package) = target.package.map(|index| &before.packages[index])
        && let name = paths::child(&package.folder, "Cargo.toml")
        && !moved.moves(&name)
        && let Some(manifest) = moved.before.code(&name)
        && let Some(line) =
            manifest::name_line(manifest.as_str(), &paths::relative(&package.folder, &target.root))
    {
        let path = toml::Value::from(paths::relative(&package.folder, &new_root));
        let end = manifest.line_at(line).end;
        return mending.insert(&name, end, format!("{}path = {path}", manifest.line_break()));
    }

    if after.crates.iter().all(|known| known.root != new_root) {
        let reason = "Cargo would not find this target: give its `path` in Cargo.toml.";
        mending.doubt(&target.root, 0, reason);
    }
}
