//! What a query gives back. The same shape is the CLI's `--json`.

use std::{
    collections::{BTreeMap, HashSet},
    ops::Not,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};

use super::{Error, Found, Gap, Gaps, Item, Operation, Query};

/// The `source` of an answer that no server had a part in.
const SYNTAX: &str = "syntax";

/// How far an answer can be relied on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It is the whole answer.
    Complete,
    /// Something may be missing; the gaps say what.
    Partial,
    /// The target fits several symbols, which are the results.
    Ambiguous,
    /// The query was refused; the notes say why.
    Error,
}

/// The matches of a name that are neither results nor unresolved.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Mentions {
    /// Other symbols of the same name, by file.
    pub other_symbols: BTreeMap<String, usize>,
    /// Matches in comments and strings, by file.
    pub comments_and_strings: BTreeMap<String, usize>,
    /// Matches in other kinds of file, such as templates and docs.
    pub other_files: BTreeMap<String, usize>,
    /// Matches in code that were not checked, by file.
    pub unchecked: BTreeMap<String, usize>,
    /// Results that were dropped for being ignored, or outside the workspace.
    pub ignored: usize,
}

/// The answer to a [`Query`].
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Answer {
    /// What was asked.
    pub operation: Operation,
    /// How far it can be relied on.
    pub status: Status,
    /// The server's name, or `syntax`.
    pub source: String,
    /// The symbol that the target resolved to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symbol: Option<Item>,
    /// What was found, after the query's offset and limit.
    pub results: Vec<Item>,
    /// Uses of the name in code that no server could attribute, the likeliest first.
    pub unresolved: Vec<Item>,
    /// What is no result, but is worth a look: more for `explore`, or the mentions that were asked for.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub further: Vec<Item>,
    /// How many results there are in all.
    pub result_count: usize,
    /// How many files they are in.
    pub file_count: usize,
    /// How many results come before the first one here.
    #[serde(default)]
    pub offset: usize,
    /// The text of a hover, a symbol's source, a patch, or a diagram.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    /// The exact bytes of a patch that is not UTF-8.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content_base64: Option<String>,
    /// The name that a rename gives, or the path that a move does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new_name: Option<String>,
    /// Whether the results are a map of many files, the most used symbols first.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_map: bool,
    /// Where else the name stands.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mentions: Option<Mentions>,
    /// What `check` covered.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checked: Option<Checked>,
    /// The tests that `impact` found, and how to run them.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tests: Option<Tests>,
    /// What may be missing. A partial answer has at least one, and any other has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub gaps: Vec<Gap>,
    /// Each gap in words, why it failed, and anything else worth knowing.
    pub notes: Vec<String>,
}

/// What a `check` covered.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Checked {
    /// The files that got a verdict.
    pub files: Vec<String>,
    /// How many errors there are in all.
    pub errors: usize,
    /// What the problems are new since, if older ones were left out.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<String>,
}

/// The tests that reach a change.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Tests {
    /// How many are selected. A file or a class counts as one.
    pub count: usize,
    /// What runs them, for a POSIX shell at the workspace's root.
    pub commands: Vec<String>,
    /// The tests, the classes of tests and the files of tests.
    pub selected: Vec<SelectedTest>,
}

/// A test or a group of them, or with no name, every test in a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SelectedTest {
    /// Its file.
    pub path: String,
    /// Where it is declared, counted from 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    /// Its qualified name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
}

/// What an operation found. It has no status, since that follows from the gaps.
#[derive(Debug, Default)]
pub(crate) struct Findings {
    /// The servers that gave it, if any did.
    pub source: Option<String>,
    pub symbol: Option<Item>,
    pub results: Vec<Item>,
    /// Set if the results are only the first, which are all that the query can show.
    pub totals: Option<Totals>,
    pub further: Vec<Item>,
    pub content: Option<Content>,
    pub new_name: Option<String>,
    pub is_map: bool,
    pub mentions: Option<Mentions>,
    pub checked: Option<Checked>,
    pub tests: Option<Tests>,
}

#[derive(Debug)]
pub(crate) struct Totals {
    pub results: usize,
    pub files: usize,
}

impl Findings {
    /// The results of a question about one symbol.
    pub fn about(symbol: impl Into<Option<Item>>, results: Vec<Item>) -> Findings {
        Findings { symbol: symbol.into(), results, ..Findings::default() }
    }

    pub fn list(results: Vec<Item>) -> Findings {
        Findings { results, ..Findings::default() }
    }

    /// The symbols of many files, the most used first.
    pub fn map(results: Vec<Item>) -> Findings {
        Findings { is_map: true, ..Findings::list(results) }
    }
}

#[derive(Debug)]
pub(crate) enum Content {
    Text(String),
    /// A patch is in the encodings of its files, so it need not be UTF-8.
    Patch(Vec<u8>),
}

impl Answer {
    /// The one place where an answer becomes complete or partial.
    pub(crate) fn new(operation: Operation, found: Found<Findings>) -> Answer {
        let mut all = Gaps::new();
        let findings = found.take(&mut all);
        let (gaps, unresolved) = all.into_lists();
        let status = if gaps.is_empty() { Status::Complete } else { Status::Partial };

        Answer {
            unresolved,
            notes: gaps.iter().map(Gap::to_string).collect(),
            gaps,
            ..Answer::with_status(operation, status, findings)
        }
    }

