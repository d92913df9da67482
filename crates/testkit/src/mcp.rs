//! A plain MCP client, which shows exactly what is on the wire.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, Stdio},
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
}

impl Mcp {
    /// Starts a session, through the `initialize` handshake.
    pub fn start(project: &Project, flags: &str) -> Mcp {
        let mut command = project.command(&format!("mcp {flags}"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, incoming)) = (child.stdout.take().unwrap(), mpsc::channel());
        thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|it| sender.send(it))
        });
        let mut mcp = Mcp { child, incoming, last_id: 0 };
        let client = json!({"name": "testkit", "version": "1"});
        let hello =
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
        assert_eq!(mcp.request("initialize", hello)["result"]["serverInfo"]["name"], "asklsp");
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
        let lines = std::iter::repeat_with(|| self.incoming.recv_timeout(DEADLINE).unwrap());
        lines.map(|line| serde_json::from_str(&line).unwrap()).find(fits).unwrap()
    }

    /// The whole response to a request.
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.receive(|message| message["id"] == id)
    }

    /// The result of a call of the tool.
    pub fn call(&mut self, arguments: Value) -> Value {
        self.request("tools/call", json!({"name": "lsp", "arguments": arguments}))["result"].take()
    }

    /// The text of a call about a symbol.
    pub fn ask(&mut self, operation: &str, symbol: &str) -> String {
        text_of(&self.call(json!({"operation": operation, "symbol": symbol}))).into()
    }
}

impl Drop for Mcp {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

/// The text of a tool's result.
#[track_caller]
pub fn text_of(result: &Value) -> &str {
    result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {result}"))
}
