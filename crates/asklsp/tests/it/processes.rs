//! Servers that crash, hang or misbehave, and what is left behind.

use std::{io::Read, thread};

use serde_json::{Value, json};
use testkit::{
    Fake, Mcp, Project, assert_mentions, eventually,
    process::{self, Signal, descendants, is_alive, signal},
};

use crate::{WORDS, faked, project, shop};

const REFERENCES: &str = "textDocument/references";

#[track_caller]
fn answers(project: &Project) {
    project.ask("refs a.fake:1:5").complete().from("fake").at(&project.marked("ref"));
}

#[track_caller]
fn leaves_no_process(fake: &Fake) {
    for started in fake.received("started") {
        for key in ["pid", "grandchild"] {
            let pid = started[key].as_u64().unwrap() as u32;
            eventually(&format!("the server's {key} is gone"), || !is_alive(pid));
        }
    }
}

/// The response that the server got to its own request with this id.
fn response_to(fake: &Fake, id: impl Into<Value>) -> Value {
    let id = id.into();
    let mut responses = fake.messages().into_iter().filter(|message| message["method"].is_null());
    responses.find(|response| response["id"] == id).unwrap()
}

#[test]
fn eight_clients_at_once_share_one_daemon_and_one_server() {
    let (project, fake) = faked(json!({}));
    thread::scope(|scope| {
        for _ in 0..8 {
            scope.spawn(|| answers(&project));
        }
    });

    assert_mentions(&Mcp::start(&project, "").ask("findReferences", "a.fake:1:5"), &["complete"]);
    assert_eq!(fake.received("started").len(), 1);
}

#[test]
fn a_cargo_workspace_has_one_server() {
    let project = project(
        "//- Cargo.toml\n[workspace]\nmembers = ['a', 'b']\nresolver = '2'\n\
         //- a/Cargo.toml\n[package]\nname = 'a'\nedition = '2021'\n//- a/src/lib.rs\npub fn ‹ref›sum() {}\n\
         //- b/Cargo.toml\n[package]\nname = 'b'\nedition = '2021'\n[dependencies]\na.path = '../a'\n\
         //- b/src/lib.rs\npub fn f() { a::‹ref›sum() }\n",
    );
    for place in project.marked("ref") {
        project.ask(&format!("refs {place}")).complete().at(&project.marked("ref"));
    }
    assert_eq!(project.servers().len(), 1);
}

#[test]
fn killing_the_daemon_leaves_no_grandchild_and_the_next_call_heals() {
    let (project, fake) = faked(json!({"grandchild": true}));
    answers(&project);

    signal(project.daemon_pid().unwrap(), Signal::KILL);
    leaves_no_process(&fake);

    // Its socket is still on the disk.
    answers(&project);
    assert!(project.daemon_pid().is_some());

    project.run("stop").success();
    leaves_no_process(&fake);
}

#[test]
fn killing_an_in_process_client_leaves_no_grandchild() {
    let (project, fake) = faked(json!({"grandchild": true, "hangs": [REFERENCES]}));
    let client = process::spawn(&mut project.command("refs a.fake:1:5 --no-daemon"));
    fake.awaits(REFERENCES);

    signal(client.id(), Signal::KILL);
    process::finish(client);
    leaves_no_process(&fake);
}

#[test]
fn the_death_of_tsserver_behind_its_wrapper_is_no_empty_answer() {
    let project = shop("typescript-language-server");
    project.ask("refs shop.ts:total").complete().at(&project.marked("ref"));

    let mut tsservers = descendants(project.server_pid());
    tsservers.retain(|(_, command)| command.contains("tsserver.js"));
    assert!(!tsservers.is_empty());
    for (pid, _) in tsservers {
        signal(pid, Signal::KILL);
    }

    project.ask("refs shop.ts:total").complete().at(&project.marked("ref"));
}

