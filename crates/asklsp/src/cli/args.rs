//! The commands and their arguments. The doc comments here are the help.

use asklsp_hosts::Host;
use clap::{
    Args, Parser, Subcommand,
    builder::{PossibleValuesParser, TypedValueParser},
};
use clap_complete::Shell;

use super::{
    Options,
    query_command::{QUERY_HELP, QueryCommand},
};

#[derive(Parser)]
#[command(name = "asklsp", version, about, after_help = QUERY_HELP)]
pub struct Cli {
    #[command(flatten)]
    pub options: Options,

    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    #[command(flatten)]
    Query(QueryCommand),

    /// Serve MCP on standard input and output
    Mcp,

    /// Read a host's after-tool event, and print the new problems
    Hook,

    /// Set up agent hosts; by default, those that this project or user has
    Init(InitArgs),

    /// Show the daemon and its servers
    Status,

    /// Try the server of each language here, look at each host, and say how to mend them
    Doctor,

    /// Install pinned servers; by default, those that this workspace lacks
    Install {
        #[arg(value_name = "LANGUAGE or SERVER", num_args = 0..)]
        names: Vec<String>,
    },

    /// Let servers run this checkout's code
    Trust {
        /// End the trust
        #[arg(long)]
        revoke: bool,

        /// List the trusted checkouts
        #[arg(long, conflicts_with = "revoke")]
        list: bool,
    },

    /// Stop this workspace's servers, so that they start afresh
    Restart,

    /// Stop this workspace's daemon
    Stop {
        /// Stop every daemon
        #[arg(long)]
        all: bool,
    },

    /// Print this workspace's audit log
    Log,

    /// Show the cache's size
    Cache {
        /// Stop every daemon, and empty it
        #[arg(long)]
        clear: bool,
    },

    /// Print completions for a shell
    Completions { shell: Shell },

    /// Print the manual page
    Man,

    // Only clients run this.
    #[command(hide = true)]
    Daemon,
}

#[derive(Args)]
pub struct InitArgs {
    #[arg(value_name = "HOST", value_parser = host_parser())]
    pub hosts: Vec<&'static Host>,

    /// Change your own files, for every project, instead of this project's
    #[arg(long)]
    pub global: bool,

    /// Also install the servers that this workspace lacks
    #[arg(long, conflicts_with_all = ["dry_run", "remove"])]
    pub install: bool,

    /// Print the changes, and make none
    #[arg(long)]
    pub dry_run: bool,

    /// Take asklsp out again
    #[arg(long)]
    pub remove: bool,
}

fn host_parser() -> impl TypedValueParser<Value = &'static Host> {
    let names = Host::all().iter().map(Host::name);
    PossibleValuesParser::new(names).try_map(|name| Host::named(&name).ok_or("unknown host"))
}
