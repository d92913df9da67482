//! What a server has told us unasked.

use std::collections::HashMap;

use camino::{Utf8Path, Utf8PathBuf};
use serde_json::Value;
use tokio::time::Instant;

use crate::watchers::Watcher;

pub(crate) struct Signals {
    /// Whether the readiness signal is on.
    pub loaded: bool,
    /// How often it has gone off again.
    pub reloads: u64,
    /// The titles of running work, by token.
    pub progress: HashMap<String, String>,
    /// When the server last had a reason to begin work, or ended some.
    pub stirred: Instant,
    /// The last complaint about the project.
    pub complaint: Option<String>,
    /// Dynamically registered methods, by registration.
    pub registered: HashMap<String, String>,
    pub watchers: HashMap<String, Vec<Watcher>>,
    /// An entry exists while its document is open.
    pub pushes: HashMap<Utf8PathBuf, Option<Push>>,
    /// How often the server has asked for its diagnostics to be pulled again.
    pub refreshes: u64,
}

#[derive(Clone)]
pub(crate) struct Push {
    pub version: Option<i64>,
    /// A list, unless the push is malformed.
    pub diagnostics: Value,
    pub at: Instant,
}

impl Signals {
    pub fn new() -> Signals {
        Signals {
            loaded: false,
            reloads: 0,
            progress: HashMap::new(),
            stirred: Instant::now(),
            complaint: None,
            registered: HashMap::new(),
            watchers: HashMap::new(),
            pushes: HashMap::new(),
            refreshes: 0,
        }
    }

    pub fn last_push(&self, path: &Utf8Path) -> Option<&Push> {
        self.pushes.get(path)?.as_ref()
    }
}
