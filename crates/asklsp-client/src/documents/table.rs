//! Which documents are open, and which to close next.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{Arc, Weak},
};

use asklsp_text::{Text, Unit};
use camino::{Utf8Path, Utf8PathBuf};
use xxhash_rust::xxh3::xxh3_128;

use crate::location::Range;

#[derive(Default)]
pub(crate) struct Documents {
    open: HashMap<Utf8PathBuf, Entry>,
    /// How many guards hold each path. A pin outlasts the closing of its document, and
    /// holds again if that is opened anew.
    pins: HashMap<Utf8PathBuf, usize>,
    /// The open documents that have no pin, by the time of their last use.
    unpinned: BTreeMap<i64, Utf8PathBuf>,
    /// Counts every use. Versions are drawn from it, so none comes twice.
    clock: i64,
    /// The clock when any file last changed.
    changed_at: i64,
}

/// The server's copy of a document.
#[derive(Clone)]
pub(super) struct Entry {
    pub text: SentText,
    pub version: i64,
    pub last_used: i64,
}

/// Enough of a text to tell it from another and to replace it, so that it need not stay in memory.
#[derive(Clone)]
pub(super) struct SentText {
    pub hash: u128,
    pub whole: Range,
    original: Weak<Text>,
}

impl SentText {
    pub fn of(text: &Arc<Text>, known: Option<&Entry>, unit: Unit) -> SentText {
        let original = Arc::downgrade(text);
        match known.filter(|known| known.text.original.ptr_eq(&original)) {
            Some(known) => known.text.clone(),
            None => {
                let hash = xxh3_128(text.as_str().as_bytes());
                SentText { hash, whole: Range::whole(text, unit), original }
            }
        }
    }
}

impl Documents {
    pub(super) fn tick(&mut self) -> i64 {
        self.clock += 1;
        self.clock
    }

    pub fn record_file_change(&mut self) {
        self.changed_at = self.tick();
    }

    /// Whether any file has changed since `version` was sent.
    pub(super) fn changed_since(&self, version: i64) -> bool {
        version < self.changed_at
    }

    pub(super) fn get(&self, path: &Utf8Path) -> Option<&Entry> {
        self.open.get(path)
    }

    pub(super) fn paths(&self) -> Vec<Utf8PathBuf> {
        self.open.keys().cloned().collect()
    }

    /// Adds or replaces a document, with one more pin.
    pub(super) fn insert_pinned(&mut self, path: &Utf8Path, entry: Entry) {
        if let Some(replaced) = self.open.insert(path.to_owned(), entry) {
            self.unpinned.remove(&replaced.last_used);
        }
        *self.pins.entry(path.to_owned()).or_default() += 1;
    }

    pub(super) fn is_pinned(&self, path: &Utf8Path) -> bool {
        self.pins.contains_key(path)
    }

    pub(super) fn unpin(&mut self, path: &Utf8Path) {
        let Some(pins) = self.pins.get_mut(path) else { return };
        *pins -= 1;
        if *pins > 0 {
            return;
        }

        self.pins.remove(path);
        if let Some(entry) = self.open.get(path) {
            self.unpinned.insert(entry.last_used, path.to_owned());
        }
    }

    /// Returns whether the document was open.
    pub(super) fn remove(&mut self, path: &Utf8Path) -> bool {
        let Some(entry) = self.open.remove(path) else { return false };
        self.unpinned.remove(&entry.last_used);
        true
    }

    /// The document to close so that one more fits within `limit`, if one must and may be.
    pub(super) fn next_to_evict(&self, limit: usize) -> Option<Utf8PathBuf> {
        if self.open.len() < limit {
            return None;
        }
        self.unpinned.values().next().cloned()
    }
}
