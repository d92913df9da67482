//! JUnit and TestNG, through Maven or Gradle.

use camino::Utf8Path;

use crate::language::runner::{
    Command, Declaration, Read, Runner, Test, TestFile, TestRole, by_project, join, nearest,
    path_from,
};

const BUILD_FILES: &[&str] = &["pom.xml", "build.gradle", "build.gradle.kts"];
const GRADLE_SETTINGS: &[&str] = &["settings.gradle", "settings.gradle.kts"];

pub(super) static RUNNER: Runner =
    Runner { runs_file, process_markers: &[], role, is_setup_file: None, commands };

/// A class can have all of its tests from its base.
fn runs_file(file: &TestFile<'_>, _: Read<'_>) -> bool {
    file.has_tests || file.path.file_stem().is_some_and(is_named_as_tests)
}

fn is_named_as_tests(class: &str) -> bool {
    ["Test", "Tests", "TestCase"].iter().any(|end| class.ends_with(end))
}

/// JUnit 3 goes by a method's name.
fn role(declaration: &Declaration<'_>) -> Option<TestRole> {
    let Declaration { name, decorators, .. } = declaration;
    if declaration.is_type {
        let is_group =
            is_named_as_tests(name) || name.starts_with("Test") || decorators.contains("@Nested");
        return is_group.then_some(TestRole::Group);
    }
    (declaration.is_marked || name.starts_with("test")).then_some(TestRole::Case)
}

fn commands(tests: &[Test], read: Read<'_>) -> Vec<Command> {
    let projects = by_project(tests, BUILD_FILES, read).into_iter();
    let commands = projects.filter_map(|(module, tests)| {
        if read(&join(&module, "pom.xml")).is_some() {
            return Some(maven(&module, &tests, read));
        }
        nearest(&tests[0].path, BUILD_FILES, read).map(|_| gradle(&module, &tests, read))
    });
    commands.collect()
}

/// A module's siblings are built with it only from the top of the reactor.
fn maven(module: &str, tests: &[&Test], read: Read<'_>) -> Command {
    let names: Vec<_> = tests.iter().map(|test| name_of(test, "#")).collect();
    let filter = format!("-Dtest={}", names.join(","));

    let folders = Utf8Path::new(module).ancestors().map(Utf8Path::as_str);
    let top = folders.filter(|folder| read(&join(folder, "pom.xml")).is_some()).last();
    match top.filter(|top| *top != module) {
        None => Command::new(module, &["mvn", "test"], [filter]),
        Some(top) => {
            let start = ["mvn", "test", "-Dsurefire.failIfNoSpecifiedTests=false", "-am", "-pl"];
            Command::new(top, &start, [path_from(top, module), filter])
        }
    }
}

fn gradle(module: &str, tests: &[&Test], read: Read<'_>) -> Command {
    let settings = nearest(&tests[0].path, GRADLE_SETTINGS, read);
    let top = settings.map(|(top, _)| top).filter(|top| module.starts_with(top));
    let top = top.as_deref().unwrap_or(module);
    let program = if read(&join(top, "gradlew")).is_some() { "./gradlew" } else { "gradle" };

    let task = format!(":{}", join(&path_from(top, module), "test").replace('/', ":"));
    let filters = tests.iter().flat_map(|test| ["--tests".into(), name_of(test, ".")]);
    Command::new(top, &[program, &task], filters)
}

/// Such as `Outer$Inner#method`. A whole file is its class, with all those inside.
fn name_of(test: &Test, before_method: &str) -> String {
    match (test.names.split_last(), test.role) {
        (None, _) => format!("{}*", Utf8Path::new(&test.path).file_stem().unwrap_or_default()),
        (Some(_), TestRole::Group) => format!("{}*", test.names.join("$")),
        (Some((method, classes)), TestRole::Case) => {
            format!("{}{before_method}{method}", classes.join("$"))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::runner::lines_for;

    #[test]
    fn a_module_is_tested_from_the_top_of_its_build() {
        let tests = ["core/src/test/java/CartTest.java:CartTest.Empty.adds"];

        assert_eq!(
            lines_for(&RUNNER, &[("pom.xml", ""), ("core/pom.xml", "")], &tests),
            ["mvn test '-Dsurefire.failIfNoSpecifiedTests=false' -am -pl core \
              '-Dtest=CartTest$Empty#adds'"]
        );
        let gradle = [("settings.gradle", ""), ("gradlew", ""), ("core/build.gradle", "")];
        assert_eq!(
            lines_for(&RUNNER, &gradle, &tests),
            ["./gradlew :core:test --tests 'CartTest$Empty.adds'"]
        );
    }
}
