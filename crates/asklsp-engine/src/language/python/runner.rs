//! pytest, which also runs what is written for `unittest`.

use std::sync::LazyLock;

use regex::Regex;

use crate::{
    language::{
        pattern,
        runner::{
            Command, Declaration, Read, Runner, Test, TestFile, TestRole, by_project, nearest,
            path_from,
        },
    },
    storage::patterns::name_matches,
};

const SETTINGS: &[&str] = &["pytest.ini", "pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg"];
/// Its own two, and the name that `unittest` and Django also take.
const USUAL_FILES: &str = "test_*.py *_test.py tests.py";

pub(super) static RUNNER: Runner = Runner {
    runs_file,
    process_markers: &["subprocess", "runpy"],
    role,
    is_setup_file: None,
    commands,
};

fn runs_file(file: &TestFile<'_>, read: Read<'_>) -> bool {
    static PYTHON_FILES: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?m)^python_files\s*=(\s*\[[^\]]*\]|.*(?:\n[ \t]+\S.*)*)"));

    let settings = SETTINGS.iter().filter_map(|name| nearest(file.path.as_str(), &[name], read));
    let settings: Vec<_> = settings.map(|(_, text)| text).collect();
    if file.text.contains(">>> ") && settings.iter().any(|text| text.contains("--doctest-modules"))
    {
        return true;
    }

    let listed = settings.iter().find_map(|text| Some(PYTHON_FILES.captures(text)?[1].to_owned()));
    let patterns = listed.as_deref().unwrap_or(USUAL_FILES);
    let patterns =
        patterns.split(|letter: char| letter.is_whitespace() || "[],\"'".contains(letter));
    let name = file.path.file_name().unwrap_or_default();
    patterns.filter_map(|glob| glob.rsplit('/').next()).any(|glob| name_matches(glob, name))
}

fn role(declaration: &Declaration<'_>) -> Option<TestRole> {
    let Declaration { name, bases, decorators, .. } = declaration;
    if declaration.is_type {
        let is_group = name.starts_with("Test") || bases.iter().any(|base| base.contains("Test"));
        return is_group.then_some(TestRole::Group);
    }
    (name.starts_with("test") && !decorators.contains("fixture")).then_some(TestRole::Case)
}

fn commands(tests: &[Test], read: Read<'_>) -> Vec<Command> {
    let mut commands = Vec::new();
    for (folder, tests) in by_project(tests, SETTINGS, read) {
        let ids = tests.iter().map(|test| {
            let path = path_from(&folder, &test.path);
            [&[path], &test.names[..]].concat().join("::")
        });
        commands.push(Command::new(&folder, &["pytest"], ids));
    }
    commands
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::runner::lines_for;

    #[test]
    fn each_project_gets_a_command_and_odd_paths_stay_text() {
        let tests = ["-a/test_a.py:TestA.test_b", "api/test_$(c) d.py"];

        assert_eq!(
            lines_for(&RUNNER, &[("api/pytest.ini", "")], &tests),
            ["pytest ./-a/test_a.py::TestA::test_b", "(cd ./api && pytest 'test_$(c) d.py')"]
        );
    }

    #[test]
    fn a_project_can_say_which_files_hold_its_tests() {
        let runs = |path: &str, settings: &str| {
            let read = |name: &str| (name == "pyproject.toml").then(|| settings.to_owned());
            runs_file(&TestFile { path: path.into(), text: "", has_tests: true }, &read)
        };

        assert!(runs("a/test_b.py", "") && !runs("a/check_b.py", ""));
        assert!(runs("a/check_b.py", "python_files = [\n  'check_*.py',\n]"));
        assert!(!runs("a/test_b.py", "python_files = check_*.py"));
    }
}
