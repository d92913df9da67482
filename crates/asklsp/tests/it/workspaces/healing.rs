//! A fault passes once its cause does.

use std::fs;

use serde_json::json;
use testkit::{
    Fake, Mcp, assert_mentions, eventually,
    process::{self, Signal, is_alive, signal},
};

use super::answers;
use crate::{WORDS, project, served_by, shop};

#[test]
fn a_stopped_server_is_replaced_within_the_query() {
    let project = shop("ty");
    project.configure("prefer = ['ty']\nservers.ty.request_timeout = 5000");
    answers(&project);
    let stopped = project.server_pid();

    signal(stopped, Signal::STOP);

    answers(&project);
    assert!(!is_alive(stopped));
}

#[test]
fn a_server_that_hangs_is_replaced_though_each_query_gives_up_first() {
    let project = project(WORDS);
    let fake = Fake::configure(&project, json!({}), "request_timeout = 3000");
    project.ask("refs a.fake:1:5").complete();

    signal(project.server_pid(), Signal::STOP);
    project.ask("refs a.fake:1:5 --timeout 0.5").is("partial");

    eventually("it is replaced", || fake.received("started").len() == 2);
    project.ask("refs a.fake:1:5").complete();
}

#[test]
#[cfg(target_os = "linux")]
fn a_daemon_whose_log_is_on_a_full_disk_goes_on() {
    let project = shop("ty");
    // As a client does before it starts one.
    fs::create_dir_all(project.home.join("state/run")).unwrap();
    let mut command = project.command(&format!("daemon --root {}", project.root.display()));
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let mut daemon = command.stdout(std::process::Stdio::null()).stderr(full).spawn().unwrap();
    eventually("it listens", || project.daemon_pid() == Some(daemon.id()));

    answers(&project);
    signal(project.server_pid(), Signal::KILL);
    answers(&project);

    assert_eq!(project.daemon_pid(), Some(daemon.id()));
    // `stop` finds only those that a client has started.
    signal(daemon.id(), Signal::TERM);
    daemon.wait().unwrap();
}

#[test]
fn a_deleted_cache_costs_nothing() {
    let project = shop("ty");
    project.write("a.py", "import json\n");
    project.ask("show a.py:1:json").complete();

    fs::remove_dir_all(project.home.join("cache")).unwrap();

    project.ask("show a.py:1:json").complete();
    project.remove("shop.py");
    project.ask("check").complete().exits(1);
}

#[test]
fn a_damaged_trust_list_is_named_and_kept_until_it_is_mended() {
    let project = shop("ty");
    project.trust();
    let path = project.home.join("state/trust.json");
    let list = fs::read(&path).unwrap();

    fs::write(&path, &list[..list.len() / 2]).unwrap();
    project.ask("refs shop.py:total").complete().notes(&["trust.json is damaged"]);
    assert_mentions(&project.run("trust").stderr, &["trust.json is damaged"]);
    assert_eq!(fs::read(&path).unwrap(), list[..list.len() / 2]);

    fs::write(&path, list).unwrap();
    assert_eq!(project.ask("status")["trusted"], true);
}

#[test]
fn a_workspace_that_is_removed_is_named_and_answers_once_it_is_back() {
    let project = shop("ty");
    let mut mcp = Mcp::start(&project, "");
    assert_mentions(&mcp.ask("findReferences", "shop.py:total"), &["complete"]);
    let elsewhere = project.outside.join("moved");

    fs::rename(&project.root, &elsewhere).unwrap();
    assert_mentions(&mcp.ask("findReferences", "shop.py:total"), &["is gone"]);

    fs::rename(&elsewhere, &project.root).unwrap();
    assert_mentions(&mcp.ask("findReferences", "shop.py:total"), &["complete"]);
}

#[test]
fn folders_that_are_nested_thousands_deep_are_a_gap() {
    let project = served_by("ty", "//- a.py\ndef ‹def›total(): ...\n");
    let nest = "import os\nfor _ in range(3000):\n    os.mkdir('d')\n    os.chdir('d')";
    process::run(project.tool("python3").args(["-c", nest]), b"").success();

    let answer = project.ask("find total").is("partial").at(&project.marked("def"));

    assert_eq!(answer["gaps"][0]["kind"], "limit");
    process::run(project.tool("rm").args(["-rf", "d"]), b"").success();
}

#[test]
fn one_budget_of_memory_holds_for_all_daemons() {
    let first = shop("ty");
    let mut second = shop("ty");
    second.home.clone_from(&first.home);
    first.configure("prefer = ['ty']\nmemory_megabytes = 1");

    answers(&first);
    let older = first.server_pid();
    answers(&second);
    let newer = second.server_pid();

    eventually("the older server stops", || !is_alive(older));
    assert!(is_alive(newer));
    answers(&first);
}

#[test]
fn an_index_that_is_damaged_between_two_runs_changes_no_answer() {
    let project = crate::shop("ty");
    let ask_all = || {
        ["find total", "find", "refs total", "explore total"]
            .map(|words| project.text(&format!("--no-daemon {words}")))
    };
    let right = ask_all();
    let database = project.home.join("cache/index/records.sqlite");

    let damages: [fn(&mut Vec<u8>); 3] = [
        |bytes| bytes.fill(7),
        |bytes| bytes.truncate(bytes.len() / 2),
        |bytes| bytes.iter_mut().skip(8192).step_by(97).for_each(|byte| *byte ^= 1),
    ];
    for damage in damages {
        let mut bytes = std::fs::read(&database).unwrap();
        damage(&mut bytes);
        std::fs::write(&database, bytes).unwrap();

        assert_eq!(ask_all(), right);
    }
}
