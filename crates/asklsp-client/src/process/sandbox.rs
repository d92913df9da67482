//! Keeps a child from writing in the workspace, with Landlock.

use std::io;

use super::Launch;

/// Whether this system stops a child from writing in [`Launch::read_only`].
pub fn is_enforced() -> bool {
    #[cfg(target_os = "linux")]
    return linux::ruleset().is_ok();
    #[cfg(not(target_os = "linux"))]
    false
}

/// Runs `spawn` so that the processes which it starts obey the limits of `launch`.
#[cfg(not(target_os = "linux"))]
pub(super) fn confined<T>(
    _launch: &Launch,
    spawn: impl FnOnce() -> io::Result<T>,
) -> io::Result<T> {
    spawn()
}

#[cfg(target_os = "linux")]
pub(super) use linux::confined;

#[cfg(target_os = "linux")]
mod linux {
    use std::path::{Path, PathBuf};

    use camino::Utf8PathBuf;
    use landlock::{
        ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
        RulesetCreatedAttr, RulesetError, path_beneath_rules,
    };

    use super::*;
    use crate::process::offline;

    /// The first version of Landlock forbids every rename between folders, which breaks compilers.
    pub fn ruleset() -> Result<RulesetCreated, RulesetError> {
        Ruleset::default()
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(AccessFs::from_write(ABI::V2))?
            .set_compatibility(CompatLevel::BestEffort)
            .handle_access(AccessFs::from_write(ABI::V3))?
            .create()
    }

    /// Runs `spawn` so that the processes which it starts obey the limits of `launch`.
    /// This blocks, and needs a Tokio runtime to hand those processes to.
    pub fn confined<T: Send>(
        launch: &Launch,
        spawn: impl FnOnce() -> io::Result<T> + Send,
    ) -> io::Result<T> {
        let limits_writing = !launch.read_only.is_empty() || launch.confined;
        // Callers learn of a system with no Landlock from `is_enforced`.
        let ruleset = ruleset().ok().filter(|_| limits_writing);
        let runtime = tokio::runtime::Handle::current();

        // The limits bind a thread and its children for good, so the thread is a throwaway.
        std::thread::scope(|scope| {
            let thread = scope.spawn(move || {
                if let Some(ruleset) = ruleset {
                    make_what_it_could_not(launch);
                    restrict_this_thread(ruleset, writable_paths(launch))
                        .map_err(io::Error::other)?;
                }
                if launch.offline {
                    offline::restrict_this_thread()?;
                }
                let _runtime = runtime.enter();
                spawn()
            });
            thread.join().map_err(|_| io::Error::other("spawning panicked"))?
        })
    }

    /// Nothing can be made in a folder that is on the way to a read-only one, as the user's home
    /// folder often is. If this fails too, the program says what it lacks.
    fn make_what_it_could_not(launch: &Launch) {
        for folder in launch.may_make.iter().filter(|folder| !launch.confined && !folder.exists()) {
            let Some(above) = folder.ancestors().find(|above| above.exists()) else { continue };
            let mut read_only = launch.read_only.iter();
            if read_only.clone().any(|protected| protected.starts_with(above))
                && !read_only.any(|protected| folder.starts_with(protected))
            {
                _ = std::fs::create_dir_all(folder);
            }
        }
    }

    fn restrict_this_thread(
        ruleset: RulesetCreated,
        writable: Vec<PathBuf>,
    ) -> Result<(), RulesetError> {
        let rules = path_beneath_rules(writable, AccessFs::from_write(ABI::V3));
        ruleset.add_rules(rules)?.restrict_self()?;
        Ok(())
    }

    fn writable_paths(launch: &Launch) -> Vec<PathBuf> {
        let mut writable: Vec<_> = launch.writable.iter().map(PathBuf::from).collect();
        if launch.confined {
            writable.extend(["/dev/null", "/dev/shm"].map(PathBuf::from));
        } else {
            allow_around(Path::new("/"), &launch.read_only, &mut writable);
        }
        writable
    }

    /// Landlock can only allow, so allow whatever lies beside the way down to each folder.
    /// What cannot be listed stays read-only.
    fn allow_around(folder: &Path, read_only: &[Utf8PathBuf], writable: &mut Vec<PathBuf>) {
        let Ok(entries) = std::fs::read_dir(folder) else { return };

        for entry in entries.flatten() {
            let path = entry.path();
            let is_symlink = entry.file_type().is_ok_and(|kind| kind.is_symlink());
            let is_read_only = read_only.iter().any(|protected| *protected == path);
            if is_symlink || is_read_only {
                continue;
            }

            let holds_read_only = read_only.iter().any(|protected| protected.starts_with(&path));
            if holds_read_only {
                allow_around(&path, read_only, writable);
            } else {
                writable.push(path);
            }
        }
    }
}