#[test]
fn a_crash_in_flight_is_retried_on_a_restarted_server() {
    let (project, _) = faked(json!({"crashes": {REFERENCES: 2}}));
    answers(&project);
    assert_eq!(project.servers()[0]["restarts"], 2);
}

#[test]
fn a_spent_budget_gives_the_last_words_and_the_remedy_and_spares_other_languages() {
    let (project, fake) = faked(json!({"crashes": {"initialize": 4}}));
    project.write("a.py", "def f(): ...\n");
    project.ask("refs a.fake:1:5").is("partial").notes(&["out of cheese", "ask again"]);
    assert_eq!(fake.received("started").len(), 4);
    project.ask("refs a.py:f").complete().from("ty");

    eventually("it is tried again", || project.ask("refs a.fake:1:5")["status"] == "complete");
}

#[test]
fn the_servers_own_requests_are_answered_whatever_their_ids() {
    let project = project(WORDS);
    let fake = Fake::configure(&project, json!({"inquisitive": true}), "settings.fake.level = 3");
    answers(&project);

    let reused_id = fake.awaits(REFERENCES)["id"].take();
    assert_eq!(response_to(&fake, reused_id)["result"], json!([{"level": 3}]));
    assert!(response_to(&fake, "register")["error"].is_null());
    assert!(response_to(&fake, "create")["error"].is_null());
    assert_eq!(response_to(&fake, "edit")["result"]["applied"], false);
    assert_eq!(response_to(&fake, "unknown")["error"]["code"], -32601);
}

#[test]
fn a_server_that_never_starts_holds_up_neither_the_handshake_nor_a_call() {
    let (project, _) = faked(json!({"hangs": ["initialize"]}));
    let mut mcp = Mcp::start(&project, "--timeout 0.5");
    assert_mentions(&mcp.ask("findReferences", "a.fake:1:5"), &["partial", "fake"]);
}

#[test]
fn a_time_out_reaches_the_server_as_a_cancellation() {
    let (project, fake) = faked(json!({"hangs": ["textDocument/hover"]}));
    answers(&project);
    project.ask("hover a.fake:1:5 --timeout 2").is("partial");
    assert_eq!(
        fake.awaits("$/cancelRequest")["params"]["id"],
        fake.awaits("textDocument/hover")["id"]
    );
}

#[test]
fn a_slow_query_holds_up_no_other_and_ending_its_client_cancels_it() {
    let (project, fake) = faked(json!({"hangs": ["textDocument/hover"]}));
    let mut slow = process::spawn(&mut project.command("hover a.fake:1:5"));
    let request = fake.awaits("textDocument/hover");
    answers(&project);
    assert!(slow.try_wait().unwrap().is_none());

    signal(slow.id(), Signal::TERM);
    process::finish(slow);
    assert_eq!(fake.awaits("$/cancelRequest")["params"]["id"], request["id"]);
}

#[test]
fn content_modified_and_server_cancelled_are_retried() {
    let (project, fake) = faked(json!({"errors": {REFERENCES: [-32801, -32802]}}));
    answers(&project);
    assert_eq!(fake.received(REFERENCES).len(), 3);
}

#[test]
fn a_banner_on_stdout_and_a_flood_on_stderr_do_no_harm() {
    let (project, fake) = faked(json!({"banner": true, "flood": true}));
    answers(&project);
    assert_eq!(fake.received("started").len(), 1);
}

#[test]
fn a_server_that_stops_reading_gives_a_bounded_answer_and_is_stopped() {
    let project = project(WORDS);
    let fake = Fake::configure(
        &project,
        json!({"deaf": true, "grandchild": true}),
        "shutdown_timeout = 200",
    );
    project.write("a.fake", &format!("def word\n{}", "filler\n".repeat(200_000)));

    project.ask("refs a.fake:1:5 --timeout 2").is("partial").notes(&["fake"]);
    project.run("stop").success();
    leaves_no_process(&fake);
}

