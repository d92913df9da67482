//! Reads a build's compilations from what Maven logs with `--debug`, which has the settings that
//! it gives to each run of the compiler. Asking any other way would need a plugin.

use std::{collections::HashMap, sync::LazyLock};

use camino::Utf8PathBuf;
use regex::Regex;

use crate::language::{jvm::build::Compilation, pattern};

/// The checks that are turned off say nothing of the code, and many need `.git`, which is not there.
pub(crate) const ARGUMENTS: [&str; 13] = [
    "--batch-mode",
    "--debug",
    "--fail-never",
    // The settings of two modules would be mixed in the log.
    "--threads=1",
    "-Dmaven.compiler.failOnError=false",
    "-Denforcer.skip",
    "-Dcheckstyle.skip",
    "-Dspotless.check.skip",
    "-Drat.skip",
    "-Dlicense.skip",
    "-Dmaven.gitcommitid.skip",
    "-Dmaven.buildNumber.skip",
    "test-compile",
];
pub(crate) const WITHOUT_COMPILING: [&str; 2] = ["-Dmaven.main.skip", "-Dmaven.test.skip"];

pub(crate) fn compilations(log: &str) -> Vec<Compilation> {
    static SETTINGS: LazyLock<Regex> = LazyLock::new(|| {
        let start =
            r"Configuring mojo [^\n]*:maven-compiler-plugin:[^:\n]+:(?:compile|testCompile)[:']";
        pattern(&format!(r"{start}((?s:.)*?)-- end configuration --"))
    });
    SETTINGS.captures_iter(log).map(|found| compilation(&found[1])).collect()
}

/// The first thing that went wrong. Maven goes on after it, and exits with 0.
pub(crate) fn failure(log: &str) -> Option<String> {
    let errors = log.lines().filter_map(|line| line.strip_prefix("[ERROR] "));
    let mut errors = errors.map(str::trim).filter(|error| !error.ends_with([':', '.']));
    errors.find(|error| !error.is_empty()).map(String::from)
}

fn compilation(lines: &str) -> Compilation {
    let pairs = lines.lines().filter_map(|line| line.split_once("(f) ")?.1.split_once(" = "));
    let settings: HashMap<_, _> = pairs.collect();
    let first_of = |names: &[&str]| names.iter().find_map(|name| settings.get(name)).copied();
    let text = |names: &[&str]| first_of(names).map(String::from);
    let paths = |names: &[&str]| first_of(names).map(paths_in).unwrap_or_default();
    let words = |names: &[&str]| {
        let items = first_of(names).unwrap_or_default().trim_matches(['[', ']']).split(", ");
        items.filter(|item| !item.is_empty()).map(String::from).collect()
    };

    let generated = paths(&["generatedSourcesDirectory", "generatedTestSourcesDirectory"]);
    Compilation {
        source_folders: [paths(&["compileSourceRoots"]), generated].concat(),
        excludes: words(&["testExcludes", "excludes"]),
        outputs: paths(&["outputDirectory"]),
        class_path: paths(&["testPath", "compilePath", "classpathElements"]),
        source: text(&["testSource", "source"]),
        release: text(&["testRelease", "release"]),
        encoding: text(&["encoding"]),
        processors: words(&["annotationProcessorPaths"]),
        missing: Vec::new(),
    }
}

/// Commas part the paths of a list, but a path can hold one too.
fn paths_in(value: &str) -> Vec<Utf8PathBuf> {
    let list = value.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(value);

    let mut paths: Vec<Utf8PathBuf> = Vec::new();
    for piece in list.split(", ").filter(|piece| !piece.is_empty()) {
        match paths.last_mut().filter(|_| Utf8PathBuf::from(piece).is_relative()) {
            Some(last) => *last = format!("{last}, {piece}").into(),
            None => paths.push(piece.into()),
        }
    }
    paths
}
