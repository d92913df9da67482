//! What a query gives back. The same shape is the CLI's `--json`.

use std::{
    collections::{BTreeMap, HashSet},
    ops::Not,
    str::FromStr,
};

use asklsp_text::Kind;
use base64::{Engine, prelude::BASE64_STANDARD};
use serde::{Deserialize, Serialize};

use crate::{
    Operation, Query,
    fault::{Fault, Outcome},
};

/// The `source` of an answer that no server had a part in.
pub(crate) const SYNTAX: &str = "syntax";

/// How far an answer can be relied on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It is the whole answer.
    Complete,
    /// Something may be missing; the notes say what.
    Partial,
    /// The target fits several symbols, which are the results.
    Ambiguous,
    /// The query was refused; the notes say why.
    Error,
}

/// What a reference does with its symbol.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// It declares it.
    Declaration,
    /// It imports or re-exports it.
    Import,
    /// It calls it.
    Call,
    /// It assigns to it.
    Write,
}

/// How bad a problem is, the worst first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    /// The code is wrong.
    Error,
    /// The code is suspect.
    Warning,
    /// Something worth knowing.
    Information,
    /// A suggestion.
    Hint,
}

impl Severity {
    /// Every severity.
    pub const ALL: [Severity; 4] =
        [Severity::Error, Severity::Warning, Severity::Information, Severity::Hint];

    /// Its name in answers and filters.
    pub fn name(self) -> &'static str {
        ["error", "warning", "information", "hint"][self as usize]
    }
}

impl FromStr for Severity {
    type Err = String;

    fn from_str(name: &str) -> Result<Severity, String> {
        let wanted = if name == "info" { "information" } else { name };
        Severity::ALL.into_iter().find(|severity| severity.name() == wanted).ok_or_else(|| {
            format!("`{name}` is not a severity; use error, warning, information or hint")
        })
    }
}

/// A place in the code, and what is there.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Item {
    /// Relative to the workspace if inside it, else absolute.
    pub path: String,
    /// Counted from 1.
    pub line: u32,
    /// Counted from 1, in Unicode scalar values.
    pub column: u32,
    /// The source line; of a very long one, the part around the column.
    pub text: String,
    /// The symbol's name, unqualified.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// The symbol's kind.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    /// The qualified name of the symbol that this is inside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
    /// The declaration's header, on one line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signature: Option<String>,
    /// The declaration's last line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_line: Option<u32>,
    /// What a reference does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub role: Option<Role>,
    /// Whether the file is ignored, or outside the workspace.
    #[serde(skip_serializing_if = "Not::not")]
    pub external: bool,
    /// Whether this is test code.
    #[serde(skip_serializing_if = "Not::not")]
    pub test: bool,
    /// Whether a diff removes the symbol, so that the place is one in the old text.
    #[serde(skip_serializing_if = "Not::not")]
    pub removed: bool,
    /// Members in an outline; further callers or callees in a tree.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub children: Vec<Item>,
    /// Where the calls are.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub call_sites: Vec<Item>,
    /// How bad a problem is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub severity: Option<Severity>,
    /// What a problem is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
    /// A problem's rule or number.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<String>,
    /// Other places that explain a problem.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Item>,
    /// Whether a problem may be about older text.
    #[serde(skip_serializing_if = "Not::not")]
    pub stale: bool,
}

impl Item {
    /// This place as a target.
    pub fn target(&self) -> String {
        format!("{}:{}:{}", self.path, self.line, self.column)
    }

    pub(crate) fn place(&self) -> (&str, u32, u32) {
        (&self.path, self.line, self.column)
    }

    pub(crate) fn visit_paths(&mut self, visit: &impl Fn(&mut String)) {
        visit(&mut self.path);
        for inner in self.children.iter_mut().chain(&mut self.call_sites).chain(&mut self.related) {
            inner.visit_paths(visit);
        }
    }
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
    /// Uses of the name in code that no server could attribute.
    pub unresolved: Vec<Item>,
    /// How many results there are in all.
    pub result_count: usize,
    /// How many files they are in.
    pub file_count: usize,
    /// How many results come before the first one here.
    #[serde(default)]
    pub offset: usize,
    /// The text of a hover, a symbol's source, or a patch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content: Option<String>,
    /// The exact bytes of a patch that is not UTF-8.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub content_base64: Option<String>,
    /// The name that a rename gives.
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
    /// Why it is partial or failed, the remedy, and anything else worth knowing.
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

impl Answer {
    pub(crate) fn new(operation: Operation) -> Answer {
        Answer {
            operation,
            status: Status::Complete,
            source: SYNTAX.into(),
            symbol: None,
            results: Vec::new(),
            unresolved: Vec::new(),
            result_count: 0,
            file_count: 0,
            offset: 0,
            content: None,
            content_base64: None,
            new_name: None,
            is_map: false,
            mentions: None,
            checked: None,
            notes: Vec::new(),
        }
    }

    /// A refusal.
    pub fn error(operation: Operation, message: impl Into<String>) -> Answer {
        Answer { status: Status::Error, notes: vec![message.into()], ..Answer::new(operation) }
    }

    /// The exact bytes of [`Answer::content`].
    pub fn content_bytes(&self) -> Vec<u8> {
        let exact = self.content_base64.as_ref().and_then(|text| BASE64_STANDARD.decode(text).ok());
        exact.unwrap_or_else(|| self.content.clone().unwrap_or_default().into_bytes())
    }

    /// 0 for results, 1 for certainly none, 2 for anything else. For `check`: 0 for
    /// certainly no errors, 1 for errors, 2 if it could not tell.
    pub fn exit_code(&self) -> u8 {
        let errors = self.checked.as_ref().map(|checked| checked.errors);
        match (self.status, errors) {
            (Status::Error | Status::Ambiguous, _) => 2,
            (_, Some(1..)) => 1,
            (Status::Complete, Some(0)) => 0,
            (_, None) if self.result_count > 0 => 0,
            (Status::Complete, None) => 1,
            (Status::Partial, _) => 2,
        }
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Says why the answer may not be whole.
    pub(crate) fn doubt(&mut self, note: impl Into<String>) {
        if self.status == Status::Complete {
            self.status = Status::Partial;
        }
        self.note(note);
    }

    /// Gives `None` and a doubt where a server could not help; passes any other fault on.
    pub(crate) fn attempt<T>(&mut self, outcome: Outcome<T>) -> Outcome<Option<T>> {
        match outcome {
            Ok(value) => Ok(Some(value)),
            Err(fault) => fault.into_doubt().map(|note| self.doubt(note)).map(|()| None),
        }
    }

    pub(crate) fn fail(&mut self, fault: Fault) {
        match fault {
            Fault::Invalid(message) => *self = Answer::error(self.operation, message),
            Fault::Ambiguous(candidates) => {
                *self = Answer::new(self.operation);
                self.status = Status::Ambiguous;
                self.note("Ask again with one of these as the target, as path:line:column.");
                self.results = candidates;
            }
            Fault::Unavailable(note) | Fault::Refused(note) | Fault::Unsupported(note) => {
                self.doubt(note)
            }
            Fault::Disturbed(cause) => self.doubt(format!("{cause}; ask again.")),
        }
    }

    /// Takes the totals, and then the page that the query wants.
    pub(crate) fn paginate(&mut self, query: &Query) {
        self.result_count = self.results.len();
        self.file_count = self.results.iter().map(|item| &item.path).collect::<HashSet<_>>().len();
        self.offset = query.offset.unwrap_or(0).min(self.results.len());
        self.results.drain(..self.offset);
        self.results.truncate(query.limit.unwrap_or(usize::MAX));
    }
}
