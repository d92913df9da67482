//! What happens to servers, for subscribers and for `status`.

use std::{collections::VecDeque, path::PathBuf};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::broadcast;

const KEPT_EVENTS: usize = 32;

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

        // This fails only if nobody has subscribed.
        _ = self.sender.send(event);
    }

    pub fn subscribe(&self) -> broadcast::Receiver<Event> {
        self.sender.subscribe()
    }

    pub fn recent(&self) -> VecDeque<Event> {
        self.recent.lock().clone()
    }
}
