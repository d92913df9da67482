//! Debug events for requests and for waits. Each is emitted on drop, so that what is
//! cancelled is logged too.

use std::{pin::pin, task::Poll, time::Instant};

use serde_json::{Value, value::RawValue};
use tracing::Level;

use crate::Error;

/// Logs one request when it ends.
pub(crate) struct RequestLog<'a> {
    method: &'static str,
    params: &'a Value,
    /// `None` while debug events are off.
    started: Option<Instant>,
    outcome: Option<String>,
}

impl<'a> RequestLog<'a> {
    pub fn start(method: &'static str, params: &'a Value) -> RequestLog<'a> {
        let started = tracing::enabled!(Level::DEBUG).then(Instant::now);
        RequestLog { method, params, started, outcome: None }
    }

    pub fn finish(&mut self, reply: &Result<Box<RawValue>, Error>) {
        if self.started.is_none() {
            return;
        }

        self.outcome = Some(match reply {
            Ok(reply) => format!("answered in {} bytes", reply.get().len()),
            Err(error) => error.to_string(),
        });
    }
}

impl Drop for RequestLog<'_> {
    fn drop(&mut self) {
        let Some(started) = self.started else { return };

        tracing::debug!(
            method = self.method,
            document = document_of(self.params),
            position = position_of(self.params),
            outcome = self.outcome.as_deref().unwrap_or("cancelled"),
            elapsed = ?started.elapsed(),
            "request"
        );
    }
}

/// The document of a plain request, of a hierarchy's item, or of a tsserver command.
fn document_of(params: &Value) -> Option<&str> {
    let pointers = ["/textDocument/uri", "/item/uri", "/arguments/1/file"];
    pointers.into_iter().find_map(|pointer| params.pointer(pointer)?.as_str())
}

/// `line:column`, counted from 1.
fn position_of(params: &Value) -> Option<String> {
    let pointers = ["/position", "/item/selectionRange/start"];
    let position = pointers.into_iter().find_map(|pointer| params.pointer(pointer))?;

    let line = position["line"].as_u64()?.saturating_add(1);
    let column = position["character"].as_u64()?.saturating_add(1);
    Some(format!("{line}:{column}"))
}

/// Logs one wait for readiness when it ends.
pub(crate) struct ReadinessLog {
    started: Instant,
    outcome: Option<Result<(), Error>>,
}

impl ReadinessLog {
    /// Runs `wait`, and logs it unless it was over at once.
    pub async fn around(wait: impl Future<Output = Result<(), Error>>) -> Result<(), Error> {
        let mut wait = pin!(wait);
        let first_poll = std::future::poll_fn(|context| Poll::Ready(wait.as_mut().poll(context)));
        if let Poll::Ready(outcome) = first_poll.await {
            return outcome;
        }

        let mut log = ReadinessLog { started: Instant::now(), outcome: None };
        let outcome = wait.await;
        log.finish(&outcome);
        outcome
    }

    fn finish(&mut self, outcome: &Result<(), Error>) {
        self.outcome = Some(outcome.clone());
    }
}

impl Drop for ReadinessLog {
    fn drop(&mut self) {
        tracing::debug!(
            outcome = match &self.outcome {
                Some(Ok(())) => "ready".to_owned(),
                Some(Err(error)) => error.to_string(),
                None => "cancelled".to_owned(),
            },
            elapsed = ?self.started.elapsed(),
            "waited for readiness"
        );
    }
}
