//! Keeps one server running: starts it, restarts it within a budget, and stops it when idle.

use std::{
    sync::{
        Arc,
        atomic::{AtomicU32, Ordering::Relaxed},
    },
    time::Duration,
};

use asklsp_client::Client;
use parking_lot::Mutex;
use tokio::{
    sync::watch,
    time::{Instant, sleep, sleep_until},
};
use tokio_util::sync::CancellationToken;

use super::{
    Event, EventKind, Project, ServerState, ServerStatus, events::Events, instance::Instance,
    loading::Loaded, plan::Plan,
};
use crate::{
    api::{Error, Gap, GapKind, Result},
    files::{Files, blocking},
    language::builds::BuildEnv,
};

const MAX_RESTARTS: u32 = 3;
const FIRST_BACK_OFF: Duration = Duration::from_millis(25);
const LONGEST_BACK_OFF: Duration = Duration::from_secs(5);
/// A server that ran this long, or gave this many answers, has its budget again.
const HEALTHY_RUN: Duration = Duration::from_secs(60);
const HEALTHY_ANSWERS: u32 = 20;
/// A server with no restarts left is tried afresh by the first query after this.
const REST_AFTER_FAILURE: Duration = Duration::from_secs(3);

pub(super) struct Supervisor {
    pub plan: Arc<Plan>,
    pub files: Arc<Files>,
    state: watch::Sender<State>,
    retired: CancellationToken,
    last_use: Mutex<LastUse>,
    lease: Lease,
    restarts: AtomicU32,
    events: Arc<Events>,
}

#[derive(Clone)]
enum State {
    Starting,
    Running {
        instance: Arc<Instance>,
        is_ready: bool,
    },
    /// It has no restarts left.
    Failed {
        cause: String,
        since: Instant,
    },
    Over,
}

#[derive(Clone, Copy)]
struct LastUse {
    time: Instant,
    idle_timeout: Duration,
}

/// A server is not idle while a query holds one of these.
#[derive(Clone, Default)]
pub(super) struct Lease(Arc<()>);

struct Crash {
    cause: String,
    was_healthy: bool,
}

impl Crash {
    fn at_start(cause: String) -> Crash {
        Crash { cause, was_healthy: false }
    }
}

/// Its own task.
impl Supervisor {
    pub fn start(
        plan: Arc<Plan>,
        files: Arc<Files>,
        idle_timeout: Duration,
        events: Arc<Events>,
    ) -> Arc<Supervisor> {
        let supervisor = Arc::new(Supervisor {
            plan,
            files,
            state: watch::Sender::new(State::Starting),
            retired: CancellationToken::new(),
            last_use: Mutex::new(LastUse { time: Instant::now(), idle_timeout }),
            lease: Lease::default(),
            restarts: AtomicU32::new(0),
            events,
        });
        tokio::spawn(supervisor.clone().run());
        supervisor
    }

    async fn run(self: Arc<Supervisor>) {
        tokio::select! {
            () = self.keep_running() => {}
            () = self.until_idle() => self.retire(),
            () = self.retired.cancelled() => {}
        }

        // Those who wait for it go on waiting until its process is gone.
        if let State::Running { instance, .. } = self.state.send_replace(State::Starting) {
            instance.client.shutdown().await;
        }
        self.announce(EventKind::Stopped, None);
        self.state.send_replace(State::Over);
    }

    async fn until_idle(&self) {
        loop {
            let LastUse { time, idle_timeout } = *self.last_use.lock();
            sleep_until(time + idle_timeout).await;
            if self.is_in_use() {
                self.touch(idle_timeout);
            } else if self.last_used() == time {
                return;
            }
        }
    }

    /// Never returns, since a server that has failed still tells queries why.
    async fn keep_running(&self) {
        let supervision = &self.plan.config().supervision;
        let budget = match supervision.restart_on_crash {
            Some(false) => 0,
            _ => supervision.max_restarts.unwrap_or(MAX_RESTARTS),
        };

        self.announce(EventKind::Starting, None);
        let mut spent = 0;
        let cause = loop {
            let crash = self.run_until_crash().await;
            self.announce(EventKind::Crashed, Some(crash.cause.clone()));
            if crash.was_healthy {
                spent = 0;
            }
            if spent == budget {
                break crash.cause;
            }

            self.state.send_replace(State::Starting);
            sleep(LONGEST_BACK_OFF.min(FIRST_BACK_OFF * 4_u32.pow(spent.min(8)))).await;
            spent += 1;
            self.restarts.fetch_add(1, Relaxed);
            self.announce(EventKind::Restarted, None);
        };

        self.state.send_replace(State::Failed { cause, since: Instant::now() });
        std::future::pending().await
    }

