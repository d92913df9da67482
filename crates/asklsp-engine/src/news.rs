//! New problems, told unasked, and once to each conversation.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    fs, io,
    sync::Arc,
    time::Duration,
};

use gix::ObjectId;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::{sync::watch, time::Instant};
use tokio_util::task::AbortOnDropHandle;
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    Answer, Caller, Item, Operation, Query, Severity, Status, Workspace, check::gist,
    config::Config, home, workspace::Shared,
};

/// How long a result that was asked for waits for the news that follows it.
const TRAILER_PATIENCE: Duration = Duration::from_secs(2);
/// A check that nobody is waiting for goes on this long, in seconds.
const BACKGROUND_TIMEOUT: f64 = 600.0;
const POLL_INTERVAL: Duration = Duration::from_millis(200);
const CONVERSATION_LIFETIME: Duration = Duration::from_secs(7 * 86_400);

/// Who is told of new problems.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Listener {
    /// Each problem is told once to each conversation.
    pub conversation: String,
    /// The agent host. Once its hook has been heard from, its other results carry no news.
    pub host: Option<String>,
}

#[derive(Default)]
pub(crate) struct News {
    latest: Mutex<Option<Run>>,
    hooked_hosts: Mutex<HashSet<String>>,
    /// For a workspace whose state folder cannot be written.
    told: Mutex<HashMap<String, BTreeSet<u64>>>,
}

/// A check of one state of the workspace, which outlives whoever started it.
struct Run {
    state: (u64, Option<ObjectId>),
    config: Arc<Config>,
    answer: watch::Receiver<Option<Arc<Answer>>>,
    _task: AbortOnDropHandle<()>,
}

/// The problems that changes to a workspace cause, as they come.
pub struct Problems {
    workspace: Workspace,
    caller: Caller,
    told: BTreeSet<u64>,
}

impl Problems {
    /// Waits until there are problems that this subscription has not been told of.
    pub async fn next(&mut self) -> Answer {
        let mut ticks = tokio::time::interval(POLL_INTERVAL);
        loop {
            ticks.tick().await;
            let latest = self
                .workspace
                .0
                .latest_check(&self.caller, false, |_| Duration::from_secs(3600))
                .await;
            if let Some(news) = latest.and_then(|answer| untold(&answer, &mut self.told, &[])) {
                return news;
            }
        }
    }
}

impl Workspace {
    /// Subscribes to the problems that uncommitted changes cause.
    pub fn problems(&self) -> Problems {
        Problems {
            workspace: self.clone(),
            caller: Caller::named("library"),
            told: BTreeSet::new(),
        }
    }

    /// For a host's hook: the problems that the listener has not been told of. What is not
    /// known within `wait`, by default the configured `hook_timeout`, is told next time.
    pub async fn news(
        &self,
        listener: &Listener,
        caller: &Caller,
        wait: Option<Duration>,
    ) -> Option<Answer> {
        self.0.news.hooked_hosts.lock().extend(listener.host.clone());
        let patience = |config: &Config| wait.unwrap_or(config.settings.hook_timeout);
        let latest = self.0.latest_check(caller, true, patience).await?;
        self.0.tell(listener, &latest, &[])
    }

    /// The news to put after `answer`, for a host with no hook.
    pub async fn news_after(
        &self,
        answer: &Answer,
        listener: &Listener,
        caller: &Caller,
    ) -> Option<Answer> {
        if listener.host.as_ref().is_some_and(|host| self.0.news.hooked_hosts.lock().contains(host))
        {
            return None;
        }
        let latest = self.0.latest_check(caller, false, |_| TRAILER_PATIENCE).await?;
        self.0.tell(listener, &latest, &answer.results)
    }
}

