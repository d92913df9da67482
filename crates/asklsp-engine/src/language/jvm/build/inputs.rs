//! Which files a build's description and its generated sources rest on.

use std::{collections::BTreeSet, sync::LazyLock};

use camino::{Utf8Path, Utf8PathBuf};
use memchr::memmem;
use regex::Regex;
use serde::{Deserialize, Serialize};

use super::{Compilation, is_java, is_resource, read_text};
use crate::language::{captured, pattern};

/// Words in the names of annotation processors that write nothing which code could name.
const WRITE_NO_SOURCES: [&str; 11] = [
    "lombok",
    "errorprone",
    "error_prone",
    "nullaway",
    "checker",
    "auto-service",
    "configuration-processor",
    "autoconfigure-processor",
    "validator",
    "log4j",
    "jmh",
];
/// Annotations that have a class generated, even where none has been yet.
const GENERATING: [&str; 5] =
    ["AutoValue", "AutoFactory", "Mapper", "RecordBuilder", "Value.Immutable"];
const SCHEMAS: [&str; 8] = ["avsc", "graphqls", "json", "proto", "wsdl", "xsd", "yaml", "yml"];

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Inputs {
    has_generated_sources: bool,
    /// A Java file with one of these may have a class generated from it.
    annotations: BTreeSet<String>,
}

impl Inputs {
    /// `sources` are the build's own files, and `generated` what it wrote.
    pub fn new(sources: &[Utf8PathBuf], generated: &[Utf8PathBuf], ran_processors: bool) -> Inputs {
        static ON_A_TYPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^@([\w.]+)"));

        let mut inputs =
            Inputs { has_generated_sources: !generated.is_empty(), ..Inputs::default() };
        if !ran_processors {
            return inputs;
        }
        inputs.annotations.extend(GENERATING.map(String::from));

        // A processor names its class after the one that it is for, as in `CartMapperImpl`.
        let names: String = generated.iter().filter_map(|file| file.file_name()).collect();
        for file in sources.iter().filter(|file| is_java(file)) {
            if file.file_stem().is_some_and(|stem| names.contains(stem)) {
                let text = read_text(file).unwrap_or_default();
                inputs
                    .annotations
                    .extend(captured(&ON_A_TYPE, &text).into_iter().map(String::from));
            }
        }
        for of_javac in ["Deprecated", "FunctionalInterface", "SuppressWarnings"] {
            inputs.annotations.remove(of_javac);
        }
        inputs
    }

    /// `name` is the path of the file from the `top` of the build.
    pub fn include(&self, top: &Utf8Path, name: &Utf8Path) -> bool {
        let extension = name.extension().unwrap_or_default();
        let is_in = |folder: &str| name.iter().any(|part| part == folder);

        if is_resource(name) {
            self.has_generated_sources && is_in("main") && SCHEMAS.contains(&extension)
        } else if describes_a_build(name) || is_in_another_language(name) {
            true
        } else if is_java(name) && is_in("java") {
            self.is_annotated(&top.join(name))
        } else {
            self.has_generated_sources && (is_in("src") || SCHEMAS.contains(&extension))
        }
    }

    fn is_annotated(&self, file: &Utf8Path) -> bool {
        let has_any = |text: String| {
            let mut after_marks = text.split('@').skip(1);
            after_marks.any(|after| {
                let name =
                    after.split(|letter: char| !letter.is_alphanumeric() && letter != '.').next();
                name.is_some_and(|name| self.annotations.contains(name))
            })
        };
        !self.annotations.is_empty() && read_text(file).is_ok_and(has_any)
    }
}

pub(crate) fn is_in_another_language(name: &Utf8Path) -> bool {
    name.extension().is_some_and(|extension| ["groovy", "kt", "scala"].contains(&extension))
}

/// Whether a file has a say in what is compiled, or against what.
pub(crate) fn describes_a_build(name: &Utf8Path) -> bool {
    const ENDINGS: [&str; 6] =
        ["pom.xml", ".gradle", ".gradle.kts", ".lockfile", ".versions.toml", ".jar"];
    const FOLDERS: [&str; 3] = [".mvn", "buildSrc", "build-logic"];

    let is_a_setting =
        name.extension() == Some("properties") && !name.iter().any(|part| part == "src");
    is_a_setting
        || ENDINGS.iter().any(|ending| name.as_str().ends_with(ending))
        || name.iter().any(|part| FOLDERS.contains(&part))
}

/// Whether the compiler has to run for all sources to be there.
pub(crate) fn any_generates_sources(compilations: &[Compilation]) -> bool {
    let may_write = |name: &str| !WRITE_NO_SOURCES.iter().any(|word| name.contains(word));
    let mut named = compilations.iter().flat_map(|compilation| &compilation.processors);

    // With none named, the compiler takes those that it finds on the class path.
    let unnamed = compilations.iter().filter(|compilation| compilation.processors.is_empty());
    let jars: BTreeSet<_> = unnamed.flat_map(|compilation| &compilation.class_path).collect();
    named.any(|name| may_write(name))
        || jars.iter().any(|jar| jar.file_name().is_some_and(may_write) && has_a_processor(jar))
}

/// The names of a jar's files are not compressed.
fn has_a_processor(jar: &Utf8Path) -> bool {
    let name = b"META-INF/services/javax.annotation.processing.Processor";
    std::fs::read(jar).is_ok_and(|bytes| memmem::rfind(&bytes, name).is_some())
}
