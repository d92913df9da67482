//! Answers a server's requests, and turns its notifications into [`Signals`].

use std::sync::Arc;

use asklsp_text::uri;
use serde_json::{Map, Value, json, value::RawValue};
use tokio::{sync::watch, time::Instant};

use crate::{
    DiagnosticsMode, Readiness, Spec, capabilities,
    connection::{Connection, Handler},
    message::{list, parse_value, raw_fields, readable, text},
    signals::{Push, Registration, Signals},
    watchers::Watcher,
};

/// Bounds each table that a server can fill.
const MAX_ENTRIES: usize = 1024;
const MAX_EXCERPT_CHARS: usize = 600;
/// The `MessageType` of an error.
const ERROR_MESSAGE: u8 = 1;

#[derive(Clone)]
pub(crate) struct Inbound {
    pub spec: Arc<Spec>,
    pub signals: watch::Sender<Signals>,
}

impl Handler for Inbound {
    fn handle(&self, connection: &Connection, method: &str, params: &RawValue) -> Option<Value> {
        if method == "textDocument/publishDiagnostics" {
            self.on_push(params);
            return Some(Value::Null);
        }

        let params = readable(params);
        if let Some(result) = self.answer(method, &params) {
            return Some(result);
        }

        match method {
            "window/logMessage" | "window/showMessage" | "window/showMessageRequest" => {
                self.on_message(connection, method, &params);
            }
            "window/workDoneProgress/create" => self.signals.send_modify(Signals::record_activity),
            "$/progress" => self.signals.send_modify(|signals| on_progress(signals, &params)),
            "client/registerCapability" => self.register(&params),
            "client/unregisterCapability" => self.unregister(&params),
            "workspace/diagnostic/refresh" => {
                self.signals.send_modify(|signals| signals.refreshes += 1);
            }
            _ if method.ends_with("/refresh") => {}
            _ => {
                let when_ready = self.readiness_params(method)?;
                self.signals.send_modify(|signals| on_status(signals, when_ready, &params));
            }
        }
        Some(Value::Null)
    }
}

impl Inbound {
    pub fn new(spec: Spec) -> Inbound {
        Inbound { spec: Arc::new(spec), signals: watch::Sender::new(Signals::new()) }
    }

    /// The result of a request that wants more than an acknowledgement.
    fn answer(&self, method: &str, params: &Value) -> Option<Value> {
        match method {
            "workspace/configuration" => {
                let items = list(&params["items"]).iter();
                Some(items.map(|item| self.setting(text(&item["section"]))).collect())
            }
            "workspace/workspaceFolders" => Some(capabilities::folders(&self.spec.root)),
            "workspace/applyEdit" => {
                Some(json!({"applied": false, "failureReason": "asklsp is read-only"}))
            }
            "window/showDocument" => Some(json!({"success": false})),
            _ => None,
        }
    }

    /// A section is a key with dots in it, or else a path through nested objects.
    fn setting(&self, section: &str) -> Value {
        if let Some(value) = self.spec.settings.get(section) {
            return value.clone();
        }

        let mut value = &self.spec.settings;
        for key in section.split('.').filter(|key| !key.is_empty()) {
            value = &value[key];
        }
        value.clone()
    }

    fn on_message(&self, connection: &Connection, method: &str, params: &Value) {
        let message = text(&params["message"]);
        let means_ready = match &self.spec.readiness {
            Readiness::Log(texts) => contains_any(message, texts),
            _ => false,
        };
        // A server that watches files by itself may object to our notices, and loses nothing by it.
        let is_shown_error = method != "window/logMessage"
            && params["type"] == ERROR_MESSAGE
            && !message.contains("workspace/didChangeWatchedFiles");

        if contains_any(message, &self.spec.fatal_logs) {
            connection.close(excerpt(message));
        } else if means_ready {
            self.signals.send_modify(|signals| signals.loaded = true);
        } else if is_shown_error {
            self.signals.send_modify(|signals| signals.complaint = Some(excerpt(message)));
        }
    }

