//! Makes one workspace of several folders, which need not be side by side.
//!
//! Such a workspace has the folder above them all as its root, and lists nothing else of that. Its
//! paths are respelled, so that they start where the question came from.

use std::{io, sync::Arc};

use camino::Utf8PathBuf;

use super::{redirect::path_in, state::State};
use crate::{
    api::{Caller, Query},
    config::Config,
    storage::{checkout::work_tree_of, disk},
};

/// The workspace that is to answer: this one, with any further roots that apply. Those have no
/// say in the configuration.
pub(super) fn widened(
    state: &Arc<State>,
    config: &Config,
    caller: &Caller,
    query: Option<&Query>,
) -> io::Result<Arc<State>> {
    // One that is absent is a gap in each search.
    let mut further = config.further_roots.clone();
    further.retain(|root| root.is_dir());
    for root in &caller.roots {
        further.push(disk::real_path(root).map_err(|error| about(root.display(), &error))?);
    }
    further.extend(query.and_then(|query| allowed_tree_named_by(query, state, config)));

    further.retain(|root| *root != state.origin);
    further.sort();
    further.dedup();
    if further.is_empty() {
        return Ok(state.clone());
    }

    if let Some(missing) = further.iter().find(|root| !root.is_dir()) {
        return Err(about(missing, &io::ErrorKind::NotADirectory.into()));
    }
    state.with_further_roots(further)
}

fn about(root: impl std::fmt::Display, error: &io::Error) -> io::Error {
    io::Error::other(format!("the further root {root}: {error}"))
}

/// A question about a path in another repository is about that one's code too.
fn allowed_tree_named_by(query: &Query, state: &State, config: &Config) -> Option<Utf8PathBuf> {
    config.allowed_roots.first()?;
    let (_, path) = path_in(query, &state.origin)?;
    let tree = work_tree_of(&path).filter(|_| !path.starts_with(&state.origin))?;
    config.allowed_roots.iter().any(|allowed| tree.starts_with(allowed)).then(|| tree.to_owned())
}
