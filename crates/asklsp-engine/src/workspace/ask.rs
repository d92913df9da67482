//! The one path of every query: refresh, run, run again if disturbed, and audit.

use std::{any::Any, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use camino::Utf8Path;
use futures_util::FutureExt;
use serde_json::value::RawValue;
use tokio::time::{Instant, interval_at, timeout_at};

use super::{further_roots::widened, redirect::respell, session::Session, state::State};
use crate::{
    analysis::{Filter, Scope, problems::Past},
    api::{Answer, Caller, Error, Findings, Found, Gap, GapKind, Gaps, Query, Result, Status},
    config::Config,
    files::{Boundary, File, release_free_memory},
    operations,
    storage::audit,
};

/// Enough to outlast a server's restarts, and a burst of writes.
const MAX_RUNS: usize = 12;
const PROGRESS_INTERVAL: Duration = Duration::from_millis(500);
/// Past the deadline, the time left for what syntax alone can say.
const GRACE: Duration = Duration::from_secs(3);
/// What it took to find more than this is given back before the answer is sent on.
const MANY_RESULTS: usize = 10_000;
const MAX_MISTAKES_NOTED: usize = 3;

pub(super) async fn ask_with_further_roots(
    state: &Arc<State>,
    query: &Query,
    caller: &Caller,
) -> Answer {
    let config = state.config(caller);
    match widened(state, &config, caller, Some(query)) {
        Ok(state) => ask(&state, &config, query, caller).await,
        Err(error) => Answer::error(query.operation, error.to_string()),
    }
}

pub(super) async fn ask(
    state: &State,
    config: &Arc<Config>,
    query: &Query,
    caller: &Caller,
) -> Answer {
    let started = Instant::now();
    let mut auditor = Auditor { state, query, caller, started, is_due: config.settings.audit };

    let (mut answer, replies) = tokio::select! {
        biased;
        recorded = asklsp_client::recorded(ask_unaudited(state, config, query, caller)) => recorded,
        never = report_progress(state, caller) => never,
    };

    if let Err(error) = auditor.record(&answer, &replies) {
        answer.note(format!("The audit log cannot be written: {error}."));
    }
    answer
}

#[tracing::instrument(name = "query", level = "debug", skip_all, fields(operation = query.operation.command()))]
pub(super) async fn ask_unaudited(
    state: &State,
    config: &Arc<Config>,
    query: &Query,
    caller: &Caller,
) -> Answer {
    let answering = AssertUnwindSafe(run_until_undisturbed(state, config, query, caller));
    let mut answer = match answering.catch_unwind().await {
        Ok(answer) => answer,
        Err(panic) => Answer::error(query.operation, describe_panic(&*panic)),
    };
    if state.origin != state.files.root {
        respell(&mut answer, &state.files.root, &state.origin);
    }
    if query.mermaid && matches!(answer.status, Status::Complete | Status::Partial) {
        answer.content = Some(answer.to_mermaid());
    }
    if answer.results.len() > MANY_RESULTS {
        release_free_memory();
    }
    tracing::debug!("{}", answer.summary());

    answer.notes.extend(config.mistakes.iter().take(MAX_MISTAKES_NOTED).cloned());
    state.files.index_later();
    answer
}

fn describe_panic(panic: &dyn Any) -> String {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    let cause = formatted.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
    format!("asklsp has a bug ({cause}); please report it")
}

async fn run_until_undisturbed(
    state: &State,
    config: &Arc<Config>,
    query: &Query,
    caller: &Caller,
) -> Answer {
    if let Err(error) = query.validate() {
        return Answer::failed(query.operation, error);
    }
    let deadline =
        Instant::now() + query.timeout.map_or(config.settings.timeout, Duration::from_secs_f64);
    let boundary = Boundary {
        files: &state.files,
        config,
        origin: &state.origin,
        cwd: query.cwd.as_deref().and_then(Utf8Path::from_path),
        state: &state.folders.state,
        config_file: &state.folders.config_file,
    };

    let mut changed = Vec::new();
    let mut runs = 0;
    loop {
        runs += 1;
        let session = Session::new(state, config, caller, deadline);
        let running = run_once(state, &session, &boundary, query, &changed, deadline);
        let outcome =
            timeout_at(deadline + GRACE, running).await.unwrap_or_else(|_| Err(out_of_time()));

        let mut gaps = Gaps::new();
        changed = session.files.finish().take(&mut gaps);
        let was_disturbed = !changed.is_empty() || matches!(outcome, Err(Error::Retry(_)));
        if !was_disturbed || runs == MAX_RUNS || Instant::now() >= deadline {
            return finish(&session, &boundary, query, outcome, gaps);
        }
        tracing::debug!("running again, since a file or a server changed meanwhile");
    }
}

/// `suspects` changed under the run before this one.
async fn run_once(
    state: &State,
    session: &Session<'_>,
    boundary: &Boundary<'_>,
    query: &Query,
    suspects: &[Arc<File>],
    deadline: Instant,
) -> Result<Found<Findings>> {
    let config = boundary.config;
    state.files.refresh(config.settings.watch, suspects).await;

    let scope = Scope {
        files: &session.files,
        servers: &session.servers,
        config,
        boundary,
        filter: &Filter::new(query, boundary)?,
        notes: &session.notes,
        deadline,
    };
    let past = Past {
        history: &session.history,
        problems: &state.old_problems,
        since: query.since.as_deref(),
    };
    let (found, ()) =
        tokio::join!(operations::run(&scope, past, query), session.history.remember_first_state());
    found
}

fn out_of_time() -> Error {
    Gap::new(GapKind::Timeout, "Time ran out while files were being read.")
        .remedy("Ask again.")
        .into()
}

/// `gaps` are those in the files that the run read.
fn finish(
    session: &Session<'_>,
    boundary: &Boundary<'_>,
    query: &Query,
    outcome: Result<Found<Findings>>,
    mut gaps: Gaps,
) -> Answer {
    let mut answer = match outcome {
        Ok(found) => {
            let mut findings = found.take(&mut gaps);
            findings.source = findings.source.or_else(|| session.servers.last_to_answer());
            Answer::new(query.operation, gaps.with(findings))
        }
        Err(Error::Invalid(message)) => Answer::failed(query.operation, gaps.into_refusal(message)),
        Err(error) => Answer::failed(query.operation, error),
    };

    answer.paginate(query);
    for note in session.notes.take() {
        answer.note(note);
    }
    if let Err(error) =
        boundary.admit(&answer.results).and(boundary.admit(answer.symbol.as_slice()))
    {
        answer.note(format!("Its places outside the workspace cannot be asked about: {error}."));
    }
    answer
}

async fn report_progress<Never>(state: &State, caller: &Caller) -> Never {
    let Some(report) = &caller.progress else { return std::future::pending().await };
    let mut ticks = interval_at(Instant::now() + PROGRESS_INTERVAL, PROGRESS_INTERVAL);
    loop {
        ticks.tick().await;
        report(state.pool.activity().unwrap_or_else(|| "reading the workspace".into()));
    }
}

/// Writes the audit record however the query ends, even by being dropped.
struct Auditor<'a> {
    state: &'a State,
    query: &'a Query,
    caller: &'a Caller,
    started: Instant,
    is_due: bool,
}

impl Auditor<'_> {
    fn record(&mut self, answer: &Answer, replies: &[Box<RawValue>]) -> std::io::Result<()> {
        if !std::mem::take(&mut self.is_due) {
            return Ok(());
        }
        let entry = audit::Entry {
            client: &self.caller.name,
            query: self.query,
            answer,
            duration: self.started.elapsed(),
            replies,
        };
        audit::append(&self.state.folders, entry)
    }
}

impl Drop for Auditor<'_> {
    fn drop(&mut self) {
        if self.is_due
            && let Err(error) = self.record(&Answer::error(self.query.operation, "cancelled"), &[])
        {
            tracing::warn!("the audit log cannot be written: {error}");
        }
    }
}
