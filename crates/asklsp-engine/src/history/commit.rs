//! Finds a commit, and reads its files.

use std::{collections::BTreeMap, sync::Arc};

use camino::Utf8Path;
use gix::{ObjectId, traverse::tree::recorder::Entry};

use crate::{
    api::{Error, Result},
    files::Repository,
};

/// The workspace's files in one commit.
pub(super) struct Commit {
    pub repository: Arc<Repository>,
    pub id: Option<ObjectId>,
    pub submodules: BTreeMap<String, ObjectId>,
    pub blobs: BTreeMap<String, Blob>,
    /// The names of those that are symlinks.
    links: Vec<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Blob {
    pub id: ObjectId,
    pub is_link: bool,
    #[cfg_attr(not(unix), allow(dead_code))]
    pub is_executable: bool,
}

/// The commit that is checked out; `None` before the first one.
pub(crate) fn head(repository: &Repository) -> Result<Option<ObjectId>> {
    let handle = repository.with_references()?;
    let head = handle.head().map_err(|error| Repository::unreadable("HEAD", error))?;
    Ok(head.id().map(gix::Id::detach))
}

/// Whether a few commits, or an amendment, lead from `earlier` to `later`. A change of branch or a
/// long pull does not, and neither does a history that cannot be read.
pub(crate) fn is_just_before(repository: &Repository, earlier: ObjectId, later: ObjectId) -> bool {
    const MAX_COMMITS: usize = 10;

    let handle = repository.handle();
    let parent = |id: &ObjectId| Some(handle.find_commit(*id).ok()?.parent_ids().next()?.detach());
    let mut ancestors = std::iter::successors(parent(&later), parent).take(MAX_COMMITS);
    earlier != later && (parent(&earlier) == parent(&later) || ancestors.any(|id| id == earlier))
}

/// The commit that a revision names. `A..` stands for A, and `A...` for the fork point. Either
/// may go on to name the commit that is checked out.
pub(super) fn resolve_revision(repository: &Repository, revision: &str) -> Result<ObjectId> {
    let handle = repository.with_references()?;
    let Some((start, rest)) = revision.split_once("..") else {
        return commit_named(&handle, revision);
    };

    let start = commit_named(&handle, start)?;
    let head = commit_named(&handle, "HEAD")?;
    if commit_named(&handle, rest.trim_start_matches('.'))? != head {
        let message = format!("`{revision}` does not end at HEAD; check its end out first");
        return Err(Error::Invalid(message));
    }
    if !rest.starts_with('.') {
        return Ok(start);
    }

    match handle.merge_base(start, head) {
        Ok(Some(fork_point)) => Ok(fork_point.detach()),
        Ok(None) => Err(Error::Invalid(format!("`{revision}` has no common ancestor"))),
        Err(error) => Err(Repository::unreadable("the history", error).into()),
    }
}

fn commit_named(handle: &gix::Repository, name: &str) -> Result<ObjectId> {
    let name = if name.is_empty() { "HEAD" } else { name };
    match handle.rev_parse_single(format!("{name}^{{commit}}").as_str()) {
        Ok(id) => Ok(id.detach()),
        Err(_) => Err(Error::Invalid(format!(
            "`{name}` is not a commit of this repository; `git log --oneline` lists some"
        ))),
    }
}

impl Commit {
    /// With no id, the empty state before the first commit.
    pub fn read(repository: Arc<Repository>, id: Option<ObjectId>) -> Result<Commit> {
        let mut commit = Commit {
            repository,
            id,
            submodules: BTreeMap::new(),
            blobs: BTreeMap::new(),
            links: Vec::new(),
        };
        let Some(id) = id else { return Ok(commit) };

        let entries = (commit.repository.handle().find_commit(id))
            .and_then(|commit| commit.tree())
            .and_then(|tree| tree.traverse().breadthfirst.files())
            .map_err(|error| Repository::unreadable(&format!("commit {id}"), error))?;

        for Entry { filepath, mode, oid } in entries {
            let Some(name) = commit.repository.name_of(&filepath) else { continue };
            if mode.is_commit() {
                commit.submodules.insert(name, oid);
            } else if mode.is_blob_or_symlink() {
                let blob =
                    Blob { id: oid, is_link: mode.is_link(), is_executable: mode.is_executable() };
                commit.links.extend(blob.is_link.then(|| name.clone()));
                commit.blobs.insert(name, blob);
            }
        }
        Ok(commit)
    }

    /// Its symlinks that are still there below `root`, and lead elsewhere now.
    pub fn retargeted_links(&self, root: &Utf8Path) -> Result<Vec<&str>> {
        let mut names = Vec::new();
        for name in &self.links {
            let Ok(target) = root.join(name).read_link_utf8() else { continue };
            if self.bytes(self.blobs[name])? != target.as_str().as_bytes() {
                names.push(name.as_str());
            }
        }
        Ok(names)
    }

    /// A blob's bytes as they are stored, with no filter applied.
    pub fn bytes(&self, blob: Blob) -> Result<Vec<u8>> {
        match self.repository.handle().find_object(blob.id) {
            Ok(object) => Ok(object.detach().data),
            Err(error) => Err(Repository::unreadable(&format!("object {}", blob.id), error).into()),
        }
    }
}
