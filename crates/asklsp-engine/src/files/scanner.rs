//! Works out what may have changed, and brings the table up to date.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use asklsp_client::FileChange;
use parking_lot::RwLock;
use rayon::prelude::*;

use super::{
    Stamp,
    table::{Table, subtree},
    walk::{Folder, Rules, Walk, governs_folder, join},
    watch::Watcher,
};
use crate::git::{self, Git, Index};

/// Each file outside the walk costs a `stat` per query, so only this many are kept.
const MAX_LOOSE_FILES: usize = 256;

pub(super) struct Scanner {
    root: PathBuf,
    excluded: Vec<PathBuf>,
    watcher: Option<Watcher>,
    folders: BTreeMap<Arc<str>, Folder>,
    /// The rules from outside the root, the files that they came from, and the root's inode.
    outer_rules: Rules,
    rule_files: Vec<(PathBuf, Option<Stamp>)>,
    root_inode: Option<u64>,
    index_file: Option<(PathBuf, Option<Stamp>)>,
    /// What to look at again, by name. The empty name is everything.
    suspects: BTreeMap<Arc<str>, PathBuf>,
}

fn stamped(path: PathBuf) -> (PathBuf, Option<Stamp>) {
    let stamp = Stamp::at(&path);
    (path, stamp)
}

fn differs((path, stamp): &(PathBuf, Option<Stamp>)) -> bool {
    Stamp::at(path) != *stamp
}

fn parent_of(name: &str) -> &str {
    name.rsplit_once('/').map_or("", |(parent, _)| parent)
}

impl Scanner {
    pub fn new(root: PathBuf, excluded: Vec<PathBuf>) -> Scanner {
        Scanner {
            root,
            excluded,
            watcher: None,
            folders: BTreeMap::new(),
            outer_rules: Rules::default(),
            rule_files: Vec::new(),
            root_inode: None,
            index_file: None,
            suspects: BTreeMap::new(),
        }
    }

    pub fn is_watching(&self) -> bool {
        self.watcher.is_some()
    }

    pub fn set_watching(&mut self, wanted: bool, first: bool) {
        if !wanted {
            self.watcher = None;
        } else if first {
            self.watcher = Watcher::new();
        }
    }

    pub fn suspect(&mut self, name: &str) {
        self.suspects.insert(name.into(), self.root.join(name));
    }

    /// Gathers the signs of change, cheaply, and says if there are any.
    pub fn poll(&mut self, table: &RwLock<Table>) -> bool {
        let events = self.watcher.as_mut().and_then(Watcher::drain);
        if events.is_none()
            || Stamp::at(&self.root).map(|stamp| stamp.inode) != self.root_inode
            || self.rule_files.iter().any(differs)
        {
            self.suspect("");
        }
        for event in events.into_iter().flatten() {
            let name = event.name.to_string_lossy();
            if governs_folder(&name) {
                self.suspect(&event.folder);
            } else {
                let path = self.root.join(&*event.folder).join(&event.name);
                self.suspects.insert(join(&event.folder, &name), path);
            }
        }
        let table = table.read();
        for file in table.linked.values().filter(|file| !file.is_current()) {
            self.suspects.insert(file.name.clone(), file.path.clone());
        }
        !self.suspects.is_empty()
            || self.index_file.as_ref().is_some_and(differs)
            || table.loose.len() > MAX_LOOSE_FILES
            || table.loose.values().any(|file| !file.is_current())
    }

    pub fn scan(&mut self, table: &RwLock<Table>) {
        if self.suspects.contains_key("") {
            self.read_surroundings(table);
        }
        if self.index_file.as_ref().is_some_and(differs) {
            self.read_index(table);
        }
        let mut done = HashSet::new();
        for (name, path) in std::mem::take(&mut self.suspects) {
            let (name, path) = self.reachable(name, path);
            let mut lineage = std::iter::successors(Some(&*name), |name| {
                (!name.is_empty()).then(|| parent_of(name))
            });
            if !lineage.any(|name| done.contains(name)) {
                self.rescan(table, &name, path);
                done.insert(name);
            }
        }
        if self.watcher.as_ref().is_some_and(Watcher::has_failed) {
            tracing::info!("changes cannot be watched here, so every query sweeps");
            self.watcher = None;
        }
        let mut table = table.write();
        table.swept = true;
        let crowded = table.loose.len() > MAX_LOOSE_FILES;
        for (path, file) in std::mem::take(&mut table.loose) {
            if !file.is_current() {
                let kind = if path.is_file() { FileChange::Changed } else { FileChange::Deleted };
                table.retire(&file, kind);
            } else if crowded {
                table.record(path, file.name.clone(), FileChange::Changed);
            } else {
                table.loose.insert(path, file);
            }
        }
    }

