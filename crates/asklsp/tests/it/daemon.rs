//! The daemon looks after itself.

use std::{
    fs,
    os::unix::fs::{MetadataExt, PermissionsExt},
};

use testkit::{
    Project, eventually,
    process::{self, is_alive},
};

use crate::shop;

#[track_caller]
fn answers(project: &Project) {
    project.ask("refs shop.py:total").complete().from("ty").at(&project.marked("ref"));
}

#[test]
fn an_upgraded_binary_replaces_the_daemon_within_the_call() {
    let mut project = shop("ty");
    let built = std::mem::replace(&mut project.program, project.outside.join("asklsp"));
    let install = || process::run(project.tool("install").arg(&built).arg(&project.program), b"");
    install().success();
    answers(&project);
    let old = project.daemon_pid().unwrap();

    install().success();

    answers(&project);
    assert_ne!(project.daemon_pid().unwrap(), old);
    eventually("the old daemon stops", || !is_alive(old));
}

#[test]
fn a_long_home_path_still_gets_a_private_daemon() {
    let mut project = shop("ty");
    project.home = project.home.join("long".repeat(50));
    answers(&project);

    let daemon = project.daemon_pid().unwrap();
    answers(&project);
    assert_eq!(project.daemon_pid(), Some(daemon));

    for entry in fs::read_dir(project.home.join("state/run")).unwrap() {
        assert_eq!(entry.unwrap().metadata().unwrap().mode() & 0o077, 0);
    }
}

#[test]
fn with_a_home_that_cannot_be_written_it_answers_in_process() {
    let mut project = shop("ty");
    // Permissions do not bind root, but nobody can make a folder below a file.
    project.home = project.home.join("config.toml/home");
    answers(&project);
    assert_eq!(project.daemon_pid(), None);
}

#[test]
fn idle_servers_and_then_the_daemon_stop() {
    let project = shop("ty");
    answers(&project);
    let pids = [project.server_pid(), project.daemon_pid().unwrap()];

    project.configure("idle_timeout = 0.5");
    answers(&project);
    eventually("both stop", || !pids.into_iter().any(is_alive));
}

#[test]
fn the_daemon_of_a_deleted_workspace_stops() {
    let project = shop("ty");
    answers(&project);
    let pids = [project.server_pid(), project.daemon_pid().unwrap()];

    fs::remove_dir_all(&project.root).unwrap();
    eventually("both stop", || !pids.into_iter().any(is_alive));
}

#[test]
fn a_server_on_only_this_clients_path_is_used_at_once() {
    let mut project = shop("ty");
    let whole = project.env["PATH"].clone();
    project.restrict_path(&[]);
    project.ask("refs shop.py:total").from("syntax");
    let daemon = project.daemon_pid();

    project.env.insert("PATH".into(), whole);
    answers(&project);
    assert_eq!(project.daemon_pid(), daemon);
}

#[test]
fn every_query_is_audited_in_a_private_file_unless_the_user_turns_that_off() {
    let project = shop("ty");
    answers(&project);
    project.ask("def absent.py:1:1").is("error");
    project.configure("audit = false");
    answers(&project);

    let log = project.log();
    let statuses: Vec<_> = log.iter().map(|record| &record["status"]).collect();
    assert_eq!(statuses, ["complete", "error"]);
    assert_eq!(log[0]["input"]["arguments"][0], "shop.py:total");
    assert_eq!(log[0]["results"], serde_json::json!(project.marked("ref")));

    let permissions = fs::metadata(crate::audit_file(&project)).unwrap().permissions();
    assert_eq!(permissions.mode() & 0o077, 0);
}
