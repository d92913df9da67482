//! Names that start with that of a package, which no folder need share.

use crate::{
    analysis::Scope,
    api::{Found, Gaps, Result},
    files::{File, Source},
};

/// Those of `sources` that are in a package of this name.
pub(super) fn in_package(
    scope: &Scope<'_>,
    sources: &[Source],
    package: &str,
) -> Result<Found<Vec<Source>>> {
    let mut gaps = Gaps::new();
    let mut inside = Vec::new();
    for source in sources {
        let name = gaps.recover(package_of(scope, &source.file))?.flatten();
        if name.is_some_and(|name| name == package) {
            inside.push(source.clone());
        }
    }
    Ok(gaps.with(inside))
}

/// What the nearest manifest above the file calls its package.
fn package_of(scope: &Scope<'_>, file: &File) -> Result<Option<String>> {
    let Some(manifest) = &file.language().package_manifest else { return Ok(None) };

    let folders = file.name.ancestors().skip(1);
    let paths = folders.map(|folder| [folder.as_str(), manifest.file_name].join("/"));
    match paths.filter_map(|path| scope.files.named(path.trim_start_matches('/'))).next() {
        Some(nearest) => Ok((manifest.package_name)(scope.files.text(&nearest)?.as_str())),
        None => Ok(None),
    }
}
