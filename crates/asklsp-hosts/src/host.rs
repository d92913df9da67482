//! A host, and the plan that sets it up in a project.

use std::path::{Path, PathBuf};

use crate::change::Change;
use crate::entry::{Entry, State};
use crate::error::Error;
use crate::event::Dialect;
use crate::table::HOSTS;

/// A program that runs a coding agent, such as Claude Code.
#[derive(Debug)]
pub struct Host {
    pub(crate) name: &'static str,
    /// How its MCP `clientInfo.name` starts, in lower case.
    pub(crate) mcp_clients: &'static [&'static str],
    pub(crate) files: &'static [File],
    pub(crate) dialect: Dialect,
    pub(crate) next_step: &'static str,
}

/// An entry and the file that it belongs in.
#[derive(Debug)]
pub(crate) struct File {
    /// The names that the host reads. The first that exists gets the entry, else the first.
    pub paths: &'static [&'static str],
    pub entry: Entry,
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
        let mut drafts = Vec::new();
        // All before any edit, or a hook just added would pass for the user's version of the next.
        let surveys = self.files.iter().map(|file| file.survey(root, &mut drafts));
        let surveys = surveys.collect::<Result<Vec<_>, _>>()?;
        for (file, found) in self.files.iter().zip(surveys) {
            match action {
                Action::Add if found.iter().all(|&(_, state)| state == State::Absent) => {
                    let existing = found.iter().find(|&&(index, _)| drafts[index].existed());
                    let &(index, _) = existing.unwrap_or(&found[0]);
                    drafts[index].edit(|text| file.entry.add(text))?;
                }
                Action::Add => {}
                Action::Remove => {
                    for (index, _) in found.into_iter().filter(|&(_, state)| state == State::Ours) {
                        drafts[index].edit(|text| file.entry.remove(text))?;
                        drafts[index].delete_if(|text| file.entry.is_blank(text));
                    }
                }
            }
        }
        drafts.retain(Change::differs);
        drafts.iter().try_for_each(|change| change.destination().map(drop))?;
        Ok(drafts)
    }

    /// The files whose asklsp entry is not the one that [`Action::Add`] writes.
    ///
    /// # Errors
    ///
    /// If a file cannot be read or parsed.
    pub fn customised(&self, root: &Path) -> Result<Vec<PathBuf>, Error> {
        let (mut drafts, mut paths) = (Vec::new(), Vec::new());
        for file in self.files {
            for (index, state) in file.survey(root, &mut drafts)? {
                if state == State::Customised {
                    paths.push(drafts[index].path.clone());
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
    /// For each of the paths, its index in `drafts` and the entry's state there.
    /// Entries that share a file share its draft.
    fn survey(&self, root: &Path, drafts: &mut Vec<Change>) -> Result<Vec<(usize, State)>, Error> {
        let mut found = Vec::new();
        for relative in self.paths {
            let path = root.join(relative);
            let index = drafts.iter().position(|draft| draft.path == path).unwrap_or(drafts.len());
            if index == drafts.len() {
                drafts.push(Change::open(root, path)?);
            }
            found.push((index, drafts[index].inspect(|text| self.entry.state(text))?));
        }
        Ok(found)
    }
}
