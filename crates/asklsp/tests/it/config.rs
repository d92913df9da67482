//! Configuration files, ours and other tools', and what earlier releases stored.

use std::fs;

use serde_json::{Value, json};
use testkit::{Fake, Project, assert_mentions, process};

use crate::{WORDS, project, shop};

#[track_caller]
fn is_served(project: &Project) {
    project.ask("refs a.fake:1:5").complete().from("fake").at(&project.marked("ref"));
}

/// A map of servers as other tools write it, with the fake's command and these fields.
fn lsp_json(fake: &Fake, fields: Value) -> String {
    let mut server =
        json!({"command": "python3", "args": fake.args, "extensionToLanguage": {".fake": "fake"}});
    server.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    json!({"fake": server}).to_string()
}

#[test]
fn a_mistake_names_its_file_line_and_key_and_spoils_only_its_entry() {
    let project = project(WORDS);
    let entry = Fake::new(&project, json!({})).entry();
    project.configure(&format!("wach = true\n[servers.other]\nargs = 7\n{entry}"));
    project.write(".lsp.json", "{\n  \"third\": {\n    \"maxRestarts\": \"many\"\n  }\n}\n");
    project.write(".asklsp.toml", "prefer = []\nprefer = [\n");

    is_served(&project);
    assert_mentions(
        &project.ask("status")["mistakes"].to_string(),
        &[
            "config.toml:2: `wach`",
            "config.toml:4: `other.args`",
            ".lsp.json:3: `third.maxRestarts`",
            ".asklsp.toml:2:",
        ],
    );
    assert_eq!(project.run("doctor").code, 1);
}

#[test]
fn a_change_takes_effect_at_the_next_query_and_the_project_outranks_the_user() {
    let project = shop("ty");
    project.ask("refs shop.py:total").from("ty");

    project.write(".asklsp.toml", "prefer = ['pyright']");
    project.ask("refs shop.py:total").from("pyright");
}

#[test]
fn every_field_of_another_tools_file_reaches_the_server() {
    for file in [".lsp.json", ".grok/lsp.json"] {
        let project = project("//- sub/a.fake\ndef word\n//- sub/All.sln\n//- sub/One.csproj\n");
        let fake = Fake::new(&project, json!({"inquisitive": true}));
        let fields = json!({
            "env": {"FAKE_ENV": "set"},
            "extensionToLanguage": {".fake": "dialect"},
            "initializationOptions": {"greeting": "hello"},
            "settings": {"fake": {"level": 3}},
            "workspaceFolder": "sub",
            "workspace_open": {"solution": "All.sln", "projects": ["One.csproj"]},
            "transport": "stdio",
            "onlyAnotherToolKnows": true,
        });
        project.write(file, &lsp_json(&fake, fields));
        project.trust();
        project.ask("refs sub/a.fake:1:5").complete().from("fake");

        let uri = |path: &str| format!("file://{}/{path}", project.root.display());
        let params = |method: &str| fake.awaits(method)["params"].take();
        assert_eq!(fake.awaits("started")["env"], "set");
        assert_eq!(params("initialize")["initializationOptions"]["greeting"], "hello");
        assert_eq!(params("initialize")["rootUri"], uri("sub"));
        assert_eq!(params("textDocument/didOpen")["textDocument"]["languageId"], "dialect");
        assert_eq!(params("solution/open")["solution"], uri("sub/All.sln"));
        assert_eq!(params("project/open")["projects"], json!([uri("sub/One.csproj")]));
        assert!(fake.messages().iter().any(|message| message["result"] == json!([{"level": 3}])));
    }
}

#[test]
fn the_fields_about_time_outs_and_restarts_are_honoured() {
    for (script, fields, starts) in [
        (json!({"crashes": {"initialize": 9}}), json!({"maxRestarts": 1}), 2),
        (json!({"crashes": {"initialize": 9}}), json!({"restart_on_crash": false}), 1),
        (json!({"hangs": ["initialize"]}), json!({"startupTimeout": 3000, "maxRestarts": 0}), 1),
    ] {
        let project = project(WORDS);
        let fake = Fake::new(&project, script);
        fs::write(project.outside.join(".lsp.json"), lsp_json(&fake, fields)).unwrap();

        project.ask("refs a.fake:1:5 --timeout 12").is("partial").notes(&["no restarts left"]);
        assert_eq!(fake.received("started").len(), starts);
    }
}

