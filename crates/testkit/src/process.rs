//! Running, watching and killing processes, always with a deadline.

use std::{
    fs,
    io::Write,
    path::PathBuf,
    process::{Child, Command, Stdio},
    sync::mpsc,
    thread,
    time::{Duration, Instant},
};

pub use rustix::process::Signal;
use rustix::process::{Pid, kill_process};

/// Only a hang takes this long.
pub const DEADLINE: Duration = Duration::from_secs(240);
const POLL_DEADLINE: Duration = Duration::from_secs(60);

/// What a finished program left.
#[derive(Debug)]
pub struct Output {
    /// Its exit code; -1 if a signal ended it.
    pub code: i32,
    /// Its standard output, decoded lossily.
    pub stdout: String,
    /// Its standard output, exactly.
    pub bytes: Vec<u8>,
    /// Its standard error.
    pub stderr: String,
}

impl Output {
    /// Asserts that it exited with 0.
    #[track_caller]
    pub fn success(self) -> Output {
        assert_eq!(self.code, 0, "{}{}", self.stdout, self.stderr);
        self
    }
}

/// Starts a program with all three streams piped.
pub fn spawn(command: &mut Command) -> Child {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"))
}

/// Runs a program to its end.
pub fn run(command: &mut Command, input: &[u8]) -> Output {
    let mut child = spawn(command);
    // It need not read all of its input.
    _ = child.stdin.take().unwrap().write_all(input);
    finish(child)
}

/// Waits for a program, and kills it if it hangs.
pub fn finish(child: Child) -> Output {
    let pid = child.id();
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(child.wait_with_output().unwrap()));

    let Ok(output) = receiver.recv_timeout(DEADLINE) else {
        signal(pid, Signal::KILL);
        panic!("process {pid} hung");
    };
    Output {
        code: output.status.code().unwrap_or(-1),
        stdout: String::from_utf8_lossy(&output.stdout).into(),
        stderr: String::from_utf8_lossy(&output.stderr).into(),
        bytes: output.stdout,
    }
}

/// Polls until something holds.
#[track_caller]
#[allow(clippy::disallowed_methods, reason = "the pause only spaces out the polls")]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < POLL_DEADLINE, "it never came true that {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

/// Signals a process, if it is still there.
pub fn signal(pid: u32, signal: Signal) {
    let pid = Pid::from_raw(pid as i32).unwrap();
    _ = kill_process(pid, signal);
}

/// Whether a process runs. A zombie does not.
pub fn is_alive(pid: u32) -> bool {
    let output = ps(&["-o", "stat=", "-p", &pid.to_string()]);
    let state = output.trim();
    !state.is_empty() && !state.starts_with('Z')
}

/// A process's children, their children and so on, each with its command line.
pub fn descendants(pid: u32) -> Vec<(u32, String)> {
    let table = ps(&["-Aww", "-o", "pid=,ppid=,args="]);

    let mut found = Vec::new();
    let mut parents = vec![pid];
    while let Some(parent) = parents.pop() {
        for row in table.lines() {
            let ids: Vec<u32> = row.split_whitespace().take(2).flat_map(str::parse).collect();
            if let [child, its_parent] = ids[..]
                && its_parent == parent
            {
                parents.push(child);
                found.push((child, row.to_owned()));
            }
        }
    }
    found
}

fn ps(args: &[&str]) -> String {
    run(Command::new("ps").args(args), b"").stdout
}

/// How many files a process has open. Linux only.
pub fn descriptors(pid: u32) -> usize {
    fs::read_dir(format!("/proc/{pid}/fd")).unwrap().count()
}

/// The first program of that name on PATH.
pub fn which(name: &str) -> PathBuf {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut candidates = std::env::split_paths(&path).map(|folder| folder.join(name));
    let found = candidates.find(|candidate| candidate.is_file());
    found.unwrap_or_else(|| panic!("{name} is not on PATH; scripts/test installs it"))
}
