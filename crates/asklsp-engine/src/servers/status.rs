//! What can be seen of the servers from outside.

use std::{path::PathBuf, sync::LazyLock};

use asklsp_client::process::usage::memory_of_processes;
use serde::{Deserialize, Serialize};
use sysinfo::System;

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
    let usage = memory_of_processes();
    let of = |pid: u32| usage.get(&pid).copied().unwrap_or_default();

    for server in servers {
        server.rss_bytes = server.pid.map_or(0, |pid| of(pid).with_descendants);
    }
    of(std::process::id()).own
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
