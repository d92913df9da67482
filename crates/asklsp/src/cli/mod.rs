//! Reads the command line, and runs the command.

mod args;
mod audit_log;
mod cache;
mod control;
mod doctor;
mod failure;
mod hook;
mod hosts;
mod init;
mod install;
mod options;
mod output;
mod query;
mod query_command;
mod status;
mod trust;

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use clap::{CommandFactory, Parser};
use clap_complete::Shell;

use self::{
    args::{Cli, Command},
    control::Daemons,
    options::Options,
};
use crate::{daemon, logging, mcp};

/// The exit code for an error.
const ERROR: u8 = 2;

pub fn main() -> ExitCode {
    let cli = match Cli::try_parse() {
        Ok(cli) => cli,
        Err(error) => return failure::report_usage_error(&error),
    };

    // The daemon inherits the environment of whichever client starts it, and has its own log.
    if !matches!(cli.command, Command::Daemon) {
        logging::init_from_env();
    }

    match run(cli.command, &cli.options) {
        Ok(code) => code,
        Err(error) => failure::report_error(&error),
    }
}

fn run(command: Command, options: &Options) -> Result<ExitCode> {
    match command {
        // These choose their own exit codes.
        Command::Query(command) => return block_on(query::run(command, options)),
        Command::Doctor => return block_on(doctor::run(options)),
        Command::Install { names } => return block_on(install::run(&names, options)),
        Command::Init(args) => return init::run(&args, options),

        Command::Mcp => {
            let settings = mcp::Settings {
                timeout: options.timeout,
                style: options.style(),
                is_pinned: options.has_root(),
            };
            block_on(mcp::run(options.client()?, options.caller("mcp")?, settings))?;
        }
        Command::Hook => hook::run(options)?,
        Command::Status => block_on(status::run(options))?,
        Command::Trust { revoke: true, .. } => trust::revoke(options)?,
        Command::Trust { list: true, .. } => trust::list(options)?,
        Command::Trust { .. } => trust::grant(options)?,
        Command::Restart => block_on(control::restart(options))?,
        Command::Stop { all: true } => block_on(control::stop(Daemons::All, options))?,
        Command::Stop { all: false } => block_on(control::stop(Daemons::ThisWorkspace, options))?,
        Command::Log => audit_log::run(options)?,
        Command::Cache { clear: true } => cache::clear(options)?,
        Command::Cache { clear: false } => cache::show(options)?,
        Command::Completions { shell } => print_completions(shell)?,
        Command::Man => clap_mangen::Man::new(Cli::command()).render(&mut io::stdout())?,
        Command::Daemon => {
            let client = options.client()?;
            daemon::run(&client.root, client.home)?;
        }
    }

    Ok(ExitCode::SUCCESS)
}

/// Runs the async part of a command. Slow file work belongs before or after it.
fn block_on<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(work);

    // A thread that is reading standard input would never end.
    runtime.shutdown_background();
    result
}

fn print_completions(shell: Shell) -> io::Result<()> {
    // Through a buffer, since `generate` panics if a write fails.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "asklsp", &mut script);
    io::stdout().write_all(&script)
}
