//! `file:` URIs.

use std::path::{Path, PathBuf};

use url::Url;

/// The URI of an absolute path.
pub fn from_path(path: &Path) -> String {
    // Brackets are legal in `url`'s paths, but not in those of RFC 3986.
    Url::from_file_path(path)
        .map(|url| {
            url.as_str()
                .replace('[', "%5B")
                .replace(']', "%5D")
                .replace('|', "%7C")
                .replace('^', "%5E")
        })
        .unwrap_or_default()
}

/// The path of a `file:` URI, however it is spelled; `None` for other schemes and hosts.
pub fn to_path(uri: &str) -> Option<PathBuf> {
    Url::parse(uri)
        .ok()
        .filter(|url| url.scheme() == "file" && url.host().is_none())?
        .to_file_path()
        .ok()
}
