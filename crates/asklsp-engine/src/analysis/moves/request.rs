//! Reads what is to move where, and refuses what a patch cannot or must not do.

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use crate::{
    analysis::Scope,
    api::{Error, Gap, GapKind, Gaps, Result},
    files::absolute_path,
    language::imports::paths,
    storage::disk,
};

/// Paths from the workspace's root.
pub(crate) struct Request {
    pub from: String,
    pub to: String,
    pub is_folder: bool,
}

fn refusal<T>(message: String) -> Result<T> {
    Err(Error::Invalid(message))
}

impl Request {
    /// A `destination` that is a folder, or ends in a slash, means into that folder.
    pub fn read(scope: &Scope<'_>, source: &str, destination: &str) -> Result<Request> {
        let source_path = absolute_path(source, scope.boundary.origin, scope.boundary.cwd)?;
        let from = name_in_workspace(scope, source, &source_path)?;
        check_source(scope, source, &from)?;

        // Both paths are read from the same folder, though the new one does not exist.
        let cwd = scope.boundary.cwd;
        let is_from_cwd = cwd.is_some_and(|cwd| source_path == cwd.join(source))
            && Utf8Path::new(source).is_relative();
        let cwd = cwd.filter(|_| is_from_cwd || paths::is_explicitly_relative(destination));
        let path = absolute_path(destination, cwd.unwrap_or(scope.boundary.origin), None)?;

        let mut to = name_in_workspace(scope, destination, &path)?;
        if destination.ends_with(std::path::is_separator) || is_folder(scope, &to) {
            to = paths::child(&to, paths::file_name(&from));
        }
        if to == from {
            return refusal(format!("{from} is there already"));
        }
        if paths::inside(&to, &from).is_some() && is_folder(scope, &from) {
            return refusal(format!("{from} cannot move into itself"));
        }
        check_free(scope, &to)?;

        Ok(Request { is_folder: scope.files.named(&from).is_none(), from, to })
    }

    /// A patch moves only the files that git would list.
    pub fn tell_what_stays(&self, scope: &Scope<'_>, gaps: &mut Gaps) {
        let is_inside = |name: &str| paths::inside(name, &self.from).is_some();
        let all = scope.files.all();
        let ignored = all.iter().filter(|file| file.external).map(|file| file.name.clone());
        let mut staying: Vec<_> = ignored.filter(|name| is_inside(name.as_str())).collect();

        for entry in scope.files.unfollowed_entries() {
            let path = scope.files.root.join(&*entry);
            if !path.is_symlink() {
                staying.extend(is_inside(entry.as_str()).then_some(entry));
                continue;
            }
            // A link that leads nowhere cannot be broken further.
            let target = disk::real_path(&path).map(|target| scope.files.name_of(&target));
            if is_inside(entry.as_str()) || target.is_ok_and(|target| is_inside(target.as_str())) {
                let gap = Gap::new(GapKind::Unedited, "A patch cannot move or mend a symlink.");
                gaps.add(gap.path(&entry).remedy("Make the link again by hand."));
            }
        }

        if let Some(first) = staying.first() {
            scope.notes.add(format!("What is ignored stays where it is, such as {first}."));
        }
    }
}

fn is_folder(scope: &Scope<'_>, name: &str) -> bool {
    scope.files.named(name).is_none()
        && (!scope.files.below(name).is_empty() || scope.files.root.join(name).is_dir())
}

pub(crate) fn name_in_workspace(scope: &Scope<'_>, given: &str, path: &Utf8Path) -> Result<String> {
    if given.is_empty() || given.contains('\0') {
        return refusal("give a file or folder, and its new path".into());
    }

    let root = &scope.files.root;
    let mut plain = Utf8PathBuf::new();
    for part in path.components() {
        match part {
            Utf8Component::ParentDir => _ = plain.pop(),
            _ => plain.push(part),
        }
        if plain.starts_with(root) && plain.is_symlink() {
            return refusal(format!("{given} is or goes through a symlink; give the real path"));
        }
        // The workspace itself may be reached through a link.
        if !plain.starts_with(root) && disk::real_path(&plain).is_ok_and(|real| real == *root) {
            plain = root.clone();
        }
    }

    if !scope.files.roots.iter().any(|root| plain.starts_with(root)) {
        return refusal(format!("{given} is outside the workspace, {}", scope.boundary.origin));
    }
    let name = disk::printed_path(&plain, root).into_owned();
    if name.split('/').any(|part| part.eq_ignore_ascii_case(".git")) {
        return refusal(format!("{given} is git's own"));
    }
    Ok(name)
}

fn check_source(scope: &Scope<'_>, given: &str, name: &str) -> Result<()> {
    if name.is_empty() {
        return refusal("the workspace's root cannot move; give a file or folder in it".into());
    }
    let checkouts = scope.files.checkouts();
    if let Some(inner) = checkouts.all().find(|checkout| checkout.folder.starts_with(name)) {
        let folder = &inner.folder;
        return refusal(format!("{folder} is a repository of its own, which no patch can move"));
    }
    if scope.files.below(name).is_empty() {
        scope.boundary.locate(given)?;
        return refusal(format!("{name} is ignored or empty, so a patch has nothing to move"));
    }
    Ok(())
}

/// Whether a file can be put at this path.
pub(super) fn check_free(scope: &Scope<'_>, name: &str) -> Result<()> {
    let on_disk = |name: &str| scope.files.root.join(name).symlink_metadata().ok();
    if on_disk(name).is_some() || !scope.files.below(name).is_empty() {
        return refusal(format!("{name} exists already"));
    }

    let is_file = |above: &&str| {
        scope.files.named(above).is_some() || on_disk(above).is_some_and(|entry| !entry.is_dir())
    };
    match paths::ancestors(name).find(is_file) {
        Some(file) => refusal(format!("{file} is not a folder")),
        None => Ok(()),
    }
}
