//! Which paths a query may name.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    Item,
    context::Context,
    fault::{Fault, Outcome},
    files::File,
    home,
    limits::MAX_FILE_BYTES,
};

/// The absolute path that `given` stands for. Printed paths are relative to the root, so
/// that reading comes first, unless the path starts with a dot.
pub(crate) fn absolute(given: &str, root: &Path, cwd: Option<&Path>) -> Result<PathBuf, String> {
    // Merely looking at a UNC path makes Windows log in to that host.
    if given.starts_with(['/', '\\']) && given[1..].starts_with(['/', '\\']) {
        return Err(format!("{given} is a network path; give a path in the workspace"));
    }
    let scheme = given.split_once(":/").map(|(scheme, _)| scheme).filter(|it| it.len() > 1);
    if scheme.is_some_and(|scheme| scheme.chars().all(|c| c.is_ascii_alphanumeric())) {
        return Err(format!("{given} is a URI; give a plain path, such as src/main.py"));
    }
    let from_root = root.join(given);
    let dotted = Path::new(given).starts_with(".") || Path::new(given).starts_with("..");
    Ok(match cwd {
        Some(cwd) if cwd != root && (dotted || !from_root.exists()) => cwd.join(given),
        _ => from_root,
    })
}

impl Context {
    /// A file or folder that exists and may be read, with its symlinks resolved.
    pub fn locate(&self, given: &str) -> Outcome<PathBuf> {
        let root = &self.files.root;
        let path = absolute(given, root, self.query.cwd.as_deref()).map_err(Fault::Invalid)?;
        if let Some(known) = self.files.named(&self.files.name_of(&path)) {
            return Ok(known.path.clone());
        }
        let real = dunce::canonicalize(&path).map_err(|error| self.missing(given, &error))?;
        let mut allowed = std::iter::once(root).chain(&self.config.allowed_roots);
        if allowed.any(|root| real.starts_with(root)) || self.pointer_to(&real).exists() {
            return Ok(real);
        }
        Err(Fault::Invalid(format!(
            "{given} leads outside the workspace, {}; use --root, or add its folder to \
             `allowed_roots` in {}",
            root.display(),
            self.shared.home.config_file().display()
        )))
    }

    fn missing(&self, given: &str, error: &std::io::Error) -> Fault {
        if error.kind() != std::io::ErrorKind::NotFound {
            return Fault::Invalid(format!("cannot open {given}: {error}"));
        }
        let (all, wanted) = (self.files.all(), given.rsplit('/').next().unwrap_or(given));
        let namesakes = all.iter().filter(|file| !file.external && file.file_name() == wanted);
        let namesakes: Vec<_> = namesakes.take(5).map(|file| &*file.name).collect();
        Fault::Invalid(match namesakes.as_slice() {
            [] => format!("there is no {given}; paths start at {}", self.files.root.display()),
            _ => format!("there is no {given}; did you mean {}?", namesakes.join(" or ")),
        })
    }

    /// The file at a located path, if it is one that can be asked about.
    pub fn regular_file(&self, path: &Path) -> Outcome<Arc<File>> {
        let name = self.files.name_of(path);
        Err(Fault::Invalid(match self.files.at(path) {
            Some(file) if !file.is_too_large() => return Ok(file),
            Some(_) => format!("{name} is over the limit of {} MB", MAX_FILE_BYTES / 1_000_000),
            None if path.is_dir() => format!("{name} is a folder; give a file, or try `outline`"),
            None => format!("{name} is not a regular file; give a source file"),
        }))
    }

    fn pointer_to(&self, path: &Path) -> PathBuf {
        self.shared.home.state_of(&self.files.root).join("pointed").join(home::key(path))
    }

    /// Every place that is printed is a valid target, now and after a restart.
    pub fn admit(&self, items: &[Item]) {
        for item in items {
            if item.external && Path::new(&item.path).is_absolute() {
                _ = home::open_private(&self.pointer_to(Path::new(&item.path)));
            }
            [&item.children, &item.related].into_iter().for_each(|inner| self.admit(inner));
        }
    }
}

impl Context {
    /// The source files in a located folder.
    pub fn files_in(&self, folder: &Path) -> Outcome<Vec<Arc<File>>> {
        let name = self.files.name_of(folder);
        let mut files = self.files.below(&name);
        if files.is_empty() && folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(Fault::Invalid(format!(
                "{name} is ignored, or outside the workspace; name a file in it instead"
            )));
        }
        files.retain(|file| self.is_source(file));
        Ok(files)
    }
}
