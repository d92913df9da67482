//! Keeps one server running: starts it, restarts it within a budget, and stops it when idle.

use std::{
    path::Path,
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::Duration,
};

use asklsp_client::{Client, Error};
use parking_lot::Mutex;
use tokio::{
    sync::watch,
    time::{Instant, sleep, sleep_until},
};

use super::{
    Event, EventKind, ServerState, ServerStatus, instance::Instance, plan::Plan, status::Events,
};
use crate::{
    fault::{Fault, Outcome},
    files::Files,
};

const MAX_RESTARTS: u32 = 3;
const FIRST_BACK_OFF: Duration = Duration::from_millis(25);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(5);
/// A server that ran this long, or gave this many answers, has its budget again.
const HEALTHY_RUN: Duration = Duration::from_secs(60);
const HEALTHY_ANSWERS: u32 = 20;

#[derive(Clone)]
enum State {
    Starting,
    Running { instance: Arc<Instance>, ready: bool },
    Failed(String),
    Over,
}

pub(crate) struct Slot {
    pub plan: Arc<Plan>,
    pub files: Arc<Files>,
    state: watch::Sender<State>,
    retired: watch::Sender<bool>,
    /// When it was last asked for, and when it stops if it is not asked for again.
    used: Mutex<(Instant, Instant)>,
    /// Held by each query that is using it.
    pub leases: Arc<()>,
    restarts: AtomicU32,
    events: Arc<Events>,
}

impl Slot {
    pub fn start(
        plan: Arc<Plan>,
        files: Arc<Files>,
        idle_timeout: Duration,
        events: Arc<Events>,
    ) -> Arc<Slot> {
        let slot = Arc::new(Slot {
            plan,
            files,
            state: watch::Sender::new(State::Starting),
            retired: watch::Sender::new(false),
            used: Mutex::new((Instant::now(), Instant::now() + idle_timeout)),
            leases: Arc::default(),
            restarts: AtomicU32::new(0),
            events,
        });
        tokio::spawn(slot.clone().run());
        slot
    }

    async fn run(self: Arc<Slot>) {
        let mut retired = self.retired.subscribe();
        tokio::select! {
            () = self.keep_running() => {}
            () = self.idle() => self.retire(),
            _ = retired.wait_for(|retired| *retired) => {}
        }
        let last = self.state.send_replace(State::Starting);
        if let State::Running { instance, .. } = last {
            instance.client.shutdown().await;
        }
        self.announce(EventKind::Stopped, None);
        self.state.send_replace(State::Over);
    }

    async fn idle(&self) {
        loop {
            let (used, until) = *self.used.lock();
            sleep_until(until).await;
            if self.is_in_use() {
                self.touch(until - used);
            } else if self.used.lock().1 <= Instant::now() {
                return;
            }
        }
    }

    async fn keep_running(&self) {
        let row = &self.plan.row;
        let budget = match row.restart_on_crash {
            Some(false) => 0,
            _ => row.max_restarts.unwrap_or(MAX_RESTARTS),
        };
        let mut spent = 0;
        self.announce(EventKind::Starting, None);
        let cause = loop {
            let (cause, was_healthy) = self.run_once().await;
            self.announce(EventKind::Crashed, Some(cause.clone()));
            if was_healthy {
                spent = 0;
            }
            if spent == budget {
                break cause;
            }
            self.state.send_replace(State::Starting);
            sleep(LONGEST_BACK_OFF.min(FIRST_BACK_OFF * 4_u32.pow(spent.min(8)))).await;
            spent += 1;
            self.restarts.fetch_add(1, Relaxed);
            self.announce(EventKind::Restarted, None);
        };
        self.state.send_replace(State::Failed(cause));
        std::future::pending().await
    }

