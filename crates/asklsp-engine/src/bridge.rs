//! Between the engine's paths and the client's.

use std::path::{Path, PathBuf};

use asklsp_client::Resource;
use camino::Utf8PathBuf;

pub(crate) fn utf8(path: impl AsRef<Path>) -> Utf8PathBuf {
    path.as_ref().to_string_lossy().into_owned().into()
}

pub(crate) fn path_of(resource: &Resource) -> PathBuf {
    match resource {
        Resource::File(path) => path.into(),
        Resource::Other(uri) => uri.into(),
    }
}
