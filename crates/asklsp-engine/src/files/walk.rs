//! The stat sweep: what is on disk below a path, and which of it is ignored.

use std::{
    collections::BTreeMap,
    ffi::OsString,
    fs::{self, DirEntry, Metadata},
    io,
    path::Path,
    sync::Arc,
};

use camino::{Utf8Path, Utf8PathBuf};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::{File, GitIndex, Stamp, WorkspacePath, ignore_rules::IgnoreRules, watch::Watcher};
use crate::{
    api::{
        Gap, GapKind,
        limits::{MAX_FILES, MAX_FOLDER_DEPTH},
    },
    language,
    storage::{checkout, disk},
};

/// An ignored folder up to this size is followed, since it may hold generated code.
const MAX_FOLLOWED_IGNORED_ENTRIES: usize = 2000;

/// Whether a change to an entry of this name changes how its whole folder is read.
pub(super) fn governs_folder(name: &str) -> bool {
    name == ".gitignore" || name == ".git" || language::marks_generated_folder(name)
}

/// What a folder passes on to its entries.
#[derive(Clone, Default)]
pub(super) struct Folder {
    pub rules: IgnoreRules,
    pub is_ignored: bool,
    /// A submodule answers for itself, but the code around it must hear of its changes.
    pub in_submodule: bool,
}

/// An entry that belongs in the table, and could not be put there.
pub(super) struct Unlisted {
    pub is_folder: bool,
    cause: Cause,
}

enum Cause {
    Unreadable(io::Error),
    NameIsNotUtf8,
    TooManyFiles,
    TooDeep,
}

impl Unlisted {
    pub fn gap(&self, name: &WorkspacePath) -> Gap {
        let name = if name.is_root() { "." } else { name.as_str() };
        let gap = match &self.cause {
            Cause::Unreadable(error) => {
                Gap::new(GapKind::Unreadable, format!("Cannot list {name}: {error}."))
                    .remedy("Make it readable, or have git ignore it.")
            }
            Cause::NameIsNotUtf8 => {
                Gap::new(GapKind::Unreadable, format!("The name of {name} is not UTF-8."))
                    .remedy("Rename it, or have git ignore it.")
            }
            Cause::TooManyFiles => {
                Gap::new(GapKind::Limit, format!("Only {MAX_FILES} files are listed."))
                    .remedy("Have git ignore some folders, or use --root.")
            }
            Cause::TooDeep => {
                let message = format!("Folders are listed only {MAX_FOLDER_DEPTH} deep.");
                Gap::new(GapKind::Limit, message).remedy("Have git ignore that one.")
            }
        };
        gap.path(name)
    }
}

#[derive(Default)]
pub(super) struct Listing {
    pub files: Vec<Arc<File>>,
    pub folders: Vec<(WorkspacePath, Folder)>,
    pub unfollowed: Vec<(WorkspacePath, Stamp)>,
    pub unlisted: Vec<(WorkspacePath, Unlisted)>,
}

pub(super) struct Walk<'a> {
    /// A file that has not changed keeps its version, with all that was worked out from it.
    pub known: &'a BTreeMap<WorkspacePath, Arc<File>>,
    pub git_index: Option<&'a GitIndex>,
    pub watcher: Option<&'a Watcher>,
    /// Our own folders, in case they are inside the workspace.
    pub excluded: &'a [Utf8PathBuf],
    pub listing: Mutex<Listing>,
}

/// An entry that the walk has reached.
pub(super) struct Entry {
    pub path: Utf8PathBuf,
    pub name: WorkspacePath,
}

