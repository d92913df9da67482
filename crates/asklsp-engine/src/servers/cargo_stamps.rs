//! Notices a change that Cargo has missed.
//!
//! Cargo goes by times of modification. So it takes a crate to be up to date after a write that sets
//! one back, or once an older file has been moved into a source's place.

use std::{collections::BTreeMap, fs, io, sync::Arc};

use camino::Utf8Path;
use serde::{Deserialize, Serialize};

use crate::{
    files::{File, Stamp, file_clock},
    storage::disk,
};

/// The files that runs have read, as they were then.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Stamps {
    /// When the last run ended.
    time: i64,
    by_name: BTreeMap<String, Stamp>,
}

impl Stamps {
    /// There are none before the first run.
    pub fn read(path: &Utf8Path) -> Stamps {
        let bytes = fs::read(path).unwrap_or_default();
        serde_json::from_slice(&bytes).unwrap_or_default()
    }

    /// Whether the file has changed since, and does not look newer.
    pub fn has_changed_unseen(&self, file: &File) -> bool {
        let has_changed =
            self.by_name.get(file.name.as_str()).is_some_and(|old| *old != file.stamp);
        has_changed && (file.stamp.modified < self.time || file.stamp.is_backdated())
    }

    pub fn save_with(&mut self, files: &[Arc<File>], path: &Utf8Path) -> io::Result<()> {
        self.time = file_clock();
        self.by_name.extend(files.iter().map(|file| (file.name.to_string(), file.stamp)));
        disk::replace(path, &serde_json::to_vec(self)?)
    }
}