#[test]
fn an_empty_rustup_proxy_gives_way_to_the_next_candidate_or_to_the_remedy() {
    let mut project = shop("rust-analyzer");
    let folder = project.outside.join("proxies");
    project.script(folder.join("rust-analyzer"), "echo 'error: Unknown binary' >&2; exit 1");
    project.prepend_path(&folder);
    project.ask("refs src/shop.rs:total").from("rust-analyzer").at(&project.marked("ref"));
    project.run("stop").success();

    project.restrict_path(&["cargo", "rustc"]);
    project.prepend_path(&folder);
    project
        .ask("refs src/shop.rs:total")
        .is("partial")
        .notes(&["Unknown binary", "asklsp install"]);
}

#[test]
fn shutdown_and_exit_carry_no_params() {
    let (project, fake) = faked(json!({}));
    project.ask("refs a.fake:1:5 --no-daemon").complete();
    assert_eq!(fake.awaits("shutdown").get("params"), None);
    assert_eq!(fake.awaits("exit").get("params"), None);
}

#[test]
fn eighty_thousand_ignored_files_do_not_cost_freshness() {
    let project = shop("ty");
    project.write(".gitignore", "generated\n");
    for folder in 0..800 {
        let folder = project.root.join(format!("generated/{folder}"));
        std::fs::create_dir_all(&folder).unwrap();
        std::fs::write(folder.join("0.py"), "from shop import total\n").unwrap();
        for file in 1..100 {
            std::fs::hard_link(folder.join("0.py"), folder.join(format!("{file}.py"))).unwrap();
        }
    }

    project.ask("refs shop.py:total").complete().at(&project.marked("ref"));

    project.write("new.py", "from shop import ‹ref›total\n");
    project.ask("refs shop.py:total").complete().at(&project.marked("ref"));
}

#[test]
fn few_descriptors_do_not_cost_freshness() {
    let mut project = shop("ty");
    let launcher = format!("ulimit -n 64; exec '{}' \"$@\"", project.program.display());
    project.program = project.script(project.outside.join("limited"), &launcher);

    for round in 0..2 {
        for file in 0..150 {
            project.write(&format!("d{file}/f{round}.py"), "from shop import ‹ref›total\n");
        }
        project.ask("refs shop.py:total").complete().at(&project.marked("ref"));
    }
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_watches_does_not_cost_freshness() {
    let mut project = shop("ty");
    // The limit is that of a user namespace of its own, and so binds no other process.
    let limited = "echo 20 > /proc/sys/user/max_inotify_watches && echo && exec cat";
    let mut holder = process::spawn(project.tool("unshare").args(["-Ur", "sh", "-c", limited]));
    holder.stdout.take().unwrap().read_exact(&mut [0]).unwrap();

    let program = project.program.display();
    let launcher =
        format!("exec nsenter -U --preserve-credentials -t {} '{program}' \"$@\"", holder.id());
    project.program = project.script(project.outside.join("limited"), &launcher);

    project.ask("refs shop.py:total").complete();
    assert_eq!(project.ask("status")["watching"], true);

    for round in 0..2 {
        for file in 0..40 {
            project.write(&format!("d{file}/f{round}.py"), "from shop import ‹ref›total\n");
        }
        project.ask("refs shop.py:total").complete().at(&project.marked("ref"));
    }
    assert_eq!(project.ask("status")["watching"], false);

    drop(project);
    drop(holder.stdin.take());
    holder.wait().unwrap();
}

#[test]
fn the_least_recently_used_server_makes_room() {
    let (project, fake) = faked(json!({}));
    project.configure(&format!("max_servers = 1\n{}", fake.entry()));
    project.write("a.py", "def f(): ...\n");
    answers(&project);
    let first = project.server_pid();

    project.ask("refs a.py:f").complete();
    eventually("the first server stops", || !is_alive(first));
    answers(&project);
}
