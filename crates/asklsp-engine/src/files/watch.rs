//! Learns from the kernel what changed, to save a sweep.
//!
//! inotify queues an event before the write that caused it returns, so reading the queue
//! dry is a barrier. Other systems promise no such order, and always sweep.

use std::{ffi::OsString, fs::Metadata, path::Path, sync::Arc};

pub(super) use platform::Watcher;

/// An entry of a watched folder that may have changed.
pub(super) struct Event {
    pub folder: Arc<str>,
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

    /// The file systems that only this kernel writes to: ext, XFS, Btrfs, tmpfs,
    /// overlayfs, F2FS, ZFS and bcachefs.
    const LOCAL_FILE_SYSTEMS: [u32; 8] = [
        0xEF53, 0x58465342, 0x9123683E, 0x01021994, 0x794C7630, 0xF2F52010, 0x2FC12FC1, 0xCA451A4E,
    ];

    pub struct Watcher {
        inotify: Inotify,
        watches: Watches,
        folders: Mutex<HashMap<i32, Arc<str>>>,
        local_device: AtomicU64,
        failed: AtomicBool,
    }

    impl Watcher {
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

        pub fn add(&self, path: &Path, name: &Arc<str>, metadata: &Metadata) {
            if self.local_device.swap(metadata.dev(), Relaxed) != metadata.dev()
                && !rustix::fs::statfs(path)
                    .is_ok_and(|system| LOCAL_FILE_SYSTEMS.contains(&(system.f_type as u32)))
            {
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
                // The folder above reports when one of these ends.
                Err(error)
                    if matches!(
                        error.kind(),
                        ErrorKind::NotFound
                            | ErrorKind::PermissionDenied
                            | ErrorKind::NotADirectory
                    ) => {}
                Err(_) => self.failed.store(true, Relaxed),
            }
        }

        /// Whether some folder is not watched, or cannot be believed.
        pub fn has_failed(&self) -> bool {
            self.failed.load(Relaxed)
        }

        /// All events so far, or `None` if some were lost.
        pub fn drain(&mut self) -> Option<Vec<Event>> {
            let (mut buffer, mut all, mut whole) = ([0; 8192], Vec::new(), true);
            let folders = self.folders.get_mut();
            loop {
                let events = match self.inotify.read_events(&mut buffer) {
                    Ok(events) => events,
                    Err(end) => {
                        return (whole && end.kind() == ErrorKind::WouldBlock).then_some(all);
                    }
                };
                for event in events {
                    let watch = event.wd.get_watch_descriptor_id();
                    whole &= !event.mask.intersects(EventMask::Q_OVERFLOW | EventMask::UNMOUNT);
                    if event.mask.contains(EventMask::IGNORED) {
                        // The root has no folder above it to report that it was replaced.
                        whole &= folders.remove(&watch).is_none_or(|folder| !folder.is_empty());
                    } else if let (Some(folder), Some(name)) = (folders.get(&watch), event.name) {
                        all.push(Event { folder: folder.clone(), name: name.to_owned() });
                    }
                }
            }
        }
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

        pub fn add(&self, _path: &Path, _name: &Arc<str>, _metadata: &Metadata) {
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
