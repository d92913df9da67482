//! The log of one call, on its way from the daemon to the client that asked for it.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use tokio::sync::mpsc;
use tracing::{Dispatch, dispatcher};

use crate::logging::{LineSubscriber, LogLevel};

/// Lines beyond these are dropped, so that a client that reads slowly never holds up the call.
const MAX_QUEUED_LINES: usize = 4096;

pub struct CallLog {
    dispatch: Dispatch,
    lines: mpsc::Receiver<String>,
    dropped_lines: Arc<AtomicUsize>,
}

impl CallLog {
    pub fn new(level: LogLevel) -> CallLog {
        let (sender, lines) = mpsc::channel(MAX_QUEUED_LINES);
        let dropped_lines = Arc::new(AtomicUsize::new(0));

        let counter = dropped_lines.clone();
        let subscriber = LineSubscriber::new(level, move |line| {
            if sender.try_send(line).is_err() {
                counter.fetch_add(1, Ordering::Relaxed);
            }
        });

        // The daemon's log file gets the same events as it does for any other call.
        let log_file = dispatcher::get_default(Dispatch::clone);
        let dispatch = Dispatch::new(subscriber.forwarding_to(log_file));

        CallLog { dispatch, lines, dropped_lines }
    }

    /// The subscriber for the call to run under.
    pub fn dispatch(&self) -> Dispatch {
        self.dispatch.clone()
    }

    pub async fn next_line(&mut self) -> Option<String> {
        self.lines.recv().await
    }

    /// The lines that are still queued. Work that outlives the call logs no more.
    pub fn finish(mut self) -> Vec<String> {
        let dropped = self.dropped_lines.load(Ordering::Relaxed);
        self.lines.close();

        let mut lines = Vec::new();
        while let Ok(line) = self.lines.try_recv() {
            lines.push(line);
        }

        if dropped > 0 {
            lines.push(format!("WARN  {dropped} lines came too fast to be sent, and were dropped"));
        }
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_past_the_limit_are_counted_and_not_kept() {
        let log = CallLog::new(LogLevel::Debug);

        dispatcher::with_default(&log.dispatch(), || {
            for number in 0..MAX_QUEUED_LINES + 3 {
                tracing::debug!(number);
            }
        });

        let lines = log.finish();
        assert_eq!(lines.len(), MAX_QUEUED_LINES + 1);
        assert_eq!(lines[0], "DEBUG number=0");
        assert!(lines[MAX_QUEUED_LINES].starts_with("WARN  3 lines"));
    }
}
