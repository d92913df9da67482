//! The one path of every query: refresh, run, run again if disturbed, and audit.

use std::{panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures_util::FutureExt;
use tokio::time::{Instant, interval_at, timeout_at};

use crate::{
    Answer, Caller, Query, audit, config::Config, context::Context, fault::Fault, filter::Filter,
    operations, workspace::Shared,
};

/// Enough to outlast a server's restarts, and a burst of writes.
const MAX_RUNS: usize = 12;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);
/// Past the deadline, the time left for what syntax alone can say.
const GRACE: Duration = Duration::from_secs(3);
const MAX_MISTAKES_NOTED: usize = 3;

/// Writes the audit record however the query ends, even by being dropped.
struct Witness<'a> {
    shared: &'a Shared,
    query: &'a Query,
    caller: &'a Caller,
    started: Instant,
    due: bool,
}

impl Witness<'_> {
    fn record(
        &mut self,
        answer: &Answer,
        replies: &[Box<serde_json::value::RawValue>],
    ) -> std::io::Result<()> {
        if !std::mem::take(&mut self.due) {
            return Ok(());
        }
        let (client, query, duration) = (&*self.caller.name, self.query, self.started.elapsed());
        let entry = audit::Entry { client, query, answer, duration, replies };
        audit::append(&self.shared.home, &self.shared.files.root, entry)
    }
}

impl Drop for Witness<'_> {
    fn drop(&mut self) {
        if self.due {
            _ = self.record(&Answer::error(self.query.operation, "cancelled"), &[]);
        }
    }
}

impl Shared {
    pub async fn ask(self: &Arc<Shared>, query: &Query, caller: &Caller, audited: bool) -> Answer {
        let (started, config) = (Instant::now(), self.config(caller));
        let due = audited && config.settings.audit;
        let mut witness = Witness { shared: self, query, caller, started, due };
        let work = AssertUnwindSafe(Box::pin(self.answer(query, caller, &config))).catch_unwind();
        let (answer, replies) = tokio::select! {
            biased;
            recorded = asklsp_client::recorded(work) => recorded,
            never = self.report_progress(caller) => never,
        };
        let mut answer = answer.unwrap_or_else(|panic| {
            let cause = panic.downcast_ref::<String>().map_or("no message", String::as_str);
            Answer::error(query.operation, format!("asklsp has a bug ({cause}); please report it"))
        });
        answer.notes.extend(config.mistakes.iter().take(MAX_MISTAKES_NOTED).cloned());
        if let Err(error) = witness.record(&answer, &replies) {
            answer.note(format!("The audit log cannot be written: {error}."));
        }
        self.files.index_later();
        answer
    }

    async fn report_progress<Never>(&self, caller: &Caller) -> Never {
        let Some(report) = &caller.progress else { return std::future::pending().await };
        let mut ticks = interval_at(Instant::now() + PROGRESS_INTERVAL, PROGRESS_INTERVAL);
        loop {
            ticks.tick().await;
            report(self.pool.activity().unwrap_or_else(|| "reading the workspace".into()));
        }
    }

    async fn answer(
        self: &Arc<Shared>,
        query: &Query,
        caller: &Caller,
        config: &Arc<Config>,
    ) -> Answer {
        let mut answer = Answer::new(query.operation);
        if let Err(fault) = query.validate() {
            answer.fail(fault);
            return answer;
        }
        let deadline =
            Instant::now() + query.timeout.map_or(config.settings.timeout, Duration::from_secs_f64);
        let mut doubted = Vec::new();
        for run in 1..=MAX_RUNS {
            let mut context =
                Context::new(self.clone(), config.clone(), caller.clone(), query.clone(), deadline);
            answer = context.answer();
            let work = async {
                self.files.refresh(config.settings.watch, &doubted).await;
                context.filter = Filter::of(&context)?;
                let remember = async {
                    if let Ok(None) = self.files.git() {
                        _ = context.first_seen().await;
                    }
                };
                tokio::join!(operations::run(&context, &mut answer), remember).0
            };
            let late = |_| {
                Fault::Unavailable("Time ran out while files were being read; ask again.".into())
            };
            let mut outcome = timeout_at(deadline + GRACE, work).await.map_err(late).flatten();
            doubted = context.outdated_files();
            if let Some(file) = doubted.first() {
                outcome = Err(file.changed_meanwhile());
            }
            if matches!(outcome, Err(Fault::Disturbed(_)))
                && run < MAX_RUNS
                && Instant::now() < deadline
            {
                continue;
            }
            if let Err(fault) = outcome {
                answer.fail(fault);
            }
            answer.paginate(query);
            for advice in context.take_advice() {
                answer.note(advice);
            }
            context.admit(&answer.results);
            context.admit(answer.symbol.as_slice());
            break;
        }
        answer
    }
}
