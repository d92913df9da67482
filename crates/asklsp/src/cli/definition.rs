//! The commands and their flags.

use std::{path::PathBuf, str::FromStr};

use asklsp_engine::{Kind, Operation, Severity, Takes};
use asklsp_hosts::Host;
use clap::{Arg, ArgAction, Command, ValueHint, builder::PossibleValuesParser, value_parser};

const AFTER_HELP: &str = "\
A TARGET is name, Type.method, path:name, path:line, path:line:name or path:line:column.
Lines and columns count from 1.

Exit codes: 0, results; 1, certainly none; 2, an error, an ambiguous name, or nothing found
without being sure. For check: 0, certainly no errors; 1, errors; 2, could not tell.";

fn flag(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).help(help).action(ArgAction::SetTrue)
}

fn option(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).value_name(value).help(help)
}

fn number(name: &'static str, help: &'static str) -> Arg {
    option(name, "N", help).value_parser(value_parser!(usize))
}

/// JSON has no infinity, so the daemon would never see one to refuse it.
fn seconds(text: &str) -> Result<f64, std::num::ParseFloatError> {
    text.parse().map(|seconds: f64| if seconds.is_finite() { seconds } else { 0.0 })
}

fn operation(operation: Operation) -> Command {
    // None is required here, so that the engine refuses a missing one and audits the refusal.
    let arguments = Arg::new("arguments").num_args(0..).action(ArgAction::Append);
    let arguments = match operation.takes() {
        Takes::Target => arguments.value_name("TARGET").help("One or more targets"),
        Takes::TargetAndName => {
            arguments.value_names(["TARGET", "NEW"]).help("A target and its new name")
        }
        Takes::Path | Takes::Paths => {
            arguments.value_name("PATH").value_hint(ValueHint::AnyPath).help("Files or folders")
        }
        Takes::Pattern => {
            arguments.value_name("QUERY").help("A name, its start, its humps or any part")
        }
        Takes::Revision => {
            arguments.value_name("REV").help("The commit to compare with [default: HEAD]")
        }
    };
    Command::new(operation.command()).about(operation.about()).arg(arguments).after_help(AFTER_HELP)
}

pub fn command() -> Command {
    let global = [
        flag("json", "Print the whole answer as JSON"),
        flag("quiet", "Print only the summary").short('q'),
        option("root", "DIR", "The workspace [default: the enclosing git work tree]")
            .value_parser(value_parser!(PathBuf)),
        option("timeout", "SECONDS", "Give what is known by then [default: 50]")
            .value_parser(seconds),
        number("limit", "Give at most N results"),
        number("offset", "Skip the first N results"),
        number("depth", "Follow callers or callees N levels"),
        option("path", "GLOB", "Keep only results in this file, folder or glob")
            .action(ArgAction::Append),
        flag("no-tests", "Leave out results in tests"),
        option("kind", "KIND", "Keep only symbols of this kind, such as class or method")
            .value_parser(Kind::from_str),
        option("severity", "LEVEL", "The mildest problem to report [default: warning]")
            .value_parser(Severity::from_str),
        number("max-chars", "The length of the text [default: 8000]"),
        flag("no-daemon", "Run servers in this process"),
    ];
    let hosts = PossibleValuesParser::new(Host::all().iter().map(Host::name));
    let others = [
        Command::new("mcp").about("Serve MCP on standard input and output"),
        Command::new("hook").about("Read a host's after-tool event, and print the new problems"),
        Command::new("init").about("Set up this project for an agent host").args([
            Arg::new("host").value_name("HOST").required(true).value_parser(hosts),
            flag("dry-run", "Print the changes, and make none"),
            flag("remove", "Take asklsp out again"),
        ]),
        Command::new("status").about("Show the daemon and its servers"),
        Command::new("doctor")
            .about("Try the server of each language here, and say how to mend it"),
        Command::new("install")
            .about("Install pinned servers; by default, those that this workspace lacks")
            .arg(Arg::new("names").value_name("LANGUAGE or SERVER").num_args(0..)),
        Command::new("trust").about("Let servers run this checkout's code").args([
            flag("revoke", "End the trust"),
            flag("list", "List the trusted checkouts").conflicts_with("revoke"),
        ]),
        Command::new("restart").about("Stop this workspace's servers, so that they start afresh"),
        Command::new("stop")
            .about("Stop this workspace's daemon")
            .arg(flag("all", "Stop every daemon")),
        Command::new("log").about("Print this workspace's audit log"),
        Command::new("cache")
            .about("Show the cache's size")
            .arg(flag("clear", "Stop every daemon, and empty it")),
        Command::new("completions").about("Print completions for a shell").arg(
            Arg::new("shell")
                .value_name("SHELL")
                .required(true)
                .value_parser(value_parser!(clap_complete::Shell)),
        ),
        Command::new("man").about("Print the manual page"),
        Command::new("daemon").hide(true),
    ];
    Command::new("asklsp")
        .version(env!("CARGO_PKG_VERSION"))
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .after_help(AFTER_HELP)
        .subcommand_required(true)
        .arg_required_else_help(true)
        .args(global.map(|it| it.global(true).help_heading("Common options")))
        .subcommands(Operation::ALL.iter().copied().map(operation))
        .subcommands(others)
}
