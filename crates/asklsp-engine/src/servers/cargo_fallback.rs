//! Has rust-analyzer load a workspace's own crates when Cargo cannot get their dependencies.

use asklsp_client::{Spec, process::Launch};
use camino::Utf8Path;
use serde_json::{Value, json};

use super::{environment::SearchPath, plan::Plan};
use crate::{
    api::{Gap, GapKind},
    language::rust::{
        features,
        own_crates::{self, Sysroot},
    },
};

const PROJECTS_OPTION: &str = "linkedProjects";
/// How Cargo says that it cannot get a package. The server may get past any other failure.
const FETCH_FAILURES: [&str; 5] = [
    "no matching package",
    "failed to select a version",
    "failed to download",
    "failed to get",
    "offline",
];

/// Changes `spec` if there is need, and then gives what the server will lack. Whatever else is
/// wrong with the project, the server meets it too, and complains of it.
pub(super) async fn load_own_crates(plan: &Plan, spec: &mut Spec) -> Option<Gap> {
    let names_its_projects = spec.initialization_options.get(PROJECTS_OPTION).is_some();
    let has_manifest = plan.project.root.join("Cargo.toml").is_file();
    if names_its_projects || !has_manifest {
        return None;
    }

    let compiler =
        run(plan, "rustc", &["--print", "sysroot", "--print", "host-tuple"]).await.ok()?;
    let (sysroot, host) = compiler.trim().split_once('\n')?;

    let has_all_features = plan.build.contains_key(features::VARIABLE);
    let mut whole = vec!["metadata", "--quiet", "--format-version=1", "--filter-platform", host];
    whole.extend(has_all_features.then_some("--all-features"));
    let refusal = run(plan, "cargo", &whole).await.err()?;
    if !FETCH_FAILURES.iter().any(|words| refusal.contains(words)) {
        return None;
    }

    let own = run(plan, "cargo", &["metadata", "--format-version=1", "--no-deps"]).await.ok()?;
    let metadata = serde_json::from_str(&own).ok()?;
    let moved_sources = plan.launch.env.get("RUST_SRC_PATH").map(Utf8Path::new);
    let sysroot = Sysroot { folder: sysroot.trim().into(), moved_sources };
    let projects = json!([own_crates::describe(&metadata, sysroot, has_all_features)]);

    // Its settings, if it is given any, take the place of the options that it started with.
    let settings = spec.settings.get_mut("rust-analyzer");
    for options in settings.into_iter().chain([&mut spec.initialization_options]) {
        if let Value::Object(options) = options {
            options.insert(PROJECTS_OPTION.into(), projects.clone());
        }
    }
    Some(without_dependencies(&refusal))
}

/// Runs a tool as the server would.
async fn run(plan: &Plan, tool: &str, args: &[&str]) -> Result<String, String> {
    let root = &plan.project.root;
    let command = plan.launch.env.get(&tool.to_uppercase()).map_or(tool, String::as_str);
    let program = SearchPath::of(&plan.launch.env).find(command, root).next();
    let launch = Launch {
        program: program.ok_or_else(|| format!("there is no {tool} on PATH"))?,
        args: args.iter().map(ToString::to_string).collect(),
        cwd: root.clone(),
        ..plan.launch.clone()
    };

    let output = launch.output().await.map_err(|error| error.to_string())?;
    if output.success { Ok(output.stdout) } else { Err(output.stderr) }
}

fn without_dependencies(refusal: &str) -> Gap {
    let cause = refusal.split_once("error: ").map_or(refusal, |(_, cause)| cause);
    let cause = cause.split(" | ").next().unwrap_or_default();
    let message = format!("Only the workspace's own crates are loaded, since Cargo says: {cause}.");
    Gap::new(GapKind::Setup, message).remedy("Run `cargo fetch`.")
}
