//! Paths as servers spell them.

use std::{
    io,
    path::{Path, PathBuf},
};

/// The absolute path, with no symlink in it.
///
/// On Windows it never starts with `\\?\`, as it would from [`std::fs::canonicalize`]. No URI has
/// that form, so a path from a server would not seem to be below such a root.
pub fn canonicalize(path: impl AsRef<Path>) -> io::Result<PathBuf> {
    let real = std::fs::canonicalize(path)?;
    let plain = real.to_str().filter(|_| cfg!(windows)).and_then(without_verbatim_prefix);
    Ok(plain.map_or(real, PathBuf::from))
}

/// `None` if it has no such prefix, or no other spelling.
fn without_verbatim_prefix(path: &str) -> Option<String> {
    let rest = path.strip_prefix(r"\\?\")?;
    match rest.strip_prefix(r"UNC\") {
        Some(share) => Some(format!(r"\\{share}")),
        None => (rest.get(1..2) == Some(":")).then(|| rest.to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_drive_or_a_share_loses_its_prefix() {
        for (path, plain) in [
            (r"\\?\C:\a", Some(r"C:\a")),
            (r"\\?\UNC\host\share\a", Some(r"\\host\share\a")),
            (r"\\?\Volume{1}\a", None),
            (r"C:\a", None),
        ] {
            assert_eq!(without_verbatim_prefix(path).as_deref(), plain);
        }
    }
}
