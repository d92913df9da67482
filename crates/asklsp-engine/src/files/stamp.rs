//! What `stat` says about a file's content.

use std::{
    fs::Metadata,
    path::Path,
    time::{SystemTime, UNIX_EPOCH},
};

use serde::{Deserialize, Serialize};

const SECOND: i64 = 1_000_000_000;
/// Two ticks of the slowest kernel clock.
const CLOCK_TICKS: i64 = 20_000_000;

/// Times are nanoseconds since 1970.
#[derive(
    Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub(crate) struct Stamp {
    pub modified: i64,
    /// The time of the last change of any kind, which no program can set back.
    pub changed: i64,
    pub size: u64,
    pub inode: u64,
}

impl Stamp {
    pub fn at(path: impl AsRef<Path>) -> Option<Stamp> {
        path.as_ref().metadata().ok().as_ref().map(Stamp::of)
    }

    #[cfg(unix)]
    pub fn of(metadata: &Metadata) -> Stamp {
        use std::os::unix::fs::MetadataExt;

        Stamp {
            modified: metadata.mtime().saturating_mul(SECOND).saturating_add(metadata.mtime_nsec()),
            changed: metadata.ctime().saturating_mul(SECOND).saturating_add(metadata.ctime_nsec()),
            size: metadata.len(),
            inode: metadata.ino(),
        }
    }

    #[cfg(not(unix))]
    pub fn of(metadata: &Metadata) -> Stamp {
        let modified = metadata.modified().map_or(0, nanos);
        let inode = metadata.created().map_or(0, nanos) as u64;
        Stamp { modified, changed: modified, size: metadata.len(), inode }
    }

    pub fn to_bytes(self) -> [u8; 32] {
        let fields = [self.modified as u64, self.changed as u64, self.size, self.inode];
        std::array::from_fn(|at| fields[at / 8].to_le_bytes()[at % 8])
    }

    /// Whether its time of modification was set back, so that a program which goes by that
    /// time may miss the write.
    pub fn is_backdated(self) -> bool {
        self.modified < self.changed - SECOND / 1000
    }

    /// Whether a write at `time` or later could leave the stamp as it is.
    pub fn is_racy_at(self, time: SystemTime) -> bool {
        let resolution = if self.changed % SECOND == 0 { 2 * SECOND } else { CLOCK_TICKS };
        self.changed.saturating_add(resolution) >= nanos(time)
    }
}

/// The earliest time that a file written from now on can have. Files go by a coarser clock.
pub(crate) fn file_clock() -> i64 {
    now() - CLOCK_TICKS
}

/// No file that has been written so far has a later time.
pub(crate) fn now() -> i64 {
    nanos(SystemTime::now())
}

fn nanos(time: SystemTime) -> i64 {
    time.duration_since(UNIX_EPOCH).map_or(0, |since| since.as_nanos() as i64)
}

/// Whether the file has another name, through which it can change unseen by a watcher.
pub(super) fn has_other_links(_metadata: &Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::MetadataExt::nlink(_metadata) > 1;
    #[cfg(not(unix))]
    false
}
