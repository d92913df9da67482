//! Sends a query about another work tree to that tree.

use std::path::{Path, PathBuf};

use crate::{Answer, Query, Takes, boundary, files, git, target::Target};

/// A query that names a path in a nested repository, or in another work tree of the same
/// one. Each tree answers for itself.
pub struct Detour {
    /// The tree that is to answer.
    pub root: PathBuf,
    /// The query to put to it.
    pub query: Query,
    origin: PathBuf,
}

impl Detour {
    /// `None` if the workspace at `root` answers the query itself.
    pub fn of(root: &Path, query: &Query) -> Option<Detour> {
        let argument = query.arguments.first()?;
        let given = match (query.operation.takes(), Target::parse(argument)) {
            (Takes::Path | Takes::Paths, _) => argument,
            (Takes::Target | Takes::TargetAndName, Target::InFile(path, _)) => path,
            _ => return None,
        };
        let absolute = |given| boundary::absolute(given, root, query.cwd.as_deref()).ok();
        let path = dunce::canonicalize(absolute(given)?).ok()?;
        let (tree, own) = (git::work_tree_of(&path)?, git::work_tree_of(root));
        let related = || {
            git::repository_of(tree).is_some_and(|it| Some(it) == own.and_then(git::repository_of))
        };
        if Some(tree) == own || !tree.starts_with(root) && !related() {
            return None;
        }
        let mut query = query.clone();
        query.arguments[0] = format!("{}{}", path.to_str()?, &argument[given.len()..]);
        query.cwd.get_or_insert_with(|| root.to_owned());
        Some(Detour { root: tree.to_owned(), query, origin: root.to_owned() })
    }

    /// Respells an answer's paths, so that they are targets where the query came from.
    pub fn bring_back(&self, mut answer: Answer) -> Answer {
        let respell = |path: &mut String| {
            if !path.contains("://") {
                *path = files::display(&self.root.join(&*path), &self.origin);
            }
        };
        let items =
            answer.results.iter_mut().chain(&mut answer.unresolved).chain(&mut answer.symbol);
        items.for_each(|item| item.visit_paths(&respell));
        if answer.operation == crate::Operation::Rename {
            answer.note(format!("Apply the patch in {}.", self.root.display()));
        }
        answer
    }
}
