//! A host, as data.

use crate::entry::Entry;
use crate::event::HookFormat;
use crate::places::Paths;
use crate::table::HOSTS;

/// A program that runs a coding agent, such as Claude Code.
#[derive(Debug)]
pub struct Host {
    pub(crate) name: &'static str,
    /// How its MCP `clientInfo.name` starts, in lower case.
    pub(crate) mcp_clients: &'static [&'static str],
    /// Files and folders, any of which shows that it is in use.
    pub(crate) signs: Paths,
    /// The first one has the MCP server.
    pub(crate) files: &'static [File],
    /// `None` if it has no hook whose words reach the model.
    pub(crate) hook_format: Option<HookFormat>,
    pub(crate) next_step: &'static str,
}

/// An entry and the file that it belongs in.
#[derive(Debug)]
pub(crate) struct File {
    /// The names that the host reads. The first that exists gets the entry, else the last.
    pub paths: Paths,
    pub entry: Entry,
}

impl Host {
    /// Every known host, in order of name.
    pub fn all() -> &'static [Host] {
        HOSTS
    }

    /// The host with this [name](Host::name).
    pub fn named(name: &str) -> Option<&'static Host> {
        HOSTS.iter().find(|host| host.name == name)
    }

    /// The name that `asklsp init` takes.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// The host that gives this `clientInfo.name` over MCP.
    pub fn of_mcp_client(client_name: &str) -> Option<&'static Host> {
        let name = client_name.to_lowercase();
        HOSTS.iter().find(|host| host.mcp_clients.iter().any(|start| name.starts_with(start)))
    }

    /// One sentence on what the user must still do once it is set up.
    pub fn next_step(&self) -> &'static str {
        self.next_step
    }
}

impl PartialEq for Host {
    fn eq(&self, other: &Host) -> bool {
        self.name == other.name
    }
}

impl Eq for Host {}
