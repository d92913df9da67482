//! Which git work tree and repository a folder belongs to.

use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};

use super::disk;

/// The work tree that holds `path`.
pub(crate) fn work_tree_of(path: &Utf8Path) -> Option<&Utf8Path> {
    path.ancestors().find(|folder| is_work_tree(folder))
}

/// The work tree that holds `folder`; outside git, the folder itself. A home folder that is a work
/// tree, as with dotfiles, does not make one checkout of the projects below it.
pub(crate) fn checkout_of(folder: &Utf8Path) -> &Utf8Path {
    work_tree_of(folder).filter(|tree| !holds_the_home_folder(tree)).unwrap_or(folder)
}

/// Whether it is the user's home folder, or one above it.
pub(crate) fn holds_the_home_folder(folder: &Utf8Path) -> bool {
    static HOME: LazyLock<Option<Utf8PathBuf>> =
        LazyLock::new(|| disk::real_path(std::env::home_dir()?).ok());
    HOME.as_ref().is_some_and(|home| home.starts_with(folder))
}

pub(crate) fn is_work_tree(folder: &Utf8Path) -> bool {
    let git = folder.join(".git");
    git.metadata().is_ok_and(|entry| entry.is_file() || git.join("HEAD").is_file())
}

/// The repository of a work tree, if the repository itself lists that tree. Any folder
/// can claim to belong to one, so the claim alone counts for nothing.
pub(crate) fn repository_of(tree: &Utf8Path) -> Option<Utf8PathBuf> {
    let git = tree.join(".git");
    if git.symlink_metadata().ok()?.is_dir() {
        return Some(git);
    }

    let entry = path_in(&git, "gitdir:")?;
    let list = entry.parent().filter(|list| list.ends_with("worktrees"))?;
    let is_listed = path_in(&entry.join("gitdir"), "")? == git;
    is_listed.then_some(list.parent()?.to_owned())
}

/// Where a work tree says that its repository is.
pub(crate) fn git_folder_of(tree: &Utf8Path) -> Option<Utf8PathBuf> {
    let git = tree.join(".git");
    if git.is_dir() {
        return Some(git);
    }
    let own = path_in(&git, "gitdir:")?;
    path_in(&own.join("commondir"), "").or(Some(own))
}

/// The path that one of git's one-line files gives after `prefix`.
fn path_in(file: &Utf8Path, prefix: &str) -> Option<Utf8PathBuf> {
    let text = String::from_utf8(disk::read_small(file).ok()?).ok()?;
    let path = text.strip_prefix(prefix)?.trim();
    disk::real_path(file.parent()?.join(path)).ok()
}
