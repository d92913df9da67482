//! Getting servers: `install` and `doctor`.

use testkit::{assert_mentions, process};

use crate::shop;

fn installs_and_answers(server: &str, target: &str) {
    let mut project = shop(server);
    // The installers need the user's own registry settings and caches.
    project.env.insert("HOME".into(), std::env::home_dir().unwrap().into());
    let python = ["-c", "import sys; print(sys.executable)"];
    let python = process::run(project.tool("python3").args(python), b"").success().stdout;
    let folder = project.restrict_path(&["node", "npm", "sh", "uname"]);
    std::os::unix::fs::symlink(python.trim(), folder.join("python3")).unwrap();

    let refs = format!("refs {target}");
    project.ask(&refs).is("partial").from("syntax").notes(&["asklsp install"]);
    assert!(!project.home.join("servers").join(server).exists());

    let untouched = project.tree();
    project.run("install").success();
    project.ask(&refs).complete().from(server).at(&project.marked("ref"));
    assert_mentions(&project.text(&format!("install {server}")), &["already"]);
    assert_eq!(project.tree(), untouched);
}

#[test]
fn with_no_server_on_path_install_gets_one_for_python() {
    installs_and_answers("ty", "shop.py:total");
}

#[test]
fn with_no_server_on_path_install_gets_one_for_typescript() {
    installs_and_answers("typescript-native", "shop.ts:total");
}

#[test]
fn an_interrupted_install_leaves_nothing_half_usable() {
    let mut project = shop("pyright");
    let folder = project.restrict_path(&["mkdir", "cp"]);
    let half = "mkdir -p node_modules/.bin; cp \"$0\" node_modules/.bin/pyright-langserver";
    project.script(folder.join("npm"), &format!("{half}; kill -KILL $PPID"));

    assert_eq!(project.run("install pyright").code, -1);
    assert!(project.home.join("servers/pyright/node_modules/.bin/pyright-langserver").exists());
    project.ask("refs shop.py:total").from("syntax").notes(&["asklsp install"]);
    assert!(project.servers().is_empty());
}

#[test]
fn install_names_what_it_lacks() {
    let mut project = shop("ty");
    project.restrict_path(&[]);
    for (name, cause) in [("pyright", "npm"), ("klingon", "klingon")] {
        let output = project.run(&format!("install {name}"));
        assert_eq!(output.code, 2);
        assert_mentions(&output.stdout, &[cause]);
    }
}

#[test]
fn doctor_says_which_server_works_and_how_to_mend_the_others() {
    let mut project = shop("ty");
    assert_mentions(&project.run("doctor").success().stdout, &["Python", "ty works"]);

    project.add("//- main.go\npackage main\n//- main.c\nint main(void);\n");
    let folder = project.restrict_path(&["ty"]);
    project.script(folder.join("gopls"), "echo 'libgo is missing' >&2; exit 1");
    let report = project.run("doctor");
    assert_eq!(report.code, 1);
    assert_mentions(
        &report.stdout,
        &["ty works", "gopls does not work", "libgo is missing", "clangd"],
    );
}

#[test]
fn the_cache_can_be_cleared() {
    let project = shop("gopls");
    project.ask("refs shop.go:total").complete();
    assert!(project.ask("cache")["bytes"].as_u64().unwrap() > 0);

    assert_eq!(project.ask("cache --clear")["bytes"], 0);
    project.ask("refs shop.go:total").complete();
}
