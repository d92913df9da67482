//! `ASKLSP_LOG` shows a command what its own query did, wherever the query ran.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::Command,
};

use serde_json::{Value, json};
use testkit::{Output, Project, assert_mentions, process};

use crate::{faked, shop};

const QUERY: &str = "refs shop.py:total";

fn command_at(level: &str, project: &Project, words: &str) -> Command {
    let mut command = project.command(words);
    command.env("ASKLSP_LOG", level);
    command
}

fn run_at(level: &str, project: &Project, words: &str) -> Output {
    process::run(&mut command_at(level, project, words), b"")
}

/// Asserts that the span with this path closed with a time, and gives the rest of its line.
#[track_caller]
fn closed_span<'a>(log: &'a str, path: &str) -> &'a str {
    let start = format!("DEBUG {path} [");
    let Some(rest) = log.lines().find_map(|line| line.strip_prefix(&start)) else {
        panic!("no span {path:?} in:\n{log}");
    };

    let (milliseconds, fields) = rest.split_once("ms]").unwrap();
    assert!(milliseconds.parse::<f64>().is_ok(), "{rest}");
    fields
}

fn daemon_log_file(project: &Project) -> String {
    let status = project.ask("status");
    fs::read_to_string(status["daemon"]["log"].as_str().unwrap()).unwrap()
}

#[test]
fn a_daemon_that_was_started_without_the_variable_sends_the_log() {
    let project = shop("ty");
    let plain = project.run(QUERY).success();
    let daemon = project.daemon_pid().unwrap();
    let server = project.server_pid();

    let logged = run_at("debug", &project, QUERY).success();

    assert_eq!(plain.stderr, "");
    assert_eq!(logged.stdout, plain.stdout);
    assert_mentions(closed_span(&logged.stderr, "call"), &["refs", "shop.py:total"]);
    assert_mentions(closed_span(&logged.stderr, "daemon"), &[&format!("pid={daemon}")]);
    assert_eq!(project.daemon_pid(), Some(daemon));
    assert_eq!(project.server_pid(), server);
}

#[test]
fn each_step_request_and_gap_of_a_query_is_logged() {
    let project = shop("ty");
    project.write("untyped.py", "def use(thing):\n    return thing.total()\n");

    let log = run_at("debug", &project, QUERY).success().stderr;

    closed_span(&log, "daemon > query > resolve");
    closed_span(&log, "daemon > query > uses_of > check leftovers");
    assert_mentions(&log, &["textDocument/references", "gap: An unresolved match"]);
}

#[test]
fn a_daemon_that_was_started_with_the_variable_does_not_keep_it() {
    let project = shop("ty");

    let first = run_at("trace", &project, QUERY).success();
    let second = project.run(QUERY).success();

    closed_span(&first.stderr, "call > connect");
    assert_mentions(&first.stderr, &["INFO  call > connect: started a daemon"]);
    assert_eq!(second.stderr, "");

    let log_file = daemon_log_file(&project);
    assert_mentions(&log_file, &["INFO"]);
    assert!(!log_file.contains("DEBUG") && !log_file.contains("TRACE"), "{log_file}");
}

#[test]
fn a_query_in_process_is_logged_with_the_reason_for_that() {
    let mut project = shop("ty");

    let by_choice = run_at("debug", &project, &format!("{QUERY} --no-daemon")).success();
    closed_span(&by_choice.stderr, "call");
    assert_mentions(&by_choice.stderr, &["running in process: --no-daemon"]);

    // Nobody can make a folder below a file.
    project.home = project.home.join("config.toml/home");
    let by_need = run_at("warn", &project, QUERY).success();
    assert_mentions(&by_need.stderr, &["WARN  running in process: cannot use the daemon"]);
}

#[test]
fn the_level_decides_what_is_printed() {
    let project = shop("ty");

    let info = run_at("INFO", &project, QUERY).success().stderr;
    assert_mentions(&info, &["INFO  started a daemon"]);
    assert!(!info.contains("DEBUG"), "{info}");

    for level in ["error", "off", ""] {
        assert_eq!(run_at(level, &project, QUERY).success().stderr, "");
    }
}

