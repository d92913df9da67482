//! The main job on Windows, with ty as the server. `scripts/test-windows` runs it under Wine.

#![cfg(windows)]

use std::{
    fs,
    io::Write,
    path::PathBuf,
    process::{Command, Stdio},
    sync::mpsc,
    thread,
    time::Duration,
};

use serde_json::{Value, json};
use tempfile::TempDir;
use testkit::assert_mentions;

/// Only a hang takes this long.
const DEADLINE: Duration = Duration::from_secs(120);

struct Shop {
    root: PathBuf,
    scratch: TempDir,
}

impl Shop {
    fn new() -> Shop {
        let scratch = tempfile::tempdir().unwrap();
        let shop = Shop { root: scratch.path().join("Shop é"), scratch };
        shop.write("shop/prices.py", "def total(n: int) -> int:\r\n    return n\r\n");
        shop.write("cart.py", "from shop.prices import total\r\n\r\ntotal(1)\r\n");
        shop
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    /// Reads both streams to their end, which would not come if the daemon had inherited one.
    fn run(&self, arguments: &[&str], input: &str) -> String {
        let mut command = Command::new(env!("CARGO_BIN_EXE_asklsp"));
        command.args(arguments).current_dir(&self.root);
        command.env("ASKLSP_HOME", self.scratch.path().join("home"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());

        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send(child.wait_with_output().unwrap()));

        let output = receiver.recv_timeout(DEADLINE).expect("its output never ended");
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    }

    fn text(&self, words: &str) -> String {
        self.run(&words.split(' ').collect::<Vec<_>>(), "")
    }
}

impl Drop for Shop {
    fn drop(&mut self) {
        if !thread::panicking() {
            self.text("stop --all");
        }
    }
}

#[test]
fn one_daemon_follows_an_edit() {
    let shop = Shop::new();
    let references = shop.text("refs total");
    assert_mentions(&references, &["3 references in 2 files (ty, complete)", "shop/prices.py"]);
    let daemon = || shop.text("status --json").parse::<Value>().unwrap()["daemon"]["pid"].clone();
    let first = daemon();
    assert!(first.is_u64());
    assert_mentions(&shop.text("check ."), &["No problems", "complete"]);

    shop.write("shop/prices.py", "def total(n: str) -> str:\r\n    return n\r\n");
    assert_mentions(&shop.text("check ."), &["1 error", "cart.py", "complete"]);
    assert_eq!(daemon(), first);
}

#[test]
fn a_path_is_the_same_however_it_is_spelled() {
    let shop = Shop::new();
    let root = shop.root.display().to_string();
    let in_lower_case = format!("{}{}", root[..1].to_lowercase(), &root[1..]);

    for root in [format!(r"\\?\{root}"), in_lower_case, root.replace('\\', "/")] {
        let absolute = format!(r"{root}\cart.py:3:1").replace(r"\\?\", "");
        for target in [r"shop\prices.py:total", "shop/prices.py:1:5", &absolute] {
            let answer = shop.run(&["--root", &root, "def", target], "");
            assert_mentions(&answer, &["function total  shop/prices.py:1:5", "complete"]);
        }
    }
}

#[test]
fn a_patch_has_forward_slashes_and_keeps_the_line_endings() {
    let shop = Shop::new();
    let renamed = shop.text("rename total sum_up");
    assert_mentions(&renamed, &["--- a/shop/prices.py\n", "+sum_up(1)\r\n", "(ty, complete)"]);

    let moved = shop.text(r"move shop\prices.py shop\costs.py");
    assert_mentions(&moved, &["rename to shop/costs.py", "+from shop.costs import", "complete"]);
}

#[test]
fn a_host_gets_a_server_and_a_hook_that_work() {
    let shop = Shop::new();
    shop.text("init claude");
    assert_mentions(&shop.text("doctor"), &["ty works", "Host claude: set up"]);

    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let question = json!({"operation": "findReferences", "symbol": "total"});
    let messages = [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call",
            "params": {"name": "lsp", "arguments": question}}),
    ];
    let replies = shop.run(&["mcp"], &messages.map(|message| format!("{message}\r\n")).concat());
    assert_mentions(&replies, &["3 references in 2 files (ty, complete)"]);

    shop.write("shop/prices.py", "");
    let event = json!({"hook_event_name": "PostToolUse", "session_id": "1", "cwd": shop.root});
    assert_mentions(&shop.run(&["hook"], &event.to_string()), &["1 new problem", "cart.py"]);
}
