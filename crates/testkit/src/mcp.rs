//! A plain MCP client, which shows exactly what is on the wire.

use std::{
    io::{BufRead, BufReader, Write},
    path::PathBuf,
    process::{Child, ChildStdout, Stdio},
    sync::mpsc::{self, Receiver},
    thread,
};

use serde_json::{Value, json};

use crate::{Project, process::DEADLINE};

/// A session with `asklsp mcp`, which is killed when this is dropped.
pub struct Mcp {
    child: Child,
    incoming: Receiver<String>,
    last_id: u64,
    roots: Vec<PathBuf>,
}

impl Mcp {
    /// Starts a session, through the `initialize` handshake.
    pub fn start(project: &Project, flags: &str) -> Mcp {
        Mcp::start_with(project, flags, Vec::new())
    }

    /// The same, as a host that lists these folders as its roots.
    pub fn with_roots(project: &Project, roots: Vec<PathBuf>) -> Mcp {
        Mcp::start_with(project, "", roots)
    }

    /// Lists other roots from now on.
    pub fn change_roots(&mut self, roots: Vec<PathBuf>) {
        self.roots = roots;
        self.notify("notifications/roots/list_changed", json!({}));
    }

    fn start_with(project: &Project, flags: &str, roots: Vec<PathBuf>) -> Mcp {
        let capabilities = if roots.is_empty() { json!({}) } else { json!({"roots": {}}) };
        let mut command = project.command(&format!("mcp {flags}"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let incoming = read_lines(child.stdout.take().unwrap());
        let mut mcp = Mcp { child, incoming, last_id: 0, roots };

        let client = json!({"name": "testkit", "version": "1"});
        let params = json!({"protocolVersion": "2025-06-18", "capabilities": capabilities, "clientInfo": client});
        let response = mcp.request("initialize", params);
        assert_eq!(response["result"]["serverInfo"]["name"], "asklsp");
        mcp.notify("notifications/initialized", json!({}));
        mcp
    }

    /// Its process.
    pub fn pid(&self) -> u32 {
        self.child.id()
    }

    fn write(&mut self, message: Value) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{message}").unwrap();
    }

    /// Sends a notification.
    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(json!({"jsonrpc": "2.0", "method": method, "params": params}));
    }

    /// Sends a request, and gives its id.
    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        let id = self.last_id;
        self.write(json!({"jsonrpc": "2.0", "id": id, "method": method, "params": params}));
        id
    }

    /// The next message that fits. Those before it are dropped.
    pub fn receive(&mut self, fits: impl Fn(&Value) -> bool) -> Value {
        loop {
            let line = self.incoming.recv_timeout(DEADLINE).unwrap();
            let message: Value = serde_json::from_str(&line).unwrap();
            if message["method"] == "roots/list" {
                let uris = self.roots.iter().map(|root| format!("file://{}", root.display()));
                let roots: Vec<_> = uris.map(|uri| json!({"uri": uri})).collect();
                self.write(
                    json!({"jsonrpc": "2.0", "id": message["id"], "result": {"roots": roots}}),
                );
            } else if fits(&message) {
                return message;
            }
        }
    }

    /// The whole response to a request.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.receive(|message| message["id"] == id)
    }

    /// The result of a call of the tool.
    pub fn call(&mut self, arguments: Value) -> Value {
        let mut response =
            self.request("tools/call", json!({"name": "lsp", "arguments": arguments}));
        response["result"].take()
    }

    /// The text of a call about a symbol.
    pub fn ask(&mut self, operation: &str, symbol: &str) -> String {
        let result = self.call(json!({"operation": operation, "symbol": symbol}));
        text_of(&result).into()
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// Reads on a thread of its own, so that waiting for a line can have a deadline.
fn read_lines(output: ChildStdout) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        for line in BufReader::new(output).lines().map_while(Result::ok) {
            if sender.send(line).is_err() {
                break;
            }
        }
    });
    receiver
}

/// The text of a tool's result.
#[track_caller]
pub fn text_of(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {result}"))
}
