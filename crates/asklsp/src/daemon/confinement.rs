//! What a process can see and reach. A daemon serves only clients that are confined as it is:
//! another would be answered from a tree that it does not see, or get out of its sandbox.

pub use self::platform::{is_left_alone, of_process};

/// That of this process.
pub fn own() -> Option<String> {
    of_process("self")
}

#[cfg(target_os = "linux")]
mod platform {
    use std::{
        fs,
        os::unix::fs::MetadataExt,
        path::{Path, PathBuf},
    };

    const NAMESPACES: [&str; 4] = ["mnt", "net", "pid", "user"];
    /// Landlock shows nowhere, but needs the first of these.
    const RESTRICTIONS: [&str; 2] = ["NoNewPrivs", "Seccomp"];

    /// `None` if it cannot be read.
    pub fn of_process(id: &str) -> Option<String> {
        let folder = Path::new("/proc").join(id);
        let root = folder.join("root").metadata().ok()?;
        let status = fs::read_to_string(folder.join("status")).ok()?;

        let mut restrictions: Vec<_> = status.lines().collect();
        restrictions.retain(|line| RESTRICTIONS.iter().any(|name| line.starts_with(name)));
        let namespaces = namespaces_of(&folder, &NAMESPACES)?;
        Some(format!("{namespaces:?} {restrictions:?} {} {}", root.dev(), root.ino()))
    }

    fn namespaces_of(process: &Path, kinds: &[&str]) -> Option<Vec<PathBuf>> {
        kinds.iter().map(|kind| process.join("ns").join(kind).read_link().ok()).collect()
    }

    /// Whether this process is in a sandbox that was made for one command, which has ended.
    pub fn is_left_alone() -> bool {
        let kinds = ["mnt", "net"];
        let Some(own) = namespaces_of(Path::new("/proc/self"), &kinds) else { return false };
        let Ok(entries) = fs::read_dir("/proc") else { return false };

        !entries.flatten().any(|entry| {
            namespaces_of(&entry.path(), &kinds).as_ref() == Some(&own)
                && session_of(&entry.path()).is_some_and(|session| session != std::process::id())
        })
    }

    /// A daemon leads a session, which its servers are in.
    fn session_of(process: &Path) -> Option<u32> {
        let status = fs::read_to_string(process.join("status")).ok()?;
        let ids = status.lines().find_map(|line| line.strip_prefix("NSsid:"))?;
        ids.split_whitespace().last()?.parse().ok()
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    pub fn of_process(_id: &str) -> Option<String> {
        None
    }

    pub fn is_left_alone() -> bool {
        false
    }
}
