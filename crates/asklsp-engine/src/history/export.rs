//! Writes an earlier state into our cache, for tools that read only the disk.

use std::{collections::HashSet, fs, io, path::Path};

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::{
    base::Base,
    commit::Commit,
    links::{is_below_a_link, link, link_to_unfollowed},
};
use crate::{
    api::Error,
    config::Config,
    files::{File, Files},
    storage::{
        cache::{EXPORT, EXPORT_ID},
        disk,
    },
};

/// Gives the export's folder, and a lock that keeps others from changing it.
pub(super) fn export(
    base: &Base,
    files: &Files,
    config: &Config,
    cache: &Utf8Path,
) -> io::Result<(Utf8PathBuf, fs::File)> {
    let lock = disk::lock(cache.join("baseline.lock"))?;
    fs::create_dir_all(cache.join(EXPORT))?;
    let folder = disk::real_path(cache.join(EXPORT))?;

    // The id is written last, so that an export which was cut short is never used.
    let id_file = cache.join(EXPORT_ID);
    if !fs::read_to_string(&id_file).is_ok_and(|id| id == base.id) {
        disk::remove(&id_file)?;
        write_files(base, &folder)?;
        fs::write(id_file, &base.id)?;
    }

    stand_in_for_left_out(base, files, &folder)?;
    link_to_the_rest(base, files, config, &folder);
    Ok((folder, lock))
}

fn write_files(base: &Base, folder: &Utf8Path) -> io::Result<()> {
    let mut names: HashSet<_> = base.names().into_iter().collect();
    names.retain(|name| stays_inside(name) && !base.left_out(name));

    // Links go first and come back last, so that nothing is written through one.
    prune(folder, folder, &names, &HashSet::new())?;
    names.par_iter().try_for_each(|name| write_file(base, name, &folder.join(name)))?;

    base.commits().try_for_each(|commit| give_modes(commit, &names, folder))
}

/// Makes the symlinks, and marks the programs.
fn give_modes(commit: &Commit, names: &HashSet<&str>, folder: &Utf8Path) -> io::Result<()> {
    for (name, blob) in commit.blobs.iter().filter(|(name, _)| names.contains(name.as_str())) {
        if blob.is_link {
            let target = commit.bytes(*blob).map_err(into_io_error)?;
            link(folder, name, Path::new(&*String::from_utf8_lossy(&target)));
        }
        #[cfg(unix)]
        if blob.is_executable {
            let executable = std::os::unix::fs::PermissionsExt::from_mode(0o755);
            fs::set_permissions(folder.join(name), executable)?;
        }
    }
    Ok(())
}

/// A commit that was made to do harm can hold a path with `..` in it.
fn stays_inside(name: &str) -> bool {
    Utf8Path::new(name).components().all(|part| matches!(part, Utf8Component::Normal(_)))
}

fn write_file(base: &Base, name: &str, path: &Utf8Path) -> io::Result<()> {
    let Some(bytes) = base.bytes(name).map_err(into_io_error)? else { return Ok(()) };
    write_if_changed(path, &bytes)
}

/// A file that is already right is left untouched, so that builds stay incremental.
pub(super) fn write_if_changed(path: &Utf8Path, bytes: &[u8]) -> io::Result<()> {
    if fs::read(path).is_ok_and(|present| present == bytes) {
        return Ok(());
    }
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    fs::write(path, bytes)
}

pub(super) fn into_io_error(error: Error) -> io::Error {
    let cause = error.into_gap().map_or_else(|error| format!("{error:?}"), |gap| gap.message);
    io::Error::other(cause.trim_end_matches('.'))
}

/// Removes every file and every link that is not to be kept.
pub(super) fn prune(
    folder: &Utf8Path,
    top: &Utf8Path,
    kept: &HashSet<&str>,
    kept_links: &HashSet<&str>,
) -> io::Result<()> {
    for entry in folder.read_dir_utf8()? {
        let entry = entry?;
        let path = entry.path();
        let kind = entry.file_type()?;
        let wanted = if kind.is_symlink() { kept_links } else { kept };
        if kind.is_dir() {
            prune(path, top, kept, kept_links)?;
            // This succeeds only if the folder is now empty.
            _ = fs::remove_dir(path);
        } else if !wanted.contains(&*disk::printed_path(path, top)) {
            remove_file_or_link(path)?;
        }
    }
    Ok(())
}

/// On Windows, a link to a folder is removed as a folder.
fn remove_file_or_link(path: &Utf8Path) -> io::Result<()> {
    fs::remove_file(path).or_else(|_| fs::remove_dir(path))
}

/// A file whose content was left out is linked to for as long as it is unchanged. A deleted one
/// is empty, so that only the present state complains that it is missing.
fn stand_in_for_left_out(base: &Base, files: &Files, folder: &Utf8Path) -> io::Result<()> {
    for name in base.names().into_iter().filter(|name| base.left_out(name) && stays_inside(name)) {
        let path = folder.join(name);
        if is_below_a_link(&path, folder) {
            continue;
        }

        match files.named(name) {
            Some(file) if is_unchanged(&file, base, files) => {
                if !path.is_symlink() {
                    disk::remove(&path)?;
                    link(folder, name, file.path.as_std_path());
                }
            }
            Some(_) => disk::remove(&path)?,
            None if path.is_file() && !path.is_symlink() => {}
            None => {
                disk::remove(&path)?;
                disk::replace(path, b"")?;
            }
        }
    }
    Ok(())
}

fn is_unchanged(file: &File, base: &Base, files: &Files) -> bool {
    match (base.bytes(file.name.as_str()), file.bytes()) {
        (Ok(Some(old)), Ok(new)) => old == new,
        _ => base.vouches_for(file, &files.checkouts()),
    }
}

/// Links to what the earlier state does not record, such as dependencies and generated files.
fn link_to_the_rest(base: &Base, files: &Files, config: &Config, folder: &Utf8Path) {
    for file in files.all().iter() {
        let name = file.name.as_str();
        let is_recorded = base.records_data_at(name)
            || config.routes.bears_on_code(file.routing_name()) && !base.knows_nothing_of(name);
        if file.external || !is_recorded {
            link(folder, name, file.path.as_std_path());
        }
    }
    link_to_unfollowed(files, config, folder);
}