    /// The answer to a query that ended in an error.
    pub(crate) fn failed(operation: Operation, error: Error) -> Answer {
        match error {
            Error::Invalid(message) => Answer::error(operation, message),
            Error::Ambiguous(results) => {
                let candidates = Findings::list(results);
                let mut answer = Answer::with_status(operation, Status::Ambiguous, candidates);
                answer.note("Ask again with one of these as the target, as path:line:column.");
                answer
            }
            Error::Gap(gap) | Error::Refused(gap) | Error::Retry(gap) => {
                let mut gaps = Gaps::new();
                gaps.add(gap);
                Answer::new(operation, gaps.with(Findings::default()))
            }
        }
    }

    /// A refusal.
    pub fn error(operation: Operation, message: impl Into<String>) -> Answer {
        let mut answer = Answer::with_status(operation, Status::Error, Findings::default());
        answer.note(message);
        answer
    }

    fn with_status(operation: Operation, status: Status, findings: Findings) -> Answer {
        let (content, content_base64) = findings.content.map(Content::into_fields).unzip();
        let mut answer = Answer {
            operation,
            status,
            source: findings.source.unwrap_or_else(|| SYNTAX.into()),
            symbol: findings.symbol,
            results: Vec::new(),
            unresolved: Vec::new(),
            further: findings.further,
            result_count: 0,
            file_count: 0,
            offset: 0,
            content,
            content_base64: content_base64.flatten(),
            new_name: findings.new_name,
            is_map: findings.is_map,
            mentions: findings.mentions,
            checked: findings.checked,
            tests: findings.tests,
            gaps: Vec::new(),
            notes: Vec::new(),
        };
        answer.set_results(findings.results);
        if let Some(totals) = findings.totals {
            answer.result_count = totals.results;
            answer.file_count = totals.files;
        }
        answer
    }

    /// The exact bytes of [`Answer::content`].
    pub fn content_bytes(&self) -> Vec<u8> {
        let exact = self.content_base64.as_ref().and_then(|text| BASE64_STANDARD.decode(text).ok());
        exact.unwrap_or_else(|| self.content.clone().unwrap_or_default().into_bytes())
    }

    /// 0 for results, 1 for certainly none, 2 for anything else. For `check`: 0 for
    /// certainly no errors, 1 for errors, 2 if it could not tell.
    pub fn exit_code(&self) -> u8 {
        if matches!(self.status, Status::Error | Status::Ambiguous) {
            return 2;
        }
        let is_complete = self.status == Status::Complete;

        match &self.checked {
            Some(checked) if checked.errors > 0 => 1,
            Some(_) if is_complete => 0,
            None if self.result_count > 0 => 0,
            None if is_complete => 1,
            _ => 2,
        }
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Replaces the results, and counts them.
    pub(crate) fn set_results(&mut self, results: Vec<Item>) {
        let files: HashSet<_> = results.iter().map(|item| &item.path).collect();
        self.file_count = files.len();
        self.result_count = results.len();
        self.results = results;
    }

    /// Keeps the page of results that the query wants. The totals stay true.
    pub(crate) fn paginate(&mut self, query: &Query) {
        self.offset = query.offset.unwrap_or(0).min(self.results.len());
        self.results.drain(..self.offset);
        self.results.truncate(query.limit.unwrap_or(usize::MAX));
    }
}

impl Content {
    /// The text, and the exact bytes in Base64 if the text is not exact.
    fn into_fields(self) -> (String, Option<String>) {
        match self {
            Content::Text(text) => (text, None),
            Content::Patch(bytes) => {
                let exact = str::from_utf8(&bytes).is_err().then(|| BASE64_STANDARD.encode(&bytes));
                (String::from_utf8_lossy(&bytes).into_owned(), exact)
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::api::GapKind;

    #[test]
    fn an_answer_with_no_gap_is_complete() {
        let answer = Answer::new(Operation::References, Gaps::new().with(Findings::default()));

        assert_eq!(answer.status, Status::Complete);
        assert_eq!(answer.exit_code(), 1);
        assert_eq!(json!(answer).get("gaps"), None);
    }

    #[test]
    fn a_gap_makes_an_answer_partial_and_is_given_as_data_and_as_a_note() {
        let mut gaps = Gaps::new();
        gaps.add(Gap::new(GapKind::NoServer, "None runs.").path("a.py").remedy("Install one."));

        let answer = Answer::new(Operation::References, gaps.with(Findings::default()));

        assert_eq!(answer.status, Status::Partial);
        assert_eq!(answer.exit_code(), 2);
        assert_eq!(answer.notes, ["None runs. Install one."]);
        assert_eq!(
            json!(answer.gaps),
            json!([{"kind": "noServer", "message": "None runs.", "paths": ["a.py"], "remedy": "Install one."}])
        );
    }

    #[test]
    fn a_patch_that_is_not_utf8_keeps_its_bytes() {
        let content = Some(Content::Patch(b"caf\xe9".to_vec()));
        let findings = Findings { content, ..Findings::default() };

        let answer = Answer::new(Operation::Rename, Gaps::new().with(findings));

        assert_eq!(answer.content_bytes(), b"caf\xe9");
    }
}
