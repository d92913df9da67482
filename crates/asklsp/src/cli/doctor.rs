//! `asklsp doctor`: tries the server of each language in the workspace.

use std::process::ExitCode;

use anyhow::Result;
use asklsp_engine::{Caller, Finding};
use serde_json::json;

use super::{
    Options,
    output::{print_json, print_line},
};

/// The exit code for a missing or broken server, or a mistake in the configuration.
const UNHEALTHY: u8 = 1;

pub async fn run(options: &Options) -> Result<ExitCode> {
    let client = options.client()?;
    let caller = Caller::named("cli");

    let workspace = client.local_workspace().await?;
    let findings = workspace.doctor(&caller).await;
    let mistakes = workspace.status(&caller).await.mistakes;
    client.shutdown().await;

    if options.json {
        print_json(&json!({"languages": findings, "mistakes": mistakes}))?;
    } else {
        if findings.is_empty() {
            print_line(format!("There is no source code in {}.", client.root.display()))?;
        }
        findings.iter().try_for_each(print_finding)?;
        mistakes.iter().try_for_each(print_line)?;
    }

    let is_healthy = mistakes.is_empty() && findings.iter().all(|finding| finding.works);
    Ok(if is_healthy { ExitCode::SUCCESS } else { ExitCode::from(UNHEALTHY) })
}

fn print_finding(finding: &Finding) -> Result<()> {
    let verdict = match &finding.server {
        Some(server) if finding.works => format!("{server} works"),
        Some(server) => format!("{server} does not work"),
        None => "no server".to_owned(),
    };
    print_line(format!("{}: {verdict} (files: {})", finding.language, finding.files))?;

    if let Some(program) = &finding.program
        && let Some(reason) = &finding.reason
    {
        print_line(format!("  {}; {reason}", program.display()))?;
    }

    for note in &finding.notes {
        print_line(format!("  {note}"))?;
    }
    Ok(())
}
