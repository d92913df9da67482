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

    use landlock::{
        ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreated,
        RulesetCreatedAttr, RulesetError, path_beneath_rules,
    };

    use super::*;

    /// The first version of Landlock forbids every rename between folders, which breaks compilers.
    pub fn ruleset() -> Result<RulesetCreated, RulesetError> {
        Ruleset::default()
            .set_compatibility(CompatLevel::HardRequirement)
            .handle_access(AccessFs::from_write(ABI::V2))?
            .set_compatibility(CompatLevel::BestEffort)
            .handle_access(AccessFs::from_write(ABI::V3))?
            .create()
    }

    pub fn confined<T: Send>(
        launch: &Launch,
        spawn: impl FnOnce() -> io::Result<T> + Send,
    ) -> io::Result<T> {
        let (Ok(ruleset), false) = (ruleset(), launch.read_only.is_empty()) else { return spawn() };
        let mut allowed: Vec<_> = launch.writable.iter().map(PathBuf::from).collect();
        if launch.confined {
            allowed.extend(["/dev/null", "/dev/shm"].map(PathBuf::from));
        } else {
            allow_around(Path::new("/"), &launch.read_only, &mut allowed);
        }
        let runtime = tokio::runtime::Handle::current();
        // Landlock binds a thread and its children for good, so the thread is a throwaway.
        let restricted = move || {
            let rules = path_beneath_rules(allowed, AccessFs::from_write(ABI::V3));
            ruleset
                .add_rules(rules)
                .and_then(RulesetCreated::restrict_self)
                .map_err(io::Error::other)?;
            let _runtime = runtime.enter();
            spawn()
        };
        std::thread::scope(|scope| scope.spawn(restricted).join())
            .map_err(|_| io::Error::other("spawning panicked"))?
    }

    /// Landlock can only allow, so allow whatever lies beside the way down to each folder.
    fn allow_around(folder: &Path, read_only: &[camino::Utf8PathBuf], allowed: &mut Vec<PathBuf>) {
        for entry in std::fs::read_dir(folder).into_iter().flatten().flatten() {
            let path = entry.path();
            if entry.file_type().is_ok_and(|kind| kind.is_symlink())
                || read_only.iter().any(|protected| *protected == path)
            {
                continue;
            }
            if read_only.iter().any(|protected| protected.starts_with(&path)) {
                allow_around(&path, read_only, allowed);
            } else {
                allowed.push(path);
            }
        }
    }
}
