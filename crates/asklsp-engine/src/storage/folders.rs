//! The folders in which asklsp keeps what it knows of one workspace.

use std::{fs, io, time::SystemTime};

use camino::{Utf8Path, Utf8PathBuf};
use parking_lot::Mutex;
use tempfile::TempDir;

use super::{
    cache,
    disk::{self, utf8},
    home::{Home, key},
};

pub(crate) struct WorkspaceFolders {
    pub home: Home,
    pub config_file: Utf8PathBuf,
    /// What must be kept, such as the audit log.
    pub state: Utf8PathBuf,
    /// What can be made again.
    pub cache: Utf8PathBuf,
    /// The cache that all workspaces share.
    pub shared_cache: Utf8PathBuf,
    pub index: Utf8PathBuf,
    /// Where each workspace on the machine lists the memory of its servers.
    pub memory_ledger: Utf8PathBuf,
    /// Where `asklsp install` puts servers.
    pub servers: Utf8PathBuf,
    /// A lock that keeps other processes from trimming `cache`.
    lease: Mutex<Option<fs::File>>,
    /// Stands in for the user's cache where that cannot be written, as in a sandbox.
    temporary_cache: Option<TempDir>,
}

impl WorkspaceFolders {
    /// What must be kept is that of the first root.
    pub fn open(home: Home, roots: &[Utf8PathBuf]) -> io::Result<WorkspaceFolders> {
        cache::remove_unfiltered_copies(&home);
        let key = key(roots.iter().map(|root| root.as_str()).collect::<Vec<_>>().join("\n"));

        let mut caches = utf8(home.cache())?;
        let lease = take_lease(&caches.join(&key)).ok();
        let mut temporary_cache = None;
        // With nowhere to write, whatever needs the cache says so.
        if lease.is_none()
            && let Ok(folder) = tempfile::Builder::new().prefix("asklsp").tempdir()
        {
            caches = utf8(folder.path())?;
            temporary_cache = Some(folder);
        }

        Ok(WorkspaceFolders {
            config_file: utf8(home.config_file())?,
            state: utf8(home.state_of(roots[0].as_std_path()))?,
            cache: caches.join(key),
            shared_cache: caches.join(cache::SHARED),
            index: caches.join(cache::INDEX),
            memory_ledger: utf8(home.state().join("memory"))?,
            servers: utf8(home.servers())?,
            lease: Mutex::new(lease),
            temporary_cache,
            home,
        })
    }

    /// The folders that are no part of the workspace, even if they are inside it.
    pub fn own_folders(&self) -> Vec<Utf8PathBuf> {
        let folders = [self.home.state(), self.home.cache(), self.home.servers()];
        folders.into_iter().flat_map(Utf8Path::from_path).map(Utf8Path::to_owned).collect()
    }

    /// Marks the cache as in use, if it was released or deleted.
    pub fn hold_cache(&self) {
        let mut lease = self.lease.lock();
        let is_held = lease.is_some() && self.cache.with_extension(cache::LEASE).exists();
        if !is_held && self.temporary_cache.is_none() {
            // Without the lease the cache may be trimmed under us, which costs only time.
            *lease = take_lease(&self.cache).ok();
        }
    }

    /// Marks the cache as not in use, and keeps all caches within their limit.
    pub fn release_cache(&self, megabytes: u64) -> io::Result<()> {
        if self.temporary_cache.is_some() {
            return [&self.cache, &self.shared_cache, &self.index]
                .into_iter()
                .try_for_each(disk::remove);
        }
        if let Some(lease) = self.lease.lock().take() {
            lease.unlock()?;
        }
        cache::trim_if_due(&self.home, megabytes.saturating_mul(1_000_000))
    }
}

fn take_lease(cache: &Utf8Path) -> io::Result<fs::File> {
    let lease = disk::open_private(cache.with_extension(cache::LEASE).as_std_path())?;
    lease.lock_shared()?;
    lease.set_modified(SystemTime::now())?;
    Ok(lease)
}
