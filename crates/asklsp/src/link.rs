//! Gets a call performed: by the workspace's daemon if there can be one, else in this process.

use std::{
    collections::HashMap,
    io,
    path::{Path, PathBuf},
};

use asklsp_engine::{Answer, Caller, Detour, Home, Listener, Query, Workspace};
use tokio::sync::Mutex;

use crate::{
    call::{Call, Reply},
    daemon::Endpoint,
};

pub struct Link {
    pub root: PathBuf,
    pub home: Home,
    /// This executable, unless the daemon is not to be used.
    program: Option<PathBuf>,
    in_process: Mutex<HashMap<PathBuf, Workspace>>,
}

impl Link {
    pub fn new(root: PathBuf, home: Home, use_daemon: bool) -> Link {
        // Taken now, since the path is lost once an upgrade replaces the file.
        let program = std::env::current_exe().ok().filter(|_| use_daemon);
        Link { root, home, program, in_process: Mutex::default() }
    }

    /// The answer, and any new problems that `listener` has not been told of.
    pub async fn ask(
        &self,
        query: Query,
        listener: Option<Listener>,
        caller: &Caller,
    ) -> (Answer, Option<Answer>) {
        let (operation, detour) = (query.operation, Detour::of(&self.root, &query));
        let (root, query) =
            detour.as_ref().map_or((&self.root, query), |it| (&it.root, it.query.clone()));
        let reply = match self.call_at(root, &Call::Ask(query.into(), listener), caller).await {
            Ok(reply) => reply,
            Err(error) => {
                return (
                    Answer::error(operation, format!("cannot open {}: {error}", root.display())),
                    None,
                );
            }
        };
        let answer =
            reply.answer.unwrap_or_else(|| Answer::error(operation, "the daemon gave no answer"));
        match detour {
            Some(detour) => (detour.bring_back(answer), reply.news.map(|it| detour.bring_back(it))),
            None => (answer, reply.news),
        }
    }

    pub async fn call(&self, call: &Call, caller: &Caller) -> io::Result<Reply> {
        self.call_at(&self.root, call, caller).await
    }

    /// `None` if no daemon is running; none is started.
    pub async fn call_if_running(&self, call: &Call, caller: &Caller) -> Option<Reply> {
        Endpoint::of(&self.home, &self.root).call_if_running(call, caller).await
    }

    async fn call_at(&self, root: &Path, call: &Call, caller: &Caller) -> io::Result<Reply> {
        if let Some(program) = &self.program
            && let Ok(reply) =
                Endpoint::of(&self.home, root).call(program, root, call, caller).await
        {
            return Ok(reply);
        }
        Ok(Box::pin(call.perform(&self.workspace(root).await?, caller)).await)
    }

    /// The workspace in this process.
    pub async fn workspace(&self, root: &Path) -> io::Result<Workspace> {
        let mut open = self.in_process.lock().await;
        if !open.contains_key(root) {
            open.insert(root.to_owned(), Workspace::with_home(root, self.home.clone())?);
        }
        Ok(open[root].clone())
    }

    pub async fn close(&self) {
        for (_, workspace) in self.in_process.lock().await.drain() {
            workspace.shutdown().await;
        }
    }
}
