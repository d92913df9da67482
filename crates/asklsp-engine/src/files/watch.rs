//! Learns from the kernel what changed, to save a sweep.
//!
//! inotify queues an event before the write that caused it returns, so reading the queue
//! dry is a barrier. Other systems promise no such order, and always sweep.

use std::{ffi::OsString, fs::Metadata};

use camino::Utf8Path;

pub(super) use self::platform::Watcher;
use super::WorkspacePath;

/// An entry of a watched folder that may have changed.
pub(super) struct Event {
    pub folder: WorkspacePath,
    pub name: OsString,
}

#[cfg(target_os = "linux")]
mod platform {
    use std::{
        collections::HashMap,
        io::ErrorKind,
        os::unix::fs::MetadataExt,
        sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed},
    };

    use inotify::{EventMask, Inotify, WatchMask, Watches};
    use parking_lot::Mutex;

    use super::*;
    use crate::storage::disk::is_absent;

    /// The file systems that only this kernel writes to: ext, XFS, Btrfs, tmpfs,
    /// overlayfs, F2FS, ZFS and bcachefs.
    const LOCAL_FILE_SYSTEMS: [u32; 8] = [
        0xEF53, 0x58465342, 0x9123683E, 0x01021994, 0x794C7630, 0xF2F52010, 0x2FC12FC1, 0xCA451A4E,
    ];

    pub struct Watcher {
        inotify: Inotify,
        watches: Watches,
        folders: Mutex<HashMap<i32, WorkspacePath>>,
        local_device: AtomicU64,
        failed: AtomicBool,
    }

    impl Watcher {
        /// `None` if the kernel has no more watchers to give; every query then sweeps.
        pub fn new() -> Option<Watcher> {
            let inotify = Inotify::init().ok()?;
            Some(Watcher {
                watches: inotify.watches(),
                inotify,
                folders: Mutex::default(),
                local_device: AtomicU64::new(u64::MAX),
                failed: AtomicBool::new(false),
            })
        }

        pub fn add(&self, path: &Utf8Path, name: &WorkspacePath, metadata: &Metadata) {
            let is_new_device = self.local_device.swap(metadata.dev(), Relaxed) != metadata.dev();
            if is_new_device && !is_local(path) {
                self.failed.store(true, Relaxed);
            }

            let mask = WatchMask::CREATE
                | WatchMask::DELETE
                | WatchMask::MODIFY
                | WatchMask::ATTRIB
                | WatchMask::CLOSE_WRITE
                | WatchMask::MOVE
                | WatchMask::ONLYDIR
                | WatchMask::DONT_FOLLOW
                | WatchMask::EXCL_UNLINK;
            match self.watches.clone().add(path, mask) {
                Ok(watch) => {
                    self.folders.lock().insert(watch.get_watch_descriptor_id(), name.clone());
                }
                // The folder above reports when either of these ends.
                Err(error) if is_absent(&error) || error.kind() == ErrorKind::PermissionDenied => {}
                Err(_) => self.failed.store(true, Relaxed),
            }
        }

        /// How many folders it watches.
        pub fn count(&self) -> usize {
            self.folders.lock().len()
        }

        /// Whether some folder is not watched, or cannot be believed.
        pub fn has_failed(&self) -> bool {
            self.failed.load(Relaxed)
        }

        /// All events so far, or `None` if some were lost.
        pub fn drain(&mut self) -> Option<Vec<Event>> {
            let folders = self.folders.get_mut();
            let mut buffer = [0; 8192];
            let mut drained = Vec::new();
            let mut lost_some = false;
            loop {
                let events = match self.inotify.read_events(&mut buffer) {
                    Ok(events) => events,
                    Err(end) if end.kind() == ErrorKind::WouldBlock && !lost_some => {
                        return Some(drained);
                    }
                    Err(_) => return None,
                };

                for event in events {
                    let watch = event.wd.get_watch_descriptor_id();
                    lost_some |= event.mask.intersects(EventMask::Q_OVERFLOW | EventMask::UNMOUNT);
                    if event.mask.contains(EventMask::IGNORED) {
                        // The root has no folder above it to report that it was replaced.
                        lost_some |= folders.remove(&watch).is_some_and(|folder| folder.is_root());
                    } else if let (Some(folder), Some(name)) = (folders.get(&watch), event.name) {
                        drained.push(Event { folder: folder.clone(), name: name.to_owned() });
                    }
                }
            }
        }
    }

    fn is_local(path: &Utf8Path) -> bool {
        let system = rustix::fs::statfs(path.as_std_path());
        system.is_ok_and(|system| LOCAL_FILE_SYSTEMS.contains(&(system.f_type as u32)))
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    use super::*;

    pub enum Watcher {}

    impl Watcher {
        pub fn new() -> Option<Watcher> {
            None
        }

        pub fn add(&self, _path: &Utf8Path, _name: &WorkspacePath, _metadata: &Metadata) {
            match *self {}
        }

        pub fn count(&self) -> usize {
            match *self {}
        }

        pub fn has_failed(&self) -> bool {
            match *self {}
        }

        pub fn drain(&mut self) -> Option<Vec<Event>> {
            match *self {}
        }
    }
}
