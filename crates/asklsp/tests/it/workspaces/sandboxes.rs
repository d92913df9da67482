//! The daemon keeps nothing of a client, and lends nothing to one in a sandbox.

#![cfg(target_os = "linux")]

use std::{fs, net::TcpListener};

use serde_json::json;
use testkit::{
    Answer, Fake, Project, eventually,
    process::{self, is_alive},
};

use super::answers;
use crate::{WORDS, project, shop};

/// Runs a shell script, in which `"$@"` is a query, in namespaces of its own.
fn ask_in(project: &Project, namespaces: &str, script: &str, words: &str) -> Answer {
    let mut command = project.tool("unshare");
    command.args(["-Ur", namespaces, "sh", "-c", script, "sh"]).arg(&project.program);
    Answer::of(process::run(command.args(words.split(' ')).arg("--json"), b""))
}

#[test]
fn the_daemon_keeps_no_lock_of_the_client_that_started_it() {
    let project = shop("ty");
    let lock = project.outside.join("lock");

    let mut holding = project.tool("flock");
    process::run(holding.arg(&lock).arg(&project.program).args(["refs", "checkout"]), b"")
        .success();

    assert!(project.daemon_pid().is_some());
    assert!(fs::File::open(lock).unwrap().try_lock().is_ok());
}

#[test]
fn two_installed_programs_have_a_daemon_each_and_either_stops_both() {
    let mut project = shop("ty");
    answers(&project);
    let first = project.daemon_pid().unwrap();

    let other = project.outside.join("asklsp");
    process::run(project.tool("cp").arg(&project.program).arg(&other), b"").success();
    project.program = other;
    answers(&project);
    let second = project.daemon_pid().unwrap();
    assert!(is_alive(first) && first != second);

    project.run("stop").success();
    eventually("both stop", || !is_alive(first) && !is_alive(second));
}

#[test]
fn a_client_that_sees_another_tree_is_answered_from_that_one() {
    let project = shop("ty");
    answers(&project);
    let script = r#"mount -t tmpfs none . && cd "$PWD" && echo 'def inside(): ...' > a.py && "$@""#;

    ask_in(&project, "-m", script, "find inside").complete().at(&["a.py:1:5"]);

    answers(&project);
}

#[test]
fn a_client_with_no_network_cannot_use_our_daemon_even_by_its_socket() {
    let project = shop("ty");
    answers(&project);
    let sockets = || {
        let paths = fs::read_dir(project.home.join("state/run")).unwrap().flatten();
        let paths = paths.map(|entry| entry.path());
        paths.filter(|path| path.extension().is_some_and(|end| end == "sock")).collect::<Vec<_>>()
    };
    let ours = sockets().remove(0);
    let request = r#"{"build": null}
        {"call": "WarmUp", "caller": {"name": "test", "env": {}}, "log_level": null}
    "#;
    let send = "import socket, sys\ns = socket.socket(socket.AF_UNIX)\ns.connect(sys.argv[1])\n\
        s.sendall(sys.stdin.buffer.read().rstrip() + b'\\n')\nprint(s.makefile().readline())";
    let reply_through = |launcher: &[&str]| {
        let mut command = project.tool("env");
        command.args(launcher).args(["python3", "-c", send]).arg(&ours);
        process::run(&mut command, request.as_bytes()).success().stdout
    };

    assert!(!reply_through(&[]).contains("Refused"));
    assert!(reply_through(&["unshare", "-Urn"]).contains("Refused"));

    ask_in(&project, "-n", r#""$@""#, "refs shop.py:total").complete();
    eventually("the sandbox's own daemon stops", || sockets() == [ours.clone()]);
}

#[test]
fn with_nowhere_to_write_it_answers_all_the_same() {
    let mut project = shop("ty");
    // Permissions do not bind root, but nobody can make a folder below a file.
    project.home = project.home.join("config.toml/home");
    project.env.insert("TMPDIR".into(), project.home.clone().into());

    project.ask("outline shop.py").complete();
    answers(&project);
}

#[test]
fn a_full_disk_is_named_and_passes_once_there_is_room() {
    let project = shop("ty");
    project.remove("shop.py");
    let script = r#"mount -t tmpfs -o size=4m none "$ASKLSP_HOME"
        "$@" > /dev/null
        rm -r "$ASKLSP_HOME"/cache
        cat /dev/zero > "$ASKLSP_HOME"/filler 2> /dev/null
        git commit -q --allow-empty -m next
        "$@" > "$HOME"/full.json
        rm "$ASKLSP_HOME"/filler
        "$@"
        "$1" stop > /dev/null"#;

    ask_in(&project, "-m", script, "check").complete().exits(0);

    let when_full = fs::read_to_string(project.outside.join("full.json")).unwrap();
    assert!(when_full.contains("No space left") && when_full.contains("partial"), "{when_full}");
}

#[test]
fn a_server_reaches_the_network_only_once_trusted() {
    let project = project(WORDS);
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    Fake::configure(&project, json!({"calls": listener.local_addr().unwrap().port()}), "");

    project.ask("refs a.fake:1:5").complete();
    assert!(listener.accept().is_err());

    project.trust();
    project.ask("refs a.fake:1:5").complete();
    assert!(listener.accept().is_ok());
}

#[test]
fn a_trusted_server_gets_its_toolchains_folder_in_a_home_that_holds_the_checkout() {
    let mut project = shop("gopls");
    let user = project.root.parent().unwrap().to_owned();
    project.env.insert("HOME".into(), user.clone().into());
    project.env.retain(|name, _| !["GOPATH", "GOMODCACHE"].contains(&name.as_str()));
    project.trust();

    project.ask("refs shop.go:total").complete();

    assert!(user.join("go").is_dir());
}
