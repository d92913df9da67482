//! Passes an agent's working folder from its hook to its MCP server.
//!
//! The two have only their host in common. So the server makes a file that is named for its parent
//! process, and the hook writes in the file of the nearest process above it that has one.

use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};

use asklsp_engine::{Home, home};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// A hook is run through a shell, and perhaps a launcher or two.
const MAX_GENERATIONS: usize = 6;
const FILE_LIFETIME: Duration = Duration::from_secs(7 * 86_400);

pub(super) struct AgentFolder {
    file: Option<PathBuf>,
}

impl AgentFolder {
    /// Where nothing can be written, no hook can tell of anything.
    pub fn listen(home: &Home) -> AgentFolder {
        let folder = folder_in(home);
        forget_old_hosts(&folder);

        let file = processes_above().next().map(|host| folder.join(host.to_string()));
        let is_empty =
            |file: &PathBuf| home::open_private(file).and_then(|open| open.set_len(0)).is_ok();
        AgentFolder { file: file.filter(is_empty) }
    }

    pub fn last(&self) -> Option<PathBuf> {
        let folder = fs::read_to_string(self.file.as_ref()?).ok()?;
        Some(PathBuf::from(folder)).filter(|folder| folder.is_absolute())
    }
}

/// For a hook. If its host has started no MCP server of ours, this does nothing.
pub fn tell(home: &Home, agent_folder: &Path) {
    let folder = folder_in(home);
    let Some(text) = agent_folder.to_str().filter(|_| folder.exists()) else { return };

    let mut files = processes_above().map(|process| folder.join(process.to_string()));
    let Some(file) = files.find(|file| file.exists()) else { return };
    if let Err(error) = fs::write(file, text) {
        tracing::warn!("cannot tell the MCP server where the agent is: {error}");
    }
}

fn folder_in(home: &Home) -> PathBuf {
    home.state().join("agents")
}

/// A file that stays costs only its entry.
fn forget_old_hosts(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry
            .metadata()
            .and_then(|file| file.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if age.is_some_and(|age| age > FILE_LIFETIME) {
            _ = fs::remove_file(entry.path());
        }
    }
}

/// The parent first.
fn processes_above() -> impl Iterator<Item = Pid> {
    let mut system = System::new().ok();
    let parent_of = move |pid: &Pid| {
        let system = system.as_mut()?;
        let wanted = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[*pid]), false, wanted);
        system.process(*pid)?.parent()
    };
    let own = Pid::from_u32(std::process::id());
    std::iter::successors(Some(own), parent_of).skip(1).take(MAX_GENERATIONS)
}
