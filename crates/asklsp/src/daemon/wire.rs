//! The daemon's protocol: a connection carries one request, and closing it cancels.
//! Each message is a line of JSON.

use std::{io, path::Path};

use asklsp_engine::Caller;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use crate::{
    call::{Call, Reply},
    logging::LogLevel,
};

pub const MAX_REQUEST_BYTES: u64 = 8_000_000;
pub const MAX_MESSAGE_BYTES: u64 = 1_000_000_000;

/// The first line. Its shape never changes, so that any two releases can tell they differ.
#[derive(Serialize, Deserialize)]
pub struct Hello {
    /// The client's [`build_id`], or `None` if a daemon of any build will do.
    pub build: Option<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Request {
    pub call: Call,
    pub caller: Caller,
    /// Asks for the call's log, at this level.
    pub log_level: Option<LogLevel>,
}

#[derive(Serialize, Deserialize)]
pub enum Message {
    /// What the call is waiting for. It is also the heartbeat, and so may have no text.
    Progress(Option<String>),
    /// A line of the call's log.
    Log(String),
    Done(Box<Reply>),
    /// The client is in another sandbox.
    Refused,
}

/// Differs when the executable has been replaced.
pub fn build_id(program: &Path) -> io::Result<String> {
    let metadata = program.metadata()?;
    Ok(format!("{} {:?}", metadata.len(), metadata.modified()?))
}

pub fn encode(buffer: &mut Vec<u8>, message: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *buffer, message)?;
    buffer.push(b'\n');
    Ok(())
}

pub async fn send(
    output: &mut (impl AsyncWrite + Unpin),
    message: &impl Serialize,
) -> io::Result<()> {
    let mut line = Vec::new();
    encode(&mut line, message)?;
    output.write_all(&line).await
}

pub async fn receive<T: DeserializeOwned>(
    input: &mut (impl AsyncBufRead + Unpin),
    limit: u64,
) -> io::Result<T> {
    let mut line = Vec::new();
    input.take(limit).read_until(b'\n', &mut line).await?;
    if line.pop() != Some(b'\n') {
        return Err(io::ErrorKind::UnexpectedEof.into());
    }

    Ok(serde_json::from_slice(&line)?)
}

#[cfg(test)]
mod tests {
    use asklsp_engine::{Operation, Query};
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    fn read(mut bytes: &[u8], limit: u64) -> io::Result<Request> {
        let runtime = tokio::runtime::Builder::new_current_thread().build()?;
        runtime.block_on(receive(&mut bytes, limit))
    }

    fn request(target: &str) -> Vec<u8> {
        let query = Box::new(Query::new(Operation::Hover, [target]));
        let call = Call::Query { query, conversation: None };
        let caller = Caller { env: Default::default(), ..Caller::named("test") };

        let mut line = Vec::new();
        encode(&mut line, &Request { call, caller, log_level: None }).unwrap();
        line
    }

    #[test]
    fn a_request_past_the_limit_is_refused() {
        let line = request("name");
        assert!(read(&line, line.len() as u64).is_ok());
        assert!(read(&line, line.len() as u64 - 1).is_err());
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..Default::default() })]

        #[test]
        fn any_text_survives_the_wire(target in "(?s).{0,40}") {
            let received = read(&request(&target), 4096)?;
            let Call::Query { query, .. } = received.call else { panic!() };
            prop_assert_eq!(&query.arguments, &[target]);
        }

        #[test]
        fn a_damaged_request_is_an_error_or_a_request(at: prop::sample::Index, byte: u8) {
            let mut line = request("name");
            let at = at.index(line.len());
            line[at] = byte;

            prop_assert!(read(&line[..at], 4096).is_err());
            if let Ok(received) = read(&line, 4096) {
                let is_query = matches!(received.call, Call::Query { .. });
                prop_assert!(is_query);
            }
        }
    }
}
