//! `asklsp init`, the only command that writes in the workspace.

use std::{path::Path, process::ExitCode};

use anyhow::{Result, bail};
use asklsp_engine::Caller;
use asklsp_hosts::{Action, Host, Places, Plan, Program, Scope};

use super::{
    Options,
    args::InitArgs,
    block_on, hosts, install,
    output::{print_line, print_lines},
};

pub fn run(args: &InitArgs, options: &Options) -> Result<ExitCode> {
    let client = options.client()?;
    let places = hosts::places(&client.root)?;
    let scope = if args.global { Scope::User } else { Scope::Project };
    let chosen = choose_hosts(args, &places, scope)?;

    if args.remove {
        carry_out(&places.plan(&chosen, scope, Action::Remove)?, args, &client.root)?;
        return Ok(ExitCode::SUCCESS);
    }

    let program = hosts::program(&client.home)?;
    let plan = places.plan(&chosen, scope, Action::Add(&program))?;
    if !args.dry_run {
        hosts::provide(&program)?;
    }
    carry_out(&plan, args, &client.root)?;
    if !args.dry_run && !plan.changes.is_empty() {
        print_next_steps(&chosen, &program, scope)?;
    }

    if args.install {
        return block_on(install::run(&[], options));
    }
    // Those of the user's files are often set up from a folder that is no project.
    if scope == Scope::Project && !args.dry_run {
        block_on(print_missing_servers(options))?;
    }
    Ok(ExitCode::SUCCESS)
}

fn choose_hosts(args: &InitArgs, places: &Places, scope: Scope) -> Result<Vec<&'static Host>> {
    if !args.hosts.is_empty() {
        return Ok(Host::all().iter().filter(|host| args.hosts.contains(host)).collect());
    }

    let in_use = places.hosts_in_use(&[scope, Scope::User]);
    if in_use.is_empty() && !args.remove {
        let names: Vec<_> = Host::all().iter().map(Host::name).collect();
        bail!("found no agent host in use; name one of {}", names.join(", "));
    }
    Ok(in_use)
}

fn carry_out(plan: &Plan, args: &InitArgs, root: &Path) -> Result<()> {
    for change in &plan.changes {
        if args.dry_run {
            print_lines(&change.diff())?;
        } else {
            change.apply()?;
            print_line(format!("{} {}", change.verb(), change.name()))?;
        }
    }

    let name = |path: &Path| path.strip_prefix(root).unwrap_or(path).display().to_string();
    for path in &plan.customised {
        print_line(format!("kept your own asklsp entry in {}", name(path)))?;
    }
    for (path, host) in &plan.shared {
        print_line(format!("kept the asklsp entry in {}, for {}", name(path), host.name()))?;
    }

    if plan.changes.is_empty() {
        print_line("Nothing to change.")?;
    }
    Ok(())
}

fn print_next_steps(hosts: &[&Host], program: &Program, scope: Scope) -> Result<()> {
    if scope == Scope::Project && !program.is_on_path {
        print_line(format!(
            "Hosts will start {}, so these files suit only this machine. \
             `asklsp init --global` keeps that path out of the project.",
            program.path.display()
        ))?;
    }
    hosts.iter().map(|host| host.next_step()).try_for_each(print_line)
}

async fn print_missing_servers(options: &Options) -> Result<()> {
    let workspace = options.client()?.local_workspace().await?;
    workspace.missing_servers(&Caller::named("cli")).await.iter().try_for_each(print_line)
}
