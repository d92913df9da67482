//! asklsp as its users meet it, against real language servers. `scripts/test` installs them.

#![cfg(unix)]

use serde_json::Value;
use testkit::{Fake, Language, Project};

/// Makes a module with one test for each of the seven main servers, of a function of its name.
macro_rules! on_each_server {
    ($test:ident) => {
        on_each_server!($test: ty "ty", pyright "pyright", typescript_native "typescript-native",
            typescript_language_server "typescript-language-server",
            rust_analyzer "rust-analyzer", gopls "gopls", clangd "clangd");
    };
    ($test:ident: $($name:ident $server:literal),*) => {
        mod $test {
            $(#[test]
            fn $name() {
                super::$test($server);
            })*
        }
    };
}

mod baselines;
mod breakage;
mod builds;
mod cli;
mod completeness;
mod config;
mod daemon;
mod diagnostics;
mod encodings;
mod exploring;
mod freshness;
mod hosts;
mod indirection;
mod library;
mod limits;
mod listing;
mod logging;
mod mcp;
mod moves;
mod news;
mod packages;
mod patches;
mod processes;
mod queries;
mod reach;
mod setup;
mod soak;
mod symbols;
mod traces;
mod trust;
mod uses;
mod workspaces;

/// One name, declared in one file and used in another, for the fake server.
const WORDS: &str = "//- a.fake\ndef ‹def,ref›word\n//- b.fake\nuse ‹use,ref›word\n";

fn project(fixture: &str) -> Project {
    Project::new(env!("CARGO_BIN_EXE_asklsp"), fixture)
}

/// A project that prefers this server.
fn served_by(server: &str, fixture: &str) -> Project {
    let project = project(fixture);
    project.configure(&format!("prefer = ['{server}']"));
    project
}

fn shop(server: &str) -> Project {
    served_by(server, Language::of(server).shop)
}

/// [`WORDS`], served by a fake that plays this script.
fn faked(script: Value) -> (Project, Fake) {
    let project = project(WORDS);
    let fake = Fake::configure(&project, script, "");
    (project, fake)
}

/// Makes a real virtual environment, and gives the folder of its packages.
fn virtual_environment(project: &Project, folder: &str) -> String {
    let mut venv = project.tool("python3");
    testkit::process::run(venv.args(["-m", "venv", "--without-pip", folder]), b"").success();
    let mut versions = std::fs::read_dir(project.root.join(folder).join("lib")).unwrap();
    format!(
        "{folder}/lib/{}/site-packages",
        versions.next().unwrap().unwrap().file_name().display()
    )
}

fn audit_file(project: &Project) -> std::path::PathBuf {
    let key = asklsp_engine::home::key(&project.root);
    project.home.join(format!("state/workspaces/{key}/audit.jsonl"))
}
