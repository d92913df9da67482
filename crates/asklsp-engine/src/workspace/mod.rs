//! The way in: a folder, its files and its servers.

mod ask;
mod doctor;
mod further_roots;
mod install;
mod languages_table;
mod new_problems;
mod redirect;
mod session;
mod state;
mod status;
pub mod trust;

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use serde_json::Value;
use tokio::sync::broadcast;

use self::state::State;
pub use self::{
    doctor::Finding,
    languages_table::languages_table,
    new_problems::{Conversation, Problems},
    redirect::Redirect,
    status::WorkspaceStatus,
};
use crate::{
    api::{Answer, Caller, Query, tool},
    config::Settings,
    files,
    render::Style,
    servers::Event,
    storage::{disk, home::Home},
};

/// The name under which a program that gives none is audited.
const LIBRARY: &str = "library";

/// A workspace, with the servers that questions about it have started. Clones share them.
/// Call [`Workspace::shutdown`] to stop them politely; they die with the process anyway.
#[derive(Clone)]
pub struct Workspace(Arc<State>);

/// The workspace for someone in `folder`: the enclosing git work tree. Outside git, and in a project
/// that the tree ignores, it is the folder itself.
pub fn enclosing_root(folder: &Path) -> io::Result<PathBuf> {
    Ok(files::enclosing_root(&disk::real_path(folder)?).into())
}

impl Workspace {
    /// Opens a folder with the user's own settings. No file of it is read yet, and no server started.
    pub fn open(root: impl AsRef<Path>) -> io::Result<Workspace> {
        Workspace::with_home(root, Home::from_env()?)
    }

    /// Opens a folder with the settings, state and cache in `home`.
    pub fn with_home(root: impl AsRef<Path>, home: Home) -> io::Result<Workspace> {
        Ok(Workspace(Arc::new(State::open(root.as_ref(), home)?)))
    }

    /// Its folder, absolute and with no symlink in it.
    pub fn root(&self) -> &Path {
        self.0.origin.as_std_path()
    }

    /// Answers a query. Failures are answers too. Dropping the future cancels the query.
    pub async fn ask(&self, query: &Query) -> Answer {
        self.ask_as(query, &Caller::named(LIBRARY)).await
    }

    /// Answers a query for someone with their own name and environment.
    pub async fn ask_as(&self, query: &Query, caller: &Caller) -> Answer {
        let query = query.clone();
        let caller = caller.clone();
        self.0
            .run(async move |state| redirect::ask_the_right_tree(state, &query, &caller).await)
            .await
    }

    /// Like [`Workspace::ask_as`], for a caller who has followed any [`Redirect`] already.
    pub async fn ask_here(&self, query: &Query, caller: &Caller) -> Answer {
        let query = query.clone();
        let caller = caller.clone();
        self.0
            .run(async move |state| ask::ask_with_further_roots(state, &query, &caller).await)
            .await
    }

    /// Answers a model's call of the [tool](crate::tool), given the call's arguments.
    pub async fn call_tool(&self, arguments: &Value) -> tool::Reply {
        let queries = match tool::queries(arguments) {
            Ok(queries) => queries,
            Err(refusal) => return refusal,
        };

        let mut replies = Vec::new();
        for query in &queries {
            let style = Style::default().for_one_of(&queries);
            let query = query.clone().max_chars(style.max_chars);
            replies.push(self.ask(&query).await.to_tool_reply(None, style));
        }
        tool::Reply::joined(replies)
    }

    /// Subscribes to what happens to its servers.
    pub fn events(&self) -> broadcast::Receiver<Event> {
        self.0.pool.events.subscribe()
    }

    /// How long it may go unasked before its servers stop, as configured at the last query.
    pub fn idle_timeout(&self) -> Duration {
        match self.0.last_config() {
            Some(config) => config.settings.idle_timeout,
            None => Settings::default().idle_timeout,
        }
    }

    /// Stops its servers, and forgets their crashes. The next query starts them afresh.
    pub async fn restart(&self) {
        self.0.stop_servers().await;
    }

    /// Stops all that it started, and keeps the cache within its limit. Any clone goes on
    /// working: its next query, or one that is running, starts the servers again.
    pub async fn shutdown(self) {
        self.0.stop_servers().await;
        self.0.release_cache().await;
    }
}
