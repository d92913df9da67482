//! A host, and the plan that sets it up in a project.

use std::path::{Path, PathBuf};

use crate::change::Change;
use crate::entry::{Entry, State};
use crate::error::Error;
use crate::event::HookFormat;
use crate::table::HOSTS;

/// A program that runs a coding agent, such as Claude Code.
#[derive(Debug)]
pub struct Host {
    pub(crate) name: &'static str,
    /// How its MCP `clientInfo.name` starts, in lower case.
    pub(crate) mcp_clients: &'static [&'static str],
    pub(crate) files: &'static [File],
    pub(crate) hook_format: HookFormat,
    pub(crate) next_step: &'static str,
}

/// An entry and the file that it belongs in.
#[derive(Debug)]
pub(crate) struct File {
    /// The names that the host reads. The first that exists gets the entry, else the first.
    pub paths: &'static [&'static str],
    pub entry: Entry,
}

/// One of the paths of a [`File`], as it was found.
struct Candidate {
    /// The index of its change in the plan.
    index: usize,
    state: State,
}

/// What to do with a project's set-up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Register the MCP server and the hook, where they are missing.
    Add,
    /// Take out what [`Action::Add`] put in.
    Remove,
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

    /// One sentence on what the user must still do after [`Action::Add`].
    pub fn next_step(&self) -> &'static str {
        self.next_step
    }

    /// The changes that `action` needs in the project at `root`, one for each file. Only reads.
    ///
    /// Neither action touches an entry that is [customised](Host::customised).
    ///
    /// # Errors
    ///
    /// One file that cannot be read or parsed, or that needs a change and lies outside the
    /// project, refuses the whole plan.
    pub fn plan(&self, root: &Path, action: Action) -> Result<Vec<Change>, Error> {
        // Every file is read before any edit. Otherwise a hook that was just added would pass
        // for the user's version of the next one.
        let mut changes = Vec::new();
        let mut found = Vec::new();
        for file in self.files {
            found.push(file.candidates(root, &mut changes)?);
        }

        for (file, candidates) in self.files.iter().zip(found) {
            match action {
                Action::Add => file.add_entry(&candidates, &mut changes)?,
                Action::Remove => file.remove_entry(&candidates, &mut changes)?,
            }
        }
        changes.retain(Change::differs);

        // A link that leads out of the project refuses the plan before any of it is applied.
        for change in &changes {
            change.destination()?;
        }
        Ok(changes)
    }

    /// The files whose asklsp entry is not the one that [`Action::Add`] writes.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or parsed.
    pub fn customised(&self, root: &Path) -> Result<Vec<PathBuf>, Error> {
        let mut changes = Vec::new();
        let mut paths = Vec::new();
        for file in self.files {
            for candidate in file.candidates(root, &mut changes)? {
                if candidate.state == State::Customised {
                    paths.push(changes[candidate.index].path.clone());
                }
            }
        }
        paths.dedup();
        Ok(paths)
    }
}

impl PartialEq for Host {
    fn eq(&self, other: &Host) -> bool {
        self.name == other.name
    }
}

impl Eq for Host {}

impl File {
    /// Reads the entry's state at each of the paths.
    fn candidates(&self, root: &Path, changes: &mut Vec<Change>) -> Result<Vec<Candidate>, Error> {
        let mut candidates = Vec::new();
        for relative in self.paths {
            let index = find_or_open(changes, root, root.join(relative))?;
            let state = changes[index].inspect(|text| self.entry.state(text))?;
            candidates.push(Candidate { index, state });
        }
        Ok(candidates)
    }

    fn add_entry(&self, candidates: &[Candidate], changes: &mut [Change]) -> Result<(), Error> {
        if candidates.iter().any(|candidate| candidate.state != State::Absent) {
            return Ok(());
        }
        let existing = candidates.iter().find(|candidate| changes[candidate.index].existed());
        let chosen = existing.unwrap_or(&candidates[0]);
        changes[chosen.index].edit(|text| self.entry.add(text))
    }

    fn remove_entry(&self, candidates: &[Candidate], changes: &mut [Change]) -> Result<(), Error> {
        for candidate in candidates.iter().filter(|candidate| candidate.state == State::Ours) {
            let change = &mut changes[candidate.index];
            change.edit(|text| self.entry.remove(text))?;
            change.delete_if(|text| self.entry.is_blank(text));
        }
        Ok(())
    }
}

/// The index of the change to `path`. Entries that share a file share its change.
fn find_or_open(changes: &mut Vec<Change>, root: &Path, path: PathBuf) -> Result<usize, Error> {
    if let Some(index) = changes.iter().position(|change| change.path == path) {
        return Ok(index);
    }
    changes.push(Change::open(root, path)?);
    Ok(changes.len() - 1)
}
