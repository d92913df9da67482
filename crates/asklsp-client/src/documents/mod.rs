//! The documents that a server has open.

mod table;

use std::{
    fmt,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
};

use asklsp_text::Text;
use camino::{Utf8Path, Utf8PathBuf};
use parking_lot::Mutex;
use serde_json::{Value, json};

pub(crate) use self::table::Documents;
use self::table::{Entry, SentText};
use crate::{Client, DiagnosticsMode, Error, Method, capabilities::SyncKind, location::Range};

/// Past this many, the least recently used document is closed, unless it is kept open.
pub const MAX_OPEN_DOCUMENTS: usize = 256;

/// A text to show a server.
#[derive(Debug, Clone)]
pub struct Document {
    /// The file's absolute path.
    pub path: Utf8PathBuf,
    /// Its LSP language id.
    pub language: String,
    /// Its content.
    pub text: Arc<Text>,
    /// Set by the owner when the file changes, so that a slow query cannot put old text
    /// back in front of the server.
    pub superseded: Arc<AtomicBool>,
}

impl Document {
    pub(crate) fn ensure_current(&self) -> Result<(), Error> {
        if self.superseded.load(SeqCst) { Err(Error::Superseded) } else { Ok(()) }
    }
}

/// While this lives, its document is not closed to make room for others.
#[must_use]
pub struct OpenDocument {
    pub(crate) uri: String,
    pub(crate) version: i64,
    path: Utf8PathBuf,
    documents: Arc<Mutex<Documents>>,
}

impl Drop for OpenDocument {
    fn drop(&mut self) {
        self.documents.lock().unpin(&self.path);
    }
}

impl fmt::Debug for OpenDocument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OpenDocument").field("path", &self.path).finish_non_exhaustive()
    }
}

/// When an open document is sent again.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Resend {
    /// If its own text has changed.
    IfEdited,
    /// If any file has changed, so that a server which only pushes checks it again.
    IfAnyFileChanged,
}

impl Client {
    /// Opens a document, or brings the server's copy up to date.
    pub fn open(&self, document: &Document) -> Result<(), Error> {
        self.keep_open(document).map(drop)
    }

    /// Like [`Client::open`], and the document is not closed to make room while the guard
    /// lives, even past [`MAX_OPEN_DOCUMENTS`]. [`Client::close`] still closes it.
    pub fn keep_open(&self, document: &Document) -> Result<OpenDocument, Error> {
        self.synchronize(document, Resend::IfEdited)
    }

    /// Opens a document, and waits until the server has read it.
    pub async fn load(&self, document: &Document) -> Result<(), Error> {
        match self.ask_about(Method::DocumentSymbol, document, json!({})).await {
            // What the reply says does not matter, only that it follows the document.
            Ok(_) | Err(Error::Unsupported(_) | Error::Refused { .. } | Error::Malformed(_)) => {
                self.open(document)
            }
            Err(error) => Err(error),
        }
    }

