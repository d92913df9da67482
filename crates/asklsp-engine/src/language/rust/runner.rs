//! `cargo test`.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::LazyLock,
};

use camino::Utf8Path;
use regex::Regex;

use crate::language::{
    captured, pattern,
    runner::{
        Command, Declaration, Read, Runner, Test, TestFile, TestRole, by_project, join, path_from,
    },
};

pub(super) static RUNNER: Runner = Runner {
    runs_file,
    process_markers: &["CARGO_BIN_EXE", "cargo_bin"],
    role,
    is_setup_file: None,
    commands,
};

fn runs_file(file: &TestFile<'_>, _: Read<'_>) -> bool {
    let is_in_tests = file.path.iter().any(|folder| folder == "tests");
    file.has_tests || is_in_tests && file.text.contains("#[test]") || has_doc_tests(file.text)
}

fn has_doc_tests(text: &str) -> bool {
    text.contains("/// ```") || text.contains("//! ```") || text.contains("doc = include_str!(")
}

/// Other attributes than `test` make a module of cases.
fn role(declaration: &Declaration<'_>) -> Option<TestRole> {
    static ATTRIBUTE: LazyLock<Regex> = LazyLock::new(|| pattern(r"#\[(?:\w+::)*(\w+)"));

    let attributes = captured(&ATTRIBUTE, declaration.decorators);
    if attributes.iter().any(|name| matches!(*name, "rstest" | "test_case" | "wasm_bindgen_test")) {
        return Some(TestRole::Group);
    }
    attributes.contains(&"test").then_some(TestRole::Case)
}

/// What to ask of one target.
#[derive(Default)]
struct Filters {
    names: BTreeSet<String>,
    /// Whether some are only the start or a part of a name.
    are_loose: bool,
    features: BTreeSet<String>,
}

fn commands(tests: &[Test], read: Read<'_>) -> Vec<Command> {
    let mut commands = Vec::new();
    for (package, tests) in by_project(tests, &["Cargo.toml"], read) {
        let read_in_package = |path: &str| read(&join(&package, path));
        let mut targets = BTreeMap::<Vec<String>, Filters>::new();

        for test in tests {
            let path = path_from(&package, &test.path);
            let text = read(&test.path).unwrap_or_default();
            if test.names.is_empty() && has_doc_tests(&text) && path.starts_with("src/") {
                let filters = targets.entry(vec!["--doc".into()]).or_default();
                // The tests of an included document go by its path, not by this one.
                let filter = if text.contains("doc = include_str!(") { "" } else { &path };
                filters.names.insert(filter.into());
                filters.are_loose = true;
                if !text.contains("test]") {
                    continue;
                }
            }

            let place = place_of(Utf8Path::new(&path), &read_in_package);
            let is_exact = place.is_some() && test.role == TestRole::Case;
            let (target, modules) = place.unwrap_or((vec!["--tests".into()], Vec::new()));
            let filters = targets.entry(target).or_default();
            filters.names.insert([modules, test.names.clone()].concat().join("::"));
            filters.are_loose |= !is_exact;

            let of_file = text.lines().filter(|line| line.starts_with("#![cfg("));
            filters.features.extend(test.decorators.lines().chain(of_file).flat_map(features_in));
        }

        for (target, filters) in targets {
            commands.push(Command::new(
                &package,
                &["cargo", "test"],
                [target, filters.words()].concat(),
            ));
        }
    }
    commands
}

/// The features that an attribute such as `#[cfg(feature = "a")]` asks for.
fn features_in(attribute: &str) -> Vec<String> {
    static FEATURE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"feature\s*=\s*"([^"]+)""#));

    let asks_for_them = attribute.contains("[cfg(") && !attribute.contains("not(");
    captured(&FEATURE, attribute).into_iter().filter(|_| asks_for_them).map(Into::into).collect()
}

impl Filters {
    fn words(self) -> Vec<String> {
        let mut words =
            Vec::from_iter(self.features.iter().map(|name| format!("--features={name}")));
        if self.names.contains("") {
            return words;
        }
        let options = if self.are_loose { &["--"][..] } else { &["--", "--exact"] };
        words.extend(options.iter().map(ToString::to_string).chain(self.names));
        words
    }
}

/// The options that pick a file's target, and the file's modules in that. `None` if it is not
/// where its path says.
fn place_of(path: &Utf8Path, read: Read<'_>) -> Option<(Vec<String>, Vec<String>)> {
    let parts: Vec<_> = path.iter().map(|part| part.trim_end_matches(".rs")).collect();
    let target: &[&str] = match parts[..] {
        ["src", "lib"] => &["--lib"],
        ["src", "main"] => &["--bins"],
        ["src", "bin", name] | ["src", "bin", name, "main"] => &["--bin", name],
        ["tests", name] | ["tests", name, "main"] => &["--test", name],
        _ => return place_below_parent(path, read),
    };
    Some((target.iter().map(ToString::to_string).collect(), Vec::new()))
}

fn place_below_parent(path: &Utf8Path, read: Read<'_>) -> Option<(Vec<String>, Vec<String>)> {
    let module = if path.ends_with("mod.rs") { path.parent()? } else { path };
    let name = module.file_stem()?;
    let folder = module.parent().filter(|folder| !folder.as_str().is_empty())?;

    let inside = ["mod.rs", "lib.rs", "main.rs"].map(|file| join(folder.as_str(), file));
    let mut parents = inside.into_iter().chain([format!("{folder}.rs")]);
    let declares_it = |text: String| text.contains(&format!("mod {name};"));
    let parent = parents.find(|parent| *parent != path && read(parent).is_some_and(declares_it))?;

    let (target, mut modules) = place_of(Utf8Path::new(&parent), read)?;
    modules.push(name.into());
    Some((target, modules))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::runner::lines_for;

    #[test]
    fn a_test_is_named_by_its_target_and_modules_where_those_are_certain() {
        let files = [
            ("Cargo.toml", ""),
            ("src/lib.rs", "mod cart;"),
            ("src/cart/mod.rs", "pub mod fee;"),
            ("src/doc.rs", "/// ```"),
        ];
        let tests =
            ["src/cart/fee.rs:tests.flat", "src/doc.rs", "src/odd.rs:tests.a", "tests/api.rs"];

        assert_eq!(
            lines_for(&RUNNER, &files, &tests),
            [
                "cargo test --doc -- src/doc.rs",
                "cargo test --lib -- --exact cart::fee::tests::flat",
                "cargo test --test api",
                "cargo test --tests -- tests::a",
            ]
        );
    }
}
