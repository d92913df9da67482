//! Vitest, Jest, Mocha and Node's own runner.

use std::collections::BTreeSet;

use camino::Utf8Path;

use crate::language::{
    runner::{
        Command, Declaration, Read, Runner, Test, TestFile, TestRole, by_project, join, nearest,
        path_from,
    },
    test_paths::is_test_path,
};

const MANIFEST: &[&str] = &["package.json"];
/// What a manifest says if it uses the program, how that is run, and its option for titles.
const PROGRAMS: [(&str, &[&str], &str); 4] = [
    ("vitest", &["npx", "vitest", "run"], "--testNamePattern"),
    ("jest", &["npx", "jest", "--runTestsByPath"], "--testNamePattern"),
    ("mocha", &["npx", "mocha"], "--grep"),
    ("node --test", &["node", "--test"], "--test-name-pattern"),
];

pub(super) static RUNNER: Runner = Runner {
    runs_file,
    process_markers: &["child_process", "execa"],
    role,
    is_setup_file: Some(is_setup_file),
    commands,
};

fn runs_file(file: &TestFile<'_>, _: Read<'_>) -> bool {
    let name = file.path.file_name().unwrap_or_default();
    let is_named_so = name.contains(".test.") || name.contains(".spec.");
    let imports_a_runner =
        ["vitest", "@jest/globals", "node:test"].iter().any(|name| file.text.contains(name));
    is_named_so || file.has_tests && (imports_a_runner || is_test_path(file.path.as_str(), &[]))
}

/// A title may be that of one test or of many, and a pattern takes it either way.
fn role(declaration: &Declaration<'_>) -> Option<TestRole> {
    declaration.is_block.then_some(TestRole::Group)
}

fn is_setup_file(path: &str, read: Read<'_>) -> bool {
    const STEMS: [&str; 3] = ["vitest.config", "vite.config", "jest.config"];
    const EXTENSIONS: [&str; 6] = ["ts", "mts", "js", "mjs", "cjs", "json"];

    let stem = Utf8Path::new(path).file_stem().unwrap_or_default();
    if !stem.to_lowercase().contains("setup") {
        return false;
    }
    let names = STEMS.iter().flat_map(|stem| EXTENSIONS.map(|end| format!("{stem}.{end}")));
    let mut settings =
        names.chain([MANIFEST[0].into()]).filter_map(|name| nearest(path, &[&name], read));
    settings.any(|(_, text)| text.contains(stem))
}

fn commands(tests: &[Test], read: Read<'_>) -> Vec<Command> {
    let mut commands = Vec::new();
    for (folder, tests) in by_project(tests, MANIFEST, read) {
        let (start, title_option) = program_in(&folder, read);
        let by_title = |test: &&Test| title_option.is_some() && plain_title(test).is_some();

        let whole: BTreeSet<_> =
            tests.iter().filter(|test| !by_title(test)).map(|test| &test.path).collect();
        let named: Vec<_> = tests.iter().filter(|test| !whole.contains(&test.path)).collect();
        let paths_of = |paths: BTreeSet<&String>| -> Vec<String> {
            paths.into_iter().map(|path| path_from(&folder, path)).collect()
        };

        if let Some(option) = title_option.filter(|_| !named.is_empty()) {
            let titles = named.iter().filter_map(|test| plain_title(test));
            let titles: BTreeSet<_> = titles.map(escaped).collect();
            let filter = format!("{option}={}", Vec::from_iter(titles).join("|"));
            let paths = paths_of(named.iter().map(|test| &test.path).collect());
            commands.push(Command::new(&folder, start, [vec![filter], paths].concat()));
        }
        if !whole.is_empty() {
            commands.push(Command::new(&folder, start, paths_of(whole)));
        }
    }
    commands
}

/// In a monorepo, only the manifest at the top may name it.
fn program_in(folder: &str, read: Read<'_>) -> (&'static [&'static str], Option<&'static str>) {
    let folders = Utf8Path::new(folder).ancestors();
    for manifest in folders.filter_map(|folder| read(&join(folder.as_str(), MANIFEST[0]))) {
        if let Some((_, start, option)) = PROGRAMS.iter().find(|(name, ..)| manifest.contains(name))
        {
            return (start, Some(option));
        }
    }
    (&["npm", "test", "--"], None)
}

/// The innermost title that is printed as it is written, with no placeholder or escape.
fn plain_title(test: &Test) -> Option<&str> {
    let mut titles = test.names.iter().rev().map(String::as_str);
    titles.find(|title| !title.is_empty() && !title.contains(['%', '$', '\\', '\n']))
}

/// JavaScript refuses some of the escapes that `regex::escape` makes.
fn escaped(title: &str) -> String {
    let mut pattern = String::new();
    for letter in title.chars() {
        pattern.extend("^$.*+?()[]{}|/".contains(letter).then_some('\\'));
        pattern.push(letter);
    }
    pattern
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::runner::lines_for;

    #[test]
    fn titles_become_a_pattern_unless_they_are_computed() {
        let files = [("package.json", r#"{"devDependencies": {"vitest": "3"}}"#)];
        let tests = ["a.test.ts:cart.adds (1)", "a.test.ts:sums.of %i", "b.test.ts:of ${n}"];

        assert_eq!(
            lines_for(&RUNNER, &files, &tests),
            [
                r#"npx vitest run "--testNamePattern=adds \\(1\\)|sums" a.test.ts"#,
                "npx vitest run b.test.ts"
            ]
        );
    }
}
