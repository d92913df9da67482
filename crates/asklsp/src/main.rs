//! The `asklsp` command: a CLI, an MCP server and a hook, all thin clients of one daemon.

mod call;
mod cli;
mod client;
mod daemon;
mod logging;
mod mcp;

fn main() -> std::process::ExitCode {
    cli::main()
}
