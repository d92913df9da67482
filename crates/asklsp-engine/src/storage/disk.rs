//! Small steps on the file system that every layer needs.

use std::{
    borrow::Cow,
    fs::{self, DirBuilder, OpenOptions},
    io::{self, Read, Write},
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

use camino::{Utf8Path, Utf8PathBuf};

use crate::api::limits::MAX_CONFIG_BYTES;

/// Protocols, JSON and patches all spell paths as text, so asklsp needs them to be text.
pub(crate) fn utf8(path: impl Into<PathBuf>) -> io::Result<Utf8PathBuf> {
    Utf8PathBuf::from_path_buf(path.into()).map_err(|path| {
        io::Error::new(io::ErrorKind::InvalidData, format!("{} is not UTF-8", path.display()))
    })
}

/// The absolute path, with no symlink in it.
pub(crate) fn real_path(path: impl AsRef<Path>) -> io::Result<Utf8PathBuf> {
    utf8(asklsp_text::path::canonicalize(path)?)
}

/// The same, and for a symlink whose target is gone, where that was.
pub(crate) fn real_or_former_path(path: &Utf8Path) -> io::Result<Utf8PathBuf> {
    real_path(path).or_else(|_| {
        let target = path.read_link_utf8()?;
        let mut former = real_path(path.parent().unwrap_or(path))?;
        for part in target.components() {
            match part {
                camino::Utf8Component::ParentDir => _ = former.pop(),
                camino::Utf8Component::CurDir => {}
                _ => former.push(part),
            }
        }
        Ok(former)
    })
}

/// A path as answers print it: relative with forward slashes under `root`, else absolute.
pub(crate) fn printed_path<'a>(path: &'a Utf8Path, root: &Utf8Path) -> Cow<'a, str> {
    match path.strip_prefix(root) {
        Ok(below) if cfg!(windows) => below.as_str().replace('\\', "/").into(),
        Ok(below) => below.as_str().into(),
        Err(_) => path.as_str().into(),
    }
}

/// Tells a file or a folder from another that is later made at its path.
pub(crate) fn identity(path: impl AsRef<Path>) -> Option<String> {
    let metadata = path.as_ref().metadata().ok()?;
    // An inode is soon used again, so it serves only where no time of birth is kept.
    let birth = metadata.created().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
    #[cfg(unix)]
    let inode = std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let inode = 0;

    Some(birth.map_or(format!("inode {inode}"), |birth| format!("born {}", birth.as_nanos())))
}

/// Whether an error says only that there is nothing at the path.
pub(crate) fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

pub(crate) fn over_limit(limit: u64) -> io::Error {
    io::Error::other(format!("it is over the limit of {} MB", limit / 1_000_000))
}

/// Reads a configuration file, which in a checkout could be a pipe or have no end.
pub(crate) fn read_small(path: impl AsRef<Path>) -> io::Result<Vec<u8>> {
    let metadata = path.as_ref().metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > MAX_CONFIG_BYTES {
        return Err(over_limit(MAX_CONFIG_BYTES));
    }

    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    fs::File::open(path)?.take(metadata.len()).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Creates a folder, and any above it, for this user alone.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Opens a file for appending, creating it and its folder for this user alone.
pub fn open_private(path: &Path) -> io::Result<fs::File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true);

    options.open(path).or_else(|_| {
        create_private_folder(path.parent().unwrap_or(path))?;
        options.open(path)
    })
}

/// Waits for a lock that other processes respect. Dropping the file releases it.
pub(crate) fn lock(path: impl AsRef<Path>) -> io::Result<fs::File> {
    let file = open_private(path.as_ref())?;
    file.lock()?;
    Ok(file)
}

/// Replaces a file of ours, so that a reader sees the old content or the new.
pub(crate) fn replace(path: impl AsRef<Path>, content: &[u8]) -> io::Result<()> {
    let path = path.as_ref();
    let folder = path.parent().unwrap_or(path);
    create_private_folder(folder)?;

    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(content)?;
    draft.persist(path)?;
    Ok(())
}

/// Removes a file, or a folder with all that it holds. That it is gone already is no error.
pub(crate) fn remove(path: impl AsRef<Path>) -> io::Result<()> {
    let path = path.as_ref();
    let removed = if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) };
    match removed {
        Err(error) if is_absent(&error) => Ok(()),
        removed => removed,
    }
}

#[cfg(unix)]
pub(crate) fn symlink(target: &Path, path: &Utf8Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, path)
}

#[cfg(windows)]
pub(crate) fn symlink(target: &Path, path: &Utf8Path) -> io::Result<()> {
    if target.is_dir() {
        std::os::windows::fs::symlink_dir(target, path)
    } else {
        std::os::windows::fs::symlink_file(target, path)
    }
}
