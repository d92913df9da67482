//! The way in: a folder, its files and its servers.

use std::{
    collections::{HashMap, VecDeque},
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::sync::broadcast;
use tokio_util::sync::CancellationToken;

use crate::{
    Answer, Caller, Detour, Event, Home, Query, ServerStatus, blocking,
    check::Baselines,
    config::Config,
    files::Files,
    git,
    history::History,
    news::News,
    servers::{Pool, Probes, measure_memory},
    setup::cache::CacheLease,
};

/// A workspace, with the servers that questions about it have started. Clones share them.
/// Call [`Workspace::shutdown`] to stop them politely; they die with the process anyway.
#[derive(Clone)]
pub struct Workspace(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub home: Home,
    pub files: Arc<Files>,
    /// The whole work tree that holds the workspace.
    pub checkout: PathBuf,
    pub pool: Pool,
    pub probes: Probes,
    pub history: History,
    pub baselines: Baselines,
    /// Held by a running checker, so that abandoned ones do not queue up.
    pub checker_turn: Arc<tokio::sync::Mutex<()>>,
    pub news: News,
    pub stopping: CancellationToken,
    config: Mutex<Option<Arc<Config>>>,
    neighbours: Mutex<HashMap<PathBuf, Workspace>>,
    cache: CacheLease,
}

/// How a workspace stands.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WorkspaceStatus {
    /// Its folder.
    pub root: PathBuf,
    /// Whether its own code may be run.
    pub trusted: bool,
    /// Whether the kernel keeps servers from writing in it.
    pub read_only_enforced: bool,
    /// Whether changes are watched for, rather than found by a sweep at each query.
    pub watching: bool,
    /// The resident memory of this process.
    pub rss_bytes: u64,
    /// Its servers.
    pub servers: Vec<ServerStatus>,
    /// The latest events of its servers, oldest first.
    pub events: VecDeque<Event>,
    /// Mistakes in its configuration.
    pub mistakes: Vec<String>,
}

/// The workspace for someone in `folder`: the enclosing git work tree, else the folder itself.
pub fn enclosing_root(folder: &Path) -> io::Result<PathBuf> {
    let folder = dunce::canonicalize(folder)?;
    Ok(git::work_tree_of(&folder).unwrap_or(&folder).to_owned())
}

impl Workspace {
    /// Opens a folder with the user's own settings. Nothing is read or started yet.
    pub fn open(root: impl AsRef<Path>) -> io::Result<Workspace> {
        Workspace::with_home(root, Home::from_env()?)
    }

    /// Opens a folder with the settings, state and cache in `home`.
    pub fn with_home(root: impl AsRef<Path>, home: Home) -> io::Result<Workspace> {
        let root = dunce::canonicalize(root)?;
        if !root.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }
        let (home, cache) = CacheLease::take(home, &root)?;
        Ok(Workspace(Arc::new(Shared {
            checkout: git::work_tree_of(&root).unwrap_or(&root).to_owned(),
            files: Arc::new(Files::new(root, home.folders())),
            home,
            pool: Pool::default(),
            probes: Probes::default(),
            history: History::default(),
            baselines: Baselines::default(),
            checker_turn: Arc::default(),
            news: News::default(),
            stopping: CancellationToken::new(),
            config: Mutex::default(),
            neighbours: Mutex::default(),
            cache,
        })))
    }

    /// Its folder, absolute and with no symlink in it.
    pub fn root(&self) -> &Path {
        &self.0.files.root
    }

    /// Answers a query. Failures are answers too. Dropping the future cancels the query.
    pub async fn ask(&self, query: &Query) -> Answer {
        self.ask_as(query, &Caller::named("library")).await
    }

    /// Answers a query for someone with their own name and environment.
    pub async fn ask_as(&self, query: &Query, caller: &Caller) -> Answer {
        let Some(detour) = Detour::of(self.root(), query) else {
            return self.0.ask(query, caller, true).await;
        };
        let known = self.0.neighbours.lock().get(&detour.root).cloned();
        let neighbour = match known
            .map_or_else(|| Workspace::with_home(&detour.root, self.0.home.clone()), Ok)
        {
            Ok(opened) => {
                self.0.neighbours.lock().entry(detour.root.clone()).or_insert(opened).clone()
            }
            Err(error) => {
                return Answer::error(
                    query.operation,
                    format!("{}: {error}", detour.root.display()),
                );
            }
        };
        detour.bring_back(neighbour.0.ask(&detour.query, caller, true).await)
    }

    /// Subscribes to what happens to its servers.
    pub fn events(&self) -> broadcast::Receiver<Event> {
        self.0.pool.events.subscribe()
    }

    /// How it stands. This starts nothing.
    pub async fn status(&self, caller: &Caller) -> WorkspaceStatus {
        let (config, mut servers) = (self.0.config(caller), self.0.pool.statuses());
        let (rss_bytes, servers) = blocking(move || (measure_memory(&mut servers), servers)).await;
        WorkspaceStatus {
            root: self.root().to_owned(),
            trusted: config.trusted,
            read_only_enforced: asklsp_client::process::is_enforced(),
            watching: self.0.files.is_watching().await,
            rss_bytes,
            servers,
            events: self.0.pool.events.recent(),
            mistakes: config.mistakes.clone(),
        }
    }

    /// How long it may go unasked before its servers stop.
    pub fn idle_timeout(&self) -> Duration {
        let known = self.0.config.lock().clone();
        known.unwrap_or_else(|| self.0.config(&Caller::named("library"))).settings.idle_timeout
    }

    /// Stops its servers, and forgets their crashes. The next query starts them afresh.
    pub async fn restart(&self) {
        self.0.news.forget();
        self.0.probes.forget();
        let neighbours: Vec<_> = self.0.neighbours.lock().drain().map(|(_, it)| it.0).collect();
        for shared in neighbours.iter().chain([&self.0]) {
            shared.pool.stop().await;
        }
    }

    /// Stops all that it started, and keeps the cache within its limit.
    pub async fn shutdown(self) {
        self.0.stopping.cancel();
        self.restart().await;
        let limit = self.0.config.lock().as_ref().map(|config| config.settings.cache_megabytes);
        if let Some(megabytes) = limit {
            blocking(move || self.0.cache.release(&self.0.home, megabytes)).await;
        }
    }
}

impl Shared {
    /// The configuration as the disk has it now.
    pub fn config(&self, caller: &Caller) -> Arc<Config> {
        let known = self.config.lock().clone();
        known.filter(|known| known.is_current(&self.home, &caller.env)).unwrap_or_else(|| {
            let config = Config::load(&self.home, &self.files.root, &caller.env);
            self.config.lock().insert(Arc::new(config)).clone()
        })
    }
}
