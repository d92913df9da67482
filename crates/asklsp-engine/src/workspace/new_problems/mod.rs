//! New problems, told unasked, and once to each conversation.

mod told;

use std::{collections::HashSet, sync::Arc, time::Duration};

use gix::ObjectId;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::{
    sync::watch,
    time::{Instant, timeout_at},
};
use tokio_util::task::AbortOnDropHandle;
use tracing::instrument::WithSubscriber;

use self::told::{Told, ToldStore};
use super::{LIBRARY, Workspace, ask, further_roots::widened, state::State};
use crate::{
    api::{Answer, Caller, Gap, GapKind, Item, Operation, Query},
    config::Config,
    history,
};

/// How long an answer that was asked for waits for the new problems that follow it.
const WAIT_AFTER_ANSWER: Duration = Duration::from_secs(2);
/// A check that nobody is waiting for goes on this long.
const CHECK_TIMEOUT: Duration = Duration::from_secs(600);
const SHORT_ID_DIGITS: usize = 12;
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// Who is told of new problems.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Conversation {
    /// Each problem is told once under each id.
    pub id: String,
    /// The agent host. Once its hook has been heard from, only the hook tells it.
    pub host: Option<String>,
}

/// The problems that changes to a workspace cause, as they come.
pub struct Problems {
    workspace: Workspace,
    caller: Caller,
    told: Told,
}

/// What a workspace keeps in order to tell of new problems.
#[derive(Default)]
pub(super) struct Tracker {
    check: Mutex<Option<Check>>,
    hosts_with_hook: Mutex<HashSet<String>>,
    told: ToldStore,
}

/// A check of one state of the workspace, which outlives whoever started it.
struct Check {
    generation: u64,
    head: Option<ObjectId>,
    /// The commit that it compares with.
    base: Option<ObjectId>,
    config: Arc<Config>,
    answer: watch::Receiver<Option<Arc<Answer>>>,
    _task: AbortOnDropHandle<()>,
}

/// Who wants the latest check, which decides how long they wait for it.
#[derive(Clone, Copy, PartialEq)]
enum Waiter {
    /// By default it waits for the configured `hook_timeout`.
    Hook(Option<Duration>),
    /// An answer waits only for a check that it has started itself.
    Answer,
    Subscription,
}

impl Workspace {
    /// Subscribes to the problems that uncommitted changes cause.
    pub fn problems(&self) -> Problems {
        Problems { workspace: self.clone(), caller: Caller::named(LIBRARY), told: Told::default() }
    }

    /// For a host's hook: the problems that the conversation has not been told of. What is not
    /// known within `wait`, by default the configured `hook_timeout`, is told next time.
    ///
    /// The answer has no results if it only says that this cannot be told, or can be again.
    pub async fn new_problems(
        &self,
        conversation: &Conversation,
        caller: &Caller,
        wait: Option<Duration>,
    ) -> Option<Answer> {
        self.0.new_problems.hosts_with_hook.lock().extend(conversation.host.clone());
        self.tell(conversation, caller, Waiter::Hook(wait), Vec::new()).await
    }

    /// The new problems to put after `answer`, for a host with no hook.
    pub async fn new_problems_after(
        &self,
        answer: &Answer,
        conversation: &Conversation,
        caller: &Caller,
    ) -> Option<Answer> {
        let host = conversation.host.as_ref();
        if host.is_some_and(|host| self.0.new_problems.hosts_with_hook.lock().contains(host)) {
            return None;
        }
        let shown = answer.results.iter().filter(|item| item.severity.is_some()).cloned().collect();
        self.tell(conversation, caller, Waiter::Answer, shown).await
    }

    async fn tell(
        &self,
        conversation: &Conversation,
        caller: &Caller,
        waiter: Waiter,
        shown: Vec<Item>,
    ) -> Option<Answer> {
        let id = conversation.id.clone();
        let caller = caller.clone();
        let telling = self.0.run(async move |state| {
            let is_hook = matches!(waiter, Waiter::Hook(_));
            let latest = latest_check(state, &caller, waiter).await;
            let latest = latest.or_else(|| is_hook.then(still_checking))?;

            state.new_problems.told.untold(&state.folders.state, &id, &latest, |told| {
                if is_hook { told.for_hook(&latest) } else { told.untold(&latest, &shown) }
            })
        });
        telling.await
    }
}

