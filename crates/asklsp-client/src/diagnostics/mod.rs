//! The settled diagnostics of one version of a document.

mod parse;

use std::time::Duration;

use asklsp_text::uri;
use serde_json::json;
use tokio::time::{Instant, timeout};

use crate::{
    Client, DiagnosticsMode, Document, Error, Extent, Listing, Location, Method, documents::Resend,
    listing::split_items, message::raw_fields, readiness::Wait, signals::Signals,
};

/// How long a push from a server of unknown habits must stand before it is believed.
const PUSH_QUIET_PERIOD: Duration = Duration::from_millis(400);
/// Longer, because many servers send an empty list first, and the errors when they have looked.
const EMPTY_PUSH_QUIET_PERIOD: Duration = Duration::from_millis(1500);
/// How often to pull while the server asks for a refresh during each pull.
const MAX_PULLS: usize = 3;

/// One problem in a document.
#[derive(Debug, Clone)]
pub struct Diagnostic {
    /// Where it is.
    pub extent: Extent,
    /// 1 for an error, 2 a warning, 3 information, 4 a hint.
    pub severity: u8,
    /// What is wrong.
    pub message: String,
    /// The rule or error number.
    pub code: Option<String>,
    /// Other places that explain it.
    pub related: Vec<(Location, String)>,
}

impl Client {
    /// The problems of exactly this text. A server that stays silent is an error.
    pub async fn diagnostics(&self, document: &Document) -> Result<Listing<Diagnostic>, Error> {
        let was_open = self.is_open(&document.path);
        let open = self.keep_open(document)?;
        self.ready().await?;

        let diagnostics = match self.spec.diagnostics_mode {
            DiagnosticsMode::Tsserver => self.ask_tsserver(document).await?,
            DiagnosticsMode::Jdtls => self.ask_jdtls(document, &open.uri).await?,
            DiagnosticsMode::Changes => self.wait_for_quiet(document).await?,
            DiagnosticsMode::Pull => self.pull(&open.uri).await?,
            DiagnosticsMode::Auto if self.supports(Method::Diagnostic) => {
                self.pull_until_settled(&open.uri).await?
            }
            DiagnosticsMode::Auto | DiagnosticsMode::Push => self.wait_for_push(document).await?,
        };

        // It would check each open file once more by itself, and each makes its look-ups slower.
        drop(open);
        if self.spec.diagnostics_mode == DiagnosticsMode::Jdtls && !was_open {
            self.close_unless_kept(&document.path);
        }

        document.ensure_current()?;
        Ok(diagnostics)
    }

    /// The same without opening the document, which is far quicker. Many servers say nothing of a
    /// closed file, so the caller must know that this one checks it, and reads this text from disk.
    pub async fn diagnostics_unopened(
        &self,
        document: &Document,
    ) -> Result<Listing<Diagnostic>, Error> {
        if self.is_open(&document.path) {
            return self.diagnostics(document).await;
        }
        self.ready().await?;

        match self.pull(&uri::from_path(&document.path)).await {
            // A file that is in no project is known only while it is open.
            Err(Error::Refused { .. }) => self.diagnostics(document).await,
            pulled => document.ensure_current().and(pulled),
        }
    }

    /// Whether it has announced that it checks the whole workspace.
    pub fn checks_the_workspace(&self) -> bool {
        let signals = self.signals.borrow();
        self.capabilities.0["diagnosticProvider"]["workspaceDiagnostics"] == true
            || signals.registrations.values().any(|each| each.has_workspace_diagnostics)
    }

    /// Whether its pushes, with no version to go by, are all that it says of problems.
    pub fn only_pushes(&self) -> bool {
        let has_to = self.spec.diagnostics_mode == DiagnosticsMode::Auto
            && !self.supports(Method::Diagnostic);
        has_to || self.pushes_only_changes()
    }

    pub(crate) fn pushes_only_changes(&self) -> bool {
        self.spec.diagnostics_mode == DiagnosticsMode::Changes
    }

    /// What the server last pushed for a document, of whatever version.
    pub fn last_push(&self, document: &Document) -> Vec<Diagnostic> {
        self.parse_last_push(document).map(|listing| listing.items).unwrap_or_default()
    }

    /// Grows whenever the server says that its earlier diagnostics no longer hold.
    pub fn diagnostics_epoch(&self) -> u64 {
        self.signals.borrow().refreshes
    }

    async fn pull(&self, uri: &str) -> Result<Listing<Diagnostic>, Error> {
        let method = Method::Diagnostic.name();
        let reply = self.ask(method, &json!({"textDocument": {"uri": uri}})).await?;

        let items = raw_fields(&reply).remove("items");
        items
            .and_then(|items| parse::lsp_diagnostics(items, self.capabilities.unit()))
            .ok_or(Error::Malformed(method))
    }

    /// Pulls again if the server asked for a refresh meanwhile.
    async fn pull_until_settled(&self, uri: &str) -> Result<Listing<Diagnostic>, Error> {
        for _ in 0..MAX_PULLS {
            let epoch = self.diagnostics_epoch();
            match self.pull(uri).await {
                Ok(_) | Err(Error::Malformed(_)) if self.diagnostics_epoch() != epoch => {}
                outcome => return outcome,
            }
        }
        Err(Error::Unsettled)
    }

