//! The daemon's side of one connection.

use std::{
    io,
    sync::{Arc, LazyLock},
    time::Duration,
};

use asklsp_engine::{Caller, Workspace};
use interprocess::local_socket::{tokio::Stream, traits::StreamCommon};
use serde::de::DeserializeOwned;
use tokio::{
    io::{AsyncReadExt, BufReader},
    sync::watch,
    task::JoinSet,
    time::{Instant, interval_at, timeout},
};
use tracing::{Instrument, debug_span, instrument::WithSubscriber};

use super::{
    call_log::CallLog,
    confinement,
    wire::{self, Hello, MAX_REQUEST_BYTES, Message, Request},
};
use crate::call::{Call, Reply};

const REQUEST_TIMEOUT: Duration = Duration::from_secs(10);
/// Just after the engine's first report of progress, so that the heartbeat can carry it.
const FIRST_HEARTBEAT: Duration = Duration::from_millis(600);
const HEARTBEAT_INTERVAL: Duration = Duration::from_millis(500);
const READ_BUFFER_BYTES: usize = 16 * 1024;

pub type Connection = BufReader<Stream>;

/// What a connection means for the daemon.
pub enum Outcome {
    /// The workspace was used, so it is not idle.
    Used,
    /// Only the status was read, which keeps no daemon alive.
    Inspected,
    /// The client asks the daemon to stop.
    Stop(Connection),
    /// The client is of another build, so the daemon is to make way.
    OtherBuild(Connection),
}

pub async fn serve(stream: Stream, workspace: Workspace, build: Arc<str>) -> io::Result<Outcome> {
    let is_confined_alike = is_confined_alike(&stream);
    let mut connection = BufReader::with_capacity(READ_BUFFER_BYTES, stream);

    let hello: Hello = receive(&mut connection).await?;
    if is_confined_alike && hello.build.is_some_and(|client_build| client_build != *build) {
        return Ok(Outcome::OtherBuild(connection));
    }

    let request: Request = receive(&mut connection).await?;
    let outcome = match request.call {
        Call::Stop => return Ok(Outcome::Stop(connection)),
        _ if !is_confined_alike => {
            wire::send(&mut connection, &Message::Refused).await?;
            return Ok(Outcome::Inspected);
        }
        Call::Status => Outcome::Inspected,
        _ => Outcome::Used,
    };

    respond(&mut connection, request, workspace).await?;
    Ok(outcome)
}

fn is_confined_alike(stream: &Stream) -> bool {
    static OWN: LazyLock<Option<String>> = LazyLock::new(confinement::own);

    let client = stream.peer_creds().ok().and_then(|peer| peer.pid());
    OWN.is_none() || client.and_then(|pid| confinement::of_process(&pid.to_string())) == *OWN
}

async fn receive<T: DeserializeOwned>(connection: &mut Connection) -> io::Result<T> {
    timeout(REQUEST_TIMEOUT, wire::receive(connection, MAX_REQUEST_BYTES)).await?
}

/// Performs the call and sends its reply, unless the client leaves first.
async fn respond(
    connection: &mut Connection,
    request: Request,
    workspace: Workspace,
) -> io::Result<()> {
    let Request { call, mut caller, log_level } = request;
    let mut log = log_level.map(CallLog::new);

    let (progress_sender, progress) = watch::channel(None);
    caller.progress = Some(Arc::new(move |text| {
        progress_sender.send_replace(Some(text));
    }));

    // A task of its own, so that heartbeats go on however busy it is. Dropping the set cancels it.
    let mut task = JoinSet::new();
    let work = perform(call, workspace, caller);
    match &log {
        Some(log) => task.spawn(work.with_subscriber(log.dispatch())),
        None => task.spawn(work),
    };

    let mut heartbeats = interval_at(Instant::now() + FIRST_HEARTBEAT, HEARTBEAT_INTERVAL);
    let reply = loop {
        tokio::select! {
            biased;
            Some(reply) = task.join_next() => break reply?,
            // A client sends nothing after its request, so this means that it has left.
            _ = connection.read_u8() => return Ok(()),
            _ = heartbeats.tick() => {
                let text = progress.borrow().clone();
                wire::send(connection, &Message::Progress(text)).await?;
            }
            Some(line) = next_log_line(&mut log) => {
                wire::send(connection, &Message::Log(line)).await?;
            }
        }
    };

    if let Some(log) = log {
        for line in log.finish() {
            wire::send(connection, &Message::Log(line)).await?;
        }
    }
    wire::send(connection, &Message::Done(Box::new(reply))).await
}

async fn perform(call: Call, workspace: Workspace, caller: Caller) -> Reply {
    // Made in the task, so that it belongs to the call's subscriber.
    let span = debug_span!("daemon", pid = std::process::id(), "{call}");
    Box::pin(call.perform(&workspace, &caller)).instrument(span).await
}

/// `None` at once if the call is not logged.
async fn next_log_line(log: &mut Option<CallLog>) -> Option<String> {
    log.as_mut()?.next_line().await
}
