//! Which workspace an agent is in, which need not be the one that its host started us in.

use std::path::{Path, PathBuf};

use asklsp_engine::{Caller, Home, Query, Redirect};

use super::agent_folder::AgentFolder;

pub(super) struct Whereabouts {
    started_in: PathBuf,
    home: Home,
    agent_folder: AgentFolder,
    /// With no project to go by, the one that a call last named a path in.
    last_named: Option<PathBuf>,
    /// Where the agent takes paths to start.
    last_told: PathBuf,
}

impl Whereabouts {
    pub fn new(started_in: PathBuf, home: Home) -> Whereabouts {
        Whereabouts {
            last_told: started_in.clone(),
            started_in,
            agent_folder: AgentFolder::listen(&home),
            home,
            last_named: None,
        }
    }

    /// The workspace, by the host's `roots`, its hook, and the query's path. It is always one of
    /// those roots or the folder that we started in, inside one, or a work tree of one.
    pub fn follow(
        &mut self,
        roots: &[PathBuf],
        query: Option<&mut Query>,
        caller: &mut Caller,
    ) -> PathBuf {
        let is_listed = roots.is_empty() || roots.contains(&self.started_in);
        let opened = if is_listed { &self.started_in } else { &roots[0] };

        // A host lists any folder that the agent may read, such as one of notes.
        let repositories =
            roots.iter().filter(|root| *root != opened && root.join(".git").exists());
        caller.roots.extend(repositories.filter(|root| is_project(root)).cloned());

        let by_hook = self.agent_folder.last();
        let by_hook =
            by_hook.and_then(|folder| Redirect::root_for(opened, &folder, &self.home, caller));
        let root = by_hook.unwrap_or_else(|| opened.clone());
        if is_project(&root) {
            return root;
        }

        if let Some(query) = query
            && let Some(redirect) = Redirect::of(&root, query, &self.home, caller)
        {
            self.last_named = Some(redirect.root().to_owned());
            query.arguments = redirect.query.arguments;
        }
        self.last_named.clone().unwrap_or(root)
    }

    /// For when the agent may not know where we are.
    pub fn tell_again(&mut self) {
        self.last_told.clear();
    }

    /// A note for an answer from `root`, if the last was from elsewhere.
    pub fn news_of(&mut self, root: &Path) -> Option<String> {
        let has_moved = std::mem::replace(&mut self.last_told, root.to_owned()) != root;
        has_moved.then(|| format!("Paths now start at {}.", root.display()))
    }
}

/// Some hosts start in the home folder or at the top of the disk.
pub(super) fn is_project(root: &Path) -> bool {
    root.parent().is_some() && std::env::home_dir().as_deref() != Some(root)
}
