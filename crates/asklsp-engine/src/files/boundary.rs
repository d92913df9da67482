//! Which paths a query may name.

use std::{io, sync::Arc};

use camino::{Utf8Path, Utf8PathBuf};

use super::{File, Files};
use crate::{
    api::{Error, Found, Gaps, Item, Result, limits::MAX_FILE_BYTES},
    config::Config,
    storage::{disk, home},
};

const MAX_SUGGESTED_PATHS: usize = 5;

pub(crate) struct Boundary<'a> {
    pub files: &'a Files,
    pub config: &'a Config,
    /// Where the paths of queries and answers start. With further roots, that is not their top.
    pub origin: &'a Utf8Path,
    /// The folder that the user is in, if it is not the root.
    pub cwd: Option<&'a Utf8Path>,
    /// The workspace's state folder, which records the outside files that answers pointed to.
    pub state: &'a Utf8Path,
    /// Where the user can allow more.
    pub config_file: &'a Utf8Path,
}

/// The absolute path that `given` stands for. Printed paths are relative to the root, so
/// that reading comes first, unless the path starts with a dot.
pub(crate) fn absolute_path(
    given: &str,
    root: &Utf8Path,
    cwd: Option<&Utf8Path>,
) -> Result<Utf8PathBuf> {
    // Merely looking at a network path makes Windows log in to that host.
    if given.starts_with(['/', '\\']) && given[1..].starts_with(['/', '\\']) {
        let message = format!("{given} is a network path; give a path in the workspace");
        return Err(Error::Invalid(message));
    }
    if is_uri(given) {
        let message = format!("{given} is a URI; give a plain path, such as src/main.py");
        return Err(Error::Invalid(message));
    }

    let from_root = root.join(given);
    let starts_with_dot = matches!(Utf8Path::new(given).iter().next(), Some("." | ".."));
    Ok(match cwd {
        Some(cwd) if cwd != root && (starts_with_dot || !from_root.exists()) => cwd.join(given),
        _ => from_root,
    })
}

fn is_uri(text: &str) -> bool {
    // A scheme of one letter is a drive.
    text.split_once(":/").is_some_and(|(scheme, _)| {
        scheme.len() > 1 && scheme.chars().all(|letter| letter.is_ascii_alphanumeric())
    })
}

impl Boundary<'_> {
    /// A file or folder that exists and may be read, with its symlinks resolved.
    pub fn locate(&self, given: &str) -> Result<Utf8PathBuf> {
        let root = self.origin;
        let path = absolute_path(given, root, self.cwd)?;
        if let Some(followed) = self.files.named(self.files.name_of(&path).as_str()) {
            return Ok(followed.path.clone());
        }

        let real = disk::real_path(&path).map_err(|error| self.cannot_open(given, &error))?;
        let mut allowed = self.files.roots.iter().chain(&self.config.allowed_roots);
        if allowed.any(|folder| real.starts_with(folder)) || self.mark_for(&real).exists() {
            return Ok(real);
        }
        Err(Error::Invalid(format!(
            "{given} leads outside the workspace, {root}; use --add-root, or add its folder to \
             `allowed_roots` in {}",
            self.config_file
        )))
    }

    fn cannot_open(&self, given: &str, error: &io::Error) -> Error {
        if error.kind() != io::ErrorKind::NotFound {
            return Error::Invalid(format!("cannot open {given}: {error}"));
        }

        let name = self.files.name_of(&self.origin.join(given));
        let checkouts = self.files.checkouts();
        if checkouts
            .of(name.as_str())
            .index()
            .is_some_and(|index| index.lists_as_skipped(name.as_str()))
        {
            return Error::Invalid(format!(
                "the sparse checkout leaves out {given}; `git sparse-checkout add` its folder"
            ));
        }

        let wanted = Utf8Path::new(given).file_name().unwrap_or(given);
        let all = self.files.all();
        let namesakes = all.iter().filter(|file| !file.external && file.file_name() == wanted);
        let namesakes: Vec<_> = namesakes
            .take(MAX_SUGGESTED_PATHS)
            .map(|file| disk::printed_path(&file.path, self.origin))
            .collect();
        Error::Invalid(if namesakes.is_empty() {
            format!("there is no {given}; paths start at {}", self.origin)
        } else {
            format!("there is no {given}; did you mean {}?", namesakes.join(" or "))
        })
    }

    /// The file at a located path, if it is one that can be asked about.
    pub fn regular_file(&self, path: &Utf8Path) -> Result<Arc<File>> {
        let objection = match self.files.at(path) {
            Some(file) if !file.is_too_large() => return Ok(file),
            Some(_) => format!("is over the limit of {} MB", MAX_FILE_BYTES / 1_000_000),
            None if path.is_dir() => "is a folder; give a file, or try `outline`".into(),
            None => "is not a regular file; give a source file".into(),
        };
        Err(Error::Invalid(format!("{} {objection}", self.files.name_of(path))))
    }

    /// The source files in a located folder.
    pub fn sources_in(&self, folder: &Utf8Path) -> Result<Found<Vec<Arc<File>>>> {
        let name = self.files.name_of(folder);
        let mut files = self.files.below(name.as_str());
        let mut gaps = Gaps::new();
        gaps.extend(self.files.listing_gaps(name.as_str(), self.config));

        let is_left_out = files.is_empty() && gaps.is_empty() && !name.is_root();
        if is_left_out && folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(Error::Invalid(format!(
                "{name} is ignored, or outside the workspace; name a file in it instead"
            )));
        }

        files.retain(|file| file.is_source(self.config));
        Ok(gaps.with(files))
    }

    /// Makes every place that is printed a valid target, now and after a restart.
    pub fn admit(&self, items: &[Item]) -> io::Result<()> {
        for item in items {
            let path = Utf8Path::new(&item.path);
            if item.external && path.is_absolute() {
                disk::open_private(self.mark_for(path).as_std_path())?;
            }
            self.admit(&item.children)?;
            self.admit(&item.related)?;
        }
        Ok(())
    }

    fn mark_for(&self, path: &Utf8Path) -> Utf8PathBuf {
        self.state.join("pointed").join(home::key(path))
    }
}
