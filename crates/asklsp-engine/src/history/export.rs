//! Writes an earlier state into our cache, for tools that read only the disk.

use std::{
    collections::HashSet,
    fs, io,
    path::{Component, Path},
    sync::Arc,
};

use rayon::prelude::*;

use super::{Base, Store};
use crate::{
    blocking,
    config::Config,
    context::Context,
    fault::{Fault, Outcome},
    files::{self, Files},
    home,
};

/// An export, which no other query or process changes while this is held.
pub(crate) struct Export {
    pub context: Context,
    _lock: fs::File,
}

impl Context {
    pub async fn export(&self, base: &Arc<Base>) -> Outcome<Export> {
        self.refuse_to_copy_home()?;
        let cache = self.shared.home.cache_of(&self.files.root);
        let (base, files, config) = (base.clone(), self.files.clone(), self.config.clone());
        let written = blocking(move || -> io::Result<_> {
            let lock = home::lock(&cache.join("baseline.lock"))?;
            let (folder, mark) = (cache.join("baseline"), cache.join("baseline.id"));
            fs::create_dir_all(&folder)?;
            let folder = dunce::canonicalize(folder)?;
            if fs::read_to_string(&mark).ok().as_ref() != Some(&base.id) {
                _ = fs::remove_file(&mark);
                write(&base, &folder)?;
                fs::write(mark, &base.id)?;
            }
            borrow_the_rest(&base, &files, &config, &folder);
            Ok((folder, lock))
        });
        let failed =
            |error| Fault::Unavailable(format!("The old state cannot be written out: {error}."));
        let (folder, _lock) = written.await.map_err(failed)?;
        let mut known = self.shared.history.export.lock().await;
        let files = known.get_or_insert_with(|| Arc::new(Files::new(folder, Vec::new()))).clone();
        files.refresh(self.config.settings.watch, &[]).await;
        Ok(Export { context: self.over(files), _lock })
    }
}

/// Leaves a file that is already right untouched, so that builds stay incremental.
fn write(base: &Base, folder: &Path) -> io::Result<()> {
    let is_plain =
        |name: &&str| Path::new(name).components().all(|it| matches!(it, Component::Normal(_)));
    let names: HashSet<_> = base.names().into_iter().filter(is_plain).collect();
    // Links go first and come back last, so that nothing is written through one.
    prune(folder, folder, &names)?;
    let blob_of = |name: &str| match &base.store {
        Store::Commit(git, blobs) => blobs.get(name).map(|&blob| (git, blob)),
        Store::Snapshot(_) => None,
    };
    names.par_iter().try_for_each(|name| -> io::Result<()> {
        let path = folder.join(name);
        let Some(bytes) = base.read(name).map_err(io::Error::other)? else { return Ok(()) };
        if fs::read(&path).ok().as_ref() != Some(&bytes) {
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(&path, bytes)?;
        }
        #[cfg(unix)]
        if blob_of(name).is_some_and(|(_, blob)| blob.is_executable) {
            fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
        }
        Ok(())
    })?;
    for name in names {
        if let Some((git, blob)) = blob_of(name).filter(|(_, blob)| blob.is_link) {
            let target = git.read(blob).map_err(io::Error::other)?;
            link(folder, name, Path::new(&*String::from_utf8_lossy(&target)));
        }
    }
    Ok(())
}

fn prune(folder: &Path, top: &Path, kept: &HashSet<&str>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let (kind, path) = entry.and_then(|entry| Ok((entry.file_type()?, entry.path())))?;
        if kind.is_dir() {
            prune(&path, top, kept)?;
            _ = fs::remove_dir(&path);
        } else if kind.is_symlink() || !kept.contains(files::display(&path, top).as_str()) {
            fs::remove_file(&path).or_else(|_| fs::remove_dir(&path))?;
        }
    }
    Ok(())
}

/// Links to what the old state does not record: dependencies and generated files.
fn borrow_the_rest(base: &Base, files: &Files, config: &Config, folder: &Path) {
    let only_code = matches!(base.store, Store::Snapshot(_));
    for file in files.all().iter() {
        let is_unchanged = !config.bears_on_code(&file.name) || base.vouches_for(file, None);
        if file.external || only_code && is_unchanged && !folder.join(&*file.name).exists() {
            link(folder, &file.name, &file.path);
        }
    }
    for name in files.closed().iter().filter(|name| !name.ends_with("__pycache__")) {
        if name.ends_with("node_modules") {
            borrow_packages(&files.root, name, folder);
        } else {
            link(folder, name, &files.root.join(&**name));
        }
    }
}

/// A package that is a link into the workspace must lead to the old state of it.
fn borrow_packages(root: &Path, name: &str, folder: &Path) {
    for entry in fs::read_dir(root.join(name)).into_iter().flatten().flatten() {
        let (path, package) = (entry.path(), entry.file_name().to_string_lossy().into_owned());
        let name = format!("{name}/{package}");
        if package.starts_with('@') && !path.is_symlink() {
            borrow_packages(root, &name, folder);
            continue;
        }
        let real = dunce::canonicalize(&path).unwrap_or(path);
        let own =
            real.strip_prefix(root).ok().filter(|it| it.iter().all(|part| part != "node_modules"));
        link(folder, &name, &own.map_or(real.clone(), |own| folder.join(own)));
    }
}

/// A link that cannot be made costs the old state a dependency, and at worst hides no
/// problem but those about that dependency.
fn link(folder: &Path, name: &str, target: &Path) {
    let path = folder.join(name);
    let mut lineage = path.ancestors().take_while(|above| *above != folder);
    if lineage.any(Path::is_symlink) || fs::create_dir_all(path.parent().unwrap_or(folder)).is_err()
    {
        return;
    }
    #[cfg(unix)]
    let _ = std::os::unix::fs::symlink(target, path);
    #[cfg(windows)]
    let _ = match target.is_dir() {
        true => std::os::windows::fs::symlink_dir(target, path),
        false => std::os::windows::fs::symlink_file(target, path),
    };
}
