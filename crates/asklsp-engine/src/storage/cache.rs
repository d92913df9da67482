//! Keeps the cache within its limit, sparing what a running workspace uses.

use std::{
    fs, io,
    path::{Path, PathBuf},
    time::Duration,
};

use super::{
    disk,
    home::{self, Home},
};
use crate::api::Env;

/// The folder that all workspaces share.
pub(super) const SHARED: &str = "shared";
/// The folder of the index, which all workspaces share and no server may write in.
pub(super) const INDEX: &str = "index";
/// The extension of the file beside a workspace's cache that is locked while it is in use.
pub(super) const LEASE: &str = "lease";
/// The folder in a workspace's cache that holds an export of its earlier state.
pub(crate) const EXPORT: &str = "baseline";
/// The file that says which state that is.
pub(crate) const EXPORT_ID: &str = "baseline.id";

/// The folder that holds the state which a patch would make.
pub(crate) const PREVIEW: &str = "preview";

/// Measuring the cache takes a while, so it is done at most this often.
const TRIM_INTERVAL: Duration = Duration::from_secs(3600);

/// The bytes in the cache.
pub fn size(home: &Home) -> u64 {
    size_of(home.cache())
}

/// What cannot be read, or goes meanwhile, is not counted.
fn size_of(path: &Path) -> u64 {
    let entries = ignore::WalkBuilder::new(path).standard_filters(false).build().flatten();
    let metadata = entries.flat_map(|entry| entry.metadata());
    metadata.filter(fs::Metadata::is_file).map(|file| file.len()).sum()
}

/// Removes the caches of workspaces that are not running, the least recently used first,
/// until at most `limit` bytes are left. Gives the bytes that are.
pub fn trim(home: &Home, limit: u64) -> io::Result<u64> {
    let mut leases = entries(home);
    leases.retain(|path| path.extension().is_some_and(|extension| extension == LEASE));
    leases.sort_by_cached_key(|lease| lease.metadata().and_then(|lease| lease.modified()).ok());

    let mut total = size(home);
    let mut any_is_running = false;
    for path in leases {
        let lease = disk::open_private(&path)?;
        if lease.try_lock().is_err() {
            any_is_running = true;
        } else if total > limit {
            total = total.saturating_sub(remove_and_measure(&path.with_extension(""))?);
        }
    }

    for shared in [INDEX, SHARED] {
        if !any_is_running && total > limit {
            total = total.saturating_sub(remove_and_measure(&home.cache().join(shared))?);
        }
    }
    Ok(total)
}

pub(super) fn trim_if_due(home: &Home, limit: u64) -> io::Result<()> {
    let mark = home.cache().join("trimmed");
    let last_time = mark.metadata().and_then(|mark| mark.modified());
    if last_time.is_ok_and(|time| time.elapsed().is_ok_and(|age| age < TRIM_INTERVAL)) {
        return Ok(());
    }

    fs::write(mark, "")?;
    trim(home, limit).map(drop)
}

fn remove_and_measure(folder: &Path) -> io::Result<u64> {
    let bytes = size_of(folder);
    disk::remove(folder)?;
    Ok(bytes)
}

fn entries(home: &Home) -> Vec<PathBuf> {
    let entries = fs::read_dir(home.cache()).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).collect()
}

/// Version 0.1 copied every JSON file of a folder outside git, and copied home folders too.
/// Those copies can hold credentials.
pub(super) fn remove_unfiltered_copies(home: &Home) {
    const OLD_SNAPSHOT: &str = "first-seen";

    let mut caches = entries(home);
    caches.retain(|cache| cache.extension().is_none() && cache.join(OLD_SNAPSHOT).exists());
    let user_folders = home::user_home_and_above(&Env::new());
    caches.extend(user_folders.iter().map(|folder| home.cache().join(home::key(folder))));

    for cache in caches.iter().filter(|cache| cache.exists()) {
        // The snapshot goes last, so that a failure is tried again the next time.
        let copies = [EXPORT_ID, EXPORT, OLD_SNAPSHOT];
        if let Err(error) = copies.iter().try_for_each(|copy| disk::remove(cache.join(copy))) {
            tracing::warn!("cannot delete the old baseline in {}: {error}", cache.display());
        }
    }
}
