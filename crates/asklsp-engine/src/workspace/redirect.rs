//! Sends a query about another work tree to that tree.

use std::path::Path;

use camino::{Utf8Path, Utf8PathBuf};

use super::{ask::ask, state::State};
use crate::{
    api::{Answer, ArgumentKind, Caller, Query, Target},
    files::absolute_path,
    storage::{
        checkout::{repository_of, work_tree_of},
        disk,
    },
};

/// A query that names a path in a nested repository, or in another work tree of the same
/// one. Each tree answers for itself.
pub struct Redirect {
    /// The query to put to that tree.
    pub query: Query,
    tree: Utf8PathBuf,
    origin: Utf8PathBuf,
}

impl Redirect {
    /// `None` if the workspace at `root` answers the query itself, as it does any that is wrong.
    pub fn of(root: &Path, query: &Query) -> Option<Redirect> {
        let root = Utf8Path::from_path(root)?;
        let given = path_named_by(query)?;
        let cwd = query.cwd.as_deref().and_then(Utf8Path::from_path);
        let path = disk::real_path(absolute_path(&given, root, cwd).ok()?).ok()?;

        let tree = work_tree_of(&path).filter(|tree| is_nested_or_related(tree, root))?;

        let mut query = query.clone();
        query.arguments[0].replace_range(..given.len(), path.as_str());
        query.cwd.get_or_insert_with(|| root.into());
        Some(Redirect { query, tree: tree.to_owned(), origin: root.to_owned() })
    }

    /// The tree that is to answer.
    pub fn root(&self) -> &Path {
        self.tree.as_std_path()
    }

    /// Respells an answer's paths, so that they are targets where the query came from.
    pub fn bring_back(&self, mut answer: Answer) -> Answer {
        for item in
            answer.results.iter_mut().chain(&mut answer.unresolved).chain(&mut answer.symbol)
        {
            item.map_paths(&|path| self.respell(path));
        }

        let in_gaps = answer.gaps.iter_mut().flat_map(|gap| &mut gap.paths);
        for path in in_gaps.chain(answer.checked.iter_mut().flat_map(|checked| &mut checked.files))
        {
            *path = self.respell(path);
        }

        if answer.operation.gives_a_patch() {
            answer.note(format!("Apply the patch in {}.", self.tree));
        }
        answer
    }

    fn respell(&self, path: &str) -> String {
        if path.contains("://") {
            return path.into();
        }
        disk::printed_path(&self.tree.join(path), &self.origin).into_owned()
    }
}

/// The path that the query's first argument starts with.
fn path_named_by(query: &Query) -> Option<String> {
    match (query.operation.argument_kind(), query.target()) {
        (ArgumentKind::Path | ArgumentKind::Paths, _) => query.arguments.first().cloned(),
        (ArgumentKind::Target | ArgumentKind::TargetAndName, Target::InFile { path, .. }) => {
            Some(path)
        }
        _ => None,
    }
}

fn is_nested_or_related(tree: &Utf8Path, root: &Utf8Path) -> bool {
    let own_tree = work_tree_of(root);
    if own_tree == Some(tree) {
        return false;
    }
    tree.starts_with(root)
        || repository_of(tree)
            .is_some_and(|repository| Some(repository) == own_tree.and_then(repository_of))
}

pub(super) async fn ask_the_right_tree(state: &State, query: &Query, caller: &Caller) -> Answer {
    let Some(redirect) = Redirect::of(state.files.root.as_std_path(), query) else {
        return ask(state, query, caller).await;
    };
    match state.neighbour(&redirect.tree) {
        Ok(neighbour) => redirect.bring_back(ask(&neighbour, &redirect.query, caller).await),
        Err(error) => Answer::error(query.operation, format!("{}: {error}", redirect.tree)),
    }
}
