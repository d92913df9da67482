//! The Java that Maven or Gradle runs while it describes a build.

use crate::language::imports::{Tree, paths};

/// What a build file has if it runs a program of the project's, which could be any.
const RUNS_A_PROGRAM: [&str; 4] =
    ["exec-maven-plugin", "JavaExec", "javaexec", "maven-antrun-plugin"];
/// The packages that a plugin or an annotation processor imports.
const PLUGIN_APIS: [&str; 4] =
    ["javax.annotation.processing", "com.sun.source", "org.apache.maven.plugin", "org.gradle"];

/// Files and folders.
pub(super) fn paths(tree: &dyn Tree) -> Vec<String> {
    let has_any = |name: &str, words: &[&str]| {
        tree.text(name).is_some_and(|text| words.iter().any(|word| text.as_str().contains(word)))
    };

    let mut found = Vec::new();
    for name in tree.below("").filter(|name| !tree.is_ignored(name)) {
        let is_java = paths::extension(name) == "java";
        if !is_java
            && super::build::inputs::describes_a_build(name.into())
            && has_any(name, &RUNS_A_PROGRAM)
        {
            return vec![String::new()];
        }
        if is_java && has_any(name, &PLUGIN_APIS) {
            found.push(name.to_owned());
        }
        found.extend(
            paths::ancestors(name).filter(|folder| is_build_logic(folder)).map(String::from),
        );
    }
    found
}

fn is_build_logic(folder: &str) -> bool {
    ["buildSrc", "build-logic"].contains(&paths::file_name(folder))
}
