//! Notices a change anywhere inside folders of installed packages, whose files are not listed.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use camino::{Utf8Path, Utf8PathBuf};
use parking_lot::Mutex;

use super::{Stamp, blocking, file_clock, watch::Watcher};

/// The kernel's watches are shared with the user's other programs.
const MAX_WATCHED_FOLDERS: usize = 30_000;
/// With no watcher, a query waits for a sweep that takes no longer than this.
const QUICK_SWEEP: Duration = Duration::from_millis(20);
/// A slower one runs in the background, with a pause of this many times its length.
const PAUSE_IN_SWEEPS: u32 = 10;

#[derive(Default)]
pub(crate) struct DependencyFolders {
    /// Held for as long as a sweep runs.
    watching: Arc<tokio::sync::Mutex<Watching>>,
    has_no_watcher: Arc<AtomicBool>,
    folders: Arc<Mutex<HashMap<Utf8PathBuf, Folder>>>,
}

#[derive(Default)]
struct Watching {
    watcher: Option<Watcher>,
}

#[derive(Default)]
struct Folder {
    changes: u64,
    /// `None` until it is swept, and again after a change, which may have made new folders.
    last_sweep: Option<Sweep>,
}

struct Sweep {
    /// Of the stamps of all its files.
    digest: u64,
    ended: Instant,
    took: Duration,
}

impl DependencyFolders {
    /// A number that grows with each change in these folders.
    pub async fn version_of(&self, paths: &[Utf8PathBuf]) -> u64 {
        if paths.is_empty() {
            return 0;
        }
        if self.has_no_watcher.load(Relaxed) {
            return self.by_sweeping(paths).await;
        }

        let mut watching = self.watching.clone().lock_owned().await;
        self.take_in_events(&mut watching);
        let version = self.changes_in(paths);

        // The server starts meanwhile, and the next query waits for the lock.
        let unswept = self.those_where(paths, |sweep| sweep.is_none());
        if !unswept.is_empty() {
            tokio::task::spawn_blocking(self.sweeper(watching, unswept));
        }
        version
    }

    async fn by_sweeping(&self, paths: &[Utf8PathBuf]) -> u64 {
        let quick =
            self.those_where(paths, |last| last.is_some_and(|last| last.took < QUICK_SWEEP));
        if !quick.is_empty() {
            blocking(self.sweeper(self.watching.clone().lock_owned().await, quick)).await;
        }
        let version = self.changes_in(paths);

        let due = self.those_where(paths, |last| {
            last.is_none_or(|last| last.ended.elapsed() > last.took * PAUSE_IN_SWEEPS)
        });
        if let Ok(watching) = self.watching.clone().try_lock_owned() {
            tokio::task::spawn_blocking(self.sweeper(watching, due));
        }
        version
    }

    fn take_in_events(&self, watching: &mut Watching) {
        let Some(watcher) = &mut watching.watcher else { return };
        let events = watcher.drain();

        for (path, folder) in self.folders.lock().iter_mut() {
            let mut own = events.iter().flatten().filter(|event| event.folder.starts_with(path));
            if events.is_none() || own.any(|event| matters(&event.name.to_string_lossy())) {
                *folder = Folder { changes: folder.changes + 1, last_sweep: None };
            }
        }
    }

    fn changes_in(&self, paths: &[Utf8PathBuf]) -> u64 {
        let folders = self.folders.lock();
        paths.iter().filter_map(|path| folders.get(path)).map(|folder| folder.changes).sum()
    }

    fn those_where(
        &self,
        paths: &[Utf8PathBuf],
        fits: impl Fn(Option<&Sweep>) -> bool,
    ) -> Vec<Utf8PathBuf> {
        let folders = self.folders.lock();
        let last_sweep = |path: &Utf8PathBuf| folders.get(path)?.last_sweep.as_ref();
        paths.iter().filter(|path| fits(last_sweep(path))).cloned().collect()
    }

    /// The work of sweeping these folders, for another thread.
    fn sweeper(
        &self,
        mut watching: tokio::sync::OwnedMutexGuard<Watching>,
        paths: Vec<Utf8PathBuf>,
    ) -> impl FnOnce() + Send + use<> {
        let folders = self.folders.clone();
        let has_no_watcher = self.has_no_watcher.clone();
        let asked_at = file_clock();

        move || {
            if watching.watcher.is_none() && !has_no_watcher.load(Relaxed) {
                watching.watcher = Watcher::new();
            }
            for path in paths {
                let (sweep, was_written) = watching.sweep(&path, asked_at);
                let mut folders = folders.lock();
                let folder = folders.entry(path).or_default();

                // At a first sweep, a server may have read a file just before it changed.
                let last_digest = folder.last_sweep.as_ref().map(|last| last.digest);
                folder.changes +=
                    u64::from(last_digest.map_or(was_written, |old| old != sweep.digest));
                folder.last_sweep = Some(sweep);
            }
            has_no_watcher.store(watching.watcher.is_none(), Relaxed);
        }
    }
}

impl Watching {
    /// Also says if a file was written since `time`. What cannot be read, no server reads either.
    fn sweep(&mut self, top: &Utf8Path, time: i64) -> (Sweep, bool) {
        let started = Instant::now();
        let mut hasher = DefaultHasher::new();
        let mut was_written = false;

        let mut unvisited = vec![top.to_owned()];
        while let Some(folder) = unvisited.pop() {
            self.watch(&folder);
            let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
            for entry in entries.filter(|entry| matters(entry.file_name())) {
                if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                    unvisited.push(entry.into_path());
                } else if let Ok(metadata) = entry.metadata() {
                    let Stamp { modified, size, .. } = Stamp::of(&metadata);
                    (entry.file_name(), modified, size).hash(&mut hasher);
                    was_written |= modified >= time;
                }
            }
        }
        (
            Sweep { digest: hasher.finish(), ended: Instant::now(), took: started.elapsed() },
            was_written,
        )
    }

    fn watch(&mut self, folder: &Utf8Path) {
        let Some((watcher, metadata)) = self.watcher.as_ref().zip(folder.metadata().ok()) else {
            return;
        };
        watcher.add(folder, &folder.as_str().into(), &metadata);
        if watcher.has_failed() || watcher.count() > MAX_WATCHED_FOLDERS {
            self.watcher = None;
        }
    }
}

/// Running the code writes caches beside it. pnpm keeps the packages themselves in a hidden folder.
fn matters(name: &str) -> bool {
    let is_hidden =
        name.starts_with('.') && ![".pnpm", ".prisma", ".bun", ".store"].contains(&name);
    let is_cache =
        [".pyc", ".log", ".tsbuildinfo", "__pycache__"].iter().any(|end| name.ends_with(end));
    !is_hidden && !is_cache
}