    /// Runs the server until it dies, and gives the cause and whether it had been healthy.
    async fn run_once(&self) -> (String, bool) {
        let (started, generation) = (Instant::now(), self.files.generation());
        if let Err(error) = self.plan.prepare() {
            return (format!("cannot prepare {}: {error}", self.plan.data.display()), false);
        }
        let client = match Client::start(self.plan.spec.clone()).await {
            Ok(client) => client,
            Err(Error::Stopped(cause)) => return (cause, false),
            Err(error) => return (format!("it {error}"), false),
        };
        let instance = Arc::new(Instance::new(client, generation));
        self.state.send_replace(State::Running { instance: instance.clone(), ready: false });
        if instance.client.ready().await.is_ok() {
            self.state.send_replace(State::Running { instance: instance.clone(), ready: true });
            self.announce(EventKind::Ready, None);
        }
        let cause = instance.client.stopped().await;
        (
            cause,
            started.elapsed() >= HEALTHY_RUN || instance.answers.load(Relaxed) >= HEALTHY_ANSWERS,
        )
    }

    fn announce(&self, kind: EventKind, detail: Option<String>) {
        let (server, root) = (self.plan.row.name.clone(), self.plan.root.clone());
        tracing::info!(
            "{server} at {}: {kind:?} {}",
            root.display(),
            detail.as_deref().unwrap_or("")
        );
        let ts = format!("{:.3}", jiff::Timestamp::now());
        self.events.publish(Event { ts, server, root, kind, detail });
    }

    /// Waits until the server has been initialized.
    pub async fn instance(&self) -> Outcome<Arc<Instance>> {
        let (name, mut state) = (&self.plan.row.name, self.state.subscribe());
        let settled = state.wait_for(|state| match state {
            State::Starting => false,
            State::Running { instance, .. } => instance.client.is_alive(),
            State::Failed(_) | State::Over => true,
        });
        match settled.await.as_deref() {
            Ok(State::Running { instance, .. }) => Ok(instance.clone()),
            Ok(State::Failed(cause)) => Err(Fault::Unavailable(format!(
                "{name} stopped and has no restarts left ({cause}). Mend that, then run \
                 `asklsp restart`."
            ))),
            _ => Err(Fault::Disturbed(format!("{name} was stopped"))),
        }
    }

    pub fn is(&self, name: &str, root: &Path) -> bool {
        self.plan.row.name == name && self.plan.root == root
    }

    pub fn touch(&self, idle_timeout: Duration) {
        *self.used.lock() = (Instant::now(), Instant::now() + idle_timeout);
    }

    pub fn last_used(&self) -> Instant {
        self.used.lock().0
    }

    pub fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.leases) > 1
    }

    pub fn retire(&self) {
        self.retired.send_replace(true);
    }

    pub fn is_retired(&self) -> bool {
        *self.retired.borrow()
    }

    pub fn is_over(&self) -> bool {
        matches!(*self.state.borrow(), State::Over)
    }

    pub async fn stop(&self) {
        self.retire();
        _ = self.state.subscribe().wait_for(|state| matches!(state, State::Over)).await;
    }

    pub fn activity(&self) -> String {
        let name = &self.plan.row.name;
        match &*self.state.borrow() {
            State::Running { instance, ready } => match instance.client.activity() {
                Some(title) => format!("{name} is still loading ({title})"),
                None if *ready => format!("{name} has not answered yet"),
                None => format!("{name} is still loading"),
            },
            _ => format!("{name} is still starting"),
        }
    }

    pub fn status(&self) -> ServerStatus {
        let (state, pid, detail) = match &*self.state.borrow() {
            State::Running { instance, ready } if instance.client.is_alive() => {
                let (client, state) =
                    (&instance.client, [ServerState::Loading, ServerState::Ready]);
                (state[usize::from(*ready)], client.pid(), client.activity().or(client.complaint()))
            }
            State::Failed(cause) => (ServerState::Crashed, None, Some(cause.clone())),
            _ => (ServerState::Starting, None, None),
        };
        ServerStatus {
            name: self.plan.row.name.clone(),
            root: self.plan.root.clone(),
            state,
            pid,
            restarts: self.restarts.load(Relaxed),
            rss_bytes: 0,
            detail,
        }
    }
}