    async fn wait_for_push(&self, document: &Document) -> Result<Listing<Diagnostic>, Error> {
        let open = self.synchronize(document, Resend::IfAnyFileChanged)?;

        let mode = &self.spec.diagnostics_mode;
        let settled =
            self.wait_for_rest(|signals| push_settles(signals, mode, document, open.version));
        let limit = self.spec.request_timeout;
        timeout(limit, settled).await.map_err(|_| Error::TimedOut("with diagnostics", limit))??;

        self.parse_last_push(document)
    }

    /// Silence means that nothing has changed, but only once the server has shown that it is there.
    async fn wait_for_quiet(&self, document: &Document) -> Result<Listing<Diagnostic>, Error> {
        let _open = self.synchronize(document, Resend::IfAnyFileChanged)?;
        self.load(document).await?;

        let read_at = Instant::now();
        let quiet = self.wait_for_rest(|signals| {
            let pushed_at = signals.last_push(&document.path).map_or(read_at, |push| push.at);
            let last_sign = read_at.max(pushed_at).max(signals.last_activity);
            if signals.progress.is_empty() {
                Wait::Until(last_sign + EMPTY_PUSH_QUIET_PERIOD)
            } else {
                Wait::ForSignal
            }
        });
        let limit = self.spec.request_timeout;
        timeout(limit, quiet).await.map_err(|_| Error::TimedOut("with diagnostics", limit))??;

        let has_pushed = self.signals.borrow().last_push(&document.path).is_some();
        if has_pushed { self.parse_last_push(document) } else { Ok(Listing::empty()) }
    }

    fn parse_last_push(&self, document: &Document) -> Result<Listing<Diagnostic>, Error> {
        let signals = self.signals.borrow();
        // A push is forgotten when its document is closed or changed.
        let push = signals.last_push(&document.path).ok_or(Error::Superseded)?;

        parse::lsp_diagnostics(&push.diagnostics, self.capabilities.unit())
            .ok_or(Error::Malformed("textDocument/publishDiagnostics"))
    }

    /// Call this after giving the server new text for a document that others rest on. jdtls takes
    /// that in with a job which the next document to be opened cancels, and never runs again.
    pub async fn settle(&self, document: &Document) -> Result<(), Error> {
        if self.spec.diagnostics_mode != DiagnosticsMode::Jdtls {
            return Ok(());
        }
        let settling = async { self.ask_jdtls(document, &self.keep_open(document)?.uri).await };
        match settling.await {
            // The file is in no project, or its next version is on the way.
            Ok(_) | Err(Error::Malformed(_) | Error::Superseded) => Ok(()),
            Err(error) => Err(error),
        }
    }

    async fn ask_jdtls(
        &self,
        document: &Document,
        uri: &str,
    ) -> Result<Listing<Diagnostic>, Error> {
        let method = "workspace/executeCommand";
        let checks_only_syntax = false;
        let waits_for_edits = true;
        let params = json!({
            "command": "java.project.refreshDiagnostics",
            "arguments": [uri, "thisFile", checks_only_syntax, waits_for_edits],
        });

        let asked_at = Instant::now();
        self.ask(method, &params).await?;
        document.ensure_current()?;

        let has_pushed =
            self.signals.borrow().last_push(&document.path).is_some_and(|push| push.at >= asked_at);
        if has_pushed { self.parse_last_push(document) } else { Err(Error::Malformed(method)) }
    }

    async fn ask_tsserver(&self, document: &Document) -> Result<Listing<Diagnostic>, Error> {
        let method = "workspace/executeCommand";

        let mut diagnostics = Listing::empty();
        for command in ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"] {
            let params = json!({
                "command": "typescript.tsserverRequest",
                "arguments": [command, {"file": document.path}],
            });
            let reply = self.ask(method, &params).await?;

            let found = raw_fields(&reply).remove("body").and_then(parse::tsserver_diagnostics);
            diagnostics.append(found.ok_or(Error::Malformed(method))?);
        }
        Ok(diagnostics)
    }
}

/// When the last push for a document can be taken as the verdict on `version`.
fn push_settles(
    signals: &Signals,
    mode: &DiagnosticsMode,
    document: &Document,
    version: i64,
) -> Wait {
    let Some(push) = signals.last_push(&document.path) else { return Wait::ForSignal };

    if *mode == DiagnosticsMode::Push {
        let is_current = push.version.is_some_and(|pushed| pushed >= version);
        return if is_current { Wait::Over } else { Wait::ForSignal };
    }

    let is_outdated = push.version.is_some_and(|pushed| pushed < version);
    if is_outdated || !signals.progress.is_empty() {
        return Wait::ForSignal;
    }

    let is_empty = split_items(&push.diagnostics).is_empty();
    let quiet_period = if is_empty { EMPTY_PUSH_QUIET_PERIOD } else { PUSH_QUIET_PERIOD };
    let push_has_stood = push.at + quiet_period;
    let server_is_quiet = signals.last_activity + PUSH_QUIET_PERIOD;
    Wait::Until(push_has_stood.max(server_is_quiet))
}
