//! Sends a query about another work tree to that tree.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use camino::{Utf8Path, Utf8PathBuf};

use super::{ask::ask_with_further_roots, state::State};
use crate::{
    api::{Answer, ArgumentKind, Caller, Query, Target},
    config::Config,
    files::{absolute_path, enclosing_root, is_listed_with},
    language,
    storage::{
        checkout::{holds_the_home_folder, repository_of, work_tree_of},
        disk,
        home::Home,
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
    pub fn of(root: &Path, query: &Query, home: &Home, caller: &Caller) -> Option<Redirect> {
        let origin = Utf8Path::from_path(root)?;
        let (given, path) = path_in(query, origin)?;
        let tree = other_tree(origin, &path, home, caller)?;

        let mut query = query.clone();
        query.arguments[0].replace_range(..given.len(), path.as_str());
        query.cwd.get_or_insert_with(|| root.into());
        Some(Redirect { query, tree, origin: origin.to_owned() })
    }

    /// The workspace that answers about a folder, if that is not the one at `root` and may be
    /// reached from it.
    pub fn root_for(root: &Path, folder: &Path, home: &Home, caller: &Caller) -> Option<PathBuf> {
        let folder = disk::real_path(folder).ok()?;
        other_tree(Utf8Path::from_path(root)?, &folder, home, caller).map(Into::into)
    }

    /// The tree that is to answer.
    pub fn root(&self) -> &Path {
        self.tree.as_std_path()
    }

    /// Respells an answer's paths, so that they are targets where the query came from.
    pub fn bring_back(&self, mut answer: Answer) -> Answer {
        respell(&mut answer, &self.tree, &self.origin);
        answer
    }
}

/// Has the paths that start at `root` start at `origin`.
pub(super) fn respell(answer: &mut Answer, root: &Utf8Path, origin: &Utf8Path) {
    let respelled = |path: &str| {
        if path.contains("://") {
            return path.into();
        }
        disk::printed_path(&root.join(path), origin).into_owned()
    };

    let lists = [&mut answer.results, &mut answer.unresolved, &mut answer.further];
    for item in lists.into_iter().flatten().chain(&mut answer.symbol) {
        item.map_paths(&respelled);
    }
    let in_gaps = answer.gaps.iter_mut().flat_map(|gap| &mut gap.paths);
    let checked = answer.checked.iter_mut().flat_map(|checked| &mut checked.files);
    let tests = answer.tests.iter_mut().flat_map(|tests| &mut tests.selected);
    for path in in_gaps.chain(checked).chain(tests.map(|test| &mut test.path)) {
        *path = respelled(path);
    }

    if answer.operation.gives_a_patch() && answer.content.is_some() {
        answer.note(format!("Apply the patch in {root}."));
    }
    if answer.tests.as_ref().is_some_and(|tests| !tests.commands.is_empty()) {
        answer.note(format!("Run the tests in {root}."));
    }
}

/// The path that the query's first argument starts with: as it is given, and where it leads.
pub(super) fn path_in(query: &Query, root: &Utf8Path) -> Option<(String, Utf8PathBuf)> {
    let given = match (query.operation.argument_kind(), query.target()) {
        (ArgumentKind::Path | ArgumentKind::Paths, _) => query.arguments.first()?.clone(),
        (
            ArgumentKind::Target | ArgumentKind::TwoTargets | ArgumentKind::TargetAndName,
            Target::InFile { path, .. },
        ) => path,
        _ => return None,
    };
    let cwd = query.cwd.as_deref().and_then(Utf8Path::from_path);
    let path = disk::real_path(absolute_path(&given, root, cwd).ok()?).ok()?;
    Some((given, path))
}

fn other_tree(
    root: &Utf8Path,
    path: &Utf8Path,
    home: &Home,
    caller: &Caller,
) -> Option<Utf8PathBuf> {
    let folder = if path.is_dir() { path } else { path.parent()? };
    let work_tree = work_tree_of(folder);
    let tree = nested_tree(root, folder, work_tree).or_else(|| related_tree(root, work_tree?))?;

    // This is rare enough that the configuration can be read for it.
    let mut further = Config::load(home, root, &caller.env).further_roots;
    further.extend(caller.roots.iter().flat_map(disk::real_path));
    (!further.iter().any(|root| root == tree)).then(|| tree.to_owned())
}

/// A repository or a project below the root that is no part of its workspace.
fn nested_tree<'a>(
    root: &Utf8Path,
    path: &'a Utf8Path,
    work_tree: Option<&'a Utf8Path>,
) -> Option<&'a Utf8Path> {
    let below_root =
        || path.ancestors().take_while(|above| above.starts_with(root) && *above != root);
    if let Some(tree) = work_tree.filter(|tree| below_root().any(|above| above == *tree)) {
        return Some(tree).filter(|tree| !is_listed_with(root, tree));
    }

    // An installed package has a manifest too, and `enclosing_root` knows it.
    let project = below_root().find(|above| language::is_top_of_a_project(above))?;
    let may_stand_apart = holds_the_home_folder(root) || work_tree_of(project).is_some();
    (may_stand_apart && enclosing_root(project) == project).then_some(project)
}

/// The work tree, if it is another one of the root's repository.
fn related_tree<'a>(root: &Utf8Path, tree: &'a Utf8Path) -> Option<&'a Utf8Path> {
    let own = work_tree_of(root).filter(|own| *own != tree)?;
    (repository_of(tree)? == repository_of(own)?).then_some(tree)
}

pub(super) async fn ask_the_right_tree(
    state: &Arc<State>,
    query: &Query,
    caller: &Caller,
) -> Answer {
    let root = state.origin.as_std_path();
    let Some(redirect) = Redirect::of(root, query, &state.folders.home, caller) else {
        return ask_with_further_roots(state, query, caller).await;
    };
    match state.neighbour(&redirect.tree) {
        Ok(neighbour) => {
            redirect.bring_back(ask_with_further_roots(&neighbour, &redirect.query, caller).await)
        }
        Err(error) => Answer::error(query.operation, format!("{}: {error}", redirect.tree)),
    }
}
