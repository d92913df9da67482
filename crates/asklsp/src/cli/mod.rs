//! Reads the command line, and runs the command.

mod ask;
mod definition;
mod init;
mod options;
mod servers;
mod stored;

use std::io::{self, Write};

use anyhow::Result;
use asklsp_engine::{Answer, Operation, printable};

pub use self::options::Options;
use crate::{daemon, hook, mcp};

const FAILURE: u8 = 2;

pub fn main() -> u8 {
    let (name, matches) =
        match definition::command().try_get_matches().map(|mut all| all.remove_subcommand()) {
            Ok(command) => command.unwrap_or_default(),
            Err(error) if !error.use_stderr() => error.exit(),
            Err(error) => {
                let message = error.to_string();
                return fail(message.trim_start_matches("error: ").trim_end());
            }
        };
    match run(&name, &Options::new(matches)) {
        Ok(code) => code,
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe) =>
        {
            0
        }
        Err(error) => fail(&format!("{error:#}")),
    }
}

fn operation_named(name: &str) -> Option<Operation> {
    Operation::ALL.iter().copied().find(|operation| operation.command() == name)
}

/// The flags may be what is wrong, so this reads the raw arguments.
fn fail(message: &str) -> u8 {
    let words: Vec<_> =
        std::env::args_os().skip(1).filter_map(|word| word.into_string().ok()).collect();
    if words.iter().any(|word| word == "--json") {
        _ = match words.iter().find_map(|word| operation_named(word)) {
            Some(operation) => print_json(&Answer::error(operation, message)),
            None => print_json(&serde_json::json!({"status": "error", "notes": [message]})),
        };
    } else {
        let lines: Vec<_> = message.lines().map(printable).collect();
        _ = writeln!(
            io::stderr(),
            "{}{}",
            if words.is_empty() { "" } else { "error: " },
            lines.join("\n")
        );
    }
    // To a host, a hook's exit code of 2 means "undo that tool call".
    if words.first().is_some_and(|word| word == "hook") { 0 } else { FAILURE }
}

fn print_json(value: &impl serde::Serialize) -> Result<()> {
    let mut line = serde_json::to_vec(value)?;
    line.push(b'\n');
    Ok(io::stdout().write_all(&line)?)
}

/// Prints a line that may hold users' text.
fn say(line: impl AsRef<str>) -> Result<()> {
    Ok(writeln!(io::stdout(), "{}", printable(line.as_ref()))?)
}

fn run(name: &str, options: &Options) -> Result<u8> {
    match name {
        "daemon" => {
            options.client().and_then(|client| Ok(daemon::run(&client.root, client.home)?))?
        }
        "init" => init::run(options)?,
        "trust" => stored::trust(options)?,
        "log" => stored::log(options)?,
        "man" => clap_mangen::Man::new(definition::command()).render(&mut io::stdout())?,
        "completions" => {
            let (shell, mut script) =
                (options.matches.get_one::<clap_complete::Shell>("shell"), Vec::new());
            shell.inspect(|shell| {
                clap_complete::generate(**shell, &mut definition::command(), "asklsp", &mut script)
            });
            io::stdout().write_all(&script)?;
        }
        _ => {
            let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
            let code = runtime.block_on(run_async(name, options));
            // A thread that is reading standard input would never end.
            runtime.shutdown_background();
            return code;
        }
    }
    Ok(0)
}

async fn run_async(name: &str, options: &Options) -> Result<u8> {
    match name {
        "mcp" => mcp::run(options.client()?, options.timeout, options.style).await?,
        "hook" => match hook::run(options).await {
            Ok(reply) => {
                reply.into_iter().try_for_each(|reply| writeln!(io::stdout(), "{reply}"))?
            }
            Err(error) => {
                _ = writeln!(io::stderr(), "asklsp hook: {}", printable(&format!("{error:#}")))
            }
        },
        "status" => servers::status(options).await?,
        "doctor" => return servers::doctor(options).await,
        "install" => return servers::install(options).await,
        "restart" => servers::restart(options).await?,
        "stop" => servers::stop(options, options.flag("all")).await?,
        "cache" => stored::cache(options).await?,
        _ => {
            return ask::run(
                operation_named(name).ok_or_else(|| anyhow::anyhow!("unknown command"))?,
                options,
            )
            .await;
        }
    }
    Ok(0)
}
