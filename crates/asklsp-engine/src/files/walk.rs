//! The stat sweep: what is on disk below a path, and which of it is ignored.

use std::{
    collections::BTreeMap,
    fs::{self, Metadata},
    path::{Path, PathBuf},
    sync::Arc,
};

use asklsp_text::Text;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::{File, Stamp, read_small, watch::Watcher};
use crate::{
    git::{self, Index},
    limits::MAX_FILES,
};

/// Folders of other people's code or of build output, whether or not a rule says so.
const DEPENDENCY_FOLDERS: [&str; 4] = ["node_modules", "__pycache__", ".hg", ".jj"];
const DEPENDENCY_MARKS: [&str; 2] = ["pyvenv.cfg", "CACHEDIR.TAG"];
/// An ignored folder up to this size is followed, since it may hold generated code.
const MAX_FOLLOWED_IGNORED_ENTRIES: usize = 2000;

/// Whether a change to a file of this name changes how its whole folder is read.
pub(super) fn governs_folder(name: &str) -> bool {
    name == ".gitignore" || name == ".git" || DEPENDENCY_MARKS.contains(&name)
}

/// The ignore files that bear on a folder, the nearest first.
#[derive(Clone, Default)]
pub(super) struct Rules(Option<Arc<(Gitignore, Rules)>>);

impl Rules {
    pub fn with_file(self, file: &Path, base: &Path) -> Rules {
        let Ok(bytes) = read_small(file) else { return self };
        let mut builder = GitignoreBuilder::new(base);
        for line in Text::decode(bytes).as_str().lines() {
            // Like git, skip a pattern that makes no sense.
            _ = builder.add_line(None, line);
        }
        builder.build().map_or(self.clone(), |rules| Rules(Some(Arc::new((rules, self)))))
    }

    fn ignore(&self, path: &Path, is_folder: bool) -> bool {
        let nearest_first = std::iter::successors(self.0.as_deref(), |(_, up)| up.0.as_deref());
        let mut verdicts = nearest_first.map(|(rules, _)| rules.matched(path, is_folder));
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

#[derive(Clone, Default)]
pub(super) struct Folder {
    pub rules: Rules,
    pub ignored: bool,
    /// A submodule answers for itself, but the code around it must hear of its changes.
    pub in_submodule: bool,
}

#[derive(Default)]
pub(super) struct Found {
    pub files: Vec<Arc<File>>,
    pub folders: Vec<(Arc<str>, Folder)>,
    /// What is not followed: dependencies, build output, other work trees and symlinks.
    pub closed: Vec<(Arc<str>, Stamp)>,
    pub unreadable: Vec<Arc<str>>,
}

pub(super) struct Walk<'a> {
    pub known: &'a BTreeMap<Arc<str>, Arc<File>>,
    pub index: Option<&'a Index>,
    pub watcher: Option<&'a Watcher>,
    /// Our own folders, in case they are inside the workspace.
    pub excluded: &'a [PathBuf],
    pub found: Mutex<Found>,
}

impl Walk<'_> {
    pub fn visit(&self, path: PathBuf, name: Arc<str>, metadata: &Metadata, parent: &Folder) {
        if path.ends_with(".git") && !name.is_empty() {
        } else if metadata.is_dir() {
            self.visit_folder(path, name, metadata, parent);
        } else if metadata.is_file() {
            let ignored = (parent.ignored || parent.rules.ignore(&path, false))
                && !self.index.is_some_and(|index| index.has_file(&name));
            let known = self.known.get(&name).filter(|known| known.external == ignored);
            let file = match known.filter(|known| known.matches(Stamp::of(metadata))) {
                Some(known) => known.clone(),
                None => Arc::new(File::new(path, name, metadata, ignored)),
            };
            self.found.lock().files.push(file);
        } else if metadata.is_symlink() {
            self.found.lock().closed.push((name, Stamp::of(metadata)));
        }
    }

    fn visit_folder(&self, path: PathBuf, name: Arc<str>, metadata: &Metadata, parent: &Folder) {
        if self.excluded.contains(&path) {
            return;
        }
        // Watched first, so that a change is either in the listing or in an event.
        if let Some(watcher) = self.watcher {
            watcher.add(&path, &name, metadata);
        }
        let has_room = self.found.lock().files.len() < MAX_FILES;
        let Some(entries) = fs::read_dir(&path).ok().filter(|_| has_room) else {
            return self.found.lock().unreadable.push(name);
        };
        let entries: Vec<_> = entries.flatten().map(|entry| (entry.file_name(), entry)).collect();
        let holds = |wanted: &str| entries.iter().any(|(name, _)| name == wanted);
        let mut folder = parent.clone();
        if !name.is_empty() {
            let dependency = DEPENDENCY_FOLDERS.iter().any(|name| path.ends_with(name))
                || DEPENDENCY_MARKS.into_iter().any(holds);
            let is_tree = holds(".git") && git::is_work_tree(&path);
            folder.in_submodule |= is_tree && self.index.is_some_and(|index| index.has_file(&name));
            folder.ignored |= dependency || is_tree || parent.rules.ignore(&path, true);
            let untracked = || !self.index.is_some_and(|index| index.has_folder(&name));
            let large = || is_tree || !is_small(&path, &mut MAX_FOLLOWED_IGNORED_ENTRIES.clone());
            if folder.ignored && untracked() && (dependency || !folder.in_submodule && large()) {
                return self.found.lock().closed.push((name, Stamp::of(metadata)));
            }
        }
        if holds(".gitignore") {
            folder.rules = folder.rules.with_file(&path.join(".gitignore"), &path);
        }
        entries.into_par_iter().for_each(|(file_name, entry)| {
            if let Ok(metadata) = entry.metadata() {
                let name = join(&name, &file_name.to_string_lossy());
                self.visit(path.join(file_name), name, &metadata, &folder);
            }
        });
        self.found.lock().folders.push((name, folder));
    }
}

pub(super) fn join(folder: &str, name: &str) -> Arc<str> {
    if folder.is_empty() { name.into() } else { [folder, name].join("/").into() }
}

fn is_small(folder: &Path, room: &mut usize) -> bool {
    fs::read_dir(folder).into_iter().flatten().flatten().all(|entry| {
        *room = room.saturating_sub(1);
        *room > 0
            && (!entry.file_type().is_ok_and(|kind| kind.is_dir()) || is_small(&entry.path(), room))
    })
}
