//! Reads a git repository without running git, which would run the checkout's programs.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use gix::{ObjectId, ThreadSafeRepository, bstr::ByteSlice, index::entry::Flags};

use crate::files::{self, Stamp};

/// The work tree that holds `path`.
pub(crate) fn work_tree_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| is_work_tree(folder))
}

pub(crate) fn is_work_tree(folder: &Path) -> bool {
    let git = folder.join(".git");
    git.is_file() || git.join("HEAD").is_file()
}

/// The repository of a work tree, if the repository itself lists that tree. Any folder
/// can claim to belong to one, so the claim alone counts for nothing.
pub(crate) fn repository_of(tree: &Path) -> Option<PathBuf> {
    let git = tree.join(".git");
    if fs::symlink_metadata(&git).ok()?.is_dir() {
        return Some(git);
    }
    let follow = |file: &Path, prefix: &str| {
        let text = String::from_utf8(files::read_small(file).ok()?).ok()?;
        dunce::canonicalize(file.parent()?.join(text.strip_prefix(prefix)?.trim())).ok()
    };
    let entry = follow(&git, "gitdir:")?;
    let list = entry.parent().filter(|list| list.ends_with("worktrees"))?;
    (follow(&entry.join("gitdir"), "")? == git).then_some(list.parent()?.to_owned())
}

pub(crate) struct Git {
    repository: ThreadSafeRepository,
    /// The workspace's path in the work tree, with a final slash unless it is empty.
    prefix: String,
}

/// A file in a commit.
#[derive(Clone, Copy)]
pub(crate) struct Blob {
    pub id: ObjectId,
    pub is_link: bool,
    #[cfg_attr(not(unix), allow(dead_code))]
    pub is_executable: bool,
}

/// The files that git tracks.
pub(crate) struct Index {
    file: gix::index::File,
    prefix: String,
}

impl Git {
    /// `Ok(None)` outside any work tree.
    pub fn open(root: &Path) -> Result<Option<Git>, String> {
        let Some(tree) = work_tree_of(root) else { return Ok(None) };
        let repository = ThreadSafeRepository::open_opts(tree, gix::open::Options::isolated())
            .map_err(|error| format!("cannot read the git repository: {error}"))?;
        let below = root.strip_prefix(tree).unwrap_or(root).iter();
        let prefix = below.map(|name| format!("{}/", name.to_string_lossy())).collect();
        Ok(Some(Git { repository, prefix }))
    }

    pub fn index_path(&self) -> PathBuf {
        self.repository.git_dir().join("index")
    }

    pub fn exclude_path(&self) -> PathBuf {
        self.repository.to_thread_local().common_dir().join("info/exclude")
    }

    pub fn index(&self) -> Option<Index> {
        let (hash, options) = (self.repository.to_thread_local().object_hash(), Default::default());
        let file = gix::index::File::at(self.index_path(), hash, true, options).ok()?;
        Some(Index { file, prefix: self.prefix.clone() })
    }

    /// The commit that is checked out; `None` before the first one.
    pub fn head(&self) -> Result<Option<ObjectId>, String> {
        let repository = self.repository.to_thread_local();
        let head = repository.head().map_err(|error| format!("cannot read HEAD: {error}"))?;
        Ok(head.id().map(gix::Id::detach))
    }

    /// The commit that a revision names. `A..` and `A...`, or the same up to the commit
    /// that is checked out, stand for A and for the fork point.
    pub fn commit(&self, revision: &str) -> Result<ObjectId, String> {
        let repository = self.repository.to_thread_local();
        let single = |name: &str| {
            let name = if name.is_empty() { "HEAD" } else { name };
            let id = repository.rev_parse_single(format!("{name}^{{commit}}").as_str());
            id.map(gix::Id::detach).map_err(|_| {
                format!("`{name}` is not a commit of this repository; try HEAD~1 or a branch")
            })
        };
        let Some((from, to)) = revision.split_once("..") else { return single(revision) };
        let (from, head) = (single(from)?, single("")?);
        if single(to.trim_start_matches('.'))? != head {
            return Err(format!("`{revision}` does not end at HEAD; check its end out first"));
        }
        if !to.starts_with('.') {
            return Ok(from);
        }
        let fork = repository.merge_base(from, head).ok().flatten();
        fork.map(gix::Id::detach).ok_or_else(|| format!("`{revision}` has no common ancestor"))
    }

    /// The workspace's files in a commit.
    pub fn files(&self, commit: ObjectId) -> Result<BTreeMap<String, Blob>, String> {
        let repository = self.repository.to_thread_local();
        let entries = repository
            .find_commit(commit)
            .and_then(|commit| commit.tree())
            .and_then(|tree| tree.traverse().breadthfirst.files())
            .map_err(|error| format!("cannot read commit {commit}: {error}"))?;
        let blobs = entries.into_iter().filter(|entry| entry.mode.is_blob_or_symlink());
        let located = blobs.filter_map(|entry| {
            let path = entry.filepath.to_str_lossy().strip_prefix(&self.prefix)?.to_owned();
            let (is_link, is_executable) = (entry.mode.is_link(), entry.mode.is_executable());
            Some((path, Blob { id: entry.oid, is_link, is_executable }))
        });
        Ok(located.collect())
    }

    /// A blob's bytes as stored, with no filter applied.
    pub fn read(&self, blob: Blob) -> Result<Vec<u8>, String> {
        let repository = self.repository.to_thread_local();
        let found = repository.find_object(blob.id).map(|object| object.detach().data);
        found.map_err(|error| format!("cannot read object {}: {error}", blob.id))
    }
}

impl Index {
    fn entry(&self, path: &str) -> Option<&gix::index::Entry> {
        self.file.entry_by_path(format!("{}{path}", self.prefix).as_str().into())
    }

    pub fn has_file(&self, path: &str) -> bool {
        self.entry(path).is_some()
    }

    pub fn has_folder(&self, path: &str) -> bool {
        let folder = format!("{}{path}/", self.prefix);
        self.file.prefixed_entries(folder.as_str().into()).is_some()
    }

    /// Whether a sparse checkout leaves the file out.
    pub fn skips(&self, path: &str) -> bool {
        self.entry(path).map_or(self.file.is_sparse(), |it| it.flags.contains(Flags::SKIP_WORKTREE))
    }

    /// Whether git has seen that the file with this stamp holds `blob`.
    pub fn vouches_for(&self, path: &str, stamp: Stamp, blob: Blob) -> bool {
        let nanos = |time: gix::index::entry::stat::Time| {
            i64::from(time.secs) * 1_000_000_000 + i64::from(time.nsecs)
        };
        let written = self.file.timestamp();
        let written = written.unix_seconds() * 1_000_000_000 + i64::from(written.nanoseconds());
        self.entry(path).is_some_and(|entry| {
            entry.id == blob.id
                && (nanos(entry.stat.mtime), nanos(entry.stat.ctime), u64::from(entry.stat.size))
                    == (stamp.modified, stamp.changed, stamp.size)
                && stamp.changed < written
        })
    }

    pub fn paths(&self) -> impl Iterator<Item = &[u8]> {
        let paths = self.file.entries().iter().map(|entry| entry.path(&self.file));
        paths.filter_map(|path| path.strip_prefix(self.prefix.as_bytes()))
    }
}
