//! `init` and `doctor` on the command line. The crate `asklsp-hosts` tests each kind of file.

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::Value;
use testkit::{Project, assert_mentions, process};

use crate::shop;

fn copy_of_asklsp(project: &Project, path: &str) -> PathBuf {
    let copy = project.outside.join(path);
    fs::create_dir_all(copy.parent().unwrap()).unwrap();
    process::run(Command::new("cp").arg(&project.program).arg(&copy), b"").success();
    copy
}

/// The command that `init claude` gives the host, when this program runs it.
fn command_written_by(program: &Path, project: &Project) -> String {
    process::run(project.tool(program).args(["init", "claude"]), b"").success();
    let servers: Value = project.read(".mcp.json").parse().unwrap();
    project.run("init --remove").success();
    servers["mcpServers"]["asklsp"]["command"].as_str().unwrap().to_owned()
}

#[test]
fn with_no_name_it_sets_up_the_hosts_of_the_project_and_of_the_user() {
    let project = shop("ty");
    let refusal = project.run("init");
    assert_eq!(refusal.code, 2);
    assert_mentions(&refusal.stderr, &["no agent host", "claude, codex"]);

    project.add("//- .cursor/rules/a.mdc\n//- AGENTS.md\n# Ours\n");
    project.commit();
    fs::create_dir(project.outside.join(".codex")).unwrap();
    project.run("init").success();

    let changed = project.git("status --porcelain");
    assert_eq!(changed, " M AGENTS.md\n?? .codex/\n?? .cursor/hooks.json\n?? .cursor/mcp.json\n");
    assert_mentions(&project.text("init"), &["Nothing to change."]);

    project.run("init --remove").success();
    assert_eq!(project.git("status --porcelain"), "");
}

#[test]
fn global_leaves_the_project_alone() {
    let project = shop("ty");
    let untouched = project.tree();
    let settings = project.outside.join(".gemini/settings.json");

    project.run("init gemini --global").success();
    assert_mentions(&fs::read_to_string(&settings).unwrap(), &["asklsp"]);
    assert_mentions(&project.text("doctor"), &["Host gemini: set up"]);

    project.run("init --global --remove").success();
    assert!(!settings.exists());
    assert_eq!(project.tree(), untouched);
}

#[test]
fn the_command_is_a_bare_name_only_if_hosts_will_find_this_binary_by_it() {
    let mut project = shop("ty");
    let binary = copy_of_asklsp(&project, "tools/bin/asklsp");
    let path = binary.to_str().unwrap();
    assert_eq!(command_written_by(&binary, &project), path);

    project.prepend_path(binary.parent().unwrap());
    assert_eq!(command_written_by(&binary, &project), "asklsp");

    let mark = project.outside.join("tools/pyvenv.cfg");
    fs::write(&mark, "").unwrap();
    assert_eq!(command_written_by(&binary, &project), path);
    fs::remove_file(mark).unwrap();

    let launcher = project.script(project.outside.join("shims/asklsp"), &format!("{path} \"$@\""));
    project.prepend_path(launcher.parent().unwrap());
    assert_eq!(command_written_by(&launcher, &project), path);
}

#[test]
fn a_binary_in_a_cache_is_copied_to_where_it_stays() {
    let project = shop("ty");
    let binary = copy_of_asklsp(&project, "cache/archive/1/bin/asklsp");
    fs::write(project.outside.join("cache/CACHEDIR.TAG"), "").unwrap();

    let command = command_written_by(&binary, &project);
    fs::remove_dir_all(project.outside.join("cache")).unwrap();

    process::run(project.tool(command).arg("--version"), b"").success();
}

#[test]
fn it_names_the_missing_servers_and_can_install_them() {
    let mut project = shop("pyright");
    let folder = project.restrict_path(&[]);
    let installer = project.script(folder.join("uv"), "exit 1");
    assert_mentions(&project.run("init kiro").success().stdout, &["asklsp install"]);

    fs::rename(installer, folder.join("npm")).unwrap();
    let output = project.run("init kiro --install");
    assert_eq!(output.code, 2);
    assert_mentions(&output.stdout, &["pyright was not installed: npm failed"]);
}

#[test]
fn doctor_says_how_each_host_stands() {
    let project = shop("ty");
    project.write(".codex/config.toml", "");
    assert_mentions(&project.run("doctor").success().stdout, &["Host codex: not set up"]);

    let moved = copy_of_asklsp(&project, "old/asklsp");
    process::run(project.tool(&moved).arg("init"), b"").success();
    fs::remove_file(moved).unwrap();
    let report = project.run("doctor");
    assert_eq!(report.code, 1);
    assert_mentions(&report.stdout, &["Host codex: broken", "old/asklsp", "asklsp init codex"]);

    project.run("init").success();
    assert!(project.run("doctor").success().stdout.ends_with("Host codex: set up\n"));

    project.remove("AGENTS.md");
    assert_mentions(&project.run("doctor").success().stdout, &["Out of date: AGENTS.md"]);

    project.write(".codex/config.toml", "[mcp_servers.asklsp]\ncommand = '/gone/mine'\n");
    assert_mentions(&project.text("doctor"), &["Host codex: broken", "/gone/mine"]);
}

#[test]
fn codex_passes_on_every_variable_that_a_server_reads() {
    let project = shop("ty");
    project.run("init codex").success();
    let entry = project.read(".codex/config.toml");

    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../asklsp-engine/servers");
    let mut names = Vec::new();
    for file in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if file.extension().is_some_and(|extension| extension == "toml") {
            let table: toml::Table = fs::read_to_string(file).unwrap().parse().unwrap();
            names.extend(table["servers"].as_table().unwrap().values().flat_map(variables_of));
        }
    }

    assert!(names.contains(&"GOFLAGS".to_owned()));
    names.retain(|name| !entry.contains(&format!("\"{name}\"")));
    assert_eq!(names, [""; 0]);
}

fn variables_of(server: &toml::Value) -> Vec<String> {
    let read = server.get("reads_env").and_then(toml::Value::as_array).into_iter().flatten();
    let folders = server.get("toolchain_folders").and_then(toml::Value::as_table);
    let read = read.map(|name| name.as_str().unwrap().to_owned());
    read.chain(folders.into_iter().flat_map(|table| table.keys().cloned())).collect()
}
