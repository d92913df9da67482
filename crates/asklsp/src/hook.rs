//! `asklsp hook`: tells an agent what its last tool call broke.

use std::{io::Read, time::Duration};

use anyhow::Result;
use asklsp_engine::{Caller, Listener};
use asklsp_hosts::HookEvent;

use crate::{call::Call, cli::Options};

/// What to print, if anything. The caller never lets a failure reach the agent.
pub async fn run(options: &Options) -> Result<Option<String>> {
    let mut input = Vec::new();
    std::io::stdin().take(HookEvent::MAX_BYTES as u64 + 1).read_to_end(&mut input)?;
    let event = HookEvent::parse(&input)?;
    if event.read_only {
        return Ok(None);
    }
    let client = options.client_from(event.cwd.as_deref().filter(|folder| folder.is_dir()))?;
    let host = event.host.name();
    let listener = Listener {
        conversation: format!("{host} {}", event.conversation),
        host: Some(host.into()),
    };
    let wait = options.timeout.map(Duration::try_from_secs_f64).transpose()?;
    let reply = client
        .call(
            &Call::NewProblems { listener, timeout: wait },
            &Caller::named(format!("hook ({host})")),
        )
        .await;
    client.shutdown().await;
    Ok(reply?.new_problems.map(|problems| event.reply(problems.to_news().trim_end())))
}
