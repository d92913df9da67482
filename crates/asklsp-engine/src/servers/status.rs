//! What can be seen of the servers from outside.

use std::{collections::HashMap, path::PathBuf, sync::LazyLock, time::Duration};

use serde::{Deserialize, Serialize};
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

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
    let Some(system) = all_processes(ProcessRefreshKind::nothing().with_memory()) else { return 0 };

    let totals = with_descendants(&system, Process::memory);
    for server in servers {
        server.rss_bytes = server.pid.and_then(|pid| totals.get(&pid)).copied().unwrap_or(0);
    }
    system.process(Pid::from_u32(std::process::id())).map_or(0, Process::memory)
}

/// What a process and its descendants have used so far.
pub(super) fn processor_time(pid: u32) -> Duration {
    let system = all_processes(ProcessRefreshKind::nothing().with_cpu());
    let totals = system.map(|system| with_descendants(&system, Process::accumulated_cpu_time));
    Duration::from_millis(totals.and_then(|totals| totals.get(&pid).copied()).unwrap_or(0))
}

/// In bytes; in a container, its own limit. What cannot be measured has no limit.
pub(super) fn machine_memory() -> u64 {
    static BYTES: LazyLock<Option<u64>> = LazyLock::new(|| {
        let mut system = System::new().ok()?;
        system.refresh_memory();
        let limit = system.cgroup_limits().map(|limits| limits.total_memory);
        limit.into_iter().chain([system.total_memory()]).filter(|&bytes| bytes > 0).min()
    });
    BYTES.unwrap_or(u64::MAX)
}

fn all_processes(wanted: ProcessRefreshKind) -> Option<System> {
    let mut system = System::new().ok()?;
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted.without_tasks());
    Some(system)
}

/// For each process, the sum of a measure over it and all that it started.
fn with_descendants(system: &System, measure: fn(&Process) -> u64) -> HashMap<u32, u64> {
    let processes = system.processes();

    let mut totals = HashMap::<u32, u64>::new();
    for (pid, process) in processes {
        let ancestors = std::iter::successors(Some(*pid), |pid| processes.get(pid)?.parent());
        // An id that was used again could make a loop.
        for ancestor in ancestors.take(processes.len()) {
            *totals.entry(ancestor.as_u32()).or_default() += measure(process);
        }
    }
    totals
}
