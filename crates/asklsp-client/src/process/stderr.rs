//! The end of a child's standard error, which is where it says why it failed.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{io::AsyncReadExt, process::ChildStderr, task::JoinHandle, time::timeout};

const MAX_BYTES: usize = 4096;
const MAX_LINES: usize = 8;
const READ_BUFFER_BYTES: usize = 64 << 10;
/// How long a dead process's stderr may take to drain.
const DRAIN_TIMEOUT: Duration = Duration::from_millis(500);

pub(super) struct StderrTail {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl StderrTail {
    /// Reads the pipe from now on, so that the child never blocks on it.
    pub fn collect(pipe: ChildStderr) -> StderrTail {
        let bytes = Arc::default();
        let reader = tokio::spawn(keep_tail(pipe, Arc::clone(&bytes)));
        StderrTail { bytes, reader }
    }

    /// The last lines, joined into one.
    pub async fn finish(self) -> String {
        // A descendant may still hold the pipe open. What has come by then will do.
        _ = timeout(DRAIN_TIMEOUT, self.reader).await;

        let bytes = self.bytes.lock();
        last_lines(&String::from_utf8_lossy(&bytes))
    }
}

async fn keep_tail(mut pipe: ChildStderr, tail: Arc<Mutex<Vec<u8>>>) {
    let mut buffer = vec![0; READ_BUFFER_BYTES];
    while let Ok(length @ 1..) = pipe.read(&mut buffer).await {
        let mut tail = tail.lock();
        tail.extend(&buffer[..length]);

        let excess = tail.len().saturating_sub(MAX_BYTES);
        tail.drain(..excess);
    }
}

fn last_lines(stderr: &str) -> String {
    // A Rust program's backtrace would push out the message before it.
    let message = stderr.split_once("\nStack backtrace:").map_or(stderr, |(message, _)| message);

    let lines: Vec<_> = message.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let first_kept = lines.len().saturating_sub(MAX_LINES);
    lines[first_kept..].join(" | ")
}
