//! A server's final word on one version of a document.

use std::time::Duration;

use asklsp_text::Unit;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{
    Client, Document, Error, Extent, FinalWord, Location, Method,
    documents::Pinned,
    inbound::{list, text},
    location::{Place, Range},
    signals::Signals,
};

/// How long a push from a server of unknown habits must stand before it is believed.
/// Many send an empty list first, and the errors when they have looked.
const PUSH_SETTLES: Duration = Duration::from_millis(400);
const EMPTY_PUSH_SETTLES: Duration = Duration::from_millis(1500);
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
    pub async fn diagnostics(&self, document: &Document) -> Result<Vec<Diagnostic>, Error> {
        let pinned = self.pin(document, false)?;
        self.ready().await?;
        let diagnostics = match self.spec.final_word {
            FinalWord::Tsserver => self.ask_tsserver(document).await,
            FinalWord::Pull => self.pull(&pinned).await,
            FinalWord::Auto if self.supports(Method::Diagnostic) => self.pull(&pinned).await,
            FinalWord::Auto | FinalWord::Push => return self.await_push(document).await,
        };
        self.unless_superseded(document, diagnostics?)
    }

    fn unless_superseded<T>(&self, document: &Document, found: T) -> Result<T, Error> {
        if document.superseded.load(std::sync::atomic::Ordering::SeqCst) {
            Err(Error::Superseded)
        } else {
            Ok(found)
        }
    }

    /// What the server last pushed for a document, of whatever version.
    pub fn last_push(&self, document: &Document) -> Vec<Diagnostic> {
        let signals = self.signals.borrow();
        let push = signals.pushes.get(&document.path).and_then(Option::as_ref);
        push.map(|push| self.read(&push.diagnostics)).unwrap_or_default()
    }

    /// Grows whenever the server says that its earlier diagnostics no longer hold.
    pub fn diagnostics_epoch(&self) -> u64 {
        self.signals.borrow().refreshes
    }

    async fn pull(&self, pinned: &Pinned) -> Result<Vec<Diagnostic>, Error> {
        let (method, mut pulls) = (Method::Diagnostic.names().0, 0);
        loop {
            let epoch = self.diagnostics_epoch();
            let reply = self.ask(method, &json!({"textDocument": {"uri": pinned.uri}})).await?;
            pulls += 1;
            if self.spec.final_word == FinalWord::Pull
                || self.diagnostics_epoch() == epoch
                || pulls == MAX_PULLS
            {
                let report: Value = serde_json::from_str(reply.get()).unwrap_or_default();
                return report["items"]
                    .as_array()
                    .map(|items| self.read(items))
                    .ok_or_else(no_report);
            }
        }
    }

    async fn await_push(&self, document: &Document) -> Result<Vec<Diagnostic>, Error> {
        let pinned = self.pin(document, true)?;
        let settled = |signals: &Signals| {
            let push = signals.pushes.get(&document.path)?.as_ref()?;
            if self.spec.final_word == FinalWord::Push {
                return push
                    .version
                    .is_some_and(|version| version >= pinned.version)
                    .then_some(None);
            }
            let quiet = if push.diagnostics.is_empty() { EMPTY_PUSH_SETTLES } else { PUSH_SETTLES };
            let current = push.version.is_none_or(|version| version >= pinned.version);
            (current && signals.progress.is_empty())
                .then_some(Some((push.at + quiet).max(signals.stirred + PUSH_SETTLES)))
        };
        let limit = self.spec.request_timeout;
        tokio::time::timeout(limit, self.until(settled))
            .await
            .map_err(|_| Error::TimedOut("with diagnostics", limit))??;
        self.unless_superseded(document, self.last_push(document))
    }

    async fn ask_tsserver(&self, document: &Document) -> Result<Vec<Diagnostic>, Error> {
        let mut diagnostics = Vec::new();
        for request in ["syntacticDiagnosticsSync", "semanticDiagnosticsSync"] {
            let arguments = json!([request, {"file": document.path.to_string_lossy()}]);
            let params = json!({"command": "typescript.tsserverRequest", "arguments": arguments});
            let reply = self.ask("workspace/executeCommand", &params).await?;
            let reply: Value = serde_json::from_str(reply.get()).unwrap_or_default();
            diagnostics
                .extend(reply["body"].as_array().ok_or_else(no_report)?.iter().map(from_tsserver));
        }
        Ok(diagnostics)
    }

    /// A dropped problem could pass for clean, so whatever is malformed gets a default.
    fn read(&self, items: &[Value]) -> Vec<Diagnostic> {
        let unit = self.capabilities.unit();
        let related = |info: &Value| {
            Some((
                Place::deserialize(&info["location"]).ok()?.location(unit)?,
                text(&info["message"]).into(),
            ))
        };
        let diagnostic = |item: &Value| Diagnostic {
            extent: Range::deserialize(&item["range"]).unwrap_or_default().extent(unit),
            severity: item["severity"].as_u64().unwrap_or(1).clamp(1, 4) as u8,
            message: item["message"].as_str().unwrap_or(text(&item["message"]["value"])).into(),
            code: code(&item["code"]),
            related: list(&item["relatedInformation"]).iter().filter_map(related).collect(),
        };
        items.iter().filter(|item| item.is_object()).map(diagnostic).collect()
    }
}

fn no_report() -> Error {
    Error::Refused { code: 0, message: "its reply held no diagnostics report".into() }
}

fn code(code: &Value) -> Option<String> {
    code.as_str().map(str::to_owned).or_else(|| code.as_i64().map(|number| number.to_string()))
}

fn from_tsserver(item: &Value) -> Diagnostic {
    let extent = |span: &Value| {
        let number = |end: &str, key: &str| span[end][key].as_u64().unwrap_or(1) as u32;
        let position = |end: &str| (number(end, "line"), number(end, "offset"));
        Extent::between(position("start"), position("end"), Unit::Utf16)
    };
    let related = |info: &Value| {
        let location =
            Location { path: info["span"]["file"].as_str()?.into(), extent: extent(&info["span"]) };
        Some((location, text(&info["message"]).into()))
    };
    Diagnostic {
        extent: extent(item),
        severity: match text(&item["category"]) {
            "warning" => 2,
            "message" => 3,
            "suggestion" => 4,
            _ => 1,
        },
        message: text(&item["text"]).into(),
        code: code(&item["code"]),
        related: list(&item["relatedInformation"]).iter().filter_map(related).collect(),
    }
}
