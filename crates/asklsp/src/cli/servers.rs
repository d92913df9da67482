//! The commands about servers and the daemon.

use anyhow::{Context, Result};
use asklsp_engine::{Caller, WorkspaceStatus};
use serde_json::json;

use super::{FAILURE, Options, print_json, say};
use crate::{call::Call, daemon::Endpoint};

const SHOWN_EVENTS: usize = 5;

fn word(value: impl serde::Serialize) -> String {
    json!(value).as_str().unwrap_or_default().into()
}

pub async fn status(options: &Options) -> Result<()> {
    let (client, caller) = (options.client()?, Caller::named("cli"));
    let (status, pid) =
        match crate::daemon::call_if_running(&client.endpoint(), &Call::Status, &caller).await {
            Some(reply) => (reply.status.context("the daemon gave no status")?, Some(reply.pid)),
            None => (client.local_workspace().await?.status(&caller).await, None),
        };
    let log = client.endpoint().log_path();
    if options.json {
        let mut whole = serde_json::to_value(&status)?;
        let memory = whole.as_object_mut().and_then(|fields| fields.remove("rssBytes"));
        whole["daemon"] = pid.map_or(
            json!({"pid": null}),
            |pid| json!({"pid": pid, "rssBytes": memory, "log": log.to_string_lossy()}),
        );
        return print_json(&whole);
    }
    let WorkspaceStatus { root, trusted, read_only_enforced, watching, rss_bytes, .. } = &status;
    say(format!(
        "workspace  {} ({})",
        root.display(),
        if *trusted { "trusted" } else { "not trusted" }
    ))?;
    say(format!(
        "read-only  {}",
        if *read_only_enforced { "enforced by Landlock" } else { "by settings only, not enforced" }
    ))?;
    say(match pid {
        Some(pid) => {
            let changes = if *watching { "watching files" } else { "sweeping files" };
            format!(
                "daemon     pid {pid}, {} MB, {changes}; log in {}",
                rss_bytes / 1_000_000,
                log.display()
            )
        }
        None => "daemon     not running".into(),
    })?;
    for server in &status.servers {
        let pid = server.pid.map(|pid| format!(", pid {pid}")).unwrap_or_default();
        let (name, state, megabytes) =
            (&server.name, word(server.state), server.rss_bytes / 1_000_000);
        say(format!(
            "server     {name}: {state}{pid}, {megabytes} MB, {} restarts, at {}",
            server.restarts,
            server.root.display()
        ))?;
        server.detail.iter().try_for_each(|detail| say(format!("           {detail}")))?;
    }
    for event in status.events.iter().skip(status.events.len().saturating_sub(SHOWN_EVENTS)) {
        let detail = event.detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
        say(format!("event      {} {} {}{detail}", event.ts, event.server, word(event.kind)))?;
    }
    status.mistakes.iter().try_for_each(|mistake| say(format!("mistake    {mistake}")))
}

pub async fn doctor(options: &Options) -> Result<u8> {
    let (client, caller) = (options.client()?, Caller::named("cli"));
    let workspace = client.local_workspace().await?;
    let (findings, mistakes) =
        (workspace.doctor(&caller).await, workspace.status(&caller).await.mistakes);
    client.shutdown().await;
    let code = u8::from(!mistakes.is_empty() || findings.iter().any(|finding| !finding.works));
    if options.json {
        return print_json(&json!({"languages": findings, "mistakes": mistakes})).map(|()| code);
    }
    if findings.is_empty() {
        say(format!("There is no source code in {}.", client.root.display()))?;
    }
    for finding in findings {
        let verdict = match (&finding.server, finding.works) {
            (Some(server), true) => format!("{server} works"),
            (Some(server), false) => format!("{server} does not work"),
            (None, _) => "no server".into(),
        };
        say(format!("{}: {verdict} (files: {})", finding.language, finding.files))?;
        if let Some((program, reason)) = finding.program.zip(finding.reason) {
            say(format!("  {}; {reason}", program.display()))?;
        }
        finding.notes.iter().try_for_each(|note| say(format!("  {note}")))?;
    }
    mistakes.iter().try_for_each(say)?;
    Ok(code)
}

pub async fn install(options: &Options) -> Result<u8> {
    let client = options.client()?;
    let outcomes = client
        .local_workspace()
        .await?
        .install(&options.texts("names"), &Caller::named("cli"))
        .await;
    let failed = outcomes.iter().any(Result::is_err);
    let mut lines: Vec<_> =
        outcomes.into_iter().map(|it| it.unwrap_or_else(|why| format!("error: {why}"))).collect();
    if lines.is_empty() {
        lines.push("Every language here has a server.".into());
    }
    match options.json {
        true => print_json(
            &json!({"status": if failed { "error" } else { "complete" }, "notes": lines}),
        )?,
        false => lines.iter().try_for_each(say)?,
    }
    Ok(if failed { FAILURE } else { 0 })
}

fn report(options: &Options, done: &str, count: usize) -> Result<()> {
    match options.json {
        true => print_json(&json!({"status": "complete", "daemons": count})),
        false if options.quiet => Ok(()),
        false => say(if count == 0 { "No daemon was running." } else { done }),
    }
}

pub async fn restart(options: &Options) -> Result<()> {
    let reply = crate::daemon::call_if_running(
        &options.client()?.endpoint(),
        &Call::Restart,
        &Caller::named("cli"),
    )
    .await;
    report(
        options,
        "The servers will start afresh at the next query.",
        usize::from(reply.is_some()),
    )
}

pub async fn stop(options: &Options, all: bool) -> Result<()> {
    report(options, "Stopped.", stop_daemons(options, all).await?)
}

pub async fn stop_daemons(options: &Options, all: bool) -> Result<usize> {
    let endpoints = match all {
        true => Endpoint::all(&asklsp_engine::Home::from_env()?),
        false => options.client().map(|client| vec![client.endpoint()])?,
    };
    let (caller, mut stopped) = (Caller::named("cli"), 0);
    for endpoint in endpoints {
        stopped += usize::from(
            crate::daemon::call_if_running(&endpoint, &Call::Stop, &caller).await.is_some(),
        );
    }
    Ok(stopped)
}
