//! Gets a call performed: by the workspace's daemon if there can be one, else in this process.

use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
};

use asklsp_engine::{Answer, Caller, Conversation, Home, Query, Redirect, Workspace};
use tokio::sync::Mutex;
use tracing::{Instrument, debug_span};

use crate::{
    call::{Call, Reply},
    daemon::{self, Endpoint},
};

/// Where calls are to be performed.
#[derive(Clone, Copy)]
pub enum Mode {
    /// In the daemon, or in this process if there can be none.
    PreferDaemon,
    InProcess,
}

pub struct WorkspaceClient {
    pub root: PathBuf,
    pub home: Home,
    mode: Mode,
    program: Option<&'static Path>,
    /// The workspaces that are open in this process, by root.
    workspaces: Mutex<HashMap<PathBuf, Workspace>>,
}

pub struct QueryReply {
    pub answer: Answer,
    /// The problems that the conversation, if there was one, had not been told of.
    pub new_problems: Option<Answer>,
}

impl WorkspaceClient {
    pub fn new(root: PathBuf, home: Home, mode: Mode) -> WorkspaceClient {
        let program = daemon::program();
        WorkspaceClient { root, home, mode, program, workspaces: Mutex::default() }
    }

    /// Answers a query in the workspace at `root`. One about another work tree goes to that tree's
    /// daemon.
    pub async fn query(
        &self,
        root: &Path,
        query: Query,
        conversation: Option<Conversation>,
        caller: &Caller,
    ) -> QueryReply {
        let Some(redirect) = Redirect::of(root, &query, &self.home, caller) else {
            return self.query_at(root, query, conversation, caller).await;
        };

        let reply =
            self.query_at(redirect.root(), redirect.query.clone(), conversation, caller).await;
        QueryReply {
            answer: redirect.bring_back(reply.answer),
            new_problems: reply.new_problems.map(|problems| redirect.bring_back(problems)),
        }
    }

    pub async fn call(&self, call: &Call, caller: &Caller) -> io::Result<Reply> {
        self.call_at(&self.root, call, caller).await
    }

    /// Where this workspace's daemon listens, if it has one.
    pub fn endpoint(&self) -> Endpoint {
        Endpoint::of(&self.home, &self.root)
    }

    /// Opens the workspace in this process, whatever the mode.
    pub async fn local_workspace(&self) -> io::Result<Workspace> {
        self.local_workspace_at(&self.root).await
    }

    /// Stops the servers that were started in this process.
    pub async fn shutdown(&self) {
        let mut workspaces = self.workspaces.lock().await;
        for (_, workspace) in workspaces.drain() {
            workspace.shutdown().await;
        }
    }

    async fn query_at(
        &self,
        root: &Path,
        query: Query,
        conversation: Option<Conversation>,
        caller: &Caller,
    ) -> QueryReply {
        let operation = query.operation;
        if !root.is_dir() {
            let answer =
                Answer::error(operation, format!("the workspace {} is gone", root.display()));
            return QueryReply { answer, new_problems: None };
        }
        let call = Call::Query { query: Box::new(query), conversation };

        let message = match self.call_at(root, &call, caller).await {
            Ok(Reply { answer: Some(answer), new_problems, .. }) => {
                return QueryReply { answer, new_problems };
            }
            Ok(_) => "the daemon gave no answer".to_owned(),
            Err(error) => format!("cannot open {}: {error}", root.display()),
        };
        QueryReply { answer: Answer::error(operation, message), new_problems: None }
    }

    pub async fn call_at(&self, root: &Path, call: &Call, caller: &Caller) -> io::Result<Reply> {
        let span = debug_span!("call", root = %root.display(), "{call}");
        self.route(root, call, caller).instrument(span).await
    }

    async fn route(&self, root: &Path, call: &Call, caller: &Caller) -> io::Result<Reply> {
        match (self.mode, self.program) {
            (Mode::InProcess, _) => tracing::debug!("running in process: --no-daemon was given"),
            (Mode::PreferDaemon, None) => {
                tracing::warn!("running in process: cannot find this executable");
            }
            (Mode::PreferDaemon, Some(program)) => {
                let endpoint = Endpoint::of(&self.home, root);
                match daemon::call(&endpoint, program, root, call, caller).await {
                    Ok(reply) => return Ok(reply),
                    Err(error) => {
                        tracing::warn!("running in process: cannot use the daemon: {error}");
                    }
                }
            }
        }

        let workspace = self.local_workspace_at(root).await?;
        // Boxed, since the future is large and most calls never get here.
        Ok(Box::pin(call.perform(&workspace, caller)).await)
    }

    async fn local_workspace_at(&self, root: &Path) -> io::Result<Workspace> {
        let mut workspaces = self.workspaces.lock().await;
        if let Some(workspace) = workspaces.get(root) {
            return Ok(workspace.clone());
        }

        let workspace = open_workspace(root.to_owned(), self.home.clone()).await?;
        workspaces.insert(root.to_owned(), workspace.clone());
        Ok(workspace)
    }
}

/// Opening waits for any process that is deleting the workspace's cache, so it gets a thread.
async fn open_workspace(root: PathBuf, home: Home) -> io::Result<Workspace> {
    tokio::task::spawn_blocking(move || Workspace::with_home(root, home)).await?
}
