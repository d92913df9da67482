//! The environment that a server is looked for in, and started with.

use std::{
    env::{join_paths, split_paths},
    path::{Path, PathBuf},
};

use crate::config::Env;

/// Where a checkout keeps the programs that it installs for itself.
const LOCAL_BINS: [&str; 4] = ["node_modules/.bin", ".venv/bin", ".venv/Scripts", "venv/bin"];
/// Where each installer puts programs, below the folder that it is given.
const INSTALLED_BINS: [&str; 3] = ["bin", "Scripts", "node_modules/.bin"];

pub(crate) fn is_inside(path: &Path, checkout: &Path) -> bool {
    path.starts_with(checkout) || dunce::canonicalize(path).is_ok_and(|it| it.starts_with(checkout))
}

/// `env` without whatever leads into the checkout: entries of PATH, PYTHONPATH and the like.
pub(crate) fn without_checkout(env: &Env, checkout: &Path) -> Env {
    let text = checkout.to_string_lossy();
    let kept = env.iter().filter_map(|(key, value)| {
        let is_search_path = key.ends_with("PATH");
        if key == "HOME" || !is_search_path && !value.contains(&*text) {
            return Some((key.clone(), value.clone()));
        }
        let safe = split_paths(value).filter(|it| it.is_absolute() && !is_inside(it, checkout));
        let value = join_paths(safe).ok()?.into_string().ok()?;
        (!value.is_empty()).then(|| (key.clone(), value))
    });
    kept.collect()
}

/// The folders to look for a program in: the checkout's own at `local`, then PATH, then
/// what `asklsp install` put in `installed`.
pub(crate) fn search_path(env: &Env, local: &[&Path], installed: Option<&Path>) -> Vec<PathBuf> {
    let local = local.iter().flat_map(|folder| LOCAL_BINS.map(|bin| folder.join(bin)));
    let path = env.get("PATH").into_iter().flat_map(split_paths).filter(|it| it.is_absolute());
    let installed = installed.into_iter().flat_map(|it| INSTALLED_BINS.map(|bin| it.join(bin)));
    local.chain(path).chain(installed).collect()
}

/// Every program of that name in `folders`, or the one that a path names from `base`.
pub(crate) fn programs(
    command: &str,
    folders: &[PathBuf],
    base: &Path,
) -> impl Iterator<Item = PathBuf> + use<> {
    let found = which::which_in_all(command.to_owned(), join_paths(folders).ok(), base.to_owned());
    found.into_iter().flatten()
}
