//! Reports a bad command line, or a command that failed.

use std::{
    io::{self, Write},
    process::ExitCode,
};

use anyhow::Result;
use asklsp_engine::{Answer, printable};
use serde_json::json;

use super::{ERROR, output::print_json, query_command::operation_of_command};

pub fn report_usage_error(error: &clap::Error) -> ExitCode {
    // clap delivers `--help` and `--version` as errors too.
    if !error.use_stderr() {
        error.exit();
    }

    let message = error.to_string();
    report(message.trim_start_matches("error: ").trim_end())
}

pub fn report_error(error: &anyhow::Error) -> ExitCode {
    // A reader such as `head` has all that it wants.
    if let Some(io_error) = error.downcast_ref::<io::Error>()
        && io_error.kind() == io::ErrorKind::BrokenPipe
    {
        return ExitCode::SUCCESS;
    }

    report(&format!("{error:#}"))
}

fn report(message: &str) -> ExitCode {
    // The flags may be what is wrong, so this reads the raw arguments. No name or flag that it
    // looks for is among those that are not Unicode.
    let arguments: Vec<String> =
        std::env::args_os().skip(1).filter_map(|argument| argument.into_string().ok()).collect();

    // If printing fails too, only the exit code is left to tell.
    _ = if arguments.iter().any(|argument| argument == "--json") {
        print_as_json(message, &arguments)
    } else {
        print_as_text(message, &arguments)
    };

    // To a host, a hook's exit code of 2 means "undo that tool call".
    let is_hook = arguments.first().is_some_and(|command| command == "hook");
    if is_hook { ExitCode::SUCCESS } else { ExitCode::from(ERROR) }
}

fn print_as_json(message: &str, arguments: &[String]) -> Result<()> {
    match arguments.iter().find_map(|argument| operation_of_command(argument)) {
        Some(operation) => print_json(&Answer::error(operation, message)),
        None => print_json(&json!({"status": "error", "notes": [message]})),
    }
}

fn print_as_text(message: &str, arguments: &[String]) -> Result<()> {
    // With no arguments, the message is the help.
    let prefix = if arguments.is_empty() { "" } else { "error: " };
    let lines: Vec<String> = message.lines().map(printable).collect();

    writeln!(io::stderr(), "{prefix}{}", lines.join("\n"))?;
    Ok(())
}
