//! The state that the files are compared with.

use super::{commit::Commit, credentials::may_hold_credentials, snapshot::Snapshot};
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

    /// Whether the file was there, but its content is kept out of our cache.
    pub fn left_out(&self, name: &str) -> bool {
        match &self.store {
            Store::Commit(commit) => {
                commit.blobs.get(name).is_some_and(|blob| !blob.is_link)
                    && may_hold_credentials(name)
            }
            Store::Snapshot(snapshot) => snapshot.left_out(name),
        }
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
