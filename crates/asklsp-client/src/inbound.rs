//! Answers a server's requests, and turns its notifications into [`Signals`].

use std::sync::Arc;

use asklsp_text::uri;
use serde_json::{Value, json};
use tokio::{sync::watch, time::Instant};

use crate::{
    Readiness, Spec, capabilities,
    connection::Connection,
    signals::{Push, Signals},
    watchers::Watcher,
};

/// Bounds each table that a server can fill.
const MAX_ENTRIES: usize = 1024;

pub(crate) struct Inbound {
    pub spec: Arc<Spec>,
    pub signals: watch::Sender<Signals>,
}

impl Inbound {
    pub fn handle(&self, connection: &Connection, method: &str, params: Value) -> Option<Value> {
        match method {
            "workspace/configuration" => {
                return Some(
                    list(&params["items"])
                        .iter()
                        .map(|item| self.setting(text(&item["section"])))
                        .collect(),
                );
            }
            "workspace/workspaceFolders" => return Some(capabilities::folders(&self.spec.root)),
            "workspace/applyEdit" => {
                return Some(json!({"applied": false, "failureReason": "asklsp is read-only"}));
            }
            "window/showDocument" => return Some(json!({"success": false})),
            "window/logMessage" | "window/showMessage" | "window/showMessageRequest" => {
                self.logged(connection, method, &params);
            }
            "window/workDoneProgress/create" => {
                self.signals.send_modify(|signals| signals.stirred = Instant::now())
            }
            "$/progress" => self.signals.send_modify(|signals| progressed(signals, &params)),
            "client/registerCapability" => {
                self.signals.send_modify(|signals| self.register(signals, &params))
            }
            "client/unregisterCapability" => self.signals.send_modify(|signals| {
                // The protocol misspells this key.
                for registration in list(&params["unregisterations"]) {
                    signals.registered.remove(text(&registration["id"]));
                    signals.watchers.remove(text(&registration["id"]));
                }
            }),
            "textDocument/publishDiagnostics" => {
                self.signals.send_modify(|signals| _ = pushed(signals, params))
            }
            "workspace/diagnostic/refresh" => {
                self.signals.send_modify(|signals| signals.refreshes += 1)
            }
            _ if method.ends_with("/refresh") => {}
            _ => return self.readiness_notification(method, &params),
        }
        Some(Value::Null)
    }

    fn setting(&self, section: &str) -> Value {
        let settings = &self.spec.settings;
        let nested = || {
            section
                .split('.')
                .filter(|key| !key.is_empty())
                .fold(settings, |value, key| &value[key])
        };
        settings.get(section).unwrap_or_else(nested).clone()
    }

    fn logged(&self, connection: &Connection, method: &str, params: &Value) {
        let message = text(&params["message"]);
        let holds_any = |texts: &[String]| texts.iter().any(|text| message.contains(text));
        if holds_any(&self.spec.fatal_logs) {
            connection.close(excerpt(message));
        } else if matches!(&self.spec.readiness, Readiness::Log(texts) if holds_any(texts)) {
            self.signals.send_modify(|signals| signals.loaded = true);
        } else if method != "window/logMessage" && params["type"] == 1 {
            self.signals.send_modify(|signals| signals.complaint = Some(excerpt(message)));
        }
    }

    fn readiness_notification(&self, received: &str, params: &Value) -> Option<Value> {
        let Readiness::Notification { method, with } = &self.spec.readiness else { return None };
        (method == received).then(|| {
            self.signals.send_modify(|signals| {
                let can_go_off = with.values().any(Value::is_boolean);
                let loaded = with.iter().all(|(key, value)| params[key] == *value)
                    || signals.loaded && !can_go_off;
                signals.reloads += u64::from(signals.loaded && !loaded);
                signals.loaded = loaded;
                if let Some(health) = params["health"].as_str() {
                    signals.complaint = (health != "ok").then(|| excerpt(text(&params["message"])));
                }
            });
            Value::Null
        })
    }

    fn register(&self, signals: &mut Signals, params: &Value) {
        let room = MAX_ENTRIES.saturating_sub(signals.registered.len());
        for registration in list(&params["registrations"]).iter().take(room) {
            let (id, method) = (text(&registration["id"]), text(&registration["method"]));
            signals.registered.insert(id.into(), method.into());
            if method == "workspace/didChangeWatchedFiles" {
                let watchers = list(&registration["registerOptions"]["watchers"]).iter();
                signals.watchers.insert(
                    id.into(),
                    watchers.filter_map(|w| Watcher::new(w, &self.spec.root)).collect(),
                );
            }
        }
    }
}

fn progressed(signals: &mut Signals, params: &Value) {
    let token = params["token"].to_string();
    match text(&params["value"]["kind"]) {
        "begin" if signals.progress.len() < MAX_ENTRIES => {
            signals.progress.insert(token, excerpt(text(&params["value"]["title"])));
        }
        "end" => _ = signals.progress.remove(&token),
        _ => return,
    }
    signals.stirred = Instant::now();
}

fn pushed(signals: &mut Signals, mut params: Value) -> Option<()> {
    let slot = signals.pushes.get_mut(&uri::to_path(params["uri"].as_str()?)?)?;
    let diagnostics = params["diagnostics"].take();
    *slot = Some(Push { version: params["version"].as_i64(), diagnostics, at: Instant::now() });
    Some(())
}

fn excerpt(message: &str) -> String {
    message.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(600).collect()
}

pub(crate) fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
