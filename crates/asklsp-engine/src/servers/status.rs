//! What can be seen of the servers from outside.

use std::{collections::HashMap, path::PathBuf};

use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

/// Where a server is in its life.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ServerState {
    /// It has not been initialized yet.
    Starting,
    /// It is reading the project.
    Loading,
    /// It has loaded the project.
    Ready,
    /// It has used up its restarts.
    Crashed,
}

/// One server of a workspace.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ServerStatus {
    /// Its name.
    pub name: String,
    /// The folder that it serves.
    pub root: PathBuf,
    /// Where it is in its life.
    pub state: ServerState,
    /// Its process, if it has one.
    pub pid: Option<u32>,
    /// How often it was restarted after a crash.
    pub restarts: u32,
    /// The resident memory of its process and all that the process started.
    pub rss_bytes: u64,
    /// What it is doing, or what is wrong.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

/// Fills in each server's memory, and gives this process's own. What cannot be measured is 0.
pub(crate) fn measure_memory(servers: &mut [ServerStatus]) -> u64 {
    let Ok(mut system) = System::new() else { return 0 };
    let only_memory = ProcessRefreshKind::nothing().with_memory().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, only_memory);
    let processes = system.processes();

    let mut with_descendants = HashMap::<u32, u64>::new();
    for (pid, process) in processes {
        let ancestors = std::iter::successors(Some(*pid), |pid| processes.get(pid)?.parent());
        // An id that was used again could make a loop.
        for ancestor in ancestors.take(processes.len()) {
            *with_descendants.entry(ancestor.as_u32()).or_default() += process.memory();
        }
    }
    for server in servers {
        let measured = server.pid.and_then(|pid| with_descendants.get(&pid));
        server.rss_bytes = measured.copied().unwrap_or(0);
    }

    processes.get(&Pid::from_u32(std::process::id())).map_or(0, |process| process.memory())
}
