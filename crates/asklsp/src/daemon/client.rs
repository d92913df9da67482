//! Reaches a workspace's daemon, starting or replacing it as needed.

use std::{fs::File, io, path::Path, process::Stdio, time::Duration};

use asklsp_engine::{Caller, home};
use interprocess::local_socket::tokio::Stream;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufReader},
    process::Command,
    time::timeout,
};
use tracing::{Instrument, debug_span};

use super::{
    Endpoint,
    wire::{self, Hello, MAX_MESSAGE_BYTES, Message, Request},
};
use crate::{
    call::{Call, Reply},
    logging,
};

/// A daemon that dies, or makes way for an upgrade, costs one attempt.
const MAX_ATTEMPTS: usize = 4;
/// A working daemon sends a heartbeat at least once a second.
const HEARTBEAT_TIMEOUT: Duration = Duration::from_secs(8);
const START_TIMEOUT: Duration = Duration::from_secs(8);
const READ_BUFFER_BYTES: usize = 64 * 1024;

/// Has a daemon of `program`'s build perform the call.
///
/// Every call only reads, so one that was cut off can be made again.
pub async fn call(
    endpoint: &Endpoint,
    program: &Path,
    root: &Path,
    call: &Call,
    caller: &Caller,
) -> io::Result<Reply> {
    for _ in 0..MAX_ATTEMPTS {
        let hello = Hello { build: Some(wire::build_id(program)?) };
        let span = debug_span!("connect");
        let stream = connect_or_start(endpoint, program, root).instrument(span).await?;

        match exchange(stream, hello, call, caller).await {
            Ok(reply) => return Ok(reply),
            Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                // Without its socket, a hung daemon that wakes up again will stop.
                if cfg!(unix) {
                    std::fs::remove_file(endpoint.socket_path())?;
                }
                return Err(error);
            }
            Err(error) if error.kind() == io::ErrorKind::PermissionDenied => return Err(error),
            Err(error) => tracing::info!("the daemon stopped, or is of another build: {error}"),
        }
    }

    Err(io::Error::other("the daemon keeps stopping"))
}

/// Has a daemon of any build perform the call. `None` if none replies; none is started.
pub async fn call_if_running(endpoint: &Endpoint, call: &Call, caller: &Caller) -> Option<Reply> {
    let result = match endpoint.connect().await {
        Ok(stream) => exchange(stream, Hello { build: None }, call, caller).await,
        Err(error) => Err(error),
    };

    result.inspect_err(|error| tracing::debug!("no daemon replied: {error}")).ok()
}

async fn connect_or_start(endpoint: &Endpoint, program: &Path, root: &Path) -> io::Result<Stream> {
    match endpoint.connect().await {
        Ok(stream) => return Ok(stream),
        Err(error) => tracing::debug!("no daemon is listening: {error}"),
    }

    timeout(START_TIMEOUT, start(endpoint, program, root)).await?
}

async fn start(endpoint: &Endpoint, program: &Path, root: &Path) -> io::Result<Stream> {
    // Clients take turns here, so that only the first starts a daemon.
    let _lock = lock(&endpoint.lock_path()).await?;
    if let Ok(stream) = endpoint.connect().await {
        return Ok(stream);
    }

    let log_file = home::open_private(&endpoint.log_path())?;
    let mut command = Command::new(program);
    command.arg("daemon").arg("--root").arg(root);
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(log_file);
    #[cfg(windows)]
    super::windows::detach(&mut command);

    // The daemon writes one byte once it is listening.
    let mut daemon = command.spawn()?;
    if let Some(mut stdout) = daemon.stdout.take() {
        stdout.read_u8().await?;
    }
    tracing::info!(pid = daemon.id(), log = %endpoint.log_path().display(), "started a daemon");

    endpoint.connect().await
}

/// Waits for a lock that other processes respect. Dropping the file releases it.
async fn lock(path: &Path) -> io::Result<File> {
    let file = home::open_private(path)?;
    tokio::task::spawn_blocking(move || {
        file.lock()?;
        Ok(file)
    })
    .await?
}

/// Sends the request, and handles the daemon's messages until the reply comes.
async fn exchange(stream: Stream, hello: Hello, call: &Call, caller: &Caller) -> io::Result<Reply> {
    let request =
        Request { call: call.clone(), caller: caller.clone(), log_level: logging::level() };
    let mut lines = Vec::new();
    wire::encode(&mut lines, &hello)?;
    wire::encode(&mut lines, &request)?;

    let mut stream = BufReader::with_capacity(READ_BUFFER_BYTES, stream);
    timeout(HEARTBEAT_TIMEOUT, stream.write_all(&lines)).await??;

    loop {
        let message = wire::receive(&mut stream, MAX_MESSAGE_BYTES);
        match timeout(HEARTBEAT_TIMEOUT, message).await?? {
            Message::Done(reply) => return Ok(*reply),
            Message::Refused => {
                let why = "the daemon is in another sandbox";
                return Err(io::Error::new(io::ErrorKind::PermissionDenied, why));
            }
            Message::Log(line) => logging::print_line(&line),
            Message::Progress(None) => {}
            Message::Progress(Some(text)) => {
                if let Some(report_progress) = &caller.progress {
                    report_progress(text);
                }
            }
        }
    }
}
