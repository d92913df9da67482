//! Has Gradle print a build's compilations, with an init script.

use crate::language::jvm::build::{Compilation, Effort};

pub(crate) const INIT_SCRIPT: &str = include_str!("describe.gradle");

/// A daemon would outlive its owner, and the script reads the project while its tasks run.
pub(crate) const ARGUMENTS: [&str; 7] = [
    "--no-daemon",
    "--quiet",
    "--continue",
    "--no-configuration-cache",
    "--no-scan",
    "-Dorg.gradle.unsafe.isolated-projects=false",
    "asklspDescribe",
];

pub(crate) fn arguments_for(effort: Effort) -> &'static [&'static str] {
    match effort {
        Effort::Describing | Effort::Generating => &["-Dasklsp.skipCompiling=true"],
        Effort::Compiling => &[],
    }
}

pub(crate) fn compilations(log: &str) -> Result<Vec<Compilation>, String> {
    let lines = log.lines().filter_map(|line| line.strip_prefix("asklsp: "));
    lines.map(|line| serde_json::from_str(line).map_err(|error| error.to_string())).collect()
}

pub(crate) fn failure(log: &str) -> Option<String> {
    log.lines().find_map(|line| line.strip_prefix("asklsp failed: ")).map(String::from)
}
