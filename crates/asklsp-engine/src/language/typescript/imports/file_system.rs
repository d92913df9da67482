//! Shows `oxc_resolver` a [`Tree`], so that it also resolves in a tree that is not on disk.
//!
//! Only what the tree does not list, such as `node_modules`, is read from the disk. The
//! workspace's own packages are linked into `node_modules`, whether or not they were installed.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use camino::Utf8Path;
use foldhash::HashMap;
use oxc_resolver::{FileMetadata, FileSystem, ResolveError};

use super::packages;
use crate::{
    language::imports::{Tree, paths},
    storage::disk,
};

#[derive(Clone)]
pub(super) struct TreeFileSystem {
    pub tree: Arc<dyn Tree>,
    pub packages: Arc<HashMap<String, String>>,
}

impl TreeFileSystem {
    /// The name in the tree of what is at `path`, after all links. `None` if it is outside.
    pub fn name_of(&self, path: &Path) -> Option<String> {
        let name = self.spelled_name(path)?;
        if let Some(specifier) = name.strip_prefix("node_modules/") {
            let (package, rest) = packages::split_specifier(specifier);
            if let Some(folder) = self.packages.get(package)
                && !self.tree.root().join("node_modules").join(package).exists()
            {
                return paths::join(folder, rest);
            }
        }
        Some(self.tree.through_links(&name).unwrap_or(name))
    }

    fn spelled_name(&self, path: &Path) -> Option<String> {
        let path = Utf8Path::from_path(path)?;
        let root = self.tree.root();
        path.starts_with(root).then(|| disk::printed_path(path, root).into_owned())
    }

    /// Whether the tree knows all about this name, so that the disk has no say.
    fn lists(&self, name: &str) -> bool {
        !self.tree.is_unlisted(name)
    }

    /// `node_modules` and the scopes in it hold the links to the workspace's packages.
    fn holds_links(&self, name: &str) -> bool {
        paths::inside(name, "node_modules").is_some_and(|scope| {
            self.packages.keys().any(|package| paths::inside(package, scope).is_some())
        })
    }
}

impl FileSystem for TreeFileSystem {
    fn new() -> TreeFileSystem {
        unreachable!("the resolver is always given its file system")
    }

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.name_of(path).filter(|name| self.lists(name)) {
            Some(name) => {
                let text = self.tree.text(&name).ok_or(io::ErrorKind::NotFound)?;
                Ok(text.as_str().into())
            }
            None => disk::read_small(path),
        }
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        String::from_utf8(self.read(path)?).map_err(io::Error::other)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let Some(name) = self.name_of(path) else { return path.metadata().map(Into::into) };
        let is_file = self.tree.has_file(&name);
        if is_file || self.tree.has_folder(&name) || self.holds_links(&name) {
            return Ok(FileMetadata::new(is_file, !is_file, false));
        }
        if self.lists(&name) {
            return Err(io::ErrorKind::NotFound.into());
        }
        path.metadata().map(Into::into)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        let is_listed = self.spelled_name(path).is_some_and(|name| self.lists(&name));
        if !is_listed && path.is_symlink() {
            return Ok(FileMetadata::new(false, false, true));
        }
        self.metadata(path)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        Ok(path.read_link()?)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        match self.name_of(path) {
            Some(name) => Ok(self.tree.root().join(name).into()),
            None => asklsp_text::path::canonicalize(path),
        }
    }
}
