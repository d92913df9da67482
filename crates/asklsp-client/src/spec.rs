use std::time::Duration;

use camino::Utf8PathBuf;
use serde::Deserialize;
use serde_json::Value;

use crate::process::Launch;

/// How to reach a server, and how it behaves.
#[derive(Debug, Clone)]
pub struct Spec {
    /// Where the server is.
    pub transport: Transport,
    /// Its workspace folder.
    pub root: Utf8PathBuf,
    /// Sent with `initialize`.
    pub initialization_options: Value,
    /// Served to `workspace/configuration`.
    pub settings: Value,
    /// A solution for Roslyn's `solution/open`.
    pub solution: Option<Utf8PathBuf>,
    /// Projects for Roslyn's `project/open`.
    pub projects: Vec<Utf8PathBuf>,
    /// When its answers are whole.
    pub readiness: Readiness,
    /// How to get its diagnostics.
    pub diagnostics_mode: DiagnosticsMode,
    /// Log text that means the server is broken, though its process lives.
    pub fatal_logs: Vec<String>,
    /// The time allowed for `initialize`.
    pub startup_timeout: Duration,
    /// The time allowed for any other request.
    pub request_timeout: Duration,
    /// The time allowed for `shutdown` and the exit.
    pub shutdown_timeout: Duration,
}

/// Where a server is.
#[derive(Debug, Clone)]
pub enum Transport {
    /// A child process, on its standard streams.
    Stdio(Launch),
    /// A running server, at `host:port`.
    Socket(String),
}

/// The signal that a server has loaded the project.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Readiness {
    /// No work-done progress is running, and none has begun for a moment.
    #[default]
    Progress,
    /// It holds each request until it can answer it in full.
    Requests,
    /// It logs a line that holds one of these texts.
    Log(Vec<String>),
    /// It sends a notification.
    Notification {
        /// The notification's method.
        method: String,
        /// Parameters that it has when ready. If a flag among them flips, it is loading again.
        #[serde(default)]
        with: serde_json::Map<String, Value>,
    },
}

/// What settles the diagnostics of a document's version.
#[derive(Debug, Clone, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum DiagnosticsMode {
    /// A pull if the server offers one; else its last push before a quiet period.
    #[default]
    Auto,
    /// A pull, even if the server does not offer it at first.
    Pull,
    /// The first push that names the version.
    Push,
    /// Its last push before a quiet period, however old, since it pushes only when a list changes.
    Changes,
    /// The synchronous diagnostics of the tsserver behind this server.
    Tsserver,
    /// The push that jdtls makes before it replies to a command.
    Jdtls,
}
