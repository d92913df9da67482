//! The daemon itself.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, SystemTime},
};

use asklsp_engine::{Home, Workspace, home};
use interprocess::local_socket::tokio::{Stream, prelude::*};
use tokio::{
    io::{AsyncReadExt, BufReader},
    sync::{mpsc, watch},
    task::JoinSet,
    time::{Instant, interval_at, timeout},
};

use super::{
    Endpoint,
    wire::{self, Hello, MAX_REQUEST_BYTES, Message, Request},
};
use crate::call::{Call, Reply};

const TICK: Duration = Duration::from_secs(1);
const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// Whatever is left after this dies with the process.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(7);
/// Indexing goes on freeing memory for a while after the query that set it off.
const TRIM_WINDOW: Duration = Duration::from_secs(60);
const MAX_LOG_BYTES: u64 = 1_000_000;
const MAX_WORKERS: usize = 4;

struct Daemon {
    workspace: Workspace,
    build: String,
    /// Carries connections that are to be closed once the daemon has stopped listening.
    farewells: mpsc::UnboundedSender<(BufReader<Stream>, bool)>,
}

/// Serves until told to stop, idle, replaced, or left without a workspace.
pub fn run(root: &Path, home: Home) -> io::Result<()> {
    #[cfg(unix)]
    let _ = rustix::process::setsid();
    // So that it keeps no folder from being removed or unmounted.
    std::env::set_current_dir(root.ancestors().last().unwrap_or(root))?;
    let endpoint = Endpoint::of(&home, root);
    log_to(endpoint.file("log"));
    let workers = std::thread::available_parallelism().map_or(1, usize::from).clamp(2, MAX_WORKERS);
    let runtime =
        tokio::runtime::Builder::new_multi_thread().worker_threads(workers).enable_all().build()?;
    let served =
        runtime.block_on(runtime.spawn(listen(Workspace::with_home(root, home)?, endpoint)));
    runtime.shutdown_background();
    served?
}

/// glibc keeps the pages that parsing frees, which would double our size.
#[allow(unsafe_code, reason = "malloc_trim has no preconditions")]
fn return_free_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}

fn log_to(path: PathBuf) {
    let writer = move || {
        if path.metadata().is_ok_and(|log| log.len() > MAX_LOG_BYTES) {
            _ = home::open_private(&path).and_then(|log| log.set_len(0));
        }
        io::stderr()
    };
    tracing_subscriber::fmt().with_target(false).with_writer(writer).init();
}

async fn listen(workspace: Workspace, endpoint: Endpoint) -> io::Result<()> {
    let (farewells, mut leaving) = mpsc::unbounded_channel();
    let build = wire::build_of(&std::env::current_exe()?)?;
    let (daemon, listener) = (Arc::new(Daemon { workspace, build, farewells }), endpoint.listen()?);
    let identity =
        || -> Option<SystemTime> { endpoint.file("sock").metadata().ok()?.modified().ok() };
    let own = identity();
    io::stdout().write_all(b"\n").and_then(|()| io::stdout().flush())?;

    let (mut connections, mut last_used) = (JoinSet::new(), Instant::now());
    let mut ticks = interval_at(Instant::now() + TICK, TICK);
    let last_client = loop {
        tokio::select! {
            Ok(stream) = listener.accept() => drop(connections.spawn(daemon.clone().serve(stream))),
            Some(served) = connections.join_next() => {
                if matches!(served, Ok(Ok(true))) {
                    last_used = Instant::now();
                }
            }
            client = leaving.recv() => break client,
            _ = ticks.tick() => {
                if connections.is_empty() && last_used.elapsed() < TRIM_WINDOW {
                    return_free_memory();
                }
                let is_idle = connections.is_empty() && last_used.elapsed() > daemon.workspace.idle_timeout();
                if is_idle || identity() != own || !daemon.workspace.root().is_dir() {
                    break None;
                }
            }
        }
    };
    // While the socket is there and alive nobody replaces it, so this removes only our own.
    if identity() == own {
        _ = std::fs::remove_file(endpoint.file("sock"));
    }
    drop((listener, connections));
    let waiting = last_client.filter(|(_, waits)| *waits);
    _ = timeout(SHUTDOWN_TIMEOUT, daemon.workspace.clone().shutdown()).await;
    if let Some((mut stream, _)) = waiting {
        wire::send(&mut stream, &Message::Done(Box::<Reply>::default())).await?;
    }
    Ok(())
}

impl Daemon {
    /// Says whether the call counts as use.
    async fn serve(self: Arc<Daemon>, stream: Stream) -> io::Result<bool> {
        let mut stream = BufReader::with_capacity(1 << 14, stream);
        let hello: Hello =
            timeout(REQUEST_TIMEOUT, wire::receive(&mut stream, MAX_REQUEST_BYTES)).await??;
        if hello.build.is_some_and(|build| build != self.build) {
            _ = self.farewells.send((stream, false));
            return Ok(false);
        }
        let Request { call, mut caller } =
            timeout(REQUEST_TIMEOUT, wire::receive(&mut stream, MAX_REQUEST_BYTES)).await??;
        if let Call::Stop = call {
            _ = self.farewells.send((stream, true));
            return Ok(false);
        }
        let (report, progress) = watch::channel(None);
        caller.progress = Some(Arc::new(move |text| _ = report.send_replace(Some(text))));
        // In a task of its own, so that signs of life go on however busy it is.
        let (is_use, workspace) = (!matches!(call, Call::Status), self.workspace.clone());
        let mut work = JoinSet::new();
        work.spawn(async move { Box::pin(call.perform(&workspace, &caller)).await });
        let mut ticks = interval_at(Instant::now() + TICK * 3 / 5, TICK / 2);
        let reply = loop {
            tokio::select! {
                biased;
                Some(reply) = work.join_next() => break reply?,
                _ = stream.read_u8() => return Ok(true),
                _ = ticks.tick() => {
                    let text = progress.borrow().clone();
                    wire::send(&mut stream, &Message::Progress(text)).await?;
                }
            }
        };
        wire::send(&mut stream, &Message::Done(reply.into())).await?;
        Ok(is_use)
    }
}
