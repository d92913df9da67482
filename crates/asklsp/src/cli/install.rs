//! `asklsp install`: installs pinned servers.

use std::process::ExitCode;

use anyhow::Result;
use asklsp_engine::Caller;
use serde_json::json;

use super::{
    ERROR, Options,
    output::{print_json, print_line},
};

pub async fn run(names: &[String], options: &Options) -> Result<ExitCode> {
    let client = options.client()?;
    let workspace = client.local_workspace().await?;
    let outcomes = workspace.install(names, &Caller::named("cli")).await;
    let any_failed = outcomes.iter().any(Result::is_err);

    let mut notes: Vec<String> = outcomes
        .into_iter()
        .map(|outcome| outcome.unwrap_or_else(|error| format!("error: {error}")))
        .collect();
    if notes.is_empty() {
        notes.push("Every language here has a server.".to_owned());
    }

    if options.json {
        let status = if any_failed { "error" } else { "complete" };
        print_json(&json!({"status": status, "notes": notes}))?;
    } else {
        notes.iter().try_for_each(print_line)?;
    }

    Ok(if any_failed { ExitCode::from(ERROR) } else { ExitCode::SUCCESS })
}
