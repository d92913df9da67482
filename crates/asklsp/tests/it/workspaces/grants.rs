//! Trust is in one checkout, and not in its path or its neighbours.

use std::fs;

use serde_json::json;
use testkit::{Project, process};

use crate::project;

fn is_trusted(project: &Project) -> bool {
    project.ask("status")["trusted"] == true
}

fn clone_another(project: &Project) {
    fs::remove_dir_all(project.root.join(".git")).unwrap();
    project.git("init -q");
}

fn store_as_the_first_release(project: &Project) {
    let grant =
        json!({"path": project.root, "repository": project.root.join(".git"), "servers": []});
    fs::create_dir_all(project.home.join("state")).unwrap();
    let list = json!({"version": 1, "grants": [grant]});
    fs::write(project.home.join("state/trust.json"), list.to_string()).unwrap();
}

#[test]
fn another_checkout_at_the_same_path_is_not_trusted() {
    let project = project("//- a.py\n");
    project.trust();
    project.ask("outline a.py");
    project.commit();
    assert!(is_trusted(&project));

    clone_another(&project);

    assert!(!is_trusted(&project));
}

#[test]
fn a_grant_of_the_first_release_is_bound_to_the_checkout_at_its_first_use() {
    let project = project("//- a.py\n");
    store_as_the_first_release(&project);

    assert!(is_trusted(&project));
    assert!(is_trusted(&project));

    clone_another(&project);
    assert!(!is_trusted(&project));
}

#[test]
fn a_plain_folder_stays_trusted_when_it_gets_a_repository() {
    let project = project("//- a.py\n");
    fs::remove_dir_all(project.root.join(".git")).unwrap();
    project.trust();

    project.git("init -q");

    assert!(is_trusted(&project));
}

#[test]
fn projects_below_a_home_folder_in_git_are_trusted_one_by_one() {
    let mut project = project("//- .profile\n");
    project.env.insert("HOME".into(), project.root.clone().into());
    project.add("//- one/a.py\n//- two/b.py\n");
    let run_in = |folder: &str, words: &str| {
        let mut command = project.command(words);
        process::run(command.current_dir(project.root.join(folder)), b"").success().stdout
    };

    store_as_the_first_release(&project);
    assert!(!is_trusted(&project));
    run_in("one", "trust");

    assert!(run_in("one", "status").contains("/one (trusted)"));
    assert!(run_in("two", "status").contains("/two (not trusted)"));
    assert!(!is_trusted(&project));
}
