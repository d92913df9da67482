//! The parts of a Gradle script that can be read without running it.

use std::{collections::HashMap, ops::Range, sync::LazyLock};

use regex::{Captures, Regex};

use crate::language::pattern;

/// Its text, in Groovy or in Kotlin, with no comments.
#[derive(Clone, Default)]
pub(super) struct Script(pub String);

/// Values by name, from `gradle.properties` and from assignments of plain strings and versions.
#[derive(Clone, Default)]
pub(super) struct Variables(HashMap<String, String>);

impl Script {
    pub fn new(text: &str) -> Script {
        static STRING_OR_COMMENT: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r#"("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')|//[^\n]*|(?s:/\*.*?\*/)"#)
        });
        Script(STRING_OR_COMMENT.replace_all(text, "$1").into())
    }

    /// What is inside each block of this name.
    pub fn blocks(&self, name: &str) -> Script {
        let insides = self.spans_of(name).into_iter().map(|span| &self.0[span]);
        Script(insides.collect::<Vec<_>>().join("\n"))
    }

    /// The script with those blocks emptied.
    pub fn without(mut self, name: &str) -> Script {
        for span in self.spans_of(name).into_iter().rev() {
            self.0.replace_range(span, "");
        }
        self
    }

    pub fn append(&mut self, other: &Script) {
        self.0.extend(["\n", &other.0]);
    }

    /// `name` is a regex.
    fn spans_of(&self, name: &str) -> Vec<Range<usize>> {
        let mut spans: Vec<Range<usize>> = Vec::new();
        for opening in pattern(&format!(r"(?-u:\b){name}\s*\{{")).find_iter(&self.0) {
            let start = opening.end();
            if spans.last().is_some_and(|outer| start <= outer.end) {
                continue;
            }

            let mut depth = 1;
            let is_closing = |byte: u8| {
                depth += i32::from(byte == b'{') - i32::from(byte == b'}');
                depth == 0
            };
            let length = self.0[start..].bytes().position(is_closing);
            spans.push(start..length.map_or(self.0.len(), |length| start + length));
        }
        spans
    }
}

impl Variables {
    pub fn add_properties(&mut self, text: &str) {
        let pairs = text.lines().filter_map(|line| line.split_once('='));
        self.0.extend(pairs.map(|(name, value)| (name.trim().into(), value.trim().into())));
    }

    pub fn add_assignments(&mut self, script: &Script) {
        static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
            let java_version = r"\d+|JavaVersion\.\w+|JavaLanguageVersion\.of\(\d+";
            pattern(&format!(r#"(\w+)["'\]]*\s*[=:]\s*(?:["']([^"'\n]+)["']|({java_version}))"#))
        });
        for found in ASSIGNMENT.captures_iter(&script.0) {
            let value = self.fill(found.get(2).or(found.get(3)).map_or("", |value| value.as_str()));
            self.0.insert(found[1].into(), value);
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    /// A name with dots goes by its last part. One that is not known is left as it is.
    pub fn fill(&self, text: &str) -> String {
        const MAX_VALUE_BYTES: usize = 256;
        static NAME: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"\$\{(?:\w+\.)*(\w+)\}|\$(?:\w+\.)*(\w+)"));

        let value = |found: &Captures<'_>| {
            let name = found.get(1).or(found.get(2)).map_or("", |name| name.as_str());
            let value = self.get(name).filter(|value| value.len() <= MAX_VALUE_BYTES);
            value.unwrap_or(&found[0]).to_owned()
        };
        NAME.replace_all(text, value).into()
    }
}
