//! What a workspace keeps between queries, and the threads that queries run on.

use std::{collections::HashMap, io, path::Path, sync::Arc, time::Duration};

use camino::{Utf8Path, Utf8PathBuf};
use parking_lot::Mutex;
use tokio::{runtime::Handle, sync::Semaphore, time::timeout};
use tokio_util::sync::CancellationToken;
use tracing::{Dispatch, Instrument, Span, dispatcher};

use super::new_problems::Tracker;
use crate::{
    analysis::problems::OldProblems,
    api::Caller,
    config::Config,
    files::{Files, blocking},
    history::HistoryCache,
    servers::Pool,
    storage::{WorkspaceFolders, checkout, disk, home::Home},
};

/// Each running query has a thread, and may need a second. Tokio's pool has 512.
const MAX_RUNNING_QUERIES: u32 = 128;
/// How long a shutdown waits for the threads of cancelled queries to end.
const CANCELLATION_GRACE: Duration = Duration::from_millis(500);

pub(super) struct State {
    pub files: Arc<Files>,
    /// The whole work tree that holds the workspace.
    pub checkout: Utf8PathBuf,
    pub folders: Arc<WorkspaceFolders>,
    pub pool: Arc<Pool>,
    pub history: HistoryCache,
    pub old_problems: OldProblems,
    pub new_problems: Tracker,
    config: Mutex<Option<Arc<Config>>>,
    /// The other work trees that queries have named.
    neighbours: Mutex<HashMap<Utf8PathBuf, Arc<State>>>,
    threads: Arc<Semaphore>,
}

impl State {
    pub fn open(root: &Path, home: Home) -> io::Result<State> {
        let root = disk::real_path(root)?;
        if !root.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }

        let folders = WorkspaceFolders::open(home, &root)?;
        Ok(State {
            checkout: checkout::checkout_of(&root).to_owned(),
            files: Arc::new(Files::new(root, folders.own_folders())),
            pool: Arc::new(Pool::new(folders.memory_ledger.clone())),
            folders: Arc::new(folders),
            history: HistoryCache::default(),
            old_problems: OldProblems::default(),
            new_problems: Tracker::default(),
            config: Mutex::default(),
            neighbours: Mutex::default(),
            threads: Arc::new(Semaphore::new(MAX_RUNNING_QUERIES as usize)),
        })
    }

    /// Runs work on a thread of its own. It can then read files and git whenever it likes, and
    /// never holds up a thread of the runtime. Dropping the future cancels the work.
    pub async fn run<T: Send + 'static>(
        self: &Arc<State>,
        work: impl AsyncFnOnce(&Arc<State>) -> T + Send + 'static,
    ) -> T {
        let permit = self.threads.clone().acquire_owned().await;
        let cancelled = CancellationToken::new();
        let _cancel_on_drop = cancelled.clone().drop_guard();

        let state = self.clone();
        let runtime = Handle::current();
        let logger = dispatcher::get_default(Dispatch::clone);
        let span = Span::current();
        let finished = blocking(move || {
            let _permit = permit;
            let _logging = dispatcher::set_default(&logger);
            state.folders.hold_cache();
            runtime.block_on(async {
                // Cancelled work must not go one step further, which could start a server.
                tokio::select! {
                    biased;
                    () = cancelled.cancelled() => None,
                    result = Box::pin(work(&state)).instrument(span) => Some(result),
                }
            })
        });
        finished.await.expect("the work is cancelled only when this future is dropped")
    }

    /// The configuration as the disk has it now.
    pub fn config(&self, caller: &Caller) -> Arc<Config> {
        let home = &self.folders.home;
        if let Some(last) = self.last_config().filter(|last| last.is_current(home, &caller.env)) {
            return last;
        }

        let _span = tracing::debug_span!("load the configuration");
        let config = Arc::new(Config::load(home, &self.files.root, &caller.env));
        self.config.lock().insert(config).clone()
    }

    pub fn last_config(&self) -> Option<Arc<Config>> {
        self.config.lock().clone()
    }

    pub fn neighbour(&self, root: &Utf8Path) -> io::Result<Arc<State>> {
        if let Some(known) = self.neighbours.lock().get(root) {
            return Ok(known.clone());
        }
        let opened = Arc::new(State::open(root.as_std_path(), self.folders.home.clone())?);
        Ok(self.neighbours.lock().entry(root.to_owned()).or_insert(opened).clone())
    }

    pub async fn stop_servers(&self) {
        self.new_problems.forget_check();

        let neighbours = std::mem::take(&mut *self.neighbours.lock());
        for neighbour in neighbours.into_values() {
            neighbour.pool.stop().await;
        }
        self.pool.stop().await;
    }

    /// While a clone's query is running, the cache stays as it is.
    pub async fn release_cache(&self) {
        let all_threads = self.threads.clone().acquire_many_owned(MAX_RUNNING_QUERIES);
        let Ok(all_threads) = timeout(CANCELLATION_GRACE, all_threads).await else { return };
        // A query that was just ending may have started a server.
        self.pool.stop().await;
        let Some(config) = self.last_config() else { return };

        let folders = self.folders.clone();
        let released = blocking(move || {
            let _all_threads = all_threads;
            folders.release_cache(config.settings.cache_megabytes)
        });
        if let Err(error) = released.await {
            tracing::warn!("cannot trim the cache: {error}");
        }
    }
}
