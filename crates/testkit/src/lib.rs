//! What asklsp's integration tests share. Every helper panics on failure.

#![cfg(unix)]

mod answer;
mod fake;
mod fixture;
mod language;
mod mcp;
pub mod process;
mod project;

pub use self::{
    answer::{Answer, names, places},
    fake::Fake,
    language::Language,
    mcp::{Mcp, text_of},
    process::{Output, eventually},
    project::Project,
};

/// A count from the environment, so that a random test can be run at length.
pub fn setting(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().expect(variable))
}

/// The path of one of the programs in `scripts/`.
pub fn script(name: &str) -> String {
    format!("{}/scripts/{name}", env!("CARGO_MANIFEST_DIR"))
}

/// Asserts that a text holds each of the parts.
#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "no {part:?} in:\n{text}");
    }
}
