//! Child processes that cannot write where they must not, and that die with their owner.

mod family;
mod sandbox;

use std::{collections::BTreeMap, io, process::Stdio, sync::Arc, time::Duration};

use camino::Utf8PathBuf;
use parking_lot::Mutex;
pub use sandbox::is_enforced;
use tokio::{
    io::AsyncReadExt,
    process::{ChildStdin, ChildStdout, Command},
    sync::watch,
};

use self::family::Family;

const STDERR_TAIL_BYTES: usize = 4096;
const STDERR_TAIL_LINES: usize = 8;
/// How long a dead process's stderr may take to drain.
const STDERR_DRAIN: Duration = Duration::from_millis(500);
const MAX_OUTPUT_BYTES: u64 = 256 << 20;

/// A program to run.
#[derive(Debug, Clone, Default)]
pub struct Launch {
    /// The executable.
    pub program: Utf8PathBuf,
    /// Its arguments.
    pub args: Vec<String>,
    /// Its whole environment.
    pub env: BTreeMap<String, String>,
    /// Its working folder.
    pub cwd: Utf8PathBuf,
    /// Folders that it and its children may not write in, where [`is_enforced`].
    pub read_only: Vec<Utf8PathBuf>,
    /// Whether every other folder is read-only too.
    pub confined: bool,
    /// Exceptions to both.
    pub writable: Vec<Utf8PathBuf>,
}

/// What a finished program printed.
#[derive(Debug)]
pub struct Output {
    /// Whether it exited with 0.
    pub success: bool,
    /// Its standard output.
    pub stdout: String,
    /// Whether its standard output passed the limit, so that `stdout` is only the start.
    pub truncated: bool,
    /// The last lines of its standard error.
    pub stderr: String,
}

/// A running program. Dropping it kills the program and all that it started.
pub(crate) struct Process {
    family: Family,
    stderr: Arc<Mutex<Vec<u8>>>,
    stderr_open: watch::Receiver<()>,
}

impl Launch {
    pub(crate) fn spawn(&self) -> io::Result<(Process, ChildStdin, ChildStdout)> {
        let mut command = Command::new(&self.program);
        command.args(&self.args).env_clear().envs(&self.env).current_dir(&self.cwd);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (family, stdin, stdout, mut pipe) = sandbox::confined(self, || Family::spawn(command))?;
        let stderr = Arc::new(Mutex::new(Vec::new()));
        let (open, stderr_open) = watch::channel(());
        let tail = stderr.clone();
        tokio::spawn(async move {
            let mut chunk = vec![0; 1 << 16];
            while let Ok(read @ 1..) = pipe.read(&mut chunk).await {
                let mut tail = tail.lock();
                tail.extend(&chunk[..read]);
                let excess = tail.len().saturating_sub(STDERR_TAIL_BYTES);
                tail.drain(..excess);
            }
            drop(open);
        });
        Ok((Process { family, stderr, stderr_open }, stdin, stdout))
    }

    /// Runs the program to its end. Dropping the future kills it.
    pub async fn output(&self) -> io::Result<Output> {
        let (mut process, _, stdout) = self.spawn()?;
        let (mut stdout, mut bytes) = (stdout.take(MAX_OUTPUT_BYTES + 1), Vec::new());
        let read = async {
            let read = stdout.read_to_end(&mut bytes).await;
            drop(stdout);
            read
        };
        let (read, success) = tokio::join!(read, process.wait());
        read?;
        let truncated = bytes.len() as u64 > MAX_OUTPUT_BYTES;
        bytes.truncate(MAX_OUTPUT_BYTES as usize);
        Ok(Output {
            success,
            truncated,
            stdout: String::from_utf8_lossy(&bytes).into_owned(),
            stderr: process.last_words().await,
        })
    }
}

impl Process {
    pub fn id(&self) -> Option<u32> {
        self.family.id()
    }

    /// Waits for the program to exit, ends what it left behind, and says if it succeeded.
    pub async fn wait(&mut self) -> bool {
        let success = self.family.wait().await.is_ok_and(|status| status.success());
        self.kill().await;
        success
    }

    pub async fn kill(&mut self) {
        self.family.kill().await;
    }

    /// The last lines of stderr, once the process is dead.
    pub async fn last_words(&mut self) -> String {
        _ = tokio::time::timeout(STDERR_DRAIN, self.stderr_open.changed()).await;
        let tail = String::from_utf8_lossy(&self.stderr.lock()).into_owned();
        // A Rust program's backtrace would push out the message before it.
        let tail = tail.split("\nStack backtrace:").next().unwrap_or_default();
        let lines: Vec<_> = tail.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
        lines[lines.len().saturating_sub(STDERR_TAIL_LINES)..].join(" | ")
    }
}