    /// The name itself, or the nearest folder above it that is in a followed folder.
    fn reachable(&self, name: Arc<str>, path: PathBuf) -> (Arc<str>, PathBuf) {
        let mut reachable = &*name;
        while !reachable.is_empty() && !self.folders.contains_key(parent_of(reachable)) {
            reachable = parent_of(reachable);
        }
        match reachable {
            "" => ("".into(), self.root.clone()),
            same if same == &*name => (name, path),
            above => (above.into(), self.root.join(above)),
        }
    }

    fn read_surroundings(&mut self, table: &RwLock<Table>) {
        self.root_inode = Stamp::at(&self.root).map(|stamp| stamp.inode);
        let git = Git::open(&self.root).map(|git| git.map(Arc::new));
        let tree = git::work_tree_of(&self.root).unwrap_or(&self.root);
        let mut sources: Vec<(PathBuf, &Path)> = Vec::new();
        if let Ok(Some(git)) = &git {
            let shared = ignore::gitignore::gitconfig_excludes_path().into_iter();
            sources.extend(shared.chain([git.exclude_path()]).map(|file| (file, tree)));
            let above = self.root.ancestors().skip(1).take_while(|up| up.starts_with(tree));
            let above: Vec<_> = above.map(|folder| (folder.join(".gitignore"), folder)).collect();
            sources.extend(above.into_iter().rev());
            self.index_file.get_or_insert_with(|| (git.index_path(), None));
        } else {
            self.index_file = None;
            table.write().index = None;
        }
        self.rule_files = sources.iter().map(|(file, _)| stamped(file.clone())).collect();
        self.rule_files.push(stamped(tree.join(".git/config")));
        let add = |rules: Rules, (file, base): &(PathBuf, &Path)| rules.with_file(file, base);
        self.outer_rules = sources.iter().fold(Rules::default(), add);
        table.write().git = git;
    }

    /// A tracked file counts even if a rule ignores it, so the index decides what is ignored.
    fn read_index(&mut self, table: &RwLock<Table>) {
        let Ok(Some(git)) = table.read().git.clone() else { return };
        self.index_file = Some(stamped(git.index_path()));
        let new = git.index().map(Arc::new);
        let old = std::mem::replace(&mut table.write().index, new.clone());
        if !self.suspects.contains_key("") {
            fn paths(index: &Option<Arc<Index>>) -> BTreeSet<&[u8]> {
                index.iter().flat_map(|index| index.paths()).collect()
            }
            for path in paths(&old).symmetric_difference(&paths(&new)) {
                self.suspect(&String::from_utf8_lossy(path));
            }
        }
    }

    fn rescan(&mut self, table: &RwLock<Table>, name: &Arc<str>, path: PathBuf) {
        let outermost = Folder { rules: self.outer_rules.clone(), ..Folder::default() };
        let parent = self.folders.get(parent_of(name)).filter(|_| !name.is_empty());
        let mut found = {
            let table = table.read();
            let walk = Walk {
                known: &table.files,
                index: table.index.as_deref(),
                watcher: self.watcher.as_ref(),
                excluded: &self.excluded,
                found: Default::default(),
            };
            if let Ok(metadata) = fs::symlink_metadata(&path) {
                walk.visit(path, name.clone(), &metadata, parent.unwrap_or(&outermost));
            }
            walk.found.into_inner()
        };
        found.files.par_sort_unstable_by(|a, b| a.name.cmp(&b.name));
        for old in subtree(&self.folders, name) {
            self.folders.remove(&old);
        }
        self.folders.extend(found.folders);

        let mut table = table.write();
        table.replace(name, found.files);
        let gone = subtree(&table.closed, name).into_iter();
        let before: BTreeSet<_> = gone.filter_map(|old| table.closed.remove_entry(&old)).collect();
        let after: BTreeSet<_> = found.closed.into_iter().collect();
        for (folder, _) in before.symmetric_difference(&after) {
            table.record(self.root.join(&**folder), folder.clone(), FileChange::Changed);
        }
        table.closed.extend(after);
        table.unreadable.retain(|folder| !Path::new(&**folder).starts_with(&**name));
        table.unreadable.extend(found.unreadable);
    }
}
