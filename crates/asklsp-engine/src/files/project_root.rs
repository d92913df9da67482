//! Which folder is the workspace for someone who is in a given one, and which are part of it.

use asklsp_syntax::Grammar;
use camino::Utf8Path;

use super::{
    Repository,
    ignore_rules::{IgnoreRules, rule_files_of_the_repository},
};
use crate::{
    language,
    storage::{
        checkout::{holds_the_home_folder, repository_of, work_tree_of},
        disk, patterns,
    },
};

/// A build's output, like a package, is a part of the project around it. So is `cmake-build-debug`.
const OUTPUT_FOLDERS: [&str; 9] =
    ["build", "dist", "out", "target", "bin", "obj", "vendor", "gen", "generated"];
/// How many entries of a folder are looked at for a sign of code.
const MAX_ENTRIES_LOOKED_AT: usize = 200;

/// The enclosing git work tree, unless `folder` is a project of its own that git knows nothing of.
pub(crate) fn enclosing_root(folder: &Utf8Path) -> &Utf8Path {
    let Some(tree) = work_tree_of(folder) else { return folder };
    let is_own_project = stands_apart(folder, tree)
        && (holds_the_home_folder(tree) || !is_output(folder, tree) && holds_code(folder));
    if is_own_project { folder } else { tree }
}

/// Whether a work tree tracks nothing in a folder of its own, and is not expected to: the folder is
/// ignored, or the tree is a home folder.
pub(super) fn stands_apart(folder: &Utf8Path, tree: &Utf8Path) -> bool {
    if folder == tree || !holds_the_home_folder(tree) && !is_ignored(folder, tree) {
        return false;
    }

    // If the index cannot be read, the workspace says so.
    let Ok(repository) = Repository::open(tree, folder, "".into()) else { return false };
    repository.index().is_ok_and(|index| index.is_none_or(|index| !index.has_folder("")))
}

/// Whether a work tree below `root` is a part of that workspace, as the walk would find: it is a
/// submodule, or one of the repositories of a plain folder.
pub(crate) fn is_listed_with(root: &Utf8Path, tree: &Utf8Path) -> bool {
    let around = tree.parent().and_then(work_tree_of);
    let Some(around) =
        around.filter(|around| around.starts_with(root) || !stands_apart(root, around))
    else {
        return !holds_the_home_folder(root) && !is_beside_its_main_tree(root, tree);
    };

    let path = regex::escape(&disk::printed_path(tree, around));
    patterns::file_matches(&around.join(".gitmodules"), &format!(r"(?m)^\s*path\s*=\s*{path}\s*$"))
        && (root.starts_with(around) || is_listed_with(root, around))
}

/// Whether it is a further work tree of a repository in the same folder, and so has the same code.
pub(super) fn is_beside_its_main_tree(root: &Utf8Path, tree: &Utf8Path) -> bool {
    repository_of(tree).is_some_and(|repository| {
        repository.ends_with(".git")
            && repository.starts_with(root)
            && !repository.starts_with(tree)
    })
}

fn is_ignored(folder: &Utf8Path, tree: &Utf8Path) -> bool {
    let mut rules = IgnoreRules::default();
    for file in rule_files_of_the_repository(tree) {
        rules = rules.with_file(&file, tree);
    }

    let mut above = tree.to_owned();
    folder.strip_prefix(tree).into_iter().flatten().any(|part| {
        rules = rules.clone().with_file(above.join(".gitignore").as_std_path(), &above);
        above.push(part);
        rules.ignores_folder(&above)
    })
}

fn is_output(folder: &Utf8Path, tree: &Utf8Path) -> bool {
    folder.ancestors().take_while(|above| *above != tree).any(|above| {
        let name = above.file_name().unwrap_or_default();
        let mut entries = above.read_dir_utf8().into_iter().flatten().flatten();

        name.split(['-', '_', '.']).any(|word| OUTPUT_FOLDERS.contains(&word))
            || language::is_generated_folder(name)
            || entries.any(|entry| language::marks_generated_folder(entry.file_name()))
    })
}

fn holds_code(folder: &Utf8Path) -> bool {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).hidden(true).build();
    let mut entries = walk.flatten().take(MAX_ENTRIES_LOOKED_AT);
    entries.any(|entry| Grammar::for_path(entry.path()).is_some())
}
