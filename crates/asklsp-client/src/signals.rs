//! What a server has told us unasked.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::value::RawValue;
use tokio::time::Instant;

use crate::{FileChange, watchers::Watcher};

pub(crate) struct Signals {
    /// Whether the readiness signal is on.
    pub loaded: bool,
    /// How often it has gone off again.
    pub reloads: u64,
    /// The titles of running work, by token.
    pub progress: HashMap<String, String>,
    /// When the server last had a reason to begin work, or ended some.
    pub last_activity: Instant,
    /// The last complaint about the project.
    pub complaint: Option<String>,
    /// What it has registered dynamically, by id.
    pub registrations: HashMap<String, Registration>,
    /// Whether it made more registrations than are kept.
    pub lost_registrations: bool,
    /// The last push for each open document, if there has been one.
    pub pushes: HashMap<Utf8PathBuf, Option<Push>>,
    /// How often the server has asked for its diagnostics to be pulled again.
    pub refreshes: u64,
}

pub(crate) struct Registration {
    pub method: String,
    pub has_workspace_diagnostics: bool,
    pub watchers: Vec<Watcher>,
}

/// One `textDocument/publishDiagnostics`.
pub(crate) struct Push {
    pub version: Option<i64>,
    /// A list, unless the push is malformed.
    pub diagnostics: Box<RawValue>,
    pub at: Instant,
}

impl Signals {
    pub fn new() -> Signals {
        Signals {
            loaded: false,
            reloads: 0,
            progress: HashMap::new(),
            last_activity: Instant::now(),
            complaint: None,
            registrations: HashMap::new(),
            lost_registrations: false,
            pushes: HashMap::new(),
            refreshes: 0,
        }
    }

    pub fn record_activity(&mut self) {
        self.last_activity = Instant::now();
    }

    pub fn has_registered(&self, method: &str) -> bool {
        self.registrations.values().any(|registration| registration.method == method)
    }

    /// Whether the server may have asked to hear of this change.
    pub fn watches(&self, path: &Utf8Path, change: FileChange) -> bool {
        let registrations = self.registrations.values();
        let mut watchers = registrations.flat_map(|registration| &registration.watchers);
        self.lost_registrations || watchers.any(|watcher| watcher.wants(path, change))
    }

    pub fn last_push(&self, path: &Utf8Path) -> Option<&Push> {
        self.pushes.get(path)?.as_ref()
    }
}
