//! Whether a host is set up, and can start what its files name. Nothing is run to find out,
//! since a project's files may name any program.

use serde::Serialize;

use crate::entry::State;
use crate::error::Error;
use crate::host::Host;
use crate::places::{Places, Scope};
use crate::plan::{Action, Draft};
use crate::program::Program;

/// How a host is set up.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Health {
    /// The host's [name](Host::name).
    pub host: &'static str,
    /// Whether the project's files or the user's have asklsp's server.
    pub is_set_up: bool,
    /// Whether its files cannot be read, or name a program that is not there.
    pub is_broken: bool,
    /// What is amiss, with the remedy.
    pub notes: Vec<String>,
}

impl Places {
    /// Looks at the project's files for a host, and at the user's.
    pub fn health(&self, host: &Host, program: &Program) -> Health {
        let mut health =
            Health { host: host.name, is_set_up: false, is_broken: false, notes: Vec::new() };

        for scope in [Scope::Project, Scope::User] {
            if let Err(error) = self.examine(host, scope, program, &mut health) {
                health.is_broken = true;
                health.notes.push(error.to_string());
            }
        }

        if !health.is_set_up && !health.is_broken {
            health.notes.push(format!("`asklsp init {}` sets it up.", host.name));
        }
        health
    }

    fn examine(
        &self,
        host: &Host,
        scope: Scope,
        program: &Program,
        health: &mut Health,
    ) -> Result<(), Error> {
        let mut draft = Draft::new(self, scope);
        if draft.candidates(&host.files[0])?.iter().all(|each| each.state == State::Absent) {
            return Ok(());
        }
        health.is_set_up = true;

        let flag = if scope == Scope::User { " --global" } else { "" };
        let remedy = format!("Run `asklsp init {}{flag}`.", host.name);
        if let Some(command) = self.missing_command(host, &mut draft)? {
            health.is_broken = true;
            health.notes.push(format!(
                "It cannot start `{command}`. {remedy} If you edited the entry, mend it yourself."
            ));
            return Ok(());
        }

        let plan = self.plan(&[host], scope, Action::Add(program))?;
        let names: Vec<_> = plan.changes.iter().map(|change| change.name()).collect();
        if !names.is_empty() {
            health.notes.push(format!("Out of date: {}. {remedy}", names.join(", ")));
        }
        Ok(())
    }

    fn missing_command(&self, host: &Host, draft: &mut Draft) -> Result<Option<String>, Error> {
        for file in host.files {
            for candidate in draft.candidates(file)? {
                let command = match &candidate.state {
                    State::Absent => None,
                    State::Ours(ours) => ours.command.clone(),
                    // Only the host knows what its variables stand for.
                    State::Customised => draft
                        .command_of(&file.entry, &candidate)?
                        .filter(|command| !command.contains(['$', '{', '~'])),
                };
                let path = self.env.get("PATH");
                if command
                    .as_ref()
                    .is_some_and(|own| which::which_in(own, path, &self.project).is_err())
                {
                    return Ok(command);
                }
            }
        }
        Ok(None)
    }
}
