//! JSON-RPC over any byte stream.

use std::{
    collections::HashMap,
    sync::{
        Arc,
        atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    },
};

use futures_util::StreamExt;
use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt, BufWriter},
    sync::{mpsc, oneshot, watch},
};
use tokio_util::codec::FramedRead;

use crate::{Error, framing};

/// How much may wait for a server that has stopped reading.
const MAX_QUEUED_BYTES: usize = 256 << 20;
pub(crate) const METHOD_NOT_FOUND: i64 = -32601;

type Reply = Result<Box<RawValue>, Error>;

/// Takes the server's requests and notifications. `None` means an unknown method.
pub(crate) type Handler = Box<dyn Fn(&Connection, &str, Value) -> Option<Value> + Send + Sync>;

pub(crate) struct Connection {
    outbox: mpsc::UnboundedSender<Vec<u8>>,
    queued_bytes: AtomicUsize,
    pending: Mutex<HashMap<u64, oneshot::Sender<Reply>>>,
    last_id: AtomicU64,
    closed: watch::Sender<Option<String>>,
}

#[derive(Deserialize)]
struct Message {
    id: Option<Value>,
    method: Option<String>,
    #[serde(default)]
    params: Value,
    result: Option<Box<RawValue>>,
    error: Option<Value>,
}

impl Connection {
    pub fn open(
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
        handler: Handler,
    ) -> Arc<Connection> {
        let (outbox, queue) = mpsc::unbounded_channel();
        let connection = Arc::new(Connection {
            outbox,
            queued_bytes: AtomicUsize::new(0),
            pending: Mutex::default(),
            last_id: AtomicU64::new(0),
            closed: watch::Sender::new(None),
        });
        let pump = connection.clone();
        tokio::spawn(async move {
            let reason = tokio::select! {
                reason = pump.read(input, handler) => reason,
                reason = pump.write(output, queue) => reason,
                reason = pump.closed() => reason,
            };
            pump.close(reason);
        });
        connection
    }

    async fn read(&self, input: impl AsyncRead + Unpin, handler: Handler) -> String {
        let mut frames = FramedRead::new(input, framing::Frames::default());
        while let Some(frame) = frames.next().await {
            match frame.map(|body| serde_json::from_str(&String::from_utf8_lossy(&body))) {
                Ok(Ok(message)) => self.receive(message, &handler),
                Ok(Err(error)) => tracing::warn!("dropped a malformed message: {error}"),
                Err(error) => return error.to_string(),
            }
        }
        "it exited".into()
    }

    async fn write(
        &self,
        output: impl AsyncWrite + Unpin,
        mut queue: mpsc::UnboundedReceiver<Vec<u8>>,
    ) -> String {
        let mut output = BufWriter::with_capacity(1 << 16, output);
        while let Some(frame) = queue.recv().await {
            if output.write_all(&frame).await.is_err()
                || queue.is_empty() && output.flush().await.is_err()
            {
                break;
            }
            self.queued_bytes.fetch_sub(frame.len(), Relaxed);
        }
        "it exited".into()
    }

    fn receive(&self, message: Message, handler: &Handler) {
        if let Some(method) = message.method {
            match (handler(self, &method, message.params), message.id) {
                (Some(result), Some(id)) => self.send(json!({"id": id, "result": result})),
                (None, Some(id)) => {
                    self.send(json!({"id": id, "error": {"code": METHOD_NOT_FOUND, "message": "unknown method"}}));
                }
                (_, None) => {}
            }
        } else if let Some(waiter) =
            message.id.and_then(|id| self.pending.lock().remove(&id.as_u64()?))
        {
            _ = waiter.send(match message.error {
                Some(error) => Err(Error::Refused {
                    code: error["code"].as_i64().unwrap_or_default(),
                    message: error["message"]
                        .as_str()
                        .unwrap_or_default()
                        .chars()
                        .take(400)
                        .collect(),
                }),
                None => Ok(message.result.unwrap_or_else(|| RawValue::NULL.to_owned())),
            });
        }
    }

    fn send(&self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        // Some servers refuse `null` where a method has no parameters.
        if let Some(fields) =
            message.as_object_mut().filter(|fields| fields.get("params") == Some(&Value::Null))
        {
            fields.remove("params");
        }
        let frame = framing::encode(&serde_json::to_vec(&message).unwrap_or_default());
        if self.queued_bytes.fetch_add(frame.len(), Relaxed) > MAX_QUEUED_BYTES {
            return self.close("it stopped reading its input".into());
        }
        _ = self.outbox.send(frame);
    }

    pub fn notify(&self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    pub async fn request(&self, method: &str, params: &Value) -> Reply {
        let id = self.last_id.fetch_add(1, Relaxed) + 1;
        let (waiter, reply) = oneshot::channel();
        self.pending.lock().insert(id, waiter);
        let _cancel = CancelOnDrop { connection: self, id };
        self.send(json!({"id": id, "method": method, "params": params}));
        tokio::select! {
            biased;
            Ok(reply) = reply => reply,
            reason = self.closed() => Err(Error::Stopped(reason)),
        }
    }

    /// The first reason stands.
    pub fn close(&self, reason: String) {
        self.closed.send_modify(|closed| _ = closed.get_or_insert(reason));
    }

    pub fn is_closed(&self) -> bool {
        self.closed.borrow().is_some()
    }

    pub async fn closed(&self) -> String {
        let mut closed = self.closed.subscribe();
        closed
            .wait_for(Option::is_some)
            .await
            .ok()
            .and_then(|reason| reason.clone())
            .unwrap_or_default()
    }
}

struct CancelOnDrop<'a> {
    connection: &'a Connection,
    id: u64,
}

impl Drop for CancelOnDrop<'_> {
    fn drop(&mut self) {
        if self.connection.pending.lock().remove(&self.id).is_some() {
            self.connection.notify("$/cancelRequest", json!({"id": self.id}));
        }
    }
}
