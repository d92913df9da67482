//! The files that a server has asked to hear about.

use asklsp_text::uri;
use camino::{Utf8Path, Utf8PathBuf};
use globset::{GlobBuilder, GlobMatcher};
use serde_json::{Value, json};

use crate::Client;

/// What happened to a file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FileChange {
    /// It is new.
    Created = 1,
    /// Its content may differ.
    Changed = 2,
    /// It is gone.
    Deleted = 3,
}

pub(crate) struct Watcher {
    base: Utf8PathBuf,
    glob: GlobMatcher,
    kinds: u64,
}

impl Watcher {
    pub fn new(watcher: &Value, root: &Utf8Path) -> Option<Watcher> {
        let (base, pattern) = match &watcher["globPattern"] {
            Value::String(pattern) => (root.to_owned(), pattern.as_str()),
            relative => {
                let base = relative["baseUri"].as_str().or(relative["baseUri"]["uri"].as_str())?;
                (uri::to_path(base)?, relative["pattern"].as_str()?)
            }
        };
        // Servers put the root in a pattern without escaping it.
        let pattern = Utf8Path::new(pattern).strip_prefix(&base).map_or(pattern, Utf8Path::as_str);
        let glob =
            GlobBuilder::new(pattern).literal_separator(true).build().ok()?.compile_matcher();
        Some(Watcher { base, glob, kinds: watcher["kind"].as_u64().unwrap_or(7) })
    }

    fn wants(&self, path: &Utf8Path, change: FileChange) -> bool {
        self.kinds & (1 << (change as u8 - 1)) != 0
            && (path.strip_prefix(&self.base).is_ok_and(|below| self.glob.is_match(below))
                || self.glob.is_match(path))
    }
}

impl Client {
    /// Tells the server of the changes that it registered for, and of those that
    /// `is_source` picks, since a registration may still be on its way. Returns whether
    /// there were any.
    pub fn files_changed(
        &self,
        changes: &[(Utf8PathBuf, FileChange)],
        is_source: impl Fn(&Utf8Path) -> bool,
    ) -> bool {
        let events: Vec<_> = {
            let signals = self.signals.borrow();
            let registered =
                |path, change| signals.watchers.values().flatten().any(|w| w.wants(path, change));
            changes
                .iter()
                .filter(|(path, change)| is_source(path) || registered(path, *change))
                .map(|(path, change)| json!({"uri": uri::from_path(path), "type": *change as u8}))
                .collect()
        };
        if events.is_empty() {
            return false;
        }
        self.connection.notify("workspace/didChangeWatchedFiles", json!({"changes": events}));
        self.documents.lock().record_file_change();
        self.stir();
        true
    }
}
