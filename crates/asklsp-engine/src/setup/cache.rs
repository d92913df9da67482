//! Keeps the cache within its limit, sparing what a running workspace uses.

use std::{
    fs, io,
    path::Path,
    time::{Duration, SystemTime},
};

use crate::{Home, home};

/// Measuring the cache takes a while, so it is done at most this often.
const TRIM_INTERVAL: Duration = Duration::from_secs(3600);

/// Marks a workspace's cache as in use.
pub(crate) enum CacheLease {
    Held(fs::File),
    /// Where the cache folder cannot be written, as in a sandbox.
    Temporary(tempfile::TempDir),
}

impl CacheLease {
    pub fn take(home: Home, root: &Path) -> io::Result<(Home, CacheLease)> {
        remove_unfiltered_copies(&home);
        let held =
            home::open_private(&home.cache_of(root).with_extension("lease")).and_then(|lease| {
                lease.lock_shared()?;
                lease.set_modified(SystemTime::now())?;
                Ok(lease)
            });
        if let Ok(lease) = held {
            return Ok((home, CacheLease::Held(lease)));
        }
        let folder = tempfile::Builder::new().prefix("asklsp").tempdir()?;
        Ok((home.with_cache(folder.path()), CacheLease::Temporary(folder)))
    }

    pub fn release(&self, home: &Home, megabytes: u64) {
        match self {
            CacheLease::Temporary(folder) => _ = fs::remove_dir_all(folder),
            CacheLease::Held(lease) => {
                _ = lease.unlock();
                let mark = home.cache().join("trimmed");
                let age = mark.metadata().and_then(|it| it.modified()).map(|time| time.elapsed());
                if !matches!(age, Ok(Ok(age)) if age < TRIM_INTERVAL) && fs::write(mark, "").is_ok()
                {
                    _ = trim(home, megabytes.saturating_mul(1_000_000));
                }
            }
        }
    }
}

/// Version 0.1 copied every JSON file of a folder outside git, and home folders too.
fn remove_unfiltered_copies(home: &Home) {
    let caches = fs::read_dir(home.cache()).into_iter().flatten().flatten();
    let outside_git = caches.map(|entry| entry.path()).filter(|it| it.join("first-seen").exists());
    let user = home::user_folders(&Default::default());
    let of_homes = user.iter().flat_map(|folder| folder.ancestors()).map(|it| home.cache_of(it));
    for cache in outside_git.chain(of_homes) {
        _ = fs::remove_file(cache.join("baseline.id"));
        _ = fs::remove_dir_all(cache.join("baseline"));
        _ = fs::remove_file(cache.join("first-seen"));
    }
}

fn size_of(path: &Path) -> u64 {
    let files = ignore::WalkBuilder::new(path).standard_filters(false).build().flatten();
    files
        .filter_map(|entry| entry.metadata().ok())
        .filter(|it| it.is_file())
        .map(|it| it.len())
        .sum()
}

/// The bytes in the cache.
pub fn size(home: &Home) -> u64 {
    size_of(home.cache())
}

/// Removes the caches of workspaces that are not running, the least recently used first,
/// until at most `limit` bytes are left. Gives the bytes that are.
pub fn trim(home: &Home, limit: u64) -> io::Result<u64> {
    let (mut total, mut any_running) = (size(home), false);
    let entries =
        fs::read_dir(home.cache()).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut leases: Vec<_> =
        entries.filter(|path| path.extension().is_some_and(|it| it == "lease")).collect();
    leases.sort_by_cached_key(|lease| lease.metadata().and_then(|it| it.modified()).ok());
    let mut remove = |folder: &Path| -> io::Result<()> {
        if total > limit && folder.exists() {
            total = total.saturating_sub(size_of(folder));
            fs::remove_dir_all(folder)?;
        }
        Ok(())
    };
    for path in leases {
        let lease = home::open_private(&path)?;
        match lease.try_lock() {
            Ok(()) => remove(&path.with_extension(""))?,
            Err(_) => any_running = true,
        }
    }
    if !any_running {
        remove(&home.cache().join("shared"))?;
    }
    Ok(total)
}
