//! `file:` URIs.

use camino::{Utf8Path, Utf8PathBuf};
use url::Url;

/// The URI of an absolute path. A relative path has none, and gives an empty string.
pub fn from_path(path: &Utf8Path) -> String {
    let Ok(url) = Url::from_file_path(path) else { return String::new() };

    // These are legal in `url`'s paths, but not in those of RFC 3986.
    url.as_str().replace('[', "%5B").replace(']', "%5D").replace('|', "%7C").replace('^', "%5E")
}

/// The path of a `file:` URI, however it is spelled. `None` for other schemes, for a path that is
/// not UTF-8, and for another host except on Windows, where that is a share.
pub fn to_path(uri: &str) -> Option<Utf8PathBuf> {
    let url = Url::parse(uri).ok()?;
    if url.scheme() != "file" {
        return None;
    }

    let mut path = url.to_file_path().ok()?.into_os_string().into_string().ok()?;
    // Many servers put the drive in lower case, and the system does not.
    if cfg!(windows) && path.get(1..2) == Some(":") {
        path[..1].make_ascii_uppercase();
    }
    Some(path.into())
}
