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

/// The bits of LSP's `WatchKind`.
const WATCH_CREATE: u64 = 1;
const WATCH_CHANGE: u64 = 2;
const WATCH_DELETE: u64 = 4;
const WATCH_ALL: u64 = WATCH_CREATE | WATCH_CHANGE | WATCH_DELETE;

impl FileChange {
    fn watch_kind(self) -> u64 {
        match self {
            FileChange::Created => WATCH_CREATE,
            FileChange::Changed => WATCH_CHANGE,
            FileChange::Deleted => WATCH_DELETE,
        }
    }
}

pub(crate) struct Watcher {
    base: Utf8PathBuf,
    /// `None` for a pattern that cannot be read. It stands for every file below `base`,
    /// since a change that the server misses would make its answers stale.
    glob: Option<GlobMatcher>,
    kinds: u64,
}

impl Watcher {
    /// Reads a `FileSystemWatcher`. `None` if it is not about files.
    pub fn new(watcher: &Value, root: &Utf8Path) -> Option<Watcher> {
        let (base, pattern) = match &watcher["globPattern"] {
            Value::String(pattern) => (root.to_owned(), Some(pattern.as_str())),
            relative => (base_folder(&relative["baseUri"])?, relative["pattern"].as_str()),
        };

        let glob = pattern.and_then(|pattern| compile(pattern, &base));
        let kinds = watcher["kind"].as_u64().unwrap_or(WATCH_ALL);
        Some(Watcher { base, glob, kinds })
    }

    pub fn wants(&self, path: &Utf8Path, change: FileChange) -> bool {
        if self.kinds & change.watch_kind() == 0 {
            return false;
        }

        let relative = path.strip_prefix(&self.base);
        match &self.glob {
            Some(glob) => relative.is_ok_and(|path| glob.is_match(path)) || glob.is_match(path),
            None => relative.is_ok(),
        }
    }
}

/// Reads a URI or a `WorkspaceFolder`.
fn base_folder(base: &Value) -> Option<Utf8PathBuf> {
    let uri = base.as_str().or(base["uri"].as_str())?;
    uri::to_path(uri)
}

fn compile(pattern: &str, base: &Utf8Path) -> Option<GlobMatcher> {
    // Servers put the root in a pattern without escaping it.
    let pattern = Utf8Path::new(pattern).strip_prefix(base).map_or(pattern, Utf8Path::as_str);

    let glob = GlobBuilder::new(pattern).literal_separator(true).build().ok()?;
    Some(glob.compile_matcher())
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
        let mut events = Vec::new();
        for (path, change) in changes {
            if is_source(path) || self.signals.borrow().watches(path, *change) {
                events.push(json!({"uri": uri::from_path(path), "type": *change as u8}));
            }
        }
        if events.is_empty() {
            return false;
        }

        self.connection.notify("workspace/didChangeWatchedFiles", json!({"changes": events}));
        self.documents.lock().record_file_change();
        self.expect_reload();
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::path;

    #[test]
    fn a_watcher_wants_its_pattern_and_its_kinds() {
        let watcher = json!({"globPattern": "**/*.toml", "kind": WATCH_CREATE});
        let watcher = Watcher::new(&watcher, &path("")).unwrap();

        assert!(watcher.wants(&path("a/b.toml"), FileChange::Created));
        assert!(!watcher.wants(&path("a/b.toml"), FileChange::Deleted));
        assert!(!watcher.wants(&path("a/b.txt"), FileChange::Created));
    }

    #[test]
    fn an_unreadable_pattern_stands_for_every_file() {
        let watcher = Watcher::new(&json!({"globPattern": "**/*.{a,b"}), &path("")).unwrap();
        assert!(watcher.wants(&path("c.txt"), FileChange::Changed));
    }
}
