//! New problems, told unasked: by the hook, after an MCP result, and to library users.

use asklsp_engine::{EventKind, Home, Operation, Query, Status, Workspace, limits::NEWS_CHARS};
use serde_json::{Value, json};
use testkit::{
    Mcp, Project, assert_mentions, eventually,
    process::{self, DEADLINE, Signal},
};
use tokio::time::timeout;

use crate::{faked, shop};

fn break_the_caller(project: &Project) {
    project.edit("shop.py", "n: int", "n: int, rate: int");
}

/// What the hook prints, or null for nothing.
#[track_caller]
fn hook(project: &Project, event: &Value) -> Value {
    let mut command = project.command("hook --timeout 200");
    let output = process::run(command.current_dir(&project.outside), event.to_string().as_bytes());
    match output.success().stdout.as_str() {
        "" => Value::Null,
        reply => serde_json::from_str(reply).unwrap(),
    }
}

fn claude_event(project: &Project, session: &str) -> Value {
    json!({"hook_event_name": "PostToolUse", "session_id": session, "cwd": project.root,
        "tool_name": "Bash", "tool_input": {"command": "make"}})
}

#[test]
fn each_host_is_told_once_and_in_its_own_shape() {
    let project = shop("ty");
    let root = &project.root;
    let nested = "/hookSpecificOutput/additionalContext";
    let codex = json!({"hook_event_name": "PostToolUse", "session_id": "s", "turn_id": "t",
        "cwd": root, "tool_name": "apply_patch"});
    let gemini = json!({"hook_event_name": "AfterTool", "session_id": "s", "cwd": root,
        "tool_name": "replace"});
    let cursor = json!({"hook_event_name": "postToolUse", "conversation_id": "s",
        "workspace_roots": [root], "tool_name": "Shell"});
    let opencode = json!({"hook_event_name": "tool.execute.after", "session_id": "s", "cwd": root});
    let vscode = json!({"hook_event_name": "PostToolUse", "session_id": "s", "cwd": root,
        "timestamp": "2027-01-01T00:00:00Z", "tool_name": "run_in_terminal"});

    assert_eq!(hook(&project, &codex), Value::Null);
    break_the_caller(&project);
    for (event, field) in [
        (claude_event(&project, "s"), nested),
        (claude_event(&project, "another"), nested),
        (codex, nested),
        (gemini, nested),
        (vscode, nested),
        (cursor, "/additional_context"),
        (opencode, "/additional_context"),
    ] {
        let reply = hook(&project, &event);
        let report = reply.pointer(field).unwrap_or_else(|| panic!("{event} got {reply}"));
        assert_mentions(report.as_str().unwrap(), &["cart.py", "rate"]);
        if field == nested {
            assert_eq!(reply["hookSpecificOutput"]["hookEventName"], event["hook_event_name"]);
        }
        assert_eq!(hook(&project, &event), Value::Null);
    }
}

#[test]
fn a_problem_that_was_mended_and_comes_back_is_told_again() {
    let project = shop("ty");
    let event = claude_event(&project, "s");
    for _ in 0..2 {
        break_the_caller(&project);
        assert_mentions(&hook(&project, &event).to_string(), &["cart.py"]);

        project.git("checkout -q .");
        assert_eq!(hook(&project, &event), Value::Null);
    }
}

#[test]
fn a_flood_of_new_problems_is_cut_to_its_budget() {
    let project = shop("ty");
    project.write("many.py", &"print(missing)\n".repeat(500));

    let reply = hook(&project, &claude_event(&project, "s"));
    let report = reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap();
    assert!(report.chars().count() <= NEWS_CHARS);
    assert_mentions(report, &["500", "many.py"]);
}

#[test]
fn the_hook_never_fails_the_agents_tool_call() {
    let project = shop("ty");
    for input in [&b""[..], b"not json", b"\xff\xfe", b"[]", br#"{"hook_event_name": "Other"}"#] {
        assert_eq!(process::run(&mut project.command("hook"), input).success().stdout, "");
    }
}

#[test]
fn what_misses_the_hooks_deadline_is_told_next_time() {
    let (project, fake) = faked(json!({"loading": true}));
    let event = claude_event(&project, "s");
    project.write("a.fake", "BAD\n");

    let early =
        process::run(&mut project.command("hook --timeout 0.3"), event.to_string().as_bytes());
    assert_mentions(&early.success().stdout, &["still running"]);

    fake.finish_loading();
    assert_mentions(&hook(&project, &event).to_string(), &["a bad word"]);
}

#[test]
fn without_a_hook_an_mcp_result_carries_new_problems_once() {
    let project = shop("ty");
    let mut mcp = Mcp::start(&project, "");
    let plain = mcp.ask("readSymbol", "Square");

    break_the_caller(&project);
    // A result does not wait long for new problems.
    eventually("the new problem is reported", || {
        mcp.ask("readSymbol", "Square").contains("cart.py")
    });
    assert_eq!(mcp.ask("readSymbol", "Square"), plain);
}

fn open(project: &Project) -> Workspace {
    Workspace::with_home(&project.root, Home::at(&project.home)).unwrap()
}

#[tokio::test]
async fn the_library_announces_each_step_of_a_servers_life() {
    use EventKind::{Crashed, Ready, Restarted, Starting, Stopped};
    let (project, fake) = faked(json!({}));
    let workspace = open(&project);
    let mut events = workspace.events();
    let mut next = async || timeout(DEADLINE, events.recv()).await.unwrap().unwrap().kind;

    let answer = workspace.ask(&Query::new(Operation::References, ["a.fake:1:5"])).await;
    assert_eq!(answer.status, Status::Complete);
    assert_eq!(answer.result_count, 2);
    assert_eq!([next().await, next().await], [Starting, Ready]);

    let pid = fake.awaits("started")["pid"].as_u64().unwrap() as u32;
    process::signal(pid, Signal::KILL);
    assert_eq!([next().await, next().await, next().await], [Crashed, Restarted, Ready]);

    workspace.shutdown().await;
    assert_eq!(next().await, Stopped);
}

#[tokio::test]
async fn the_library_streams_each_new_problem_once() {
    let project = shop("ty");
    let workspace = open(&project);
    let mut problems = workspace.problems();
    let mut next = async || {
        let answer = timeout(DEADLINE, problems.next()).await.unwrap();
        answer.results.into_iter().map(|item| item.path).collect::<Vec<_>>()
    };

    break_the_caller(&project);
    assert_eq!(next().await, ["cart.py"]);

    project.write("new.py", "print(missing)\n");
    assert_eq!(next().await, ["new.py"]);
    workspace.shutdown().await;
}
