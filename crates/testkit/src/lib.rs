//! What asklsp's tests share. Every helper panics on failure. All that runs a process needs Unix.

#[cfg(unix)]
mod answer;
#[cfg(unix)]
mod fake;
pub mod fixture;
#[cfg(unix)]
mod language;
#[cfg(unix)]
mod mcp;
#[cfg(unix)]
pub mod process;
#[cfg(unix)]
mod project;

#[cfg(unix)]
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
