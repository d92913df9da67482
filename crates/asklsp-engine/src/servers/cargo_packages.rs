//! The Cargo packages of a workspace, and which of them holds a file.

use std::sync::Arc;

use asklsp_text::Text;
use camino::{Utf8Path, Utf8PathBuf};

use crate::{files::Files, language::rust::cargo};

pub(super) struct Package {
    pub name: String,
    /// Relative to the workspace.
    pub folder: Utf8PathBuf,
}

/// The folder and the text of each. If one that matters cannot be read, Cargo says so.
pub(super) fn manifests_in(files: &Files) -> Vec<(Utf8PathBuf, Arc<Text>)> {
    let all = files.all();
    let manifests = all.iter().filter(|file| file.file_name() == "Cargo.toml");
    manifests.filter_map(|file| Some((file.name.folder().into(), file.text().ok()?))).collect()
}

pub(super) fn packages_in(files: &Files) -> Vec<Package> {
    let packages = manifests_in(files).into_iter().filter_map(|(folder, manifest)| {
        Some(Package { name: cargo::package_name(manifest.as_str())?, folder })
    });
    packages.collect()
}

pub(super) fn owner_of<'a>(name: &Utf8Path, packages: &'a [Package]) -> Option<&'a Package> {
    let around = packages.iter().filter(|package| name.starts_with(&package.folder));
    around.max_by_key(|package| package.folder.as_str().len())
}
