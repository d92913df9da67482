//! The daemon's life: starting, accepting connections, and stopping.

use std::{
    io::{self, Write},
    path::Path,
    sync::Arc,
    time::{Duration, SystemTime},
};

use asklsp_engine::{Home, Workspace, release_free_memory, release_large_blocks_when_freed};
use interprocess::local_socket::tokio::{Listener, prelude::*};
use tokio::{
    runtime::{self, Runtime},
    task::JoinSet,
    time::{Instant, interval_at, timeout},
};

use super::{
    Endpoint, confinement,
    connection::{self, Connection, Outcome},
    log_file,
    wire::{self, Message},
};

/// How often the daemon checks whether it is still wanted.
const CHECK_INTERVAL: Duration = Duration::from_secs(1);
/// Whatever is left after this dies with the process.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(7);
/// Indexing goes on freeing memory for a while after the query that set it off.
const TRIM_WINDOW: Duration = Duration::from_secs(60);
/// At one check in this many, an idle daemon sees if any client could still reach it.
const LONELINESS_CHECKS: u64 = 5;
const MIN_WORKERS: usize = 2;
const MAX_WORKERS: usize = 4;

struct Daemon {
    workspace: Workspace,
    endpoint: Endpoint,
    build: Arc<str>,
    /// When its socket was made, which tells that socket from a successor's.
    socket_modified: Option<SystemTime>,
}

/// Why the daemon stops.
enum StopReason {
    /// This client asked it to, and is told once the servers have stopped.
    Requested(Connection),
    /// This client is of another build, and starts its own daemon once the connection closes.
    Replaced(Connection),
    /// It is idle, or has lost its socket, its workspace or its sandbox.
    Unneeded,
}

/// Serves until told to stop, idle, replaced, or left without a workspace.
pub fn run(root: &Path, home: Home) -> io::Result<()> {
    detach(root)?;
    release_large_blocks_when_freed();

    let endpoint = Endpoint::of(&home, root);
    log_file::init(endpoint.log_path());

    let workspace = Workspace::with_home(root, home)?;
    let runtime = build_runtime()?;
    let server = runtime.spawn(serve(workspace, endpoint));
    let result = runtime.block_on(server);
    runtime.shutdown_background();

    result?
}

/// Cuts the ties to the client that started this process.
fn detach(root: &Path) -> io::Result<()> {
    // This fails only in a process group's leader, such as a daemon that was run by hand.
    #[cfg(unix)]
    let _ = rustix::process::setsid();

    // One of them may hold a lock, or be a pipe that somebody reads to its end.
    #[cfg(unix)]
    #[allow(unsafe_code, reason = "this process has opened no file yet")]
    unsafe {
        const FIRST_AFTER_STANDARD_STREAMS: i32 = 3;
        close_fds::close_open_fds(FIRST_AFTER_STANDARD_STREAMS, &[]);
    }

    // So that it keeps no folder from being removed or unmounted.
    let filesystem_root = root.ancestors().last().unwrap_or(root);
    std::env::set_current_dir(filesystem_root)
}

fn build_runtime() -> io::Result<Runtime> {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let workers = cores.clamp(MIN_WORKERS, MAX_WORKERS);
    runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build()
}

async fn serve(workspace: Workspace, endpoint: Endpoint) -> io::Result<()> {
    let build = wire::build_id(&std::env::current_exe()?)?;
    let listener = endpoint.listen()?;
    let socket_modified = socket_modified(&endpoint);
    let daemon = Daemon { workspace, endpoint, build: build.into(), socket_modified };
    signal_ready()?;

    let mut connections = JoinSet::new();
    let reason = daemon.accept_until_stopped(&listener, &mut connections).await;

    // The socket goes first, so that a client that is cut off starts a new daemon.
    daemon.remove_socket();
    drop(listener);
    drop(connections);

    match reason {
        StopReason::Requested(mut client) => {
            daemon.stop_servers().await;
            wire::send(&mut client, &Message::Done(Box::default())).await?;
        }
        StopReason::Replaced(client) => {
            drop(client);
            daemon.stop_servers().await;
        }
        StopReason::Unneeded => daemon.stop_servers().await,
    }
    Ok(())
}

/// Tells the client that started this process that it can connect.
fn signal_ready() -> io::Result<()> {
    let mut stdout = io::stdout();
    stdout.write_all(b"\n")?;
    stdout.flush()
}

/// `None` if there is no socket file, as on Windows.
fn socket_modified(endpoint: &Endpoint) -> Option<SystemTime> {
    let metadata = endpoint.socket_path().metadata().ok()?;
    metadata.modified().ok()
}

impl Daemon {
    async fn accept_until_stopped(
        &self,
        listener: &Listener,
        connections: &mut JoinSet<io::Result<Outcome>>,
    ) -> StopReason {
        let mut last_used = Instant::now();
        let mut checks = interval_at(Instant::now() + CHECK_INTERVAL, CHECK_INTERVAL);

        loop {
            tokio::select! {
                // After a failure, such as a lack of descriptors, this waits for another branch.
                Ok(stream) = listener.accept() => {
                    let workspace = self.workspace.clone();
                    connections.spawn(connection::serve(stream, workspace, self.build.clone()));
                }
                Some(finished) = connections.join_next() => match finished {
                    Ok(Ok(Outcome::Used)) => last_used = Instant::now(),
                    Ok(Ok(Outcome::Inspected)) => {}
                    Ok(Ok(Outcome::Stop(client))) => return StopReason::Requested(client),
                    Ok(Ok(Outcome::OtherBuild(client))) => return StopReason::Replaced(client),
                    // The client sees its connection close, and a panic is in the log already.
                    Ok(Err(_)) | Err(_) => {}
                },
                _ = checks.tick() => {
                    if connections.is_empty() {
                        let idle_time = last_used.elapsed();
                        if idle_time < TRIM_WINDOW {
                            release_free_memory();
                        }
                        let looks_around = idle_time.as_secs() % LONELINESS_CHECKS == LONELINESS_CHECKS - 1;
                        if idle_time > self.workspace.idle_timeout()
                            || looks_around && confinement::is_left_alone()
                        {
                            return StopReason::Unneeded;
                        }
                    }
                    if !self.owns_socket() || !self.workspace.root().is_dir() {
                        return StopReason::Unneeded;
                    }
                }
            }
        }
    }

    fn owns_socket(&self) -> bool {
        socket_modified(&self.endpoint) == self.socket_modified
    }

    fn remove_socket(&self) {
        // While the socket is there and alive nobody replaces it, so this removes only our own.
        if self.owns_socket() {
            // One that is left behind refuses connections, and the next daemon replaces it.
            _ = std::fs::remove_file(self.endpoint.socket_path());
        }
    }

    async fn stop_servers(&self) {
        let shutdown = self.workspace.clone().shutdown();
        if timeout(SHUTDOWN_TIMEOUT, shutdown).await.is_err() {
            tracing::warn!("shutting down took over {SHUTDOWN_TIMEOUT:?}, and was cut short");
        }
    }
}