    /// If `received` is the readiness notification, the parameters that it has when ready.
    fn readiness_params(&self, received: &str) -> Option<&Map<String, Value>> {
        match &self.spec.readiness {
            Readiness::Notification { method, with } if method == received => Some(with),
            _ => None,
        }
    }

    fn register(&self, params: &Value) {
        let requested = list(&params["registrations"]);
        let room = MAX_ENTRIES.saturating_sub(self.signals.borrow().registrations.len());

        // Globs are slow to compile, so that is done before the signals are locked.
        let mut accepted = Vec::new();
        for registration in requested.iter().take(room) {
            let id = text(&registration["id"]).to_owned();
            accepted.push((id, self.parse_registration(registration)));
        }

        self.signals.send_modify(|signals| {
            signals.registrations.extend(accepted);
            signals.lost_registrations |= requested.len() > room;
        });
    }

    fn parse_registration(&self, registration: &Value) -> Registration {
        let method = text(&registration["method"]).to_owned();

        let mut watchers = Vec::new();
        if method == "workspace/didChangeWatchedFiles" {
            for watcher in list(&registration["registerOptions"]["watchers"]) {
                watchers.extend(Watcher::new(watcher, &self.spec.root));
            }
        }
        let has_workspace_diagnostics =
            registration["registerOptions"]["workspaceDiagnostics"] == true;
        Registration { method, has_workspace_diagnostics, watchers }
    }

    fn unregister(&self, params: &Value) {
        self.signals.send_modify(|signals| {
            // The protocol misspells this key.
            for registration in list(&params["unregisterations"]) {
                signals.registrations.remove(text(&registration["id"]));
            }
        });
    }

    fn on_push(&self, params: &RawValue) {
        let fields = raw_fields(params);
        let field = |name: &str| fields.get(name).copied().unwrap_or(RawValue::NULL);
        let [uri, version] =
            ["uri", "version"].map(|name| parse_value(field(name)).unwrap_or_default());

        let Some(path) = uri::to_path(text(&uri)) else { return };
        let push = Push {
            version: version.as_i64(),
            diagnostics: field("diagnostics").to_owned(),
            at: Instant::now(),
        };

        self.signals.send_modify(|signals| {
            // One for a closed document is kept only if it would not come again.
            let is_said_once = self.spec.diagnostics_mode == DiagnosticsMode::Changes;
            if is_said_once || signals.pushes.contains_key(&path) {
                signals.pushes.insert(path, Some(push));
            }
        });
    }
}

fn on_progress(signals: &mut Signals, params: &Value) {
    let token = params["token"].to_string();
    let progress = &params["value"];

    match text(&progress["kind"]) {
        "begin" if signals.progress.len() < MAX_ENTRIES => {
            signals.progress.insert(token, excerpt(text(&progress["title"])));
        }
        "end" => {
            signals.progress.remove(&token);
        }
        _ => return,
    }
    signals.record_activity();
}

/// Takes in the readiness notification.
fn on_status(signals: &mut Signals, when_ready: &Map<String, Value>, params: &Value) {
    let says_ready = when_ready.iter().all(|(key, value)| params[key] == *value);
    // Only a flag can be turned off again. Other parameters mark a one-time event.
    let has_flag = when_ready.values().any(Value::is_boolean);

    if says_ready {
        signals.loaded = true;
    } else if signals.loaded && has_flag {
        signals.loaded = false;
        signals.reloads += 1;
    }

    match params["health"].as_str() {
        Some("ok") => signals.complaint = None,
        Some(_) => signals.complaint = Some(excerpt(text(&params["message"]))),
        None => {}
    }
}

pub(crate) fn contains_any(message: &str, texts: &[String]) -> bool {
    texts.iter().any(|text| message.contains(text))
}

/// The start of a message, on one line.
pub(crate) fn excerpt(message: &str) -> String {
    let words: Vec<_> = message.split_whitespace().collect();
    words.join(" ").chars().take(MAX_EXCERPT_CHARS).collect()
}
