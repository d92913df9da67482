//! Every declaration is one symbol, under any name that a user would write.

mod anonymous;
mod calls;
mod declarations;
mod identity;
mod macros;
mod spellings;

use testkit::Project;

const CARGO: &str = "//- Cargo.toml\n[package]\nname = 'my-tapes'\nedition = '2021'\n";
const TSCONFIG: &str = "//- tsconfig.json\n{\"compilerOptions\": {\"strict\": true}}\n";

#[track_caller]
fn lists(project: &Project, query: &str, tag: &str) {
    project.ask(query).complete().at(&project.marked(tag));
}

/// For a target with spaces in it.
#[track_caller]
fn defines(project: &Project, target: &str, tag: &str) {
    project.ask_with("def", &[target]).complete().at(&project.marked(tag));
}
