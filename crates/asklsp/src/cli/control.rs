//! `asklsp restart` and `asklsp stop`, which act on running daemons and start none.

use anyhow::Result;
use asklsp_engine::{Caller, Home};
use serde_json::json;

use super::{
    Options,
    output::{print_json, print_line},
};
use crate::{
    call::Call,
    daemon::{self, Endpoint},
};

/// Which daemons to stop.
pub enum Daemons {
    ThisWorkspace,
    All,
}

pub async fn restart(options: &Options) -> Result<()> {
    let restarted = call_each(&of_this_workspace(options)?, &Call::Restart).await;

    report(restarted, "The servers will start afresh at the next query.", options)
}

pub async fn stop(daemons: Daemons, options: &Options) -> Result<()> {
    let stopped = stop_daemons(daemons, options).await?;
    report(stopped, "Stopped.", options)
}

/// Returns how many were running.
pub async fn stop_daemons(daemons: Daemons, options: &Options) -> Result<usize> {
    let endpoints = match daemons {
        Daemons::ThisWorkspace => of_this_workspace(options)?,
        Daemons::All => Endpoint::all(&Home::from_env()?),
    };
    Ok(call_each(&endpoints, &Call::Stop).await)
}

fn of_this_workspace(options: &Options) -> Result<Vec<Endpoint>> {
    let client = options.client()?;
    Ok(Endpoint::all_of(&client.home, &client.root))
}

/// Returns how many daemons replied.
async fn call_each(endpoints: &[Endpoint], call: &Call) -> usize {
    let caller = Caller::named("cli");
    let mut replies = 0;

    for endpoint in endpoints {
        if daemon::call_if_running(endpoint, call, &caller).await.is_some() {
            replies += 1;
        }
    }
    replies
}

fn report(daemon_count: usize, success_message: &str, options: &Options) -> Result<()> {
    if options.json {
        print_json(&json!({"status": "complete", "daemons": daemon_count}))
    } else if options.quiet {
        Ok(())
    } else if daemon_count == 0 {
        print_line("No daemon was running.")
    } else {
        print_line(success_message)
    }
}
