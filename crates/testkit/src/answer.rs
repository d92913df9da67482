//! An answer as `--json` gives it.

use std::{fmt, ops::Deref};

use serde_json::Value;

use crate::Output;

/// The JSON of an answer, and the exit code that came with it.
pub struct Answer {
    json: Value,
    /// The exit code.
    pub code: i32,
}

impl Answer {
    /// Reads what a command printed.
    #[track_caller]
    pub fn of(output: Output) -> Answer {
        match serde_json::from_str(&output.stdout) {
            Ok(json) => Answer { json, code: output.code },
            Err(error) => panic!("{error}: {}{}", output.stdout, output.stderr),
        }
    }

    /// Asserts its status.
    #[track_caller]
    pub fn is(self, status: &str) -> Answer {
        assert!(self["status"] == status, "wanted {status}: {self}");
        self
    }

    /// Asserts that it is complete.
    #[track_caller]
    pub fn complete(self) -> Answer {
        self.is("complete")
    }

    /// Asserts that it is partial, with a gap of this kind about exactly these paths.
    #[track_caller]
    pub fn has_gap(self, kind: &str, paths: &[&str]) -> Answer {
        let mut gaps = self["gaps"].as_array().into_iter().flatten();
        let is_there = gaps.any(|gap| {
            let own_paths = gap["paths"].as_array().map_or(&[][..], Vec::as_slice);
            gap["kind"] == kind && own_paths == paths
        });
        assert!(is_there, "wanted a gap {kind} in {paths:?}: {}", self["gaps"]);
        self.is("partial")
    }

    /// Asserts that this server gave it.
    #[track_caller]
    pub fn from(self, source: &str) -> Answer {
        assert!(self["source"] == source, "wanted an answer from {source}: {self}");
        self
    }

    /// Asserts its exit code.
    #[track_caller]
    pub fn exits(self, code: i32) -> Answer {
        assert_eq!(self.code, code, "{self}");
        self
    }

    /// Asserts that its results are at exactly these places.
    #[track_caller]
    pub fn at(self, wanted: &[impl AsRef<str>]) -> Answer {
        let mut wanted: Vec<_> = wanted.iter().map(AsRef::as_ref).collect();
        wanted.sort();
        assert_eq!(places(&self["results"]), wanted, "{}", self.summary());
        self
    }

    /// Asserts that its errors are on exactly these lines, each given as `path:line`.
    #[track_caller]
    pub fn has_errors(self, wanted: &[&str]) -> Answer {
        let errors = self.results().iter().filter(|item| item["severity"] == "error");
        let mut lines: Vec<_> = errors.map(path_and_line).collect();
        lines.sort();
        lines.dedup();
        assert_eq!(lines, wanted, "{self}");

        let code = if wanted.is_empty() { 0 } else { 1 };
        self.exits(code)
    }

    /// Asserts that it is certain of there being no error.
    #[track_caller]
    pub fn clean(self) -> Answer {
        self.complete().has_errors(&[])
    }

    /// Asserts that its notes hold each of the parts.
    #[track_caller]
    pub fn notes(self, parts: &[&str]) -> Answer {
        let notes: Vec<_> =
            self["notes"].as_array().unwrap().iter().flat_map(Value::as_str).collect();
        crate::assert_mentions(&notes.join("\n"), parts);
        self
    }

    /// Asserts that it is a refusal, whose notes hold each of the parts.
    #[track_caller]
    pub fn refused(self, parts: &[&str]) -> Answer {
        self.is("error").exits(2).notes(parts)
    }

    /// Its results.
    pub fn results(&self) -> &[Value] {
        self["results"].as_array().unwrap()
    }

    /// The text of a hover, a symbol's source or a patch.
    pub fn content(&self) -> &str {
        self["content"].as_str().unwrap_or_default()
    }

    fn summary(&self) -> String {
        let status = &self["status"];
        let source = &self["source"];
        let notes = &self["notes"];
        let unresolved = places(&self["unresolved"]);
        format!("{status} from {source}; {notes}; unresolved: {unresolved:?}")
    }
}

impl Deref for Answer {
    type Target = Value;

    fn deref(&self) -> &Value {
        &self.json
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:.1500} … {}", self.json.to_string(), self["notes"])
    }
}

fn path_and_line(item: &Value) -> String {
    format!("{}:{}", item["path"].as_str().unwrap(), item["line"])
}

fn sorted(items: &Value, describe: impl Fn(&Value) -> String) -> Vec<String> {
    let mut texts: Vec<_> = items.as_array().into_iter().flatten().map(describe).collect();
    texts.sort();
    texts
}

/// Each item as `path:line:column`, sorted.
pub fn places(items: &Value) -> Vec<String> {
    sorted(items, |item| format!("{}:{}", path_and_line(item), item["column"]))
}

/// The name of each item, sorted.
pub fn names(items: &Value) -> Vec<String> {
    sorted(items, |item| item["name"].as_str().unwrap_or_default().into())
}
