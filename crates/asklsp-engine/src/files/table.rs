//! The known files, and a journal of how they changed.

use std::{
    collections::{BTreeMap, VecDeque},
    ops::Bound,
    sync::{Arc, OnceLock, atomic::Ordering::SeqCst},
};

use asklsp_client::FileChange;
use camino::Utf8PathBuf;

use super::{Checkouts, File, Stamp, WorkspacePath, index::Index, walk::Unlisted};

/// A reader that falls further behind than this must start over.
const MAX_JOURNAL_ENTRIES: usize = 50_000;

#[derive(Clone)]
pub(crate) struct Change {
    pub path: Utf8PathBuf,
    pub name: WorkspacePath,
    pub kind: FileChange,
    /// Whether the new content has a time of modification that older content may have had.
    pub has_old_mtime: bool,
}

pub(super) struct Table {
    pub files: BTreeMap<WorkspacePath, Arc<File>>,
    /// Those of `files` that have other hard links, through which they can change unwatched.
    pub linked_files: BTreeMap<WorkspacePath, Arc<File>>,
    /// Files that were asked for though no walk reaches them.
    pub unfollowed_files: BTreeMap<Utf8PathBuf, Arc<File>>,
    /// Where the walk stops on purpose: dependencies, build output, other work trees, symlinks.
    pub unfollowed_entries: BTreeMap<WorkspacePath, Stamp>,
    /// Where the walk could not go on.
    pub unlisted: BTreeMap<WorkspacePath, Unlisted>,
    pub index: Index,

    pub checkouts: Checkouts,

    /// Whether there has been a sweep, and so a state to differ from.
    pub was_swept: bool,
    listing: OnceLock<Arc<[Arc<File>]>>,
    journal: VecDeque<Change>,
    generation: u64,
}

/// The entries at `name` and below it.
pub(super) fn subtree<'a, V>(
    map: &'a BTreeMap<WorkspacePath, V>,
    name: &str,
) -> impl Iterator<Item = (&'a WorkspacePath, &'a V)> + use<'a, V> {
    let prefix = if name.is_empty() { String::new() } else { format!("{name}/") };
    let after = map.range::<str, _>((Bound::Excluded(prefix.as_str()), Bound::Unbounded));
    let below = after.take_while(move |(key, _)| key.as_str().starts_with(&prefix));
    map.get_key_value(name).into_iter().chain(below)
}

/// Takes out the entries at `name` and below it.
pub(super) fn remove_subtree<V>(
    map: &mut BTreeMap<WorkspacePath, V>,
    name: &str,
) -> Vec<(WorkspacePath, V)> {
    let names: Vec<_> = subtree(map, name).map(|(name, _)| name.clone()).collect();
    names.iter().filter_map(|name| map.remove_entry(name)).collect()
}

impl Table {
    pub fn new() -> Table {
        Table {
            files: BTreeMap::new(),
            linked_files: BTreeMap::new(),
            unfollowed_files: BTreeMap::new(),
            unfollowed_entries: BTreeMap::new(),
            unlisted: BTreeMap::new(),
            index: Index::default(),
            checkouts: Checkouts::new(),
            was_swept: false,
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

    /// Whether this very version is in the table.
    pub fn holds(&self, file: &Arc<File>) -> bool {
        self.files.get(&file.name).is_some_and(|own| Arc::ptr_eq(own, file))
    }

    /// Those of these versions that are in the table, in order of name.
    pub fn present_among(&self, mut versions: Vec<Arc<File>>) -> Vec<Arc<File>> {
        versions.sort_by(|a, b| a.name.cmp(&b.name));
        versions.retain(|file| self.holds(file));
        versions.dedup_by_key(|file| Arc::as_ptr(file));
        versions
    }

    pub fn finish_sweep(&mut self) {
        if !std::mem::replace(&mut self.was_swept, true) {
            self.index = Index::of(&self.listing());
        }
    }

    pub fn changes_since(&self, generation: u64) -> Option<Vec<Change>> {
        let missed = (self.generation - generation) as usize;
        let first = self.journal.len().checked_sub(missed)?;
        Some(self.journal.range(first..).cloned().collect())
    }

    pub fn record(&mut self, change: Change) {
        if !self.was_swept {
            return;
        }
        if self.journal.len() == MAX_JOURNAL_ENTRIES {
            self.journal.pop_front();
        }
        self.journal.push_back(change);
        self.generation += 1;
    }

    /// Marks a version as no longer the one on disk.
    pub fn supersede(&mut self, file: &File, kind: FileChange) {
        file.superseded.store(true, SeqCst);
        self.record(Change::of(file, kind));
    }

    /// Makes `found`, which is sorted, all that there is at and below `name`.
    pub fn replace(&mut self, name: &str, found: Vec<Arc<File>>) {
        let known = subtree(&self.files, name).map(|(_, file)| file);
        let gone =
            known.filter(|old| found.binary_search_by(|new| new.name.cmp(&old.name)).is_err());
        for file in gone.cloned().collect::<Vec<_>>() {
            self.remove(&file);
        }

        for file in found {
            self.insert(file);
        }
    }

    fn remove(&mut self, file: &File) {
        self.files.remove(&file.name);
        self.linked_files.remove(&file.name);
        self.listing.take();
        self.supersede(file, FileChange::Deleted);
    }

    fn insert(&mut self, file: Arc<File>) {
        let old = self.files.insert(file.name.clone(), file.clone());
        if old.as_ref().is_some_and(|old| Arc::ptr_eq(old, &file)) {
            return;
        }

        if let Some(old) = &old {
            old.superseded.store(true, SeqCst);
        }
        if self.was_swept {
            let kind = if old.is_some() { FileChange::Changed } else { FileChange::Created };
            let kept_mtime = old.is_some_and(|old| old.stamp.modified == file.stamp.modified);
            let has_old_mtime = kept_mtime || file.stamp.is_backdated();
            self.record(Change { has_old_mtime, ..Change::of(&file, kind) });
            self.index.add(&file);
        }

        self.listing.take();
        if file.has_other_links {
            self.linked_files.insert(file.name.clone(), file);
        } else {
            self.linked_files.remove(&file.name);
        }
    }
}

impl Change {
    pub(super) fn new(path: Utf8PathBuf, name: WorkspacePath, kind: FileChange) -> Change {
        Change { path, name, kind, has_old_mtime: false }
    }

    pub(super) fn of(file: &File, kind: FileChange) -> Change {
        Change::new(file.path.clone(), file.name.clone(), kind)
    }
}
