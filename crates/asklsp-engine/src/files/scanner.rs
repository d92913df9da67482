//! Works out what may have changed, and brings the table up to date.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    mem::take,
    sync::Arc,
};

use asklsp_client::FileChange;
use camino::{Utf8Path, Utf8PathBuf};
use parking_lot::RwLock;
use rayon::prelude::*;

use super::{
    Change, Checkout, GitIndex, Stamp, SyntaxCache, WorkspacePath,
    table::{Table, remove_subtree},
    walk::{Entry, Folder, Listing, Walk, governs_folder},
    watch::{Event, Watcher},
};

/// Each file outside the walk costs a `stat` for each query, so only this many are kept.
const MAX_UNFOLLOWED_FILES: usize = 256;
const EVERYTHING: &str = "";

pub(super) struct Scanner {
    root: Utf8PathBuf,
    roots: Vec<Utf8PathBuf>,
    root_inode: Option<u64>,
    excluded: Vec<Utf8PathBuf>,
    cache: Arc<SyntaxCache>,
    watcher: Option<Watcher>,
    folders: BTreeMap<WorkspacePath, Folder>,
    /// What to look at again.
    suspects: BTreeSet<WorkspacePath>,
}

impl Scanner {
    pub fn new(
        root: Utf8PathBuf,
        roots: Vec<Utf8PathBuf>,
        excluded: Vec<Utf8PathBuf>,
        cache: Arc<SyntaxCache>,
    ) -> Scanner {
        Scanner {
            root,
            roots,
            root_inode: None,
            excluded,
            cache,
            watcher: None,
            folders: BTreeMap::new(),
            suspects: BTreeSet::new(),
        }
    }

    pub fn is_watching(&self) -> bool {
        self.watcher.is_some()
    }

    /// Only the first sweep can start a watcher, since it is the sweep that adds the folders.
    pub fn start_watching(&mut self) {
        self.watcher = Watcher::new();
    }

    pub fn stop_watching(&mut self) {
        self.watcher = None;
    }

    pub fn suspect(&mut self, name: &str) {
        self.suspects.insert(name.into());
    }

    /// Gathers the signs of change, cheaply, and says if there are any.
    pub fn poll(&mut self, table: &RwLock<Table>) -> bool {
        match self.watcher.as_mut().and_then(Watcher::drain) {
            Some(events) => events.into_iter().for_each(|event| self.note_event(event)),
            None => self.suspect(EVERYTHING),
        }
        let was_replaced = Stamp::at(&self.root).map(|stamp| stamp.inode) != self.root_inode;
        if was_replaced {
            self.suspect(EVERYTHING);
        }

        let table = table.read();
        for checkout in table.checkouts.all() {
            let is_inner = !checkout.folder.is_root();
            if checkout.settings_have_changed() || is_inner && checkout.index_has_changed() {
                self.suspects.insert(checkout.folder.clone());
            }
        }
        let changed_links = table.linked_files.values().filter(|file| !file.is_current());
        self.suspects.extend(changed_links.map(|file| file.name.clone()));

        !self.suspects.is_empty()
            || table.checkouts.outermost().index_has_changed()
            || table.unfollowed_files.len() > MAX_UNFOLLOWED_FILES
            || table.unfollowed_files.values().any(|file| !file.is_current())
    }

    fn note_event(&mut self, event: Event) {
        let suspect = match event.name.to_str() {
            Some(name) if !governs_folder(name) => event.folder.child(name),
            _ => event.folder,
        };
        self.suspects.insert(suspect);
    }

    pub fn scan(&mut self, table: &RwLock<Table>) {
        let has_new_index = table.read().checkouts.outermost().index_has_changed();
        if has_new_index || self.suspects.contains(EVERYTHING) {
            self.open_outermost_checkout(table);
        }

        // A folder sorts before what it holds, so nothing is scanned twice.
        let mut scanned = HashSet::<WorkspacePath>::new();
        for suspect in take(&mut self.suspects) {
            let name = self.in_followed_folder(&suspect);
            if !name.ancestors().any(|above| scanned.contains(above.as_str())) {
                self.rescan(table, &name);
                scanned.insert(name);
            }
        }
        if self.watcher.as_ref().is_some_and(Watcher::has_failed) {
            tracing::info!("changes cannot be watched here, so every query sweeps");
            self.stop_watching();
        }

        let mut table = table.write();
        table.finish_sweep();
        check_unfollowed_files(&mut table);
    }

