//! Tells a server that is silent because it is done from one that is still at work.

use std::time::Duration;

use tokio::{
    task::spawn_blocking,
    time::{Instant, sleep},
};

use crate::{Client, Error, process::usage::processor_time, readiness::Wait, signals::Signals};

/// How long its use of the processor is watched.
const SAMPLE_TIME: Duration = Duration::from_millis(400);
/// A runtime's timers use this much though it has nothing to do.
const IDLE_TIME: Duration = Duration::from_millis(20);

/// One look at a server's use of the processor.
#[derive(Clone, Copy)]
pub(crate) struct Sample {
    ended_at: Instant,
    was_idle: bool,
}

impl Client {
    /// Watches it for a moment. Of a server behind a socket, no work can be seen.
    pub async fn is_idle(&self) -> bool {
        let Some(pid) = self.pid() else { return true };

        // Those who ask at once share a sample.
        let asked_at = Instant::now();
        let mut last = self.last_sample.lock().await;
        if let Some(sample) = last.filter(|sample| sample.ended_at > asked_at) {
            return sample.was_idle;
        }

        let before = spawn_blocking(move || processor_time(pid)).await;
        sleep(SAMPLE_TIME).await;
        let after = spawn_blocking(move || processor_time(pid)).await;

        let was_idle = matches!((before, after), (Ok(before), Ok(after)) if after.abs_diff(before) <= IDLE_TIME);
        *last = Some(Sample { ended_at: Instant::now(), was_idle });
        was_idle
    }

    /// Like `wait_for`, but a time of silence counts only if the server was idle at its end.
    pub(crate) async fn wait_for_rest(
        &self,
        condition: impl Fn(&Signals) -> Wait,
    ) -> Result<(), Error> {
        let until_the_sample = |signals: &Signals| match condition(signals) {
            Wait::Until(end) if self.pid().is_some() => Wait::Until(end - SAMPLE_TIME),
            wait => wait,
        };

        loop {
            self.wait_for(until_the_sample).await?;
            let is_signalled = matches!(condition(&self.signals.borrow()), Wait::Over);
            if is_signalled || self.is_idle().await && condition(&self.signals.borrow()).is_over() {
                return Ok(());
            }
        }
    }
}
