//! `file:` URIs.

use camino::{Utf8Path, Utf8PathBuf};
use url::Url;

/// The URI of an absolute path. A relative path has none, and gives an empty string.
pub fn from_path(path: &Utf8Path) -> String {
    let Ok(url) = Url::from_file_path(path) else { return String::new() };

    // These are legal in `url`'s paths, but not in those of RFC 3986.
    url.as_str().replace('[', "%5B").replace(']', "%5D").replace('|', "%7C").replace('^', "%5E")
}

/// The path of a `file:` URI, however it is spelled. `None` for other schemes and hosts,
/// and for a path that is not UTF-8.
pub fn to_path(uri: &str) -> Option<Utf8PathBuf> {
    let url = Url::parse(uri).ok()?;
    if url.scheme() != "file" || url.host().is_some() {
        return None;
    }

    let path = url.to_file_path().ok()?;
    Utf8PathBuf::from_path_buf(path).ok()
}