    /// The name itself, or the nearest folder above it that is in a followed folder.
    fn in_followed_folder(&self, name: &WorkspacePath) -> WorkspacePath {
        let reachable = name.ancestors().find(|candidate| {
            candidate.parent().is_some_and(|parent| self.folders.contains_key(parent.as_str()))
        });
        reachable.map_or(EVERYTHING, Utf8Path::as_str).into()
    }

    /// A tracked file counts even if a rule ignores it, so the index decides what is ignored.
    fn open_outermost_checkout(&mut self, table: &RwLock<Table>) {
        self.root_inode = Stamp::at(&self.root).map(|stamp| stamp.inode);
        if !self.roots.contains(&self.root) {
            return;
        }

        let old = table.read().checkouts.outermost().clone();
        let new = Arc::new(Checkout::open(&self.root, EVERYTHING.into(), Some(&old)));
        table.write().checkouts.0.insert(EVERYTHING.into(), new.clone());

        if old.is_in_git() != new.is_in_git() {
            self.suspect(EVERYTHING);
        }
        if !self.suspects.contains(EVERYTHING) {
            for name in tracked_names(&old).symmetric_difference(&tracked_names(&new)) {
                // A sparse index ends a folder's name with a slash.
                self.suspect(name.trim_end_matches('/'));
            }
        }
    }

    fn rescan(&mut self, table: &RwLock<Table>, name: &WorkspacePath) {
        let mut listing = self.walk(&table.read(), name);
        listing.files.par_sort_unstable_by(|a, b| a.name.cmp(&b.name));

        remove_subtree(&mut self.folders, name.as_str());
        self.folders.extend(listing.folders);

        let mut table = table.write();
        table.replace(name.as_str(), listing.files);
        remove_subtree(&mut table.unlisted, name.as_str());
        table.unlisted.extend(listing.unlisted);

        let checkouts = &mut table.checkouts.0;
        checkouts.retain(|folder, _| folder.is_root() || !folder.starts_with(&**name));
        checkouts.extend(listing.checkouts.into_iter().map(|each| (each.folder.clone(), each)));

        // What is in an unfollowed folder is not known, but that the folder changed is.
        let before =
            BTreeSet::from_iter(remove_subtree(&mut table.unfollowed_entries, name.as_str()));
        let after = BTreeSet::from_iter(listing.unfollowed);
        for (entry, _) in before.symmetric_difference(&after) {
            table.record(Change::new(self.root.join(&**entry), entry.clone(), FileChange::Changed));
        }
        table.unfollowed_entries.extend(after);
    }

    fn walk(&self, table: &Table, name: &WorkspacePath) -> Listing {
        let walk = Walk {
            known: &table.files,
            checkouts: &table.checkouts,
            root: &self.root,
            roots: &self.roots,
            watcher: self.watcher.as_ref(),
            excluded: &self.excluded,
            cache: &self.cache,
            listing: Default::default(),
        };

        let outermost =
            Folder { rules: table.checkouts.outermost().rules.clone(), ..Folder::default() };
        let (path, parent) = if name.is_root() {
            (self.root.clone(), &outermost)
        } else {
            (self.root.join(&**name), self.folders.get(name.folder()).unwrap_or(&outermost))
        };

        let metadata = path.symlink_metadata();
        walk.visit(Entry { path, name: name.clone() }, metadata, parent);
        walk.listing.into_inner()
    }
}

fn tracked_names(checkout: &Checkout) -> BTreeSet<String> {
    checkout.index().into_iter().flat_map(GitIndex::names).collect()
}

fn check_unfollowed_files(table: &mut Table) {
    let are_too_many = table.unfollowed_files.len() > MAX_UNFOLLOWED_FILES;
    for (path, file) in take(&mut table.unfollowed_files) {
        if !file.is_current() {
            let kind = if path.is_file() { FileChange::Changed } else { FileChange::Deleted };
            table.supersede(&file, kind);
        } else if are_too_many {
            // A server that has it open must fetch it again, and so have it checked again.
            table.record(Change::of(&file, FileChange::Changed));
        } else {
            table.unfollowed_files.insert(path, file);
        }
    }
}
