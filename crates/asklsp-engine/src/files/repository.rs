//! Opens a git repository, and tells which files it tracks. It never runs the `git` program,
//! which would run the checkout's own.

use std::path::PathBuf;

use camino::Utf8Path;
use gix::{
    ObjectId, ThreadSafeRepository,
    index::entry::{Flags, stat},
};

use super::Stamp;
use crate::{
    api::{Gap, GapKind},
    storage::checkout,
};

const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;

pub(crate) struct Repository {
    shared: ThreadSafeRepository,
    /// The workspace's path in the work tree, with a final slash unless it is empty.
    pub prefix: String,
}

/// The files that git tracks.
pub(crate) struct GitIndex {
    file: gix::index::File,
    prefix: String,
}

impl Repository {
    /// `Ok(None)` outside any work tree.
    pub(super) fn open(root: &Utf8Path) -> Result<Option<Repository>, Gap> {
        let Some(tree) = checkout::work_tree_of(root) else { return Ok(None) };
        let shared =
            ThreadSafeRepository::open_opts(tree.as_std_path(), gix::open::Options::isolated())
                .map_err(|error| Repository::unreadable("the git repository", error))?;

        let folders = root.strip_prefix(tree).unwrap_or(root).iter();
        let prefix = folders.map(|folder| format!("{folder}/")).collect();
        Ok(Some(Repository { shared, prefix }))
    }

    pub fn unreadable(what: &str, error: impl std::fmt::Display) -> Gap {
        let gap = Gap::new(GapKind::Unreadable, format!("Cannot read {what}: {error}."));
        gap.remedy("See what `git status` says.")
    }

    /// A handle for this thread.
    pub fn handle(&self) -> gix::Repository {
        self.shared.to_thread_local()
    }

    pub(super) fn index_path(&self) -> PathBuf {
        self.shared.git_dir().join("index")
    }

    pub(super) fn exclude_path(&self) -> PathBuf {
        self.handle().common_dir().join("info/exclude")
    }

    /// `Ok(None)` before anything was added.
    pub(super) fn index(&self) -> Result<Option<GitIndex>, String> {
        let path = self.index_path();
        if !path.exists() {
            return Ok(None);
        }

        let skip_checksum = true;
        gix::index::File::at(path, self.handle().object_hash(), skip_checksum, Default::default())
            .map(|file| Some(GitIndex { file, prefix: self.prefix.clone() }))
            .map_err(|error| format!("Cannot read git's index: {error}."))
    }
}

impl GitIndex {
    fn entry(&self, path: &str) -> Option<&gix::index::Entry> {
        self.file.entry_by_path(format!("{}{path}", self.prefix).as_str().into())
    }

    pub(super) fn has_file(&self, path: &str) -> bool {
        self.entry(path).is_some()
    }

    pub(super) fn has_folder(&self, path: &str) -> bool {
        let folder = format!("{}{path}/", self.prefix);
        self.file.prefixed_entries(folder.as_str().into()).is_some()
    }

    /// A path that is not UTF-8 is left out here, and the walk reports it.
    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        let paths =
            self.file.entries().iter().flat_map(|entry| str::from_utf8(entry.path(&self.file)));
        paths.filter_map(|path| path.strip_prefix(&self.prefix))
    }

    /// Whether a sparse checkout leaves the file out.
    pub fn skips(&self, path: &str) -> bool {
        match self.entry(path) {
            Some(entry) => entry.flags.contains(Flags::SKIP_WORKTREE),
            None => self.file.is_sparse(),
        }
    }

    /// Whether git has seen that the file with this stamp holds `blob`.
    pub fn vouches_for(&self, path: &str, stamp: Stamp, blob: ObjectId) -> bool {
        let Some(entry) = self.entry(path) else { return false };
        let written = self.file.timestamp();
        let written =
            written.unix_seconds() * NANOSECONDS_PER_SECOND + i64::from(written.nanoseconds());

        entry.id == blob
            && nanoseconds(entry.stat.mtime) == stamp.modified
            && nanoseconds(entry.stat.ctime) == stamp.changed
            && u64::from(entry.stat.size) == stamp.size
            // Some programs record no inode.
            && [0, stamp.inode as u32].contains(&entry.stat.ino)
            // A write in the same tick as the index's own could have gone unseen.
            && stamp.changed < written
    }
}

fn nanoseconds(time: stat::Time) -> i64 {
    i64::from(time.secs) * NANOSECONDS_PER_SECOND + i64::from(time.nsecs)
}
