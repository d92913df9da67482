//! Waiting until a server's answers can be believed.

use std::{
    sync::atomic::{AtomicU64, Ordering::SeqCst},
    time::Duration,
};

use asklsp_text::uri;
use serde_json::json;
use tokio::{
    sync::Mutex,
    time::{Instant, sleep_until},
};

use crate::{
    Client, DiagnosticsMode, Error, FileChange, Readiness, request_log::ReadinessLog,
    signals::Signals,
};

/// How long a server with no readiness signal may take to announce that it has work.
const QUIET_PERIOD: Duration = Duration::from_millis(300);
/// A server announces a reload at the end of the turn that set it off. Its first reply may
/// be part of that turn, but the second comes after it.
const BARRIER_ROUND_TRIPS: usize = 2;

/// What a wait still needs, going by the present signals.
#[derive(Clone, Copy)]
pub(crate) enum Wait {
    /// Nothing.
    Over,
    /// Only that this instant comes with the signals as they are.
    Until(Instant),
    /// A change in the signals.
    ForSignal,
}

impl Wait {
    pub fn is_over(self) -> bool {
        match self {
            Wait::Over => true,
            Wait::Until(instant) => instant <= Instant::now(),
            Wait::ForSignal => false,
        }
    }
}

/// Counts the changes that may set off a reload.
#[derive(Default)]
pub(crate) struct Barrier {
    /// Those that the server was sent.
    sent: AtomicU64,
    /// Those that it is known to have taken in.
    acknowledged: AtomicU64,
    /// Held during the round trips, so that concurrent requests share them.
    turn: Mutex<()>,
}

impl Client {
    /// Waits until the server has loaded the project, and taken in all that it was told.
    pub async fn ready(&self) -> Result<(), Error> {
        ReadinessLog::around(self.wait_until_ready()).await
    }

    async fn wait_until_ready(&self) -> Result<(), Error> {
        let readiness = &self.spec.readiness;
        if matches!(readiness, Readiness::Notification { .. }) {
            self.pass_barrier().await?;
        }

        self.wait_for(|signals| wait_for_load(readiness, signals)).await
    }

    /// Call this after sending the server a change that may set off a reload.
    pub(crate) fn expect_reload(&self) {
        self.barrier.sent.fetch_add(1, SeqCst);
        self.signals.send_modify(Signals::record_activity);
    }

    /// Waits until the server has announced any reload that our changes set off. Only the
    /// last reply counts as proof, so a wait that fails or is cancelled is done again.
    async fn pass_barrier(&self) -> Result<(), Error> {
        let barrier = &self.barrier;
        let needed = barrier.sent.load(SeqCst);
        if barrier.acknowledged.load(SeqCst) >= needed {
            return Ok(());
        }

        let _turn = barrier.turn.lock().await;
        if barrier.acknowledged.load(SeqCst) >= needed {
            return Ok(());
        }

        let sent = barrier.sent.load(SeqCst);
        if self.spec.diagnostics_mode == DiagnosticsMode::Jdtls {
            self.empty_the_queue_of_changes(sent).await?;
        } else {
            self.make_round_trips().await?;
        }

        barrier.acknowledged.store(sent, SeqCst);
        Ok(())
    }

    /// jdtls takes changed files from a queue, on a thread that no request waits for. It clears the
    /// diagnostics of a deleted one when that comes up, so one more is put at the end.
    async fn empty_the_queue_of_changes(&self, number: u64) -> Result<(), Error> {
        let path = self.spec.root.join(format!("barrier-{number}"));
        self.signals.send_modify(|signals| _ = signals.pushes.insert(path.clone(), None));

        let deletion = json!({"uri": uri::from_path(&path), "type": FileChange::Deleted as u8});
        self.connection.notify("workspace/didChangeWatchedFiles", json!({"changes": [deletion]}));
        let is_cleared =
            |signals: &Signals| signals.last_push(&path).map_or(Wait::ForSignal, |_| Wait::Over);
        self.wait_for(is_cleared).await?;

        self.signals.send_modify(|signals| _ = signals.pushes.remove(&path));
        Ok(())
    }

    async fn make_round_trips(&self) -> Result<(), Error> {
        for _ in 0..BARRIER_ROUND_TRIPS {
            // By the protocol the reply is an error, and any reply will do.
            let outcome = self.request("$/barrier", &json!({}), self.spec.request_timeout).await;
            if let Err(error @ (Error::TimedOut(..) | Error::Stopped(_))) = outcome {
                return Err(error);
            }
        }
        Ok(())
    }

    /// Waits for a condition on the signals, or until the server stops.
    pub(crate) async fn wait_for(&self, condition: impl Fn(&Signals) -> Wait) -> Result<(), Error> {
        let mut signals = self.signals.subscribe();
        loop {
            let wait = condition(&signals.borrow_and_update());
            let deadline = match wait {
                _ if wait.is_over() => return Ok(()),
                Wait::Until(instant) => Some(instant),
                _ => None,
            };

            tokio::select! {
                _ = signals.changed() => {}
                () = sleep_until_or_forever(deadline) => {}
                cause = self.stopped() => return Err(Error::Stopped(cause)),
            }
        }
    }
}

fn wait_for_load(readiness: &Readiness, signals: &Signals) -> Wait {
    match readiness {
        Readiness::Requests => Wait::Over,
        Readiness::Progress if signals.progress.is_empty() => {
            Wait::Until(signals.last_activity + QUIET_PERIOD)
        }
        Readiness::Log(_) | Readiness::Notification { .. } if signals.loaded => Wait::Over,
        _ => Wait::ForSignal,
    }
}

async fn sleep_until_or_forever(deadline: Option<Instant>) {
    match deadline {
        Some(deadline) => sleep_until(deadline).await,
        None => std::future::pending().await,
    }
}