impl Walk<'_> {
    pub fn visit(&self, entry: Entry, metadata: io::Result<Metadata>, parent: &Folder) {
        if entry.name.file_name() == Some(".git") {
            return;
        }
        match metadata {
            Ok(metadata) if metadata.is_dir() => self.visit_folder(entry, &metadata, parent),
            Ok(metadata) if metadata.is_file() => self.visit_file(entry, &metadata, parent),
            Ok(metadata) if metadata.is_symlink() => self.leave_unfollowed(entry, &metadata),
            // A pipe or a device holds no code.
            Ok(_) => {}
            Err(error) if disk::is_absent(&error) => {}
            Err(error) => self.leave_unlisted(entry, true, Cause::Unreadable(error), parent),
        }
    }

    fn visit_file(&self, entry: Entry, metadata: &Metadata, parent: &Folder) {
        let is_ignored = (parent.is_ignored || parent.rules.ignores_file(&entry.path))
            && !self.tracks(&entry.name);

        let known = self.known.get(&entry.name).filter(|known| known.external == is_ignored);
        let file = match known.filter(|known| known.matches(Stamp::of(metadata))) {
            Some(known) => known.clone(),
            None => Arc::new(File::on_disk(entry.path, entry.name, metadata, is_ignored)),
        };
        self.listing.lock().files.push(file);
    }

    fn visit_folder(&self, entry: Entry, metadata: &Metadata, parent: &Folder) {
        if self.excluded.contains(&entry.path) {
            return;
        }
        // It is watched first, so that a change is either in the listing or in an event.
        if let Some(watcher) = self.watcher {
            watcher.add(&entry.path, &entry.name, metadata);
        }

        if self.listing.lock().files.len() >= MAX_FILES {
            return self.leave_unlisted(entry, true, Cause::TooManyFiles, parent);
        }
        if entry.name.as_str().matches('/').count() >= MAX_FOLDER_DEPTH {
            return self.leave_unlisted(entry, true, Cause::TooDeep, parent);
        }
        let children = match list(&entry.path) {
            Ok(children) => children,
            Err(error) if disk::is_absent(&error) && !entry.name.is_root() => return,
            Err(error) => {
                return self.leave_unlisted(entry, true, Cause::Unreadable(error), parent);
            }
        };

        let Some(mut folder) = self.enter(&entry, &children, parent) else {
            return self.leave_unfollowed(entry, metadata);
        };
        if holds(&children, ".gitignore") {
            let file = entry.path.join(".gitignore");
            folder.rules = folder.rules.with_file(file.as_std_path(), &entry.path);
        }

        children.into_par_iter().for_each(|child| self.visit_child(&entry, &child, &folder));
        self.listing.lock().folders.push((entry.name, folder));
    }

    fn visit_child(&self, parent: &Entry, (name, child): &Child, folder: &Folder) {
        let spelled = name.to_string_lossy();
        let entry = Entry { path: parent.path.join(&*spelled), name: parent.name.child(&spelled) };
        if name.to_str().is_some() {
            self.visit(entry, child.metadata(), folder);
        } else {
            let is_folder = child.file_type().is_ok_and(|kind| kind.is_dir());
            self.leave_unlisted(entry, is_folder, Cause::NameIsNotUtf8, folder);
        }
    }

    /// What a folder passes on to its entries; `None` if it is not to be followed.
    fn enter(&self, entry: &Entry, children: &[Child], parent: &Folder) -> Option<Folder> {
        let mut folder = parent.clone();
        if entry.name.is_root() {
            return Some(folder);
        }

        let mut child_names = children.iter().filter_map(|(name, _)| name.to_str());
        let is_generated = entry.name.file_name().is_some_and(language::is_generated_folder)
            || child_names.any(language::marks_generated_folder);
        let is_work_tree = holds(children, ".git") && checkout::is_work_tree(&entry.path);
        folder.in_submodule |= is_work_tree && self.tracks(&entry.name);
        folder.is_ignored |=
            is_generated || is_work_tree || parent.rules.ignores_folder(&entry.path);

        if !folder.is_ignored || self.tracks_any_in(&entry.name) {
            return Some(folder);
        }
        let is_followed = !is_generated
            && (folder.in_submodule || !is_work_tree && is_small(entry.path.as_std_path()));
        is_followed.then_some(folder)
    }

    fn leave_unfollowed(&self, entry: Entry, metadata: &Metadata) {
        self.listing.lock().unfollowed.push((entry.name, Stamp::of(metadata)));
    }

    /// What is ignored would not have been searched, so it is no loss.
    fn leave_unlisted(&self, entry: Entry, is_folder: bool, cause: Cause, parent: &Folder) {
        let matches_a_rule = if is_folder {
            parent.rules.ignores_folder(&entry.path)
        } else {
            parent.rules.ignores_file(&entry.path)
        };
        let is_tracked = self.tracks(&entry.name) || self.tracks_any_in(&entry.name);
        if is_tracked || entry.name.is_root() || !(parent.is_ignored || matches_a_rule) {
            self.listing.lock().unlisted.push((entry.name, Unlisted { is_folder, cause }));
        }
    }

    fn tracks(&self, name: &WorkspacePath) -> bool {
        self.git_index.is_some_and(|index| index.has_file(name.as_str()))
    }

    fn tracks_any_in(&self, folder: &WorkspacePath) -> bool {
        self.git_index.is_some_and(|index| index.has_folder(folder.as_str()))
    }
}

type Child = (OsString, DirEntry);

fn list(folder: &Utf8Path) -> io::Result<Vec<Child>> {
    fs::read_dir(folder)?.map(|entry| entry.map(|entry| (entry.file_name(), entry))).collect()
}

fn holds(children: &[Child], wanted: &str) -> bool {
    children.iter().any(|(name, _)| name == wanted)
}

fn is_small(folder: &Path) -> bool {
    let mut unvisited = vec![folder.to_owned()];
    let mut entries = 0;
    while let Some(folder) = unvisited.pop() {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            entries += 1;
            if entries >= MAX_FOLLOWED_IGNORED_ENTRIES {
                return false;
            }
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                unvisited.push(entry.path());
            }
        }
    }
    true
}
