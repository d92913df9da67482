//! A subcommand for each of the engine's operations, so that a new one needs no change here.

use asklsp_engine::{ArgumentKind, Operation};
use clap::{
    Arg, ArgAction, ArgMatches, Command, Error, FromArgMatches, Subcommand, ValueHint,
    error::ErrorKind,
};

pub const QUERY_HELP: &str = "\
A TARGET is name, Type.method, path:name, path:line, path:line:name or path:line:column.
Lines and columns count from 1.

Exit codes: 0, results; 1, certainly none; 2, an error, an ambiguous name, or nothing found
without being sure. For check: 0, certainly no errors; 1, errors; 2, could not tell.";

const ARGUMENTS_ID: &str = "arguments";

pub struct QueryCommand {
    pub operation: Operation,
    pub arguments: Vec<String>,
}

impl Subcommand for QueryCommand {
    fn augment_subcommands(parent: Command) -> Command {
        parent.subcommands(Operation::ALL.iter().copied().map(subcommand))
    }

    fn augment_subcommands_for_update(parent: Command) -> Command {
        Self::augment_subcommands(parent)
    }

    fn has_subcommand(name: &str) -> bool {
        operation_of_command(name).is_some()
    }
}

impl FromArgMatches for QueryCommand {
    fn from_arg_matches(parent: &ArgMatches) -> Result<Self, Error> {
        let Some((name, matches)) = parent.subcommand() else {
            return Err(Error::new(ErrorKind::MissingSubcommand));
        };
        let Some(operation) = operation_of_command(name) else {
            return Err(Error::new(ErrorKind::InvalidSubcommand));
        };

        let arguments = matches.get_many(ARGUMENTS_ID).unwrap_or_default().cloned().collect();
        Ok(QueryCommand { operation, arguments })
    }

    fn update_from_arg_matches(&mut self, parent: &ArgMatches) -> Result<(), Error> {
        *self = Self::from_arg_matches(parent)?;
        Ok(())
    }
}

pub fn operation_of_command(name: &str) -> Option<Operation> {
    Operation::ALL.iter().copied().find(|operation| operation.command() == name)
}

fn subcommand(operation: Operation) -> Command {
    Command::new(operation.command())
        .about(operation.about())
        .arg(arguments(operation))
        .after_help(QUERY_HELP)
}

fn arguments(operation: Operation) -> Arg {
    // None is required here, so that the engine refuses a missing one and audits the refusal.
    let arg = Arg::new(ARGUMENTS_ID).num_args(0..).action(ArgAction::Append);

    match operation.argument_kind() {
        ArgumentKind::Target => arg.value_name("TARGET").help("One or more targets"),
        ArgumentKind::TwoTargets => arg.value_names(["FROM", "TO"]).help("Two targets"),
        ArgumentKind::Words => {
            arg.value_name("WORDS").help("A question, an error message or a few names")
        }
        ArgumentKind::TargetAndName => {
            arg.value_names(["TARGET", "NEW"]).help("A target and its new name")
        }
        ArgumentKind::PathAndDestination => arg
            .value_names(["FILE", "DEST"])
            .value_hint(ValueHint::AnyPath)
            .help("A file or folder, and its new path"),
        ArgumentKind::Path | ArgumentKind::Paths => {
            arg.value_name("PATH").value_hint(ValueHint::AnyPath).help("Files or folders")
        }
        ArgumentKind::Pattern => {
            arg.value_name("QUERY").help("A name, its start, its humps or any part")
        }
        ArgumentKind::Revision => {
            arg.value_name("REV").help("The commit to compare with [default: HEAD]")
        }
    }
}
