//! The documents that a server has open.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use asklsp_text::{Text, uri};
use serde_json::{Value, json};

use crate::{Client, Error, FinalWord, Method};

/// Past this many, the least recently used document is closed.
pub const MAX_OPEN_DOCUMENTS: usize = 256;

/// A text to show a server.
#[derive(Debug, Clone)]
pub struct Document {
    /// The file's absolute path.
    pub path: PathBuf,
    /// Its LSP language id.
    pub language: String,
    /// Its content.
    pub text: Arc<Text>,
    /// Set by the owner when the file changes, so that a slow query cannot put old text
    /// back in front of the server.
    pub superseded: Arc<AtomicBool>,
}

#[derive(Default)]
pub(crate) struct Documents {
    open: HashMap<PathBuf, Open>,
    /// Counts every use. Versions are drawn from it, so none comes twice.
    clock: i64,
    /// The clock when any file last changed.
    changed_at: i64,
}

struct Open {
    text: Arc<Text>,
    version: i64,
    used: i64,
    pins: Arc<()>,
}

/// Keeps a document open while a request about it runs.
pub(crate) struct Pinned {
    pub uri: String,
    pub version: i64,
    _pin: Arc<()>,
}

impl Documents {
    fn tick(&mut self) -> i64 {
        self.clock += 1;
        self.clock
    }

    pub fn world_changed(&mut self) {
        self.changed_at = self.tick();
    }
}

impl Client {
    /// Opens a document, or brings the server's copy up to date.
    pub fn open(&self, document: &Document) -> Result<(), Error> {
        self.pin(document, false).map(drop)
    }

    /// Opens a document, and waits until the server has read it.
    pub async fn load(&self, document: &Document) -> Result<(), Error> {
        match self.ask_about(Method::DocumentSymbol, document, json!({})).await {
            Ok(_) | Err(Error::Unsupported(_) | Error::Refused { .. }) => self.open(document),
            Err(error) => Err(error),
        }
    }

    /// With `recheck`, a document that is older than the last change to any file gets a
    /// new version, so that a server which only pushes looks at it again.
    pub(crate) fn pin(&self, document: &Document, recheck: bool) -> Result<Pinned, Error> {
        let mut documents = self.documents.lock();
        if document.superseded.load(SeqCst) {
            return Err(Error::Superseded);
        }
        let (now, uri) = (documents.tick(), uri::from_path(&document.path));
        let (version, pins) = match documents.open.remove(&document.path) {
            None => {
                self.make_room(&mut documents);
                self.send_open(document, &uri, now);
                (now, Arc::default())
            }
            Some(open) => {
                let edited = !Arc::ptr_eq(&open.text, &document.text)
                    && open.text.as_str() != document.text.as_str();
                if edited {
                    documents.changed_at = now;
                    self.stir();
                }
                let resend = edited || recheck && open.version < documents.changed_at;
                if resend {
                    self.send_change(&open.text, document, &uri, now);
                }
                (if resend { now } else { open.version }, open.pins)
            }
        };
        let open = Open { text: document.text.clone(), version, used: now, pins: pins.clone() };
        documents.open.insert(document.path.clone(), open);
        Ok(Pinned { uri, version, _pin: pins })
    }

    fn make_room(&self, documents: &mut Documents) {
        while documents.open.len() >= MAX_OPEN_DOCUMENTS {
            let unpinned =
                documents.open.iter().filter(|(_, open)| Arc::strong_count(&open.pins) == 1);
            let Some(oldest) =
                unpinned.min_by_key(|(_, open)| open.used).map(|(path, _)| path.clone())
            else {
                return;
            };
            self.forget(documents, &oldest);
        }
    }

    fn send_open(&self, document: &Document, uri: &str, version: i64) {
        self.signals.send_modify(|signals| {
            // The first document is what makes many servers load the project.
            if signals.pushes.is_empty() {
                signals.stirred = tokio::time::Instant::now();
            }
            signals.pushes.insert(document.path.clone(), None);
        });
        let text = document.text.unambiguous();
        let item =
            json!({"uri": uri, "languageId": document.language, "version": version, "text": text});
        self.notify_lifecycle("textDocument/didOpen", item);
        self.send_save(document, uri);
    }

    fn send_change(&self, old: &Text, document: &Document, uri: &str, version: i64) {
        let mut change = json!({"text": document.text.unambiguous()});
        match self.capabilities.change_kind() {
            0 => {
                self.notify_lifecycle("textDocument/didClose", json!({"uri": uri}));
                return self.send_open(document, uri, version);
            }
            2 => {
                let end = self.position(old, old.as_str().len() as u32);
                change["range"] = json!({"start": {"line": 0, "character": 0}, "end": end});
            }
            _ => {}
        }
        self.signals.send_modify(|signals| {
            // A push with no version cannot be told from the next one.
            if let Some(slot) = signals.pushes.get_mut(&document.path) {
                slot.take_if(|push| push.version.is_none());
            }
        });
        let mut params =
            json!({"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]});
        if self.spec.final_word == FinalWord::Push {
            // Without these clangd may skip a version, or text that it has seen.
            params["wantDiagnostics"] = true.into();
            params["forceRebuild"] = true.into();
        }
        self.connection.notify("textDocument/didChange", params);
        self.send_save(document, uri);
    }

    /// Many servers check only on a save. Those whose behaviour is known get none, since
    /// a save is also what sets off builds.
    fn send_save(&self, document: &Document, uri: &str) {
        if let (Some(with_text), FinalWord::Auto) =
            (self.capabilities.wants_save(), &self.spec.final_word)
        {
            let mut params = json!({"textDocument": {"uri": uri}});
            if with_text {
                params["text"] = document.text.unambiguous().into();
            }
            self.connection.notify("textDocument/didSave", params);
        }
    }

    fn notify_lifecycle(&self, method: &str, item: Value) {
        if self.capabilities.wants_open_close() {
            self.connection.notify(method, json!({"textDocument": item}));
        }
    }

    fn forget(&self, documents: &mut Documents, path: &Path) {
        if documents.open.remove(path).is_some() {
            self.signals.send_modify(|signals| _ = signals.pushes.remove(path));
            self.notify_lifecycle("textDocument/didClose", json!({"uri": uri::from_path(path)}));
        }
    }

    /// Closes a document, if it is open.
    pub fn close(&self, path: &Path) {
        self.forget(&mut self.documents.lock(), path);
    }

    /// Whether the server has a document open.
    pub fn is_open(&self, path: &Path) -> bool {
        self.documents.lock().open.contains_key(path)
    }

    /// The paths of the open documents.
    pub fn open_paths(&self) -> Vec<PathBuf> {
        self.documents.lock().open.keys().cloned().collect()
    }
}
