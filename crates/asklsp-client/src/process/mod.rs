//! Child processes that cannot write where they must not, and that die with their owner.

#[cfg(target_os = "linux")]
mod offline;
mod sandbox;
mod stderr;
mod tree;
pub mod usage;

use std::{collections::BTreeMap, io, process::Stdio};

use camino::Utf8PathBuf;
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    process::{ChildStdin, ChildStdout, Command},
};

pub use self::sandbox::is_enforced;
use self::{
    stderr::StderrTail,
    tree::{Pipes, ProcessTree},
};

const MAX_OUTPUT_BYTES: usize = 256 << 20;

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
    /// Folders that it may want to make, such as its toolchain's.
    pub may_make: Vec<Utf8PathBuf>,
    /// Whether it and its children are kept off the network, on Linux.
    pub offline: bool,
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
    tree: ProcessTree,
    stderr: StderrTail,
}

impl Launch {
    /// Runs the program to its end. Dropping the future kills it.
    pub async fn output(&self) -> io::Result<Output> {
        let (mut process, stdin, stdout) = self.spawn().await?;
        drop(stdin);

        let (stdout, success) = tokio::join!(capture(stdout, MAX_OUTPUT_BYTES), process.wait());
        let stdout = stdout?;
        let stderr = process.stderr_tail().await;

        Ok(Output { success, stdout: stdout.text, truncated: stdout.truncated, stderr })
    }

    pub(crate) async fn spawn(&self) -> io::Result<(Process, ChildStdin, ChildStdout)> {
        // Building the sandbox reads folders, and spawning waits for `exec`. If this future
        // is dropped meanwhile, the task's result is dropped too, which kills the program.
        let launch = self.clone();
        let task = tokio::task::spawn_blocking(move || launch.spawn_blocking());
        let (tree, pipes) = task.await.map_err(io::Error::other)??;

        let process = Process { tree, stderr: StderrTail::collect(pipes.stderr) };
        Ok((process, pipes.stdin, pipes.stdout))
    }

    fn spawn_blocking(&self) -> io::Result<(ProcessTree, Pipes)> {
        let mut command = Command::new(&self.program);
        command.args(&self.args).current_dir(&self.cwd);
        command.env_clear().envs(&self.env);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());

        sandbox::confined(self, || ProcessTree::spawn(command))
    }
}

impl Process {
    pub fn id(&self) -> Option<u32> {
        self.tree.id()
    }

    /// Waits for the program to exit, ends what it left behind, and says if it succeeded.
    pub async fn wait(&mut self) -> bool {
        let success = self.tree.wait().await.is_ok_and(|status| status.success());
        self.kill().await;
        success
    }

    pub async fn kill(&mut self) {
        self.tree.kill().await;
    }

    /// The last lines of stderr, once the process is dead.
    pub async fn stderr_tail(self) -> String {
        self.stderr.finish().await
    }
}

struct Captured {
    text: String,
    truncated: bool,
}

/// Reads at most `limit` bytes, then closes the pipe so that its writer cannot block on it.
async fn capture(pipe: impl AsyncRead + Unpin, limit: usize) -> io::Result<Captured> {
    // One byte more tells output that just fits from output that does not.
    let mut bytes = Vec::new();
    pipe.take(limit as u64 + 1).read_to_end(&mut bytes).await?;

    let truncated = bytes.len() > limit;
    bytes.truncate(limit);

    let text = match String::from_utf8(bytes) {
        Ok(text) => text,
        Err(error) => String::from_utf8_lossy(error.as_bytes()).into_owned(),
    };
    Ok(Captured { text, truncated })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn only_output_past_the_limit_is_truncated() {
        let fitting = capture(&b"abc"[..], 3).await.unwrap();
        assert_eq!(fitting.text, "abc");
        assert!(!fitting.truncated);

        let longer = capture(&b"abcd"[..], 3).await.unwrap();
        assert_eq!(longer.text, "abc");
        assert!(longer.truncated);
    }
}
