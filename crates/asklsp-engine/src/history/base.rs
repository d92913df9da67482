//! The state that the files are compared with.

use std::sync::Arc;

use super::{commit::Commit, credentials::may_hold_credentials, snapshot::Snapshot};
use crate::{
    api::{Gap, Result},
    config::Config,
    files::{Checkouts, File, Files, WorkspacePath},
};

pub(super) struct Base {
    pub id: String,
    pub title: String,
    /// For the folder of each checkout. Each comes before those inside it.
    pub stores: Vec<(WorkspacePath, Store)>,
}

#[derive(Clone)]
pub(super) enum Store {
    Commit(Arc<Commit>),
    /// Outside git, the state first seen.
    Snapshot(Arc<Snapshot>),
    /// Its files are taken to be as they were, with this gap.
    Unknown(Gap),
}

impl Base {
    pub fn new(title: String, stores: Vec<(WorkspacePath, Store)>) -> Base {
        let ids = stores.iter().map(|(folder, store)| {
            let id = match store {
                Store::Commit(commit) => commit.id.map(|id| id.to_string()).unwrap_or_default(),
                Store::Snapshot(snapshot) => snapshot.time().into(),
                Store::Unknown(_) => "unknown".into(),
            };
            format!("{folder}:{id}")
        });
        Base { id: ids.collect::<Vec<_>>().join(" "), title, stores }
    }

    fn store_of(&self, name: &str) -> Option<&Store> {
        let is_in = |folder: &WorkspacePath| {
            folder.is_root()
                || name.strip_prefix(folder.as_str()).is_some_and(|rest| rest.starts_with('/'))
        };
        self.stores.iter().rev().find(|(folder, _)| is_in(folder)).map(|(_, store)| store)
    }

    pub fn commits(&self) -> impl Iterator<Item = &Arc<Commit>> {
        self.stores.iter().filter_map(|(_, store)| match store {
            Store::Commit(commit) => Some(commit),
            _ => None,
        })
    }

    /// A folder that only holds repositories needs no earlier state of its own.
    pub fn gaps(&self, files: &Files, config: &Config) -> impl Iterator<Item = Gap> {
        let has_own_code = || {
            let checkouts = files.checkouts();
            let mut own = files.below("").into_iter();
            own.any(|file| {
                checkouts.of(file.name.as_str()).folder.is_root()
                    && config.routes.bears_on_code(file.routing_name())
            })
        };
        self.stores.iter().filter_map(move |(folder, store)| match store {
            Store::Unknown(gap) if !folder.is_root() || has_own_code() => Some(gap.clone()),
            _ => None,
        })
    }

    pub fn names(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for (_, store) in &self.stores {
            let own: Vec<_> = match store {
                Store::Commit(commit) => commit.blobs.keys().map(String::as_str).collect(),
                Store::Snapshot(snapshot) => snapshot.names().collect(),
                Store::Unknown(_) => Vec::new(),
            };
            let is_own =
                |name: &&str| self.store_of(name).is_some_and(|of| std::ptr::eq(of, store));
            names.extend(own.into_iter().filter(is_own));
        }
        names
    }

    /// Whether it would have a file at this name that is not code.
    pub fn records_data_at(&self, name: &str) -> bool {
        matches!(self.store_of(name), Some(Store::Commit(_)))
    }

    pub fn knows_nothing_of(&self, name: &str) -> bool {
        matches!(self.store_of(name), Some(Store::Unknown(_)))
    }

    /// The old bytes of a regular file, if it has them.
    pub fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>> {
        match self.store_of(name) {
            Some(Store::Commit(commit)) => {
                let blob = commit.blobs.get(name).filter(|blob| !blob.is_link);
                blob.map(|&blob| commit.bytes(blob)).transpose()
            }
            Some(Store::Snapshot(snapshot)) => snapshot.bytes(name),
            _ => Ok(None),
        }
    }

    /// Whether the file was there, but its content is kept out of our cache.
    pub fn left_out(&self, name: &str) -> bool {
        match self.store_of(name) {
            Some(Store::Commit(commit)) => {
                commit.blobs.get(name).is_some_and(|blob| !blob.is_link)
                    && may_hold_credentials(name)
            }
            Some(Store::Snapshot(snapshot)) => snapshot.left_out(name),
            _ => false,
        }
    }

    /// Whether a file is known to be unchanged, without reading it.
    pub fn vouches_for(&self, file: &File, checkouts: &Checkouts) -> bool {
        let name = file.name.as_str();
        match self.store_of(name) {
            Some(Store::Commit(commit)) => {
                let known = commit.blobs.get(name).zip(checkouts.of(name).index());
                known.is_some_and(|(blob, index)| index.vouches_for(name, file.stamp, blob.id))
            }
            Some(Store::Snapshot(snapshot)) => snapshot.vouches_for(file),
            _ => true,
        }
    }
}
