//! JSON-RPC over any byte stream.

use std::{
    collections::HashMap,
    io,
    sync::{
        Arc,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
};

use futures_util::StreamExt;
use parking_lot::Mutex;
use serde_json::{Value, json, value::RawValue};
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufWriter},
    sync::{SetOnce, mpsc, oneshot},
};
use tokio_util::codec::FramedRead;

use crate::{
    Error, framing,
    message::{Message, Response},
};

/// How much may wait for a server that has stopped reading.
const MAX_QUEUED_BYTES: usize = 256 << 20;
const WRITE_BUFFER_BYTES: usize = 64 << 10;
const METHOD_NOT_FOUND: i64 = -32601;

/// The reason for closing when a server's streams end.
pub(crate) const EXITED: &str = "it exited";

/// Takes a server's requests and notifications.
pub(crate) trait Handler: Send + Sync + 'static {
    /// The result for a request. `None` means an unknown method.
    fn handle(&self, connection: &Connection, method: &str, params: &RawValue) -> Option<Value>;
}

pub(crate) struct Connection {
    outbox: mpsc::UnboundedSender<Vec<u8>>,
    queued_bytes: AtomicUsize,
    pending: Mutex<HashMap<u64, oneshot::Sender<Response>>>,
    next_id: AtomicU64,
    close_reason: SetOnce<String>,
}

impl Connection {
    /// Serves the streams in a task of its own, until either ends or it is closed.
    pub fn open(
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
        handler: impl Handler,
    ) -> Arc<Connection> {
        let (outbox, queue) = mpsc::unbounded_channel();
        let connection = Arc::new(Connection {
            outbox,
            queued_bytes: AtomicUsize::new(0),
            pending: Mutex::default(),
            next_id: AtomicU64::new(1),
            close_reason: SetOnce::new(),
        });

        let served = connection.clone();
        tokio::spawn(async move {
            let reason = tokio::select! {
                reason = served.read(input, handler) => reason,
                _broken_pipe = served.write(output, queue) => EXITED.to_owned(),
                reason = served.closed() => reason,
            };
            served.close(reason);
        });

        connection
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(call(method, params));
    }

    /// Dropping the future cancels the request at the server.
    pub async fn request(
        &self,
        method: &'static str,
        params: &Value,
    ) -> Result<Box<RawValue>, Error> {
        let id = self.next_id.fetch_add(1, Relaxed);
        let (sender, response) = oneshot::channel();
        self.pending.lock().insert(id, sender);
        let _cancel = CancelOnDrop { connection: self, id };

        let mut request = call(method, params.clone());
        request["id"] = id.into();
        self.send(request);

        let response = tokio::select! {
            biased;
            Ok(response) = response => response,
            reason = self.closed() => return Err(Error::Stopped(reason)),
        };
        match response {
            Response::Result(result) => Ok(result),
            Response::Error { code: METHOD_NOT_FOUND, .. } => Err(Error::Unsupported(method)),
            Response::Error { code, message } => Err(Error::Refused { code, message }),
            Response::Malformed => Err(Error::Malformed(method)),
        }
    }

    /// The first reason stands.
    pub fn close(&self, reason: impl Into<String>) {
        _ = self.close_reason.set(reason.into());
    }

    pub fn is_closed(&self) -> bool {
        self.close_reason.initialized()
    }

    /// Resolves once the connection is closed, with the reason.
    pub async fn closed(&self) -> String {
        self.close_reason.wait().await.clone()
    }

    /// Returns why the input ended.
    async fn read(&self, input: impl AsyncRead + Unpin, handler: impl Handler) -> String {
        let mut frames = FramedRead::new(input, framing::Frames::default());
        while let Some(frame) = frames.next().await {
            let body = match frame {
                Ok(body) => body,
                Err(error) => return error.to_string(),
            };

            // It may have been a verdict, and an older one would then stand in its place.
            match Message::parse(&body) {
                Ok(Some(message)) => self.receive(message, &handler),
                Ok(None) => {}
                Err(error) => return format!("it sent a message that cannot be read: {error}"),
            }
        }
        EXITED.to_owned()
    }

    fn receive(&self, message: Message, handler: &impl Handler) {
        match message {
            Message::Call { id, method, params } => {
                let result = handler.handle(self, &method, &params);
                if let Some(id) = id {
                    self.respond(id, result);
                }
            }
            Message::Response { id, response } => {
                // Nobody waits for the response to a cancelled request.
                let sender = self.pending.lock().remove(&id);
                if let Some(sender) = sender {
                    _ = sender.send(response);
                }
            }
        }
    }

    fn respond(&self, id: Value, result: Option<Value>) {
        let mut response = json!({"jsonrpc": "2.0", "id": id});
        match result {
            Some(result) => response["result"] = result,
            None => {
                response["error"] = json!({"code": METHOD_NOT_FOUND, "message": "unknown method"});
            }
        }
        self.send(response);
    }

    async fn write(
        &self,
        output: impl AsyncWrite + Unpin,
        mut queue: mpsc::UnboundedReceiver<Vec<u8>>,
    ) -> io::Result<()> {
        let mut output = BufWriter::with_capacity(WRITE_BUFFER_BYTES, output);
        while let Some(frame) = queue.recv().await {
            output.write_all(&frame).await?;
            if queue.is_empty() {
                output.flush().await?;
            }
            self.queued_bytes.fetch_sub(frame.len(), Relaxed);
        }
        Ok(())
    }

    fn send(&self, message: Value) {
        let body = serde_json::to_vec(&message).expect("a JSON value always serializes");
        let frame = framing::encode(&body);

        let already_queued = self.queued_bytes.fetch_add(frame.len(), Relaxed);
        if already_queued > MAX_QUEUED_BYTES {
            self.close("it stopped reading its input");
            return;
        }

        // This fails only on a closed connection, which every request notices.
        _ = self.outbox.send(frame);
    }
}

fn call(method: &str, params: Value) -> Value {
    let mut message = json!({"jsonrpc": "2.0", "method": method});
    // Some servers refuse `null` where a method has no parameters.
    if !params.is_null() {
        message["params"] = params;
    }
    message
}

struct CancelOnDrop<'a> {
    connection: &'a Connection,
    id: u64,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        let was_pending = self.connection.pending.lock().remove(&self.id).is_some();
        if was_pending {
            self.connection.notify("$/cancelRequest", json!({"id": self.id}));
        }
    }
}
