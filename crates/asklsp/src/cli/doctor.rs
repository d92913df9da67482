//! `asklsp doctor`: tries the server of each language in the workspace, and looks at each host.

use std::process::ExitCode;

use anyhow::Result;
use asklsp_engine::{Caller, Finding};
use asklsp_hosts::{Health, Scope};
use serde_json::json;

use super::{
    Options, hosts,
    output::{print_json, print_line},
};

/// The exit code for a missing or broken server, a broken host, or a mistake in the configuration.
const UNHEALTHY: u8 = 1;

pub async fn run(options: &Options) -> Result<ExitCode> {
    let client = options.client()?;
    let caller = Caller::named("cli");

    let workspace = client.local_workspace().await?;
    let findings = workspace.doctor(&caller).await;
    let mistakes = workspace.status(&caller).await.mistakes;
    client.shutdown().await;

    let places = hosts::places(&client.root)?;
    let program = hosts::program(&client.home)?;
    let in_use = places.hosts_in_use(&[Scope::Project, Scope::User]);
    let hosts: Vec<_> = in_use.iter().map(|host| places.health(host, &program)).collect();

    if options.json {
        print_json(&json!({"languages": findings, "hosts": hosts, "mistakes": mistakes}))?;
    } else {
        if findings.is_empty() {
            print_line(format!("There is no source code in {}.", client.root.display()))?;
        }
        findings.iter().try_for_each(print_finding)?;
        hosts.iter().try_for_each(print_host)?;
        mistakes.iter().try_for_each(print_line)?;
    }

    let is_healthy = mistakes.is_empty()
        && findings.iter().all(|finding| finding.works)
        && !hosts.iter().any(|host| host.is_broken);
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

fn print_host(health: &Health) -> Result<()> {
    let verdict = match (health.is_broken, health.is_set_up) {
        (true, _) => "broken",
        (false, true) => "set up",
        (false, false) => "not set up",
    };
    print_line(format!("Host {}: {verdict}", health.host))?;
    health.notes.iter().try_for_each(|note| print_line(format!("  {note}")))
}