    async fn run_until_crash(&self) -> Crash {
        let started = Instant::now();
        let generation = self.files.generation();

        let plan = self.plan.clone();
        if let Err(error) = blocking(move || plan.prepare()).await {
            return Crash::at_start(format!("cannot prepare {}: {error}", self.plan.data));
        }
        let mut spec = self.plan.spec.clone();
        let loaded = match Loaded::prepare(&self.plan, &self.files, &mut spec).await {
            Ok(loaded) => loaded,
            Err(error) => return Crash::at_start(format!("cannot describe its project: {error}")),
        };
        let client = match Client::start(spec).await {
            Ok(client) => client,
            Err(asklsp_client::Error::Stopped(cause)) => return Crash::at_start(cause),
            Err(error) => return Crash::at_start(format!("it {error}")),
        };

        let instance = Arc::new(Instance::new(client, generation, loaded));
        self.state.send_replace(State::Running { instance: instance.clone(), is_ready: false });
        if instance.client.ready().await.is_ok() {
            self.state.send_replace(State::Running { instance: instance.clone(), is_ready: true });
            self.announce(EventKind::Ready, None);
        }

        let cause = instance.client.stopped().await;
        let was_healthy =
            started.elapsed() >= HEALTHY_RUN || instance.answers.load(Relaxed) >= HEALTHY_ANSWERS;
        Crash { cause, was_healthy }
    }

    fn announce(&self, kind: EventKind, detail: Option<String>) {
        let Project { config, root } = &self.plan.project;
        tracing::info!("{} at {root}: {kind:?} {}", config.name, detail.as_deref().unwrap_or(""));
        self.events.publish(Event {
            ts: format!("{:.3}", jiff::Timestamp::now()),
            server: config.name.clone(),
            root: root.into(),
            kind,
            detail,
        });
    }
}

/// What the pool and queries ask of it.
impl Supervisor {
    /// Waits until the server has been initialized.
    pub async fn instance(&self) -> Result<Arc<Instance>> {
        let mut state = self.state.subscribe();
        let settled = state.wait_for(|state| match state {
            State::Starting => false,
            State::Running { instance, .. } => instance.client.is_alive(),
            State::Failed { .. } | State::Over => true,
        });

        let name = &self.plan.config().name;
        match settled.await.as_deref() {
            Ok(State::Running { instance, .. }) => Ok(instance.clone()),
            Ok(State::Failed { cause, .. }) => {
                let message = format!("{name} stopped and has no restarts left ({cause}).");
                let gap = Gap::new(GapKind::ServerError, message);
                Err(gap.remedy("Mend that, and ask again in a few seconds.").into())
            }
            _ => {
                let gap = Gap::new(GapKind::ServerError, format!("{name} was stopped."));
                Err(Error::Retry(gap.remedy("Ask again.")))
            }
        }
    }

    pub fn serves(&self, project: &Project, build: &BuildEnv) -> bool {
        self.plan.config().name == project.config.name
            && self.plan.project.root == project.root
            && self.plan.build == *build
    }

    pub fn touch(&self, idle_timeout: Duration) {
        *self.last_use.lock() = LastUse { time: Instant::now(), idle_timeout };
    }

    pub fn last_used(&self) -> Instant {
        self.last_use.lock().time
    }

    pub fn lease(&self) -> Lease {
        self.lease.clone()
    }

    pub fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.lease.0) > 1
    }

    /// Has the server stopped, without waiting.
    pub fn retire(&self) {
        self.retired.cancel();
    }

    pub fn is_retired(&self) -> bool {
        self.retired.is_cancelled()
    }

    /// Whether it has failed, and the cause may have passed since.
    pub fn deserves_another_try(&self) -> bool {
        matches!(*self.state.borrow(), State::Failed { since, .. } if since.elapsed() > REST_AFTER_FAILURE)
    }

    pub fn is_running(&self) -> bool {
        matches!(*self.state.borrow(), State::Running { .. })
    }

    pub fn is_starting(&self) -> bool {
        matches!(*self.state.borrow(), State::Starting)
    }

    pub fn is_over(&self) -> bool {
        matches!(*self.state.borrow(), State::Over)
    }

    pub async fn stop(&self) {
        self.retire();
        // This fails only without a sender, and we hold the sender.
        _ = self.state.subscribe().wait_for(|state| matches!(state, State::Over)).await;
    }

    /// Why it has not answered yet.
    pub fn activity(&self) -> String {
        let name = &self.plan.config().name;
        let State::Running { instance, is_ready } = &*self.state.borrow() else {
            return format!("{name} is still starting");
        };
        match instance.client.activity() {
            Some(title) => format!("{name} is still loading ({title})"),
            None if *is_ready => format!("{name} has not answered yet"),
            None => format!("{name} is still loading"),
        }
    }

    pub fn status(&self) -> ServerStatus {
        let mut status = ServerStatus {
            name: self.plan.config().name.clone(),
            root: self.plan.project.root.clone().into(),
            state: ServerState::Starting,
            pid: None,
            restarts: self.restarts.load(Relaxed),
            rss_bytes: 0,
            detail: None,
        };

        match &*self.state.borrow() {
            State::Running { instance, is_ready } if instance.client.is_alive() => {
                status.state = if *is_ready { ServerState::Ready } else { ServerState::Loading };
                status.pid = instance.client.pid();
                let lack = instance.loaded.limitations().into_iter().next();
                status.detail = instance.client.activity().or(lack).or(instance.client.complaint());
            }
            State::Failed { cause, .. } => {
                status.state = ServerState::Crashed;
                status.detail = Some(cause.clone());
            }
            _ => {}
        }
        status
    }
}
