//! Notices when a package that a project lists is fetched into the user's own store, as by
//! `cargo fetch` or `go mod download`.

use std::{collections::HashMap, sync::Arc, time::SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use parking_lot::Mutex;

use super::Project;
use crate::{
    api::Env,
    files::{Files, Stamp},
    language::{
        Language,
        packages::{PackageList, StoredPackage},
    },
    storage::{home, patterns},
};

#[derive(Default)]
pub(crate) struct MissingPackages {
    /// By the path that a project's own list has.
    listed: Mutex<HashMap<Utf8PathBuf, Missing>>,
    /// By a server's name and root.
    awaited: Mutex<HashMap<(String, Utf8PathBuf), Arc<AwaitedPaths>>>,
}

/// For a project with no such list: the paths at which loading it found something absent.
#[derive(Default)]
pub(crate) struct AwaitedPaths(Mutex<Awaited>);

#[derive(Default)]
struct Awaited {
    modified: HashMap<Utf8PathBuf, Option<SystemTime>>,
    changes: u64,
}

impl AwaitedPaths {
    pub(super) fn watch<'a>(&self, paths: impl Iterator<Item = &'a Utf8PathBuf>) {
        self.0.lock().modified = paths.map(|path| (path.clone(), modified(path))).collect();
    }

    /// A number that grows when one of them is made or written.
    pub(super) fn changes(&self) -> u64 {
        let mut awaited = self.0.lock();
        if awaited.modified.iter().any(|(path, known)| modified(path) != *known) {
            awaited.modified.clear();
            awaited.changes += 1;
        }
        awaited.changes
    }
}

fn modified(path: &Utf8Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

#[derive(Default)]
struct Missing {
    /// That of the list, and the store, when they were read.
    read_from: Option<(Option<Stamp>, Utf8PathBuf)>,
    packages: Vec<StoredPackage>,
    arrivals: u64,
}

impl MissingPackages {
    pub(super) fn awaited_by(&self, project: &Project) -> Arc<AwaitedPaths> {
        let key = (project.config.name.clone(), project.root.clone());
        self.awaited.lock().entry(key).or_default().clone()
    }

    /// A number that grows when one of the project's packages arrives.
    pub(super) fn arrivals(&self, project: &Project, files: &Files, env: &Env) -> u64 {
        let lists = Language::all().filter_map(|language| language.package_list.as_ref());
        let mut own = lists.filter(|list| project.config.project.is_manifest(list.file_name));
        let Some(list) = own.next() else { return 0 };
        let store = store_of(list, env);

        let path = project.root.join(list.file_name);
        let read_from = Some((Stamp::at(&path), store.clone()));
        let mut known = self.listed.lock();
        let missing = known.entry(path).or_default();
        let is_there = |package: &mut StoredPackage| !patterns::expand(&store, package).is_empty();

        missing.arrivals += missing.packages.extract_if(.., is_there).count() as u64;
        if missing.read_from != read_from {
            missing.read_from = read_from;
            missing.packages = listed_in(project, files, list);
            missing.packages.retain_mut(|package| !is_there(package));
        }
        missing.arrivals
    }
}

fn store_of(list: &PackageList, env: &Env) -> Utf8PathBuf {
    let mut set = list.store_variables.iter().filter_map(|(name, below)| {
        let value = env.get(*name).filter(|value| !value.is_empty())?;
        Some(Utf8PathBuf::try_from(std::env::split_paths(value).next()?).ok()?.join(below))
    });
    set.next().unwrap_or_else(|| home::expand_tilde(list.default_store, env))
}

/// A list that cannot be read is the server's to complain of.
fn listed_in(project: &Project, files: &Files, list: &PackageList) -> Vec<StoredPackage> {
    let all = files.all();
    let own = all
        .iter()
        .filter(|file| file.file_name() == list.file_name && file.path.starts_with(&project.root));
    own.flat_map(|file| file.text()).flat_map(|text| (list.read)(text.as_str())).collect()
}
