//! Where hosts keep their files, in a project and for its user.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::host::Host;
use crate::plan::Draft;

/// Whose files are meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The project's.
    Project,
    /// The user's own, which count in every project.
    User,
}

/// A project, and the user who works in it.
#[derive(Clone, Debug, Default)]
pub struct Places {
    /// The project's top folder.
    pub project: PathBuf,
    /// The user's home folder.
    pub home: PathBuf,
    /// The user's environment variables.
    pub env: BTreeMap<String, String>,
}

/// Paths for each scope. As in a shell, a user's starts with `~` or `${VARIABLE:-~/default}`.
#[derive(Debug)]
pub(crate) struct Paths {
    pub project: &'static [&'static str],
    pub user: &'static [&'static str],
}

impl Paths {
    pub fn of(&self, scope: Scope) -> &'static [&'static str] {
        match scope {
            Scope::Project => self.project,
            Scope::User => self.user,
        }
    }
}

impl Places {
    /// The hosts that have left files in any of these scopes, or are set up there.
    pub fn hosts_in_use(&self, scopes: &[Scope]) -> Vec<&'static Host> {
        let is_in_use = |host: &&Host| {
            let mut signs = scopes.iter().flat_map(|scope| host.signs.of(*scope));
            signs.any(|sign| self.expand(sign).exists())
                || scopes
                    .iter()
                    .any(|scope| Draft::new(self, *scope).is_set_up(host).unwrap_or(false))
        };
        Host::all().iter().filter(is_in_use).collect()
    }

    pub(crate) fn expand(&self, path: &str) -> PathBuf {
        if let Some((choice, below)) =
            path.strip_prefix("${").and_then(|rest| rest.split_once("}/"))
            && let Some((variable, default)) = choice.split_once(":-")
        {
            let value = self.env.get(variable).filter(|value| !value.is_empty());
            return value.map_or_else(|| self.expand(default), PathBuf::from).join(below);
        }

        match path.strip_prefix('~') {
            Some(below) => self.home.join(below.trim_start_matches('/')),
            None => self.project.join(path),
        }
    }
}