#[test]
fn a_server_whose_diagnostics_are_off_still_navigates() {
    let project = project(WORDS);
    let fake = Fake::configure(&project, json!({}), "diagnostics = false");
    is_served(&project);
    project.ask("check a.fake").exits(2);
    assert!(fake.received("textDocument/diagnostic").is_empty());
}

#[test]
fn a_server_is_reached_over_a_socket() {
    let project = project(WORDS);
    let fake = Fake::new(&project, json!({"listen": true}));
    let server = process::spawn(project.tool("python3").args(&fake.args));
    let address = format!("127.0.0.1:{}", fake.awaits("started")["port"]);

    let fields = json!({"command": address, "args": [], "transport": "socket"});
    project.write(".grok/lsp.json", &lsp_json(&fake, fields));
    project.trust();

    is_served(&project);
    project.run("stop").success();
    process::finish(server).success();
}

#[test]
fn a_plugin_only_fills_gaps() {
    let project = project(WORDS);
    project.write("a.py", "def f(): ...\n");
    let extensions = json!({"extensionToLanguage": {".fake": "fake", ".py": "python"}});
    let servers = lsp_json(&Fake::new(&project, json!({})), extensions);
    project.write("../outside/plugin/.lsp.json", &servers);
    project.configure("plugins = ['~/plugin']");

    is_served(&project);
    project.ask("refs a.py:f").from("ty");
}

#[test]
fn what_version_one_stored_still_opens() {
    let project = shop("ty");
    let config = r#"
prefer = ["pyright"]
plugins = []
allowed_roots = []
audit = true
watch = true
timeout = 200
hook_timeout = 10
idle_timeout = 1800
max_servers = 8
cache_megabytes = 10000

[servers.mylang]
command = "mylang-ls"
args = ["--stdio"]
extensions = { ".my" = "mylang" }
"#;
    let trust = r#"{"version": 1, "grants": [{"path": "ROOT", "repository": "ROOT/.git", "servers":
        [{"file": ".asklsp.toml", "name": "pyright", "fields": {"max_restarts": 5}}]}]}"#;
    let record = r#"{"version":1,"ts":"2027-01-01T00:00:00.000Z","client":"cli","operation":"findReferences","input":{"operation":"findReferences","arguments":["total"]},"status":"complete","source":"ty","durationMs":2.5,"resultCount":1,"results":["shop.py:1:5"],"notes":[],"replies":[]}"#;

    project.write("../home/config.toml", config);
    project
        .write("../home/state/trust.json", &trust.replace("ROOT", project.root.to_str().unwrap()));
    project.write(crate::audit_file(&project).to_str().unwrap(), &format!("{record}\n"));
    project.write(".asklsp.toml", "[servers.pyright]\nmax_restarts = 5\n");

    assert_eq!(project.ask("refs shop.py:total").complete().from("pyright")["notes"], json!([]));
    let status = project.ask("status");
    assert_eq!(status["trusted"], true);
    assert_eq!(status["mistakes"], json!([]));
    assert_eq!(project.log().len(), 2);
    assert_eq!(
        project.text("log").lines().next().unwrap(),
        r#"2027-01-01T00:00:00.000Z cli findReferences ["total"]: complete, 1 results, 2.5 ms"#
    );
}

#[test]
fn a_trust_list_that_cannot_be_read_trusts_nothing_and_is_not_overwritten() {
    let project = shop("ty");
    for (list, cause) in [(r#"{"version": 99, "grants": []}"#, "upgrade"), ("{", "damaged")] {
        project.write("../home/state/trust.json", list);
        let status = project.ask("status");
        assert_eq!(status["trusted"], false);
        assert_mentions(&status["mistakes"].to_string(), &[cause]);

        assert_eq!(project.run("trust").code, 2);
        assert_eq!(project.read("../home/state/trust.json"), list);
    }
}