impl Problems {
    /// Waits until there are problems that this subscription has not been told of.
    pub async fn next(&mut self) -> Answer {
        let mut ticks = tokio::time::interval(POLL_INTERVAL);
        loop {
            ticks.tick().await;
            let caller = self.caller.clone();
            let checking = self
                .workspace
                .0
                .run(async move |state| latest_check(state, &caller, Waiter::Subscription).await);
            if let Some(untold) = checking.await.and_then(|latest| self.told.untold(&latest, &[])) {
                return untold;
            }
        }
    }
}

impl Tracker {
    pub fn forget_check(&self) {
        self.check.lock().take();
    }
}

impl Check {
    /// One that is cut short has told nothing of the changes since its base.
    fn base_of_the_next(&self) -> Option<ObjectId> {
        if self.answer.borrow().is_some() { self.head } else { self.base }
    }
}

fn without_a_root(error: &std::io::Error) -> Arc<Answer> {
    let gap = Gap::new(GapKind::Unreadable, format!("Cannot open {error}."));
    Arc::new(Answer::failed(Operation::Check, gap.remedy("Mend the list of roots.").into()))
}

fn still_checking() -> Arc<Answer> {
    let gap = Gap::new(GapKind::Timeout, "The check is still running.");
    let gap = gap.remedy("What it finds is told after a later edit, or by `asklsp check`.");
    Arc::new(Answer::failed(Operation::Check, gap.into()))
}

/// What `check` says of the present state, if that is known in time.
async fn latest_check(state: &Arc<State>, caller: &Caller, waiter: Waiter) -> Option<Arc<Answer>> {
    // An answer has only just looked at the configuration's files.
    let config = state.last_config().filter(|_| waiter == Waiter::Answer);
    let config = config.unwrap_or_else(|| state.config(caller));
    let state = &match widened(state, &config, caller, None) {
        Ok(state) => state,
        Err(error) => return Some(without_a_root(&error)),
    };

    let mut deadline = Instant::now()
        + match waiter {
            Waiter::Hook(wait) => wait.unwrap_or(config.settings.hook_timeout),
            Waiter::Answer => WAIT_AFTER_ANSWER,
            Waiter::Subscription => CHECK_TIMEOUT,
        };
    timeout_at(deadline, state.files.refresh(config.settings.watch, &[])).await.ok()?;

    // If HEAD cannot be read, the check itself says so.
    let repository = state.files.checkouts().outermost().repository.clone().ok().flatten();
    let head = repository.as_ref().and_then(|repository| history::head(repository).ok().flatten());
    let generation = state.files.generation();

    let mut answer = {
        let mut check = state.new_problems.check.lock();
        let last_base = check.as_ref().and_then(Check::base_of_the_next);
        let current = check.take().filter(|check| {
            check.generation == generation
                && check.head == head
                && Arc::ptr_eq(&check.config, &config)
        });
        if current.is_some() && waiter == Waiter::Answer {
            deadline = Instant::now();
        }
        let current = current.unwrap_or_else(|| {
            // What was edited and committed in one step has not been checked yet.
            let since = last_base.filter(|&base| {
                let just_committed = repository.as_ref().zip(head);
                just_committed.is_some_and(|(repository, head)| {
                    history::is_just_before(repository, base, head)
                })
            });
            let (answer, _task) = start_check(state, caller, waiter, since);
            Check { generation, head, base: since.or(head), config, answer, _task }
        });
        check.insert(current).answer.clone()
    };

    let finished = timeout_at(deadline, answer.wait_for(Option::is_some)).await;
    finished.ok()?.ok()?.clone()
}

/// Only a hook's check is audited, since the others are no call of anyone's.
fn start_check(
    state: &Arc<State>,
    caller: &Caller,
    waiter: Waiter,
    since: Option<ObjectId>,
) -> (watch::Receiver<Option<Arc<Answer>>>, AbortOnDropHandle<()>) {
    let state = state.clone();
    let caller = Caller { progress: None, ..caller.clone() };
    let mut query = Query::check_changes().timeout(CHECK_TIMEOUT);
    query.since = since.map(|commit| commit.to_hex_with_len(SHORT_ID_DIGITS).to_string());
    let (sender, receiver) = watch::channel(None);

    let task = async move {
        let checking = state.run(async move |state| {
            let config = state.config(&caller);
            match waiter {
                Waiter::Hook(_) => ask::ask(state, &config, &query, &caller).await,
                _ => ask::ask_unaudited(state, &config, &query, &caller).await,
            }
        });
        sender.send_replace(Some(Arc::new(checking.await)));
    };
    (receiver, AbortOnDropHandle::new(tokio::spawn(task.with_current_subscriber())))
}
