//! Reaches a workspace's daemon, starting or replacing it as needed.

use std::{io, path::Path, process::Stdio, time::Duration};

use asklsp_engine::{Caller, home};
use interprocess::local_socket::tokio::Stream;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt, BufReader},
    process::Command,
    time::timeout,
};

use super::{
    Endpoint,
    wire::{self, Hello, MAX_MESSAGE_BYTES, Message, Request},
};
use crate::call::{Call, Reply};

/// A daemon that dies, or makes way for an upgrade, costs one attempt.
const ATTEMPTS: usize = 4;
/// A working daemon gives a sign of life every second.
const SILENCE: Duration = Duration::from_secs(8);

impl Endpoint {
    /// Every call only reads, so one that was cut off can be made again.
    pub async fn call(
        &self,
        program: &Path,
        root: &Path,
        call: &Call,
        caller: &Caller,
    ) -> io::Result<Reply> {
        for _ in 0..ATTEMPTS {
            let hello = Hello { build: Some(wire::build_of(program)?) };
            let stream = match self.connect().await {
                Ok(stream) => stream,
                Err(_) => timeout(SILENCE, self.start(program, root)).await??,
            };
            match exchange(stream, hello, call, caller).await {
                Ok(reply) => return Ok(reply),
                // Without its socket, a daemon that wakes up again will stop.
                Err(error) if error.kind() == io::ErrorKind::TimedOut => {
                    return std::fs::remove_file(self.file("sock")).and(Err(error));
                }
                Err(_) => {}
            }
        }
        Err(io::Error::other("the daemon keeps stopping"))
    }

    pub async fn call_if_running(&self, call: &Call, caller: &Caller) -> Option<Reply> {
        exchange(self.connect().await.ok()?, Hello { build: None }, call, caller).await.ok()
    }

    /// Clients take turns here, so that only the first starts a daemon.
    async fn start(&self, program: &Path, root: &Path) -> io::Result<Stream> {
        let lock = home::open_private(&self.file("lock"))?;
        let _lock = tokio::task::spawn_blocking(move || lock.lock().map(|()| lock)).await??;
        if let Ok(stream) = self.connect().await {
            return Ok(stream);
        }
        let mut command = Command::new(program);
        command.arg("daemon").arg("--root").arg(root);
        command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(home::open_private(&self.file("log"))?);
        // DETACHED_PROCESS and CREATE_NEW_PROCESS_GROUP.
        #[cfg(windows)]
        command.creation_flags(0x208);
        if let Some(mut listening) = command.spawn()?.stdout.take() {
            listening.read_u8().await?;
        }
        self.connect().await
    }
}

async fn exchange(stream: Stream, hello: Hello, call: &Call, caller: &Caller) -> io::Result<Reply> {
    let (mut stream, mut request) = (BufReader::with_capacity(1 << 16, stream), Vec::new());
    wire::encode(&mut request, &hello)?;
    wire::encode(&mut request, &Request { call: call.clone(), caller: caller.clone() })?;
    timeout(SILENCE, stream.write_all(&request)).await??;
    loop {
        match timeout(SILENCE, wire::receive(&mut stream, MAX_MESSAGE_BYTES)).await?? {
            Message::Done(reply) => return Ok(*reply),
            Message::Progress(text) => {
                if let Some((report, text)) = caller.progress.as_ref().zip(text) {
                    report(text);
                }
            }
        }
    }
}
