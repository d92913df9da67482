//! Which commit each checkout of a workspace is compared with.

use std::sync::Arc;

use gix::ObjectId;

use super::{
    base::{Base, Store},
    commit::{self, Commit},
    snapshot::Snapshot,
};
use crate::{
    api::{Error, Gap, GapKind, Result},
    files::{Checkout, Checkouts, Repository, WorkspacePath},
};

/// What a base is made from.
pub(super) struct Revisions<'a> {
    pub checkouts: &'a Checkouts,
    /// By default HEAD.
    pub revision: Option<&'a str>,
    /// For what is outside git.
    pub snapshot: Result<Arc<Snapshot>>,
    /// Its commits are not read again.
    pub last: Option<&'a Base>,
}

impl Revisions<'_> {
    /// A checkout with no earlier state is a gap, unless none has one.
    pub fn stores(&self) -> Result<Vec<(WorkspacePath, Store)>> {
        let mut stores = Vec::new();
        let mut errors = Vec::new();
        for checkout in self.checkouts.all() {
            let store = self.store_of(checkout, &stores).or_else(|error| {
                errors.push((checkout.is_in_git(), error.clone()));
                as_gap(error, &checkout.folder).map(Store::Unknown)
            });
            stores.push((checkout.folder.clone(), store?));
        }

        if errors.len() == stores.len()
            && let Some((_, error)) = errors.into_iter().min_by_key(|(is_in_git, _)| !is_in_git)
        {
            return Err(error);
        }

        let removed = self.removed_submodules(&stores)?;
        stores.extend(removed);
        stores.sort_by(|(a, _), (b, _)| a.cmp(b));
        Ok(stores)
    }

    /// Their files were deleted with them.
    fn removed_submodules(
        &self,
        stores: &[(WorkspacePath, Store)],
    ) -> Result<Vec<(WorkspacePath, Store)>> {
        let mut removed = Vec::new();
        for (_, store) in stores {
            let Store::Commit(outer) = store else { continue };
            for (name, &id) in &outer.submodules {
                let around = self.checkouts.of(name);
                let is_there = around.folder.as_str() == name
                    || around.index().is_some_and(|index| index.has_file(name));
                if is_there {
                    continue;
                }

                let store = match outer.repository.former_submodule(name) {
                    Some(kept) => self.commit_of(kept.into(), Some(id)),
                    None => Err(not_fetched()),
                };
                let folder = WorkspacePath::from(name.as_str());
                let store = store.or_else(|error| as_gap(error, &folder).map(Store::Unknown))?;
                removed.push((folder, store));
            }
        }
        Ok(removed)
    }

    fn store_of(&self, checkout: &Checkout, outer: &[(WorkspacePath, Store)]) -> Result<Store> {
        let Some(repository) = checkout.repository.clone()? else {
            return match self.revision {
                None => self.snapshot.clone().map(Store::Snapshot),
                Some(_) => Err(Error::Invalid("a revision needs a git repository".into())),
            };
        };

        let id = match self.revision {
            _ if checkout.is_submodule => {
                let recorded = recorded_for(checkout, outer)?;
                if recorded.is_some_and(|id| !repository.handle().has_object(id)) {
                    return Err(not_fetched());
                }
                recorded
            }
            Some(revision) => Some(commit::resolve_revision(&repository, revision)?),
            None => commit::head(&repository)?,
        };
        self.commit_of(repository, id)
    }

    fn commit_of(&self, repository: Arc<Repository>, id: Option<ObjectId>) -> Result<Store> {
        let mut known = self.last.into_iter().flat_map(Base::commits);
        match known.find(|known| known.id == id && known.repository.folder == repository.folder) {
            Some(known) => Ok(Store::Commit(known.clone())),
            None => Ok(Store::Commit(Commit::read(repository, id)?.into())),
        }
    }
}

/// The commit that its superproject's has for a submodule. A new one has none.
fn recorded_for(
    submodule: &Checkout,
    outer: &[(WorkspacePath, Store)],
) -> Result<Option<ObjectId>> {
    match outer.iter().rev().find(|(folder, _)| submodule.folder.starts_with(&**folder)) {
        Some((_, Store::Commit(commit))) => {
            Ok(commit.submodules.get(submodule.folder.as_str()).copied())
        }
        _ => Err(Error::Invalid("The earlier state of its superproject is not known".into())),
    }
}

fn not_fetched() -> Error {
    let gap =
        Gap::new(GapKind::NoBaseline, "The submodule's earlier commit is not on this machine.");
    gap.remedy("Fetch it, or check the code that uses it by its path.").into()
}

fn as_gap(error: Error, folder: &WorkspacePath) -> Result<Gap> {
    let gap = match error {
        Error::Invalid(why) => {
            Gap::new(GapKind::NoBaseline, format!("{why}.")).remedy("Ask there by itself.")
        }
        other => other.into_gap()?,
    };
    let folder = if folder.is_root() { "." } else { folder.as_str() };
    Ok(gap.context(format!("Changes in {folder} were not seen.")).path(folder))
}
