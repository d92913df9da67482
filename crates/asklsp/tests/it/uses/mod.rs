//! Every use is found, however it is spelled, and a patch that is complete can be applied unread.

mod compiled;
mod impact;
mod python;
mod typescript;

use serde_json::Value;
use testkit::{Project, places, process};

const TSCONFIG: &str = r#"
//- tsconfig.json
{"compilerOptions": {"strict": true, "target": "es2022", "module": "esnext", "types": [],
  "moduleResolution": "bundler", "jsx": "preserve", "noEmit": true}}
"#;

#[track_caller]
fn shell(project: &Project, command: &str) -> String {
    process::run(project.tool("sh").args(["-c", command]), b"").success().stdout
}

/// Renames what the first marker is on. The patch must be complete and edit exactly the marked
/// places, and with it the command must succeed.
#[track_caller]
fn renames(project: &Project, tag: &str, new_name: &str, command: &str) {
    let answer = project.ask(&format!("rename {} {new_name}", project.mark(tag)));
    let answer = answer.complete().at(&project.marked(tag));
    works(project, answer.content(), command);
}

/// Applies a patch, runs a command that must succeed, and takes the patch back.
#[track_caller]
fn works(project: &Project, patch: &str, command: &str) {
    process::run(project.tool("git").arg("apply"), patch.as_bytes()).success();
    shell(project, command);
    process::run(project.tool("git").args(["apply", "-R"]), patch.as_bytes()).success();
}

/// The places of the calls in an answer of `callers`, sorted.
fn call_sites(results: &[Value]) -> Vec<String> {
    let mut sites: Vec<_> = results.iter().flat_map(|item| places(&item["callSites"])).collect();
    sites.sort();
    sites
}
