//! The environment that a server is looked for in, and started with.

use std::{
    env::{join_paths, split_paths},
    path::Path,
    sync::Arc,
};

use camino::{Utf8Path, Utf8PathBuf};

use crate::api::Env;

/// Where a checkout keeps the programs that it installs for itself.
const LOCAL_BINS: [&str; 5] =
    ["node_modules/.bin", ".venv/bin", ".venv/Scripts", "venv/bin", "venv/Scripts"];
/// Where each installer puts programs, below the folder that it is given.
const INSTALLED_BINS: [&str; 3] = ["bin", "Scripts", "node_modules/.bin"];
/// An install writes this file last, so that one which was cut short is never used.
pub(crate) const INSTALLED_MARK: &str = "installed";

/// A caller's environment, and what a server gets of it.
#[derive(Clone)]
pub(super) struct CleanEnv {
    pub of_caller: Arc<Env>,
    pub for_server: Arc<Env>,
}

/// Whether a path is in the checkout, or leads there through a symlink.
pub(super) fn is_inside(path: impl AsRef<Path>, checkout: &Utf8Path) -> bool {
    path.as_ref().starts_with(checkout)
        || asklsp_text::path::canonicalize(path).is_ok_and(|real| real.starts_with(checkout))
}

/// `env` without whatever leads into the checkout: entries of PATH, PYTHONPATH and the like.
pub(crate) fn without_checkout(env: &Env, checkout: &Utf8Path) -> Env {
    let mut kept = Env::new();
    for (key, value) in env {
        let may_lead_there = key.ends_with("PATH") || value.contains(checkout.as_str());
        // On Windows, `HOMEPATH` has no drive, and so would pass for a relative entry.
        if ["HOME", "HOMEPATH"].contains(&key.as_str()) || !may_lead_there {
            kept.insert(key.clone(), value.clone());
        } else if let Some(entries) = entries_outside(value, checkout) {
            kept.insert(key.clone(), entries);
        }
    }
    kept
}

/// A relative entry could lead anywhere, so it goes too.
fn entries_outside(list: &str, checkout: &Utf8Path) -> Option<String> {
    let outside =
        split_paths(list).filter(|entry| entry.is_absolute() && !is_inside(entry, checkout));
    let list = join_paths(outside).ok()?.into_string().ok()?;
    (!list.is_empty()).then_some(list)
}

/// The folders to look for a program in.
pub(crate) struct SearchPath(Vec<Utf8PathBuf>);

impl SearchPath {
    /// The absolute entries of PATH.
    pub fn of(env: &Env) -> SearchPath {
        let entries =
            env.get("PATH").into_iter().flat_map(split_paths).flat_map(Utf8PathBuf::try_from);
        SearchPath(entries.filter(|entry| entry.is_absolute()).collect())
    }

    /// Puts first the programs that a checkout has installed in these folders.
    pub(super) fn after_local(self, folders: &[&Utf8Path]) -> SearchPath {
        let local = folders.iter().flat_map(|folder| LOCAL_BINS.map(|bin| folder.join(bin)));
        SearchPath(local.chain(self.0).collect())
    }

    /// Puts last what `asklsp install` has put in this folder.
    pub(super) fn before_installed(mut self, folder: &Utf8Path) -> SearchPath {
        if folder.join(INSTALLED_MARK).exists() {
            self.0.extend(INSTALLED_BINS.map(|bin| folder.join(bin)));
        }
        self
    }

    /// Every program of that name, or the one that a path names from `base`.
    pub fn find(
        &self,
        command: &str,
        base: &Utf8Path,
    ) -> impl Iterator<Item = Utf8PathBuf> + use<> {
        let folders = join_paths(&self.0).ok();
        let found = which::which_in_all(command.to_owned(), folders, base.to_owned());
        found.into_iter().flatten().flat_map(Utf8PathBuf::try_from)
    }
}
