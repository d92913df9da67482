//! What can be seen of the servers from outside.

use std::{
    collections::{HashMap, VecDeque},
    path::PathBuf,
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};
use tokio::sync::broadcast;

/// A step in a server's life.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Event {
    /// When, in RFC 3339.
    pub ts: String,
    /// The server's name.
    pub server: String,
    /// The folder that it serves.
    pub root: PathBuf,
    /// What happened.
    pub kind: EventKind,
    /// For a crash, the cause and the last lines of stderr.
    pub detail: Option<String>,
}

const KEPT_EVENTS: usize = 32;

pub(crate) struct Events {
    sender: broadcast::Sender<Event>,
    recent: Mutex<VecDeque<Event>>,
}

impl Default for Events {
    fn default() -> Events {
        Events { sender: broadcast::channel(KEPT_EVENTS).0, recent: Mutex::default() }
    }
}

impl Events {
    pub fn publish(&self, event: Event) {
        let mut recent = self.recent.lock();
        if recent.len() == KEPT_EVENTS {
            recent.pop_front();
        }
        recent.push_back(event.clone());
        _ = self.sender.send(event);
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Event> {
        self.sender.subscribe()
    }

    pub fn recent(&self) -> VecDeque<Event> {
        self.recent.lock().clone()
    }
}

/// What happened to a server.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum EventKind {
    /// It is being started for the first time.
    Starting,
    /// It has loaded the project.
    Ready,
    /// It died, or would not start.
    Crashed,
    /// It is being started again after a crash.
    Restarted,
    /// It was idle, out of date or told to stop.
    Stopped,
}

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

/// Fills in each server's memory, and gives this process's own.
pub(crate) fn measure_memory(servers: &mut [ServerStatus]) -> u64 {
    let (Ok(mut system), wanted) = (System::new(), ProcessRefreshKind::nothing()) else { return 0 };
    system.refresh_processes_specifics(
        ProcessesToUpdate::All,
        true,
        wanted.with_memory().without_tasks(),
    );
    let processes = system.processes();
    let mut totals = HashMap::<u32, u64>::new();
    for (pid, process) in processes {
        let lineage = std::iter::successors(Some(*pid), |pid| processes.get(pid)?.parent());
        for ancestor in lineage.take(processes.len()) {
            *totals.entry(ancestor.as_u32()).or_default() += process.memory();
        }
    }
    for server in servers {
        server.rss_bytes = server.pid.and_then(|pid| totals.get(&pid).copied()).unwrap_or(0);
    }
    processes.get(&Pid::from_u32(std::process::id())).map_or(0, |process| process.memory())
}
