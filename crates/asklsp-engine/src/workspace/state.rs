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
    config::{Config, ConfigCache},
    files::{Files, SyntaxCache, blocking},
    history::HistoryCache,
    servers::Pool,
    storage::{WorkspaceFolders, checkout, disk, home::Home, records::Records},
};

/// Each running query has a thread, and may need a second. Tokio's pool has 512.
const MAX_RUNNING_QUERIES: u32 = 128;
/// How long a shutdown waits for the threads of cancelled queries to end.
const CANCELLATION_GRACE: Duration = Duration::from_millis(500);

pub(super) struct State {
    pub files: Arc<Files>,
    /// The folder that was opened. It is the root, unless there are further ones.
    pub origin: Utf8PathBuf,
    /// The whole work tree that holds that.
    pub checkout: Utf8PathBuf,
    pub folders: Arc<WorkspaceFolders>,
    pub pool: Arc<Pool>,
    pub history: HistoryCache,
    pub old_problems: OldProblems,
    pub new_problems: Tracker,
    pub configs: Arc<ConfigCache>,
    /// The other work trees that queries have named, and this one with further roots, by their roots.
    neighbours: Mutex<HashMap<Vec<Utf8PathBuf>, Arc<State>>>,
    threads: Arc<Semaphore>,
}

impl State {
    pub fn open(root: &Path, home: Home) -> io::Result<State> {
        let root = disk::real_path(root)?;
        if !root.is_dir() {
            return Err(io::ErrorKind::NotADirectory.into());
        }

        State::of_roots(vec![root], home.clone(), ConfigCache::new(home).into())
    }

    /// The first is the origin.
    fn of_roots(
        roots: Vec<Utf8PathBuf>,
        home: Home,
        configs: Arc<ConfigCache>,
    ) -> io::Result<State> {
        let origin = roots[0].clone();
        let top = origin.ancestors().find(|above| roots.iter().all(|root| root.starts_with(above)));
        let top = top.ok_or_else(|| io::Error::other("the roots are not on one drive"))?.to_owned();

        let folders = WorkspaceFolders::open(home, &roots)?;
        let cache = SyntaxCache::new(Records::in_folder(folders.index.clone()));
        Ok(State {
            checkout: checkout::checkout_of(&origin).to_owned(),
            origin,
            files: Arc::new(Files::new(top, roots, folders.own_folders(), cache.into())),
            pool: Arc::new(Pool::new(folders.memory_ledger.clone())),
            folders: Arc::new(folders),
            history: HistoryCache::default(),
            old_problems: OldProblems::default(),
            new_problems: Tracker::default(),
            configs,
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
        self.configs.current(&self.origin, &caller.env)
    }

    pub fn last_config(&self) -> Option<Arc<Config>> {
        self.configs.last(&self.origin)
    }

    pub fn neighbour(&self, root: &Utf8Path) -> io::Result<Arc<State>> {
        self.neighbour_with(vec![root.to_owned()])
    }

    pub fn with_further_roots(&self, further: Vec<Utf8PathBuf>) -> io::Result<Arc<State>> {
        self.neighbour_with([vec![self.origin.clone()], further].concat())
    }

    fn neighbour_with(&self, roots: Vec<Utf8PathBuf>) -> io::Result<Arc<State>> {
        let known = self.neighbours.lock().get(&roots).cloned();
        let neighbour = match known {
            Some(known) => known,
            None => {
                let opened = State::of_roots(
                    roots.clone(),
                    self.folders.home.clone(),
                    self.configs.clone(),
                )?;
                self.neighbours.lock().entry(roots).or_insert(opened.into()).clone()
            }
        };
        neighbour.folders.hold_cache();
        Ok(neighbour)
    }

    /// Its neighbours, and theirs.
    pub fn others(&self) -> Vec<Arc<State>> {
        let neighbours: Vec<_> = self.neighbours.lock().values().cloned().collect();
        let theirs: Vec<_> = neighbours.iter().flat_map(|neighbour| neighbour.others()).collect();
        [neighbours, theirs].concat()
    }

    pub async fn stop_servers(&self) {
        self.new_problems.forget_check();

        let others = self.others();
        self.neighbours.lock().clear();
        for other in others {
            other.new_problems.forget_check();
            other.pool.stop().await;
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
        let files = self.files.clone();
        let released = blocking(move || {
            let _all_threads = all_threads;
            files.save_index();
            folders.release_cache(config.settings.cache_megabytes)
        });
        if let Err(error) = released.await {
            tracing::warn!("cannot trim the cache: {error}");
        }
    }
}
