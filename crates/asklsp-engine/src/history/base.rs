//! The state that the files are compared with.

use super::{commit::Commit, snapshot::Snapshot};
use crate::{
    api::Result,
    files::{File, GitIndex},
};

pub(super) struct Base {
    pub id: String,
    pub title: String,
    pub store: Store,
}

pub(super) enum Store {
    Commit(Commit),
    /// Outside git, the state first seen.
    Snapshot(Snapshot),
}

impl Base {
    pub fn names(&self) -> Vec<&str> {
        match &self.store {
            Store::Commit(commit) => commit.blobs.keys().map(String::as_str).collect(),
            Store::Snapshot(snapshot) => snapshot.names().collect(),
        }
    }

    /// The old bytes of a regular file, if it has them.
    pub fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>> {
        match &self.store {
            Store::Commit(commit) => {
                let blob = commit.blobs.get(name).filter(|blob| !blob.is_link);
                blob.map(|&blob| commit.bytes(blob)).transpose()
            }
            Store::Snapshot(snapshot) => snapshot.bytes(name),
        }
    }

    /// Whether the file was there, but its content was not kept.
    pub fn left_out(&self, name: &str) -> bool {
        matches!(&self.store, Store::Snapshot(snapshot) if snapshot.left_out(name))
    }

    /// Whether a file is known to be unchanged, without reading it.
    pub fn vouches_for(&self, file: &File, git_index: Option<&GitIndex>) -> bool {
        let name = file.name.as_str();
        match &self.store {
            Store::Commit(commit) => match (commit.blobs.get(name), git_index) {
                (Some(blob), Some(index)) => index.vouches_for(name, file.stamp, blob.id),
                _ => false,
            },
            Store::Snapshot(snapshot) => snapshot.vouches_for(file),
        }
    }
}