#[test]
fn a_value_that_is_no_level_gives_one_warning() {
    let project = shop("ty");

    let output = run_at("loud", &project, QUERY).success();

    assert_eq!(
        output.stderr,
        "warning: ignoring ASKLSP_LOG=loud: it must be off, error, warn, info, debug or trace\n"
    );
    assert!(!daemon_log_file(&project).contains("ASKLSP_LOG"));
}

#[test]
fn the_queries_of_other_clients_are_not_in_the_log() {
    let (project, fake) = faked(json!({"loading": true}));
    let waiting = process::spawn(&mut command_at("trace", &project, "refs a.fake:word"));
    fake.awaits("initialized");

    let other = run_at("trace", &project, "outline other.py --json");
    fake.finish_loading();
    let waiting = process::finish(waiting).success();

    assert_mentions(closed_span(&waiting.stderr, "daemon"), &["a.fake:word"]);
    assert_mentions(closed_span(&other.stderr, "daemon"), &["other.py"]);
    assert!(!waiting.stderr.contains("other.py"), "{}", waiting.stderr);
    assert!(!other.stderr.contains("a.fake:word"), "{}", other.stderr);
}

#[test]
fn a_logged_query_that_is_cancelled_leaves_the_daemon_well() {
    let (project, fake) = faked(json!({"loading": true}));
    let mut waiting = process::spawn(&mut command_at("trace", &project, "refs a.fake:word"));
    fake.awaits("initialized");
    let daemon = project.daemon_pid();

    waiting.kill().unwrap();
    waiting.wait().unwrap();
    fake.finish_loading();

    project.ask("refs a.fake:word").complete();
    assert_eq!(project.daemon_pid(), daemon);
    assert!(!daemon_log_file(&project).contains("panicked"));
}

#[test]
fn control_characters_never_reach_the_terminal() {
    let project = shop("ty");

    for (level, flags) in [("debug", ""), ("debug", "--no-daemon"), ("\x1b[2J", "")] {
        let mut command = command_at(level, &project, &format!("find --json {flags}"));
        let log = process::run(command.arg("a\x1b[2J\rb"), b"").stderr;

        assert_mentions(&log, &["\u{fffd}[2J"]);
        assert!(!log.contains(['\x1b', '\r']), "{log:?}");
    }
}

#[test]
fn the_hook_logs_only_to_standard_error() {
    let project = shop("ty");
    let event = json!({"hook_event_name": "PostToolUse", "session_id": "s", "cwd": project.root,
        "tool_name": "Bash", "tool_input": {"command": "make"}});

    let mut command = command_at("debug", &project, "hook --timeout 200");
    let output = process::run(&mut command, event.to_string().as_bytes()).success();

    assert_eq!(output.stdout, "");
    assert_mentions(closed_span(&output.stderr, "daemon"), &["new problems"]);
}

#[test]
fn the_mcp_server_logs_only_to_standard_error_and_without_its_dependencies() {
    let project = shop("ty");
    let mut server = process::spawn(&mut command_at("debug", &project, "mcp"));
    let mut input = server.stdin.take().unwrap();
    let output = BufReader::new(server.stdout.take().unwrap());
    // Waiting reads standard error, so that a long log cannot fill the pipe.
    let finished = std::thread::spawn(move || process::finish(server));

    let client = json!({"name": "test", "version": "1"});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let arguments = json!({"operation": "findReferences", "symbol": "shop.py:total"});
    let call = json!({"name": "lsp", "arguments": arguments});
    for message in [
        json!({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}),
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"}),
        json!({"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": call}),
    ] {
        writeln!(input, "{message}").unwrap();
    }

    let mut replies =
        output.lines().map(|line| serde_json::from_str::<Value>(&line.unwrap()).unwrap());
    assert!(replies.any(|reply| reply["id"] == 2));
    drop(input);
    let log = finished.join().unwrap().success().stderr;

    closed_span(&log, "daemon");
    assert_mentions(&log, &["refs shop.py:total"]);
    assert!(!log.contains("serve_inner") && !log.contains("Service initialized"), "{log}");
}
