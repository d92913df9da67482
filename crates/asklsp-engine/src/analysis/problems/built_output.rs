//! Notices when one package sees another through what a build wrote before the change.

use std::{collections::HashSet, sync::Arc};

use asklsp_client::Resource;

use crate::{
    analysis::{Scope, resolve::manifest_of, stubs},
    api::{Found, Gap, GapKind, Gaps, Item, Result},
    files::{File, Site, WorkspacePath},
    history::Difference,
    servers::Request,
};

/// An import of a file whose surface has changed.
pub(super) struct Crossing {
    /// The start of the module's path.
    pub path: Site,
    pub to: Arc<File>,
}

/// The packages that see a change through output that was built after it. No earlier state has the
/// old output, so their earlier problems are not known.
#[derive(Default)]
pub(super) struct RebuiltFor(HashSet<Option<WorkspacePath>>);

impl RebuiltFor {
    pub fn has(&self, scope: &Scope<'_>, problem: &Item) -> bool {
        !self.0.is_empty()
            && scope
                .files
                .named(&problem.path)
                .is_some_and(|file| self.0.contains(&package_of(scope, &file)))
    }
}

pub(super) fn old_output_is_gone() -> Gap {
    Gap::new(
        GapKind::NoBaseline,
        "They are in a package that imports output which has been rebuilt.",
    )
    .remedy("Mend those that name what changed.")
}

fn package_of(scope: &Scope<'_>, file: &File) -> Option<WorkspacePath> {
    manifest_of(scope, file).map(|manifest| manifest.name.clone())
}

/// One import is tried for each pair of packages.
pub(super) async fn check(
    scope: &Scope<'_>,
    crossings: &[Crossing],
    differences: &[&Difference],
) -> Result<Found<RebuiltFor>> {
    let mut gaps = Gaps::new();
    let mut rebuilt_for = RebuiltFor::default();

    let mut tried = HashSet::new();
    for Crossing { path, to } in crossings {
        let has_stubs = !to.linkage(scope.config).stubs.is_empty();
        if !has_stubs || to.external || path.file().name.folder() == to.name.folder() {
            continue;
        }
        let (importer, imported) = (package_of(scope, path.file()), package_of(scope, to));
        if importer == imported || !tried.insert((importer.clone(), imported.clone())) {
            continue;
        }

        let Some(Some(built)) = gaps.recover_found(built_file_at(scope, path).await)? else {
            continue;
        };
        let mut changes =
            differences.iter().filter(|each| package_of(scope, each.file()) == imported);
        if changes.any(|change| is_later(change, &built)) {
            gaps.add(is_stale(&built).path(&path.file().name));
        } else {
            rebuilt_for.0.insert(importer);
        }
    }
    Ok(gaps.with(rebuilt_for))
}

async fn built_file_at(scope: &Scope<'_>, path: &Site) -> Result<Found<Option<Arc<File>>>> {
    let server = scope.servers.server_for(path.file()).await?;
    let locations = server.locations(Request::Definition, path).await?;

    Ok(locations.map(|locations| {
        let mut files = locations.iter().filter_map(|location| match &location.resource {
            Resource::File(path) => scope.files.at(path),
            Resource::Other(_) => None,
        });
        files.find(|file| stubs::is_built_stub(scope, file))
    }))
}

/// When a file was deleted is not known.
fn is_later(change: &Difference, built: &File) -> bool {
    change.new.as_ref().is_none_or(|new| new.stamp.changed > built.stamp.changed)
}

fn is_stale(built: &File) -> Gap {
    let message =
        format!("Another package imports {}, which is older than the change.", built.name);
    Gap::new(GapKind::Setup, message).remedy("Build that package, and ask again.")
}