    /// Shows the server other text for a file that is never asked about, such as its project's
    /// settings. It stays open, and is none of the documents here.
    pub fn open_for_good(&self, path: &Utf8Path, language: &str, text: &str) {
        let item =
            json!({"uri": self.uri_of(path), "languageId": language, "version": 1, "text": text});
        self.connection.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    /// Closes a document, if it is open.
    pub fn close(&self, path: &Utf8Path) {
        self.close_locked(&mut self.documents.lock(), path);
    }

    pub(crate) fn close_unless_kept(&self, path: &Utf8Path) {
        let mut documents = self.documents.lock();
        if !documents.is_pinned(path) {
            self.close_locked(&mut documents, path);
        }
    }

    /// Closes every document.
    pub fn close_all(&self) {
        self.open_paths().iter().for_each(|path| self.close(path));
    }

    /// Whether the server has a document open.
    pub fn is_open(&self, path: &Utf8Path) -> bool {
        self.documents.lock().get(path).is_some()
    }

    /// The paths of the open documents.
    pub fn open_paths(&self) -> Vec<Utf8PathBuf> {
        self.documents.lock().paths()
    }

    /// Makes the server's copy of a document the same as ours, and pins it.
    pub(crate) fn synchronize(
        &self,
        document: &Document,
        resend: Resend,
    ) -> Result<OpenDocument, Error> {
        // Notifications are sent under the lock, so that versions arrive in order.
        let mut documents = self.documents.lock();
        document.ensure_current()?;

        let uri = self.uri_of(&document.path);
        let known = documents.get(&document.path).cloned();
        let text = SentText::of(&document.text, known.as_ref(), self.capabilities.unit());
        let version = match known {
            None => self.open_new(&mut documents, document, &uri),
            Some(entry) => {
                let is_edited = text.hash != entry.text.hash;
                self.update(&mut documents, &entry, is_edited, document, &uri, resend)
            }
        };

        let entry = Entry { text, version, last_used: documents.tick() };
        documents.insert_pinned(&document.path, entry);

        let path = document.path.clone();
        Ok(OpenDocument { uri, version, path, documents: self.documents.clone() })
    }

    /// Returns the version that the server now has.
    fn open_new(&self, documents: &mut Documents, document: &Document, uri: &str) -> i64 {
        while let Some(path) = documents.next_to_evict(MAX_OPEN_DOCUMENTS) {
            self.close_locked(documents, &path);
        }

        let version = documents.tick();
        self.send_open(document, uri, version);
        version
    }

    /// Returns the version that the server now has.
    fn update(
        &self,
        documents: &mut Documents,
        entry: &Entry,
        is_edited: bool,
        document: &Document,
        uri: &str,
        resend: Resend,
    ) -> i64 {
        let needs_recheck =
            resend == Resend::IfAnyFileChanged && documents.changed_since(entry.version);
        if !is_edited && !needs_recheck {
            return entry.version;
        }

        if is_edited {
            documents.record_file_change();
        }
        let version = documents.tick();
        self.send_change(entry.text.whole, document, uri, version);

        if is_edited {
            self.expect_reload();
        }
        version
    }

    fn close_locked(&self, documents: &mut Documents, path: &Utf8Path) {
        if !documents.remove(path) {
            return;
        }

        if !self.pushes_only_changes() {
            self.signals.send_modify(|signals| _ = signals.pushes.remove(path));
        }
        self.send_close(&self.uri_of(path));
    }

    fn send_open(&self, document: &Document, uri: &str, version: i64) {
        self.signals.send_modify(|signals| {
            // Many servers read a document only a moment after they were given it.
            signals.record_activity();
            signals.pushes.entry(document.path.clone()).or_default();
        });

        if self.capabilities.wants_open_close() {
            let item = json!({
                "uri": uri,
                "languageId": document.language,
                "version": version,
                "text": document.text.unambiguous(),
            });
            self.connection.notify("textDocument/didOpen", json!({"textDocument": item}));
        }
        self.send_save(document, uri);
    }

    fn send_change(&self, old_text: Range, document: &Document, uri: &str, version: i64) {
        let replaced_range = match self.capabilities.sync_kind() {
            SyncKind::None => {
                self.forget_unversioned_push(&document.path);
                self.send_close(uri);
                self.send_open(document, uri, version);
                return;
            }
            SyncKind::Full => None,
            SyncKind::Incremental => Some(old_text),
        };

        self.forget_unversioned_push(&document.path);

        let mut change = json!({"text": document.text.unambiguous()});
        if let Some(range) = replaced_range {
            change["range"] = json!(range);
        }

        let mut params = json!({"textDocument": {"uri": uri, "version": version}});
        params["contentChanges"] = Value::Array(vec![change]);
        if self.spec.diagnostics_mode == DiagnosticsMode::Push {
            // Without these clangd may skip a version, or text that it has seen.
            params["wantDiagnostics"] = true.into();
            params["forceRebuild"] = true.into();
        }

        self.connection.notify("textDocument/didChange", params);
        self.send_save(document, uri);
    }

    /// It cannot be told from the next one. But from some servers no next one may come.
    fn forget_unversioned_push(&self, path: &Utf8Path) {
        self.signals.send_modify(|signals| {
            let last_push = signals.pushes.get_mut(path).filter(|_| !self.pushes_only_changes());
            if let Some(last_push) = last_push {
                last_push.take_if(|push| push.version.is_none());
            }
        });
    }

    /// Many servers check only on a save. Those whose behaviour is known get none, since
    /// a save is also what sets off builds.
    fn send_save(&self, document: &Document, uri: &str) {
        let mode = &self.spec.diagnostics_mode;
        let may_need_it = matches!(mode, DiagnosticsMode::Auto | DiagnosticsMode::Changes);
        if !may_need_it || !self.capabilities.wants_save() {
            return;
        }

        let mut params = json!({"textDocument": {"uri": uri}});
        if self.capabilities.wants_text_on_save() {
            params["text"] = document.text.unambiguous().into();
        }
        self.connection.notify("textDocument/didSave", params);
    }

    fn send_close(&self, uri: &str) {
        if self.capabilities.wants_open_close() {
            self.connection.notify("textDocument/didClose", json!({"textDocument": {"uri": uri}}));
        }
    }
}
