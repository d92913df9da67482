//! Works out what may have changed, and brings the table up to date.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    mem::take,
    path::PathBuf,
    sync::Arc,
};

use asklsp_client::FileChange;
use camino::{Utf8Path, Utf8PathBuf};
use parking_lot::RwLock;
use rayon::prelude::*;

use super::{
    Change, GitIndex, Repository, Stamp, WorkspacePath,
    ignore_rules::IgnoreRules,
    table::{Table, remove_subtree},
    walk::{Entry, Folder, Listing, Walk, governs_folder},
    watch::{Event, Watcher},
};
use crate::storage::checkout;

/// Each file outside the walk costs a `stat` for each query, so only this many are kept.
const MAX_UNFOLLOWED_FILES: usize = 256;
const EVERYTHING: &str = "";

pub(super) struct Scanner {
    root: Utf8PathBuf,
    root_inode: Option<u64>,
    excluded: Vec<Utf8PathBuf>,
    watcher: Option<Watcher>,
    folders: BTreeMap<WorkspacePath, Folder>,
    /// The ignore rules from outside the root.
    outer_rules: IgnoreRules,
    /// The files that decide those rules.
    outer_files: Vec<Polled>,
    git_index_file: Option<Polled>,
    /// What to look at again.
    suspects: BTreeSet<WorkspacePath>,
}

/// A file that no watcher covers, with its stamp when it was last read.
struct Polled {
    path: PathBuf,
    stamp: Option<Stamp>,
}

impl Polled {
    fn now(path: PathBuf) -> Polled {
        Polled { stamp: Stamp::at(&path), path }
    }

    fn has_changed(&self) -> bool {
        Stamp::at(&self.path) != self.stamp
    }
}

impl Scanner {
    pub fn new(root: Utf8PathBuf, excluded: Vec<Utf8PathBuf>) -> Scanner {
        Scanner {
            root,
            root_inode: None,
            excluded,
            watcher: None,
            folders: BTreeMap::new(),
            outer_rules: IgnoreRules::default(),
            outer_files: Vec::new(),
            git_index_file: None,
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
        if was_replaced || self.outer_files.iter().any(Polled::has_changed) {
            self.suspect(EVERYTHING);
        }

        let table = table.read();
        let changed_links = table.linked_files.values().filter(|file| !file.is_current());
        self.suspects.extend(changed_links.map(|file| file.name.clone()));

        !self.suspects.is_empty()
            || self.git_index_has_changed()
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

    fn git_index_has_changed(&self) -> bool {
        self.git_index_file.as_ref().is_some_and(Polled::has_changed)
    }

    pub fn scan(&mut self, table: &RwLock<Table>) {
        if self.suspects.contains(EVERYTHING) {
            self.read_surroundings(table);
        }
        if self.git_index_has_changed() {
            self.read_git_index(table);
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
        table.was_swept = true;
        check_unfollowed_files(&mut table);
    }

    /// The name itself, or the nearest folder above it that is in a followed folder.
    fn in_followed_folder(&self, name: &WorkspacePath) -> WorkspacePath {
        let reachable = name.ancestors().find(|candidate| {
            candidate.parent().is_some_and(|parent| self.folders.contains_key(parent.as_str()))
        });
        reachable.map_or(EVERYTHING, Utf8Path::as_str).into()
    }

    /// Opens the repository, and reads the ignore rules that come from outside the root.
    fn read_surroundings(&mut self, table: &RwLock<Table>) {
        self.root_inode = Stamp::at(&self.root).map(|stamp| stamp.inode);
        let repository = Repository::open(&self.root).map(|opened| opened.map(Arc::new));

        let mut rule_files = Vec::new();
        if let Ok(Some(repository)) = &repository {
            rule_files = outer_rule_files(&self.root, repository);
            self.git_index_file
                .get_or_insert_with(|| Polled { path: repository.index_path(), stamp: None });
        } else {
            self.git_index_file = None;
            let mut table = table.write();
            table.git_index = None;
            table.git_index_error = None;
        }

        let git_config = checkout::checkout_of(&self.root).join(".git/config");
        self.outer_files = vec![Polled::now(git_config.into())];
        self.outer_rules = IgnoreRules::default();
        for (file, base) in rule_files {
            self.outer_files.push(Polled::now(file.clone()));
            self.outer_rules = take(&mut self.outer_rules).with_file(&file, base);
        }
        table.write().repository = repository;
    }

    /// A tracked file counts even if a rule ignores it, so the index decides what is ignored.
    fn read_git_index(&mut self, table: &RwLock<Table>) {
        let Ok(Some(repository)) = table.read().repository.clone() else { return };
        self.git_index_file = Some(Polled::now(repository.index_path()));

        let (new, error) = match repository.index() {
            Ok(index) => (index.map(Arc::new), None),
            Err(error) => (None, Some(error)),
        };
        table.write().git_index_error = error;
        let old = std::mem::replace(&mut table.write().git_index, new.clone());

        if !self.suspects.contains(EVERYTHING) {
            for path in tracked_paths(&old).symmetric_difference(&tracked_paths(&new)) {
                // A sparse index ends a folder's name with a slash.
                self.suspect(path.trim_end_matches('/'));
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
            git_index: table.git_index.as_deref(),
            watcher: self.watcher.as_ref(),
            excluded: &self.excluded,
            listing: Default::default(),
        };

        let outermost = Folder { rules: self.outer_rules.clone(), ..Folder::default() };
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

/// The ignore files above `root`, the furthest first, each with the folder that it starts at.
fn outer_rule_files<'a>(
    root: &'a Utf8Path,
    repository: &Repository,
) -> Vec<(PathBuf, &'a Utf8Path)> {
    let tree = checkout::checkout_of(root);
    let mut files = Vec::new();
    for folder in root.ancestors().skip(1).take_while(|folder| folder.starts_with(tree)) {
        files.push((folder.join(".gitignore").into(), folder));
    }
    files.push((repository.exclude_path(), tree));
    files.extend(ignore::gitignore::gitconfig_excludes_path().map(|users| (users, tree)));

    files.reverse();
    files
}

fn tracked_paths(index: &Option<Arc<GitIndex>>) -> BTreeSet<&str> {
    index.iter().flat_map(|index| index.paths()).collect()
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