impl Shared {
    async fn latest_check(
        self: &Arc<Shared>,
        caller: &Caller,
        is_hook: bool,
        patience: impl Fn(&Config) -> Duration,
    ) -> Option<Arc<Answer>> {
        let config = self.config(caller);
        let mut deadline = Instant::now() + patience(&config);
        tokio::time::timeout_at(deadline, self.files.refresh(config.settings.watch, &[]))
            .await
            .ok()?;
        let head = self.files.git().ok().flatten().and_then(|git| git.head().ok().flatten());
        let state = (self.files.generation(), head);
        let mut answer = {
            let mut latest = self.news.latest.lock();
            match latest
                .as_ref()
                .filter(|run| run.state == state && Arc::ptr_eq(&run.config, &config))
            {
                Some(run) => {
                    if !is_hook {
                        // Somebody has waited for this one already.
                        deadline = Instant::now();
                    }
                    run.answer.clone()
                }
                None => {
                    let (sender, answer) = watch::channel(None);
                    let (shared, caller) =
                        (self.clone(), Caller { progress: None, ..caller.clone() });
                    let mut query = Query::new(Operation::Check, [""; 0]);
                    (query.timeout, query.unasked) = (Some(BACKGROUND_TIMEOUT), true);
                    let _task = AbortOnDropHandle::new(tokio::spawn(async move {
                        sender
                            .send_replace(Some(shared.ask(&query, &caller, is_hook).await.into()));
                    }));
                    latest.insert(Run { state, config, answer, _task }).answer.clone()
                }
            }
        };
        let ready = tokio::time::timeout_at(deadline, answer.wait_for(Option::is_some)).await;
        ready.ok()?.ok()?.clone()
    }

    fn tell(&self, listener: &Listener, latest: &Answer, shown: &[Item]) -> Option<Answer> {
        let folder = self.home.state_of(&self.files.root).join("told");
        let path = folder.join(home::key(&listener.conversation));
        let mut in_memory = self.news.told.lock();
        if latest.results.is_empty() && in_memory.is_empty() && !path.exists() {
            return None;
        }
        let _lock = home::lock(&folder.with_extension("lock"));
        let on_disk = || serde_json::from_slice(&fs::read(&path).ok()?).ok();
        let before: BTreeSet<u64> =
            in_memory.remove(&listener.conversation).or_else(on_disk).unwrap_or_default();
        let mut told = before.clone();
        let news = untold(latest, &mut told, shown);
        let save = || -> io::Result<()> {
            home::replace(&path, &serde_json::to_vec(&told)?)?;
            for entry in fs::read_dir(&folder)?.flatten() {
                if entry
                    .metadata()?
                    .modified()?
                    .elapsed()
                    .is_ok_and(|age| age > CONVERSATION_LIFETIME)
                {
                    fs::remove_file(entry.path())?;
                }
            }
            Ok(())
        };
        if (told != before || !path.exists()) && save().is_err() {
            in_memory.insert(listener.conversation.clone(), told);
        }
        news
    }
}

impl News {
    pub fn forget(&self) {
        self.latest.lock().take();
    }
}

/// The problems of `latest` that are not in `told`, which is brought up to date.
fn untold(latest: &Answer, told: &mut BTreeSet<u64>, shown: &[Item]) -> Option<Answer> {
    let (mut twins, mut present, mut results) =
        (HashMap::<String, u32>::new(), BTreeSet::new(), Vec::new());
    for problem in latest.results.iter().filter(|problem| !problem.stale) {
        // Without its line number, so that it stays the same problem when it moves.
        let identity = format!("{} {} {}", problem.path, problem.text.trim(), gist(problem));
        let rank = twins.entry(identity.clone()).and_modify(|rank| *rank += 1).or_default();
        let key = xxh3_64(format!("{identity} {rank}").as_bytes());
        present.insert(key);
        if !told.contains(&key) && !shown.contains(problem) {
            results.push(problem.clone());
        }
    }
    // A problem that was mended is news again if it comes back.
    let got_verdicts = latest.checked.as_ref().is_some_and(|checked| !checked.files.is_empty());
    if latest.status == Status::Complete || latest.results.is_empty() && got_verdicts {
        told.clear();
    }
    told.extend(present);
    results.first()?;
    let mut news = Answer { results, ..latest.clone() };
    news.paginate(&Query::new(Operation::Check, [""; 0]));
    if let Some(checked) = &mut news.checked {
        checked.errors =
            news.results.iter().filter(|it| it.severity == Some(Severity::Error)).count();
    }
    Some(news)
}
