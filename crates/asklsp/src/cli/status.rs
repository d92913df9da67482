//! `asklsp status`, which starts nothing.

use std::path::PathBuf;

use anyhow::{Context, Result};
use asklsp_engine::{Caller, Event, ServerStatus, WorkspaceStatus};
use serde::Serialize;
use serde_json::{Value, json};

use super::{
    Options,
    output::{megabytes, print_json, print_line},
};
use crate::{call::Call, daemon};

const MAX_SHOWN_EVENTS: usize = 5;

struct RunningDaemon {
    pid: u32,
    log_path: PathBuf,
}

pub async fn run(options: &Options) -> Result<()> {
    let client = options.client()?;
    let endpoint = client.endpoint();
    let caller = Caller::named("cli");

    let Some(reply) = daemon::call_if_running(&endpoint, &Call::Status, &caller).await else {
        let workspace = client.local_workspace().await?;
        return print_status(&workspace.status(&caller).await, None, options);
    };

    let status = reply.status.context("the daemon gave no status")?;
    let daemon = RunningDaemon { pid: reply.pid, log_path: endpoint.log_path() };
    print_status(&status, Some(&daemon), options)
}

fn print_status(
    status: &WorkspaceStatus,
    daemon: Option<&RunningDaemon>,
    options: &Options,
) -> Result<()> {
    if options.json { print_json(&to_json(status, daemon)?) } else { print_text(status, daemon) }
}

fn to_json(status: &WorkspaceStatus, daemon: Option<&RunningDaemon>) -> Result<Value> {
    let mut value = serde_json::to_value(status)?;

    // The memory is that of the process which made the status, so it counts only for a daemon.
    let rss_bytes = value.as_object_mut().and_then(|fields| fields.remove("rssBytes"));
    value["daemon"] = match daemon {
        Some(daemon) => {
            let log = daemon.log_path.to_string_lossy();
            json!({"pid": daemon.pid, "rssBytes": rss_bytes, "log": log})
        }
        None => json!({"pid": null}),
    };

    Ok(value)
}

fn print_text(status: &WorkspaceStatus, daemon: Option<&RunningDaemon>) -> Result<()> {
    let trust = if status.trusted { "trusted" } else { "not trusted" };
    print_row("workspace", &format!("{} ({trust})", status.root.display()))?;

    if status.read_only_enforced {
        print_row("read-only", "enforced by Landlock")?;
    } else {
        print_row("read-only", "by settings only, not enforced")?;
    }

    match daemon {
        Some(daemon) => print_row("daemon", &describe_daemon(daemon, status))?,
        None => print_row("daemon", "not running")?,
    }

    for server in &status.servers {
        print_row("server", &describe_server(server))?;
        if let Some(detail) = &server.detail {
            print_row("", detail)?;
        }
    }

    let older_events = status.events.len().saturating_sub(MAX_SHOWN_EVENTS);
    for event in status.events.iter().skip(older_events) {
        print_row("event", &describe_event(event))?;
    }

    for mistake in &status.mistakes {
        print_row("mistake", mistake)?;
    }
    Ok(())
}

fn print_row(label: &str, text: &str) -> Result<()> {
    print_line(format!("{label:<10} {text}"))
}

fn describe_daemon(daemon: &RunningDaemon, status: &WorkspaceStatus) -> String {
    let memory = megabytes(status.rss_bytes);
    let activity = if status.watching { "watching files" } else { "sweeping files" };
    let log = daemon.log_path.display();

    format!("pid {}, {memory} MB, {activity}; log in {log}", daemon.pid)
}

fn describe_server(server: &ServerStatus) -> String {
    let state = json_name(server.state);
    let pid = server.pid.map(|pid| format!(", pid {pid}")).unwrap_or_default();
    let memory = megabytes(server.rss_bytes);
    let root = server.root.display();

    format!("{}: {state}{pid}, {memory} MB, {} restarts, at {root}", server.name, server.restarts)
}

fn describe_event(event: &Event) -> String {
    let kind = json_name(event.kind);
    let detail = event.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();

    format!("{} {} {kind}{detail}", event.ts, event.server)
}

/// An enum's variant, spelt as in JSON.
fn json_name(variant: impl Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().to_owned()
}
