//! `asklsp mcp`, through the official SDKs and on the wire.

use std::path::PathBuf;

use serde_json::{Value, json};
use testkit::{Mcp, assert_mentions, process, script, text_of};

use crate::{faked, shop};

fn symbol(name: &str) -> Value {
    json!({"symbol": name})
}

/// Runs an SDK's driver, which prints what it saw.
fn sdk_drives_a_session(program: &str, driver: &str, lifecycle: &str) {
    let tools = std::env::var("ASKLSP_TOOLS").expect("scripts/test sets ASKLSP_TOOLS");
    let project = shop("ty");
    let mut command = project.tool(program.replace("{tools}", &tools));
    command.env("NODE_PATH", PathBuf::from(tools).join("sdk-node/node_modules"));
    command.arg(script(driver)).arg(&project.program).arg(lifecycle);

    let output = process::run(&mut command, b"").success();
    let seen: Value = serde_json::from_str(&output.stdout).unwrap();

    // Revisions are dates, and this is the first with no `initialize`.
    let is_modern = seen["version"].as_str().unwrap() >= "2026-07-28";
    assert_eq!(is_modern, lifecycle == "discover", "{seen}");
    assert_eq!(seen["tools"], json!(["lsp"]));
    assert_eq!(seen["text"], project.text("refs shop.py:total"));
    assert_eq!(seen["refused"], true);
}

#[test]
fn the_typescript_sdk_drives_both_lifecycles() {
    for lifecycle in ["initialize", "discover"] {
        sdk_drives_a_session("node", "sdk_client.cjs", lifecycle);
    }
}

#[test]
fn the_python_sdk_drives_both_lifecycles() {
    for lifecycle in ["initialize", "discover"] {
        sdk_drives_a_session("{tools}/sdk-python/bin/python", "sdk_client.py", lifecycle);
    }
}

#[test]
fn the_one_tool_is_small_flat_and_read_only() {
    let project = crate::project("");
    let listing = Mcp::start(&project, "").request("tools/list", json!({}));
    let text = listing.to_string();
    assert!(text.len() <= 3500, "{} bytes", text.len());

    let [tool] = &listing["result"]["tools"].as_array().unwrap()[..] else { panic!("{text}") };
    assert_eq!(tool["annotations"]["readOnlyHint"], true);
    for field in ["operation", "filePath", "line", "character", "query", "symbol"] {
        assert!(tool["inputSchema"]["properties"][field]["type"].is_string(), "{field}");
    }
    assert!(!["$ref", "anyOf", "oneOf", "allOf"].iter().any(|union| text.contains(union)));
}

#[test]
fn every_operation_gives_the_text_that_the_cli_gives() {
    let project = shop("ty");
    let mut mcp = Mcp::start(&project, "");
    let call = json!({"filePath": "cart.py", "line": 8, "character": 12});
    for (operation, mut arguments, command) in [
        ("goToDefinition", call.clone(), "def cart.py:8:12"),
        ("findReferences", call.clone(), "refs cart.py:8:12"),
        ("hover", call.clone(), "hover cart.py:8:12"),
        ("prepareCallHierarchy", call.clone(), "item cart.py:8:12"),
        ("incomingCalls", call, "callers cart.py:8:12"),
        (
            "outgoingCalls",
            json!({"symbol": "test_checkout", "depth": 2}),
            "callees test_checkout --depth 2",
        ),
        ("goToImplementation", symbol("Shape.area"), "impls Shape.area"),
        ("readSymbol", symbol("checkout"), "show checkout"),
        ("goToTypeDefinition", symbol("cart.py:7:square"), "typedef cart.py:7:square"),
        ("supertypes", symbol("Square"), "supertypes Square"),
        ("subtypes", symbol("Shape"), "subtypes Shape"),
        ("documentSymbol", json!({"filePath": "shapes.py"}), "outline shapes.py"),
        ("workspaceSymbol", json!({"query": "check"}), "find check"),
        ("diagnostics", json!({"filePath": "cart.py"}), "check cart.py"),
        ("impact", json!({}), "impact"),
    ] {
        arguments["operation"] = operation.into();
        let result = mcp.call(arguments);
        assert_eq!(text_of(&result), project.text(command));
        assert!(result["isError"] != true && result["structuredContent"].is_null(), "{result}");
    }

    let patch =
        mcp.call(json!({"operation": "previewRename", "symbol": "checkout", "newName": "pay"}));
    assert_mentions(text_of(&patch), &[&project.text("rename checkout pay")]);
}

#[test]
fn a_bad_call_is_a_result_that_says_how_to_call() {
    let project = shop("ty");
    let mut mcp = Mcp::start(&project, "");
    for (arguments, advice) in [
        (json!({"operation": "trust"}), "findReferences"),
        (json!({"operation": "hover"}), "`symbol`"),
        (json!({"operation": "previewRename", "symbol": "checkout"}), "`newName`"),
        (json!({"operation": "hover", "filePath": "shop.py", "line": 0, "character": 0}), "1"),
        (json!({"operation": "documentSymbol", "filePath": ["shop.py"]}), "one value"),
    ] {
        let result = mcp.call(arguments);
        assert_eq!(result["isError"], true, "{result}");
        assert_mentions(text_of(&result), &[advice]);
    }
}

#[test]
fn a_call_reports_progress_while_the_server_loads() {
    let (project, fake) = faked(json!({"loading": true}));
    let mut mcp = Mcp::start(&project, "");
    let arguments = json!({"operation": "findReferences", "symbol": "a.fake:1:5"});
    let call = json!({"name": "lsp", "arguments": arguments, "_meta": {"progressToken": "mine"}});
    let id = mcp.send("tools/call", call);

    let report = mcp.receive(|message| message["params"].to_string().contains("Indexing"));
    assert_eq!(report["method"], "notifications/progress");
    assert_eq!(report["params"]["progressToken"], "mine");

    fake.finish_loading();
    let reply = mcp.receive(|message| message["id"] == id);
    assert_mentions(text_of(&reply["result"]), &["2 references", "complete"]);
}

#[test]
fn a_cancellation_reaches_the_server() {
    for flags in ["", "--no-daemon"] {
        let (project, fake) = faked(json!({"hangs": ["textDocument/hover"]}));
        project.configure(&format!("{}request_timeout = 600000", fake.entry()));
        let mut mcp = Mcp::start(&project, flags);

        let arguments = json!({"operation": "hover", "symbol": "a.fake:1:5"});
        let id = mcp.send("tools/call", json!({"name": "lsp", "arguments": arguments}));
        let request = fake.awaits("textDocument/hover");

        mcp.notify("notifications/cancelled", json!({"requestId": id}));
        assert_eq!(fake.awaits("$/cancelRequest")["params"]["id"], request["id"]);
        assert_mentions(&mcp.ask("findReferences", "a.fake:1:5"), &["complete"]);
    }
}

#[test]
fn a_session_starts_the_main_server_before_any_question() {
    let project = shop("ty");
    let _session = Mcp::start(&project, "");
    testkit::eventually("ty is ready", || {
        project.servers().iter().any(|server| server["state"] == "ready")
    });
}
