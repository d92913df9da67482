//! A change to one file: all of the crate's disk access.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use diffy::DiffOptions;

use crate::error::{Error, TextError};

const BOM: &str = "\u{feff}";

/// What a plan does to one file.
#[derive(Clone, Debug)]
pub struct Change {
    /// The file.
    pub path: PathBuf,
    /// The folder that the change must stay in. A user's own files may be linked to anywhere.
    project: Option<PathBuf>,
    /// Whether a symbolic link among the hosts' files leads to it.
    is_linked: bool,
    /// The text is `None` when there is no file, here and in `after`.
    before: Option<String>,
    after: Option<String>,
}

impl Change {
    /// The file's path, from the top of the project if it is the project's.
    pub fn name(&self) -> String {
        let relative = self.project.as_ref().and_then(|top| self.path.strip_prefix(top).ok());
        relative.unwrap_or(&self.path).display().to_string()
    }

    /// The change as a unified diff.
    pub fn diff(&self) -> String {
        let mut options = DiffOptions::new();
        options.set_original_filename(self.diff_label("a/", self.before.is_some()));
        options.set_modified_filename(self.diff_label("b/", self.after.is_some()));

        let old_text = self.before.as_deref().unwrap_or_default();
        options.create_patch(old_text, self.text()).to_string()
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
    /// project's folders that this leaves empty.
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
            return replace(&destination, text, self.project.is_none())
                .map_err(Error::io(&self.path));
        }
        fs::remove_file(destination).map_err(Error::io(&self.path))?;
        self.remove_empty_folders();
        Ok(())
    }

    /// A change that does nothing yet.
    pub(crate) fn open(path: PathBuf, project: Option<&Path>) -> Result<Change, Error> {
        let before = read(&path)?;
        let is_linked = path.is_symlink();
        Ok(Change {
            path,
            project: project.map(Into::into),
            is_linked,
            after: before.clone(),
            before,
        })
    }

    /// Notes another path that [leads to](Change::is_to) the file.
    pub(crate) fn add_path(&mut self, path: &Path) {
        self.is_linked |= path.is_symlink();
    }

    /// Whether there is a file, as edited so far.
    pub(crate) fn exists(&self) -> bool {
        self.after.is_some()
    }

    /// Whether the path leads to this change's file.
    pub(crate) fn is_to(&self, path: &Path) -> bool {
        match (resolve(&self.path), resolve(path)) {
            (Ok(own), Ok(other)) => own == other,
            _ => self.path == path,
        }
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
        if is_blank(self.body()) && !self.is_linked {
            self.after = None;
        }
    }

    /// The path with its links resolved, provided that it is in the project.
    pub(crate) fn destination(&self) -> Result<PathBuf, Error> {
        let target = resolve(&self.path).map_err(Error::io(&self.path))?;
        let Some(project) = &self.project else { return Ok(target) };

        let root = fs::canonicalize(project).map_err(Error::io(project))?;
        if !target.starts_with(root) {
            return Err(Error::Outside { path: self.path.clone(), target });
        }
        Ok(target)
    }

    fn remove_empty_folders(&self) {
        let Some(project) = &self.project else { return };
        for folder in self.path.ancestors().skip(1) {
            // Removing a folder fails if it holds anything.
            if folder == project || fs::remove_dir(folder).is_err() {
                break;
            }
        }
    }

    fn diff_label(&self, side: &str, exists: bool) -> String {
        match (exists, &self.project) {
            (false, _) => "/dev/null".to_owned(),
            (true, Some(_)) => format!("{side}{}", self.name()),
            (true, None) => self.name(),
        }
    }

    fn text(&self) -> &str {
        self.after.as_deref().unwrap_or_default()
    }

    fn body(&self) -> &str {
        self.text().strip_prefix(BOM).unwrap_or(self.text())
    }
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

/// A new file of the user's own is private, since a host may come to keep secrets in it.
fn replace(path: &Path, text: &str, is_private: bool) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;

    let mut new = if is_private {
        tempfile::NamedTempFile::new_in(folder)?
    } else {
        // It is opened as any new file is, so that the umask sets its mode.
        tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?
    };
    if let Ok(old) = fs::metadata(path) {
        new.as_file().set_permissions(old.permissions())?;
    }

    new.write_all(text.as_bytes())?;
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}
