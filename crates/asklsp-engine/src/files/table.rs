//! The known files, and a journal of how they changed.

use std::{
    collections::{BTreeMap, BTreeSet, VecDeque},
    ops::Bound,
    path::PathBuf,
    sync::{Arc, OnceLock, atomic::Ordering::SeqCst},
};

use asklsp_client::FileChange;

use super::{File, Stamp, word_index::WordIndex};
use crate::git::{Git, Index};

/// A reader that falls further behind than this must start over.
const MAX_JOURNAL_ENTRIES: usize = 50_000;

#[derive(Clone)]
pub(crate) struct Change {
    pub path: PathBuf,
    pub name: Arc<str>,
    pub kind: FileChange,
    /// Whether the content changed under the same time of modification.
    pub is_disguised: bool,
}

pub(super) struct Table {
    pub files: BTreeMap<Arc<str>, Arc<File>>,
    /// Files that were asked for though no walk reaches them.
    pub loose: BTreeMap<PathBuf, Arc<File>>,
    /// Files whose changes a watcher can miss.
    pub linked: BTreeMap<Arc<str>, Arc<File>>,
    pub words: WordIndex,
    pub closed: BTreeMap<Arc<str>, Stamp>,
    pub unreadable: BTreeSet<Arc<str>>,
    pub git: Result<Option<Arc<Git>>, String>,
    pub index: Option<Arc<Index>>,
    /// Whether there has been a sweep, and so a state to differ from.
    pub swept: bool,
    listing: OnceLock<Arc<[Arc<File>]>>,
    journal: VecDeque<Change>,
    generation: u64,
}

/// The names that are `name` or below it.
pub(super) fn subtree<V>(map: &BTreeMap<Arc<str>, V>, name: &str) -> Vec<Arc<str>> {
    let prefix = if name.is_empty() { String::new() } else { format!("{name}/") };
    let from = map.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
    let below = from.take_while(|(key, _)| key.starts_with(&prefix));
    map.get_key_value(name).into_iter().chain(below).map(|(key, _)| key.clone()).collect()
}

impl Table {
    pub fn new() -> Table {
        Table {
            files: BTreeMap::new(),
            loose: BTreeMap::new(),
            linked: BTreeMap::new(),
            words: WordIndex::default(),
            closed: BTreeMap::new(),
            unreadable: BTreeSet::new(),
            git: Ok(None),
            index: None,
            swept: false,
            listing: OnceLock::new(),
            journal: VecDeque::new(),
            generation: 0,
        }
    }

    pub fn generation(&self) -> u64 {
        self.generation
    }

    pub fn listing(&self) -> Arc<[Arc<File>]> {
        self.listing.get_or_init(|| self.files.values().cloned().collect()).clone()
    }

    pub fn changes_since(&self, generation: u64) -> Option<Vec<Change>> {
        let skipped = self.journal.len().checked_sub((self.generation - generation) as usize)?;
        Some(self.journal.range(skipped..).cloned().collect())
    }

    pub fn record(&mut self, path: PathBuf, name: Arc<str>, kind: FileChange) {
        if self.swept {
            if self.journal.len() == MAX_JOURNAL_ENTRIES {
                self.journal.pop_front();
            }
            self.journal.push_back(Change { path, name, kind, is_disguised: false });
            self.generation += 1;
        }
    }

    pub fn retire(&mut self, file: &File, kind: FileChange) {
        file.superseded.store(true, SeqCst);
        self.record(file.path.clone(), file.name.clone(), kind);
    }

    /// Makes `found`, which is sorted, all that there is at and below `name`.
    pub fn replace(&mut self, name: &str, found: Vec<Arc<File>>) {
        for old in subtree(&self.files, name) {
            if found.binary_search_by(|file| file.name.cmp(&old)).is_err()
                && let Some(gone) = self.files.remove(&old)
            {
                self.listing.take();
                self.linked.remove(&old);
                self.retire(&gone, FileChange::Deleted);
            }
        }
        for file in found {
            match self.files.insert(file.name.clone(), file.clone()) {
                Some(old) if Arc::ptr_eq(&old, &file) => continue,
                Some(old) => {
                    self.retire(&old, FileChange::Changed);
                    if let Some(change) = self.journal.back_mut() {
                        change.is_disguised = old.stamp.modified == file.stamp.modified;
                    }
                }
                None if self.swept => {
                    self.record(file.path.clone(), file.name.clone(), FileChange::Created);
                }
                None => {}
            }
            self.listing.take();
            self.words.add(&file);
            if file.has_other_links {
                self.linked.insert(file.name.clone(), file);
            } else {
                self.linked.remove(&file.name);
            }
        }
    }
}
