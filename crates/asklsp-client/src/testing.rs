//! Pieces of replies, and a server in memory that a test plays by hand.

use std::{sync::Arc, time::Duration};

use asklsp_text::{Text, uri};
use camino::Utf8PathBuf;
use futures_util::StreamExt;
use serde_json::{Value, json, value::RawValue};
use tokio::io::{AsyncWriteExt, DuplexStream};
use tokio_util::codec::FramedRead;

use crate::{
    Client, DiagnosticsMode, Document, Error, Readiness, Spec, Transport,
    connection::Connection,
    framing::{self, Frames},
    inbound::Inbound,
};

const TIMEOUT: Duration = Duration::from_secs(30);
const PIPE_BYTES: usize = 64 << 10;

pub fn raw(value: Value) -> Box<RawValue> {
    serde_json::value::to_raw_value(&value).unwrap()
}

/// An absolute path on any system. Nothing is there.
pub fn path(name: &str) -> Utf8PathBuf {
    let root = if cfg!(windows) { r"C:\project" } else { "/project" };
    Utf8PathBuf::from(root).join(name)
}

pub fn file_uri(name: &str) -> String {
    uri::from_path(&path(name))
}

/// The first character of a line.
pub fn range(line: u32) -> Value {
    json!({"start": {"line": line, "character": 0}, "end": {"line": line, "character": 1}})
}

pub fn location(name: &str, line: u32) -> Value {
    json!({"uri": file_uri(name), "range": range(line)})
}

pub fn document(name: &str) -> Document {
    Document {
        path: path(name),
        language: "plaintext".into(),
        text: Arc::new(Text::from("a\nb\n".to_owned())),
        superseded: Arc::default(),
    }
}

pub fn spec() -> Spec {
    Spec {
        transport: Transport::Stdio(Default::default()),
        root: path(""),
        initialization_options: Value::Null,
        settings: Value::Null,
        solution: None,
        projects: Vec::new(),
        readiness: Readiness::Requests,
        diagnostics_mode: DiagnosticsMode::Auto,
        fatal_logs: Vec::new(),
        startup_timeout: TIMEOUT,
        request_timeout: TIMEOUT,
        shutdown_timeout: TIMEOUT,
    }
}

pub struct FakeServer {
    input: FramedRead<DuplexStream, Frames>,
    output: DuplexStream,
}

impl FakeServer {
    /// A server, and a client that starts once the server has replied to `initialize`.
    pub fn connect(spec: Spec) -> (FakeServer, impl Future<Output = Result<Client, Error>>) {
        let (client_input, output) = tokio::io::duplex(PIPE_BYTES);
        let (client_output, input) = tokio::io::duplex(PIPE_BYTES);

        let inbound = Inbound::new(spec);
        let connection = Connection::open(client_input, client_output, inbound.clone());

        let server = FakeServer { input: FramedRead::new(input, Frames::default()), output };
        (server, Client::over(connection, None, inbound))
    }

    pub async fn start(spec: Spec, capabilities: Value) -> (FakeServer, Client) {
        let (mut server, starting) = FakeServer::connect(spec);
        let reply = json!({"capabilities": capabilities});

        let (client, ()) = tokio::join!(starting, server.answer("initialize", reply));
        (server, client.unwrap())
    }

    /// The next message with this method. Notifications are skipped, but no request is.
    pub async fn expect(&mut self, method: &str) -> Value {
        loop {
            let frame = tokio::time::timeout(TIMEOUT, self.input.next()).await.expect(method);
            let message: Value = serde_json::from_slice(&frame.unwrap().unwrap()).unwrap();
            if message["method"] == method {
                return message;
            }

            let is_request = message["id"].is_number() && message["method"].is_string();
            assert!(!is_request, "expected {method}, but got {message}");
        }
    }

    pub async fn answer(&mut self, method: &str, result: Value) {
        let request = self.expect(method).await;
        self.send(json!({"id": request["id"], "result": result})).await;
    }

    pub async fn send(&mut self, message: impl ToString) {
        let frame = framing::encode(message.to_string().as_bytes());
        self.output.write_all(&frame).await.unwrap();
    }
}
