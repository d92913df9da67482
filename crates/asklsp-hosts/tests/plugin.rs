//! The repository's plugin and docs stay in step with what `init` writes.

mod project;

use std::fs;
use std::path::Path;

use asklsp_hosts::Host;
use project::{Add, Project};
use serde_json::Value;

fn read(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)).unwrap()
}

fn json(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn the_plugin_has_the_server_and_hook_of_init_claude() {
    let project = Project::with(&[]);
    project.run("claude", Add);
    let files = project.files();
    assert_eq!(json(&read("plugin/.mcp.json")), json(&files[".mcp.json"]));
    assert_eq!(json(&read("plugin/hooks/hooks.json")), json(&files[".claude/settings.json"]));
}

#[test]
fn the_marketplace_lists_the_plugin_at_the_version_of_the_crates() {
    let listed = &json(&read(".claude-plugin/marketplace.json"))["plugins"][0];
    let source = listed["source"].as_str().unwrap();
    let plugin = json(&read(&format!("{source}/.claude-plugin/plugin.json")));
    assert_eq!(plugin["name"], listed["name"]);
    assert_eq!(plugin["version"], env!("CARGO_PKG_VERSION"));
}

#[test]
fn the_docs_name_every_file_of_every_host() {
    let docs = read("docs/hosts.md");
    for host in Host::all() {
        let row = docs.lines().find(|line| line.starts_with(&format!("| `{}` |", host.name())));
        let project = Project::with(&[]);
        project.run(host.name(), Add);
        for path in project.files().keys() {
            assert!(row.is_some_and(|row| row.contains(&format!("`{path}`"))), "{path}");
        }
    }
}
