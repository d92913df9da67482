//! Notices when imports of the workspace's own package lead to an installed copy of it, which
//! would hide every change from the files that use it.

use std::{collections::BTreeSet, fmt::Display};

use asklsp_text::words;
use camino::Utf8Path;

use crate::{
    analysis::{Scope, definitions::definitions},
    api::{Found, Gap, GapKind, Gaps, Result},
    files::{File, Site},
    history::Difference,
    servers::Job,
};

pub(crate) fn installed_copy(path: impl Display) -> Gap {
    let message =
        format!("Imports lead to an installed copy, {path}, and not to the workspace's own.");
    Gap::new(GapKind::Setup, message).remedy("Install the project as editable in a .venv.")
}

/// One server resolves a package in one way, so one import of each changed package is tried.
pub(super) async fn check(
    scope: &Scope<'_>,
    job: &Job,
    differences: &[&Difference],
) -> Result<Found<()>> {
    let mut gaps = Gaps::new();
    let project = job.checker.project();
    if project.config.checks.is_linter {
        return Ok(gaps.with(()));
    }

    let mut packages: BTreeSet<_> =
        differences.iter().filter_map(|difference| package_of(scope, difference.file())).collect();
    // A package at the server's root is found before anything that is installed.
    packages.retain(|package| scope.files.root.join(package).parent() != Some(&project.root));

    for package in packages {
        let Some(import) = import_from_outside(scope, job, package).await?.take(&mut gaps) else {
            continue;
        };
        let Some(found) = gaps.recover_found(definitions(scope, &import).await)? else { continue };
        if let Some(copy) = found.places.sites.iter().find(|site| site.file().external) {
            gaps.add(installed_copy(&copy.file().name).path(&import.file().name));
        }
    }
    Ok(gaps.with(()))
}

/// The outermost folder that is a package and holds the file.
fn package_of<'a>(scope: &Scope<'_>, file: &'a File) -> Option<&'a Utf8Path> {
    let marker = file.language().package_marker?;
    let folders = file.name.ancestors().skip(1);
    folders.take_while(|folder| scope.files.named(&format!("{folder}/{marker}")).is_some()).last()
}

/// An import of the package in one of the job's files that is not itself in the package.
async fn import_from_outside(
    scope: &Scope<'_>,
    job: &Job,
    package: &Utf8Path,
) -> Result<Found<Option<Site>>> {
    let mut gaps = Gaps::new();
    let name = package.file_name().unwrap_or_default();

    for file in job.files.iter().filter(|file| !file.name.starts_with(package)) {
        let Some(text) = gaps.recover(scope.files.text(file))? else { continue };
        let matches: Vec<_> = words::occurrences(text.as_str(), name).collect();
        if matches.is_empty() {
            continue;
        }

        let source = scope.files.source(file).await?;
        if let Some(import) =
            matches.into_iter().map(|span| source.site(span)).find(Site::is_import)
        {
            return Ok(gaps.with(Some(import)));
        }
    }
    Ok(gaps.with(None))
}
