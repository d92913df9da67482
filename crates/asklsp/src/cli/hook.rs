//! `asklsp hook`: tells an agent what its last tool call broke.

use std::{
    io::{self, Read, Write},
    path::Path,
    time::Duration,
};

use anyhow::Result;
use asklsp_engine::{Answer, Conversation, Home, printable};
use asklsp_hosts::HookEvent;

use super::{Options, block_on};
use crate::{call::Call, mcp::agent_folder};

/// A failure goes only to standard error, so that it never reaches the agent.
pub fn run(options: &Options) -> Result<()> {
    match reply_to_event(options) {
        Ok(Some(reply)) => writeln!(io::stdout(), "{reply}")?,
        Ok(None) => {}
        Err(error) => {
            let message = printable(&format!("{error:#}"));
            // There is nowhere else to report it.
            _ = writeln!(io::stderr(), "asklsp hook: {message}");
        }
    }
    Ok(())
}

/// What to print, if anything.
fn reply_to_event(options: &Options) -> Result<Option<String>> {
    let event = read_event()?;
    // A subagent may work in a tree of its own, beside the main agent.
    if let Some(folder) = event.cwd.as_deref().filter(|_| !event.is_of_a_subagent) {
        agent_folder::tell(&Home::from_env()?, folder);
    }
    if event.read_only {
        return Ok(None);
    }

    let problems = block_on(new_problems(&event, options))?;
    Ok(problems.map(|problems| event.reply(problems.to_report().trim_end())))
}

fn read_event() -> Result<HookEvent> {
    // One byte over the limit, so that parsing can tell that the event is too long.
    let limit = HookEvent::MAX_BYTES as u64 + 1;
    let mut input = Vec::new();
    io::stdin().take(limit).read_to_end(&mut input)?;

    Ok(HookEvent::parse(&input)?)
}

async fn new_problems(event: &HookEvent, options: &Options) -> Result<Option<Answer>> {
    let folder = event.cwd.as_deref().filter(|folder| folder.is_dir());
    let client = options.client_from(folder.unwrap_or(Path::new(".")))?;

    let host = event.host.name();
    let caller = options.caller(format!("hook ({host})"))?;
    let conversation =
        Conversation { id: format!("{host} {}", event.conversation), host: Some(host.into()) };
    let timeout = options.timeout.map(Duration::try_from_secs_f64).transpose()?;

    let reply = client.call(&Call::NewProblems { conversation, timeout }, &caller).await;
    client.shutdown().await;

    Ok(reply?.new_problems)
}
