//! A change to one file: all of the crate's disk access.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use similar::TextDiff;

use crate::error::{Error, TextError};

const BOM: &str = "\u{feff}";

/// What a plan does to one file.
#[derive(Clone, Debug)]
pub struct Change {
    /// The file, under the root that the plan was given.
    pub path: PathBuf,
    root: PathBuf,
    /// The text is `None` when there is no file, here and in `after`.
    before: Option<String>,
    after: Option<String>,
}

impl Change {
    /// The change as a unified diff, with the path relative to `root`.
    pub fn diff(&self, root: &Path) -> String {
        let path = self.path.strip_prefix(root).unwrap_or(&self.path);
        let old_label = diff_label("a", path, self.before.is_some());
        let new_label = diff_label("b", path, self.after.is_some());

        let old_text = self.before.as_deref().unwrap_or_default();
        let diff = TextDiff::from_lines(old_text, self.text());
        diff.unified_diff().header(&old_label, &new_label).to_string()
    }

    /// `created`, `updated` or `removed`.
    pub fn verb(&self) -> &'static str {
        match (&self.before, &self.after) {
            (None, _) => "created",
            (_, None) => "removed",
            _ => "updated",
        }
    }

    /// Makes the change atomically, keeping the file's mode. Removing a file also removes the
    /// folders that this leaves empty.
    ///
    /// # Errors
    ///
    /// If the file cannot be written, or is no longer as the plan found it.
    pub fn apply(&self) -> Result<(), Error> {
        let destination = self.destination()?;
        if read(&self.path)? != self.before {
            return Err(Error::Stale { path: self.path.clone() });
        }

        if let Some(text) = &self.after {
            return replace(&destination, text).map_err(Error::io(&self.path));
        }
        fs::remove_file(destination).map_err(Error::io(&self.path))?;
        self.remove_empty_folders();
        Ok(())
    }

    /// A change that does nothing yet.
    pub(crate) fn open(root: &Path, path: PathBuf) -> Result<Change, Error> {
        let before = read(&path)?;
        Ok(Change { path, root: root.to_owned(), after: before.clone(), before })
    }

    pub(crate) fn existed(&self) -> bool {
        self.before.is_some()
    }

    pub(crate) fn differs(&self) -> bool {
        self.before != self.after
    }

    /// Calls `visit` with the text as edited so far, without its BOM.
    pub(crate) fn inspect<T>(
        &self,
        visit: impl Fn(&str) -> Result<T, TextError>,
    ) -> Result<T, Error> {
        let body = self.body();
        visit(body).map_err(|error| error.in_file(&self.path, body.as_bytes()))
    }

    pub(crate) fn edit(
        &mut self,
        edit: impl Fn(&str) -> Result<String, TextError>,
    ) -> Result<(), Error> {
        let bom = if self.text().starts_with(BOM) { BOM } else { "" };
        let body = self.inspect(edit)?;
        self.after = Some(format!("{bom}{body}"));
        Ok(())
    }

    /// A link and the file behind it are the user's arrangement, so both stay.
    pub(crate) fn delete_if(&mut self, is_blank: impl Fn(&str) -> bool) {
        if is_blank(self.body()) && !self.path.is_symlink() {
            self.after = None;
        }
    }

    /// The path with its links resolved, provided that it is in the project.
    pub(crate) fn destination(&self) -> Result<PathBuf, Error> {
        let root = fs::canonicalize(&self.root).map_err(Error::io(&self.root))?;
        let target = resolve(&self.path).map_err(Error::io(&self.path))?;
        if !target.starts_with(root) {
            return Err(Error::Outside { path: self.path.clone(), target });
        }
        Ok(target)
    }

    fn remove_empty_folders(&self) {
        for folder in self.path.ancestors().skip(1) {
            // Removing a folder fails if it holds anything.
            if folder == self.root || fs::remove_dir(folder).is_err() {
                break;
            }
        }
    }

    fn text(&self) -> &str {
        self.after.as_deref().unwrap_or_default()
    }

    fn body(&self) -> &str {
        self.text().strip_prefix(BOM).unwrap_or(self.text())
    }
}

fn diff_label(side: &str, path: &Path, exists: bool) -> String {
    if exists { format!("{side}/{}", path.display()) } else { "/dev/null".to_owned() }
}

fn read(path: &Path) -> Result<Option<String>, Error> {
    let bytes = match fs::metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        // Reading a pipe or a device might never end.
        Ok(metadata) if !metadata.is_file() => Err(io::Error::other("not a regular file")),
        _ => fs::read(path),
    };
    let bytes = bytes.map_err(Error::io(path))?;

    let text = String::from_utf8(bytes).map_err(|error| {
        let offset = error.utf8_error().valid_up_to();
        TextError::at(offset, "not UTF-8").in_file(path, error.as_bytes())
    })?;
    Ok(Some(text))
}

/// Like `canonicalize`, for a path whose last parts may not exist yet.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let not_found = match fs::canonicalize(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => error,
        resolved => return resolved,
    };
    let Some((parent, name)) = path.parent().zip(path.file_name()) else {
        return Err(not_found);
    };
    if path.is_symlink() {
        return Err(io::Error::other("a symbolic link on this path leads nowhere"));
    }
    Ok(resolve(parent)?.join(name))
}

fn replace(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;

    // It is opened as any new file is, so that the umask sets its mode.
    let mut new = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    if let Ok(old) = fs::metadata(path) {
        new.as_file().set_permissions(old.permissions())?;
    }

    new.write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}
