//! A reason why an answer may not be whole.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What sort of thing is missing from an answer.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub enum GapKind {
    /// No server for the language is known, installed or able to start.
    NoServer,
    /// A server, or part of what it does, waits for `asklsp trust`.
    Untrusted,
    /// A server crashed, replied with an error, or sent something malformed.
    ServerError,
    /// The server cannot answer this kind of question in full.
    Unsupported,
    /// The project is set up so that the server sees the wrong code, or too little of it.
    Setup,
    /// Time ran out.
    Timeout,
    /// Files kept changing while the query ran.
    Changed,
    /// A file, a folder or the git repository could not be read or parsed.
    Unreadable,
    /// A limit on work was reached.
    Limit,
    /// No server could tell what a name means, or where a call comes from.
    Unresolved,
    /// A file got no verdict from `check`.
    Unchecked,
    /// The earlier state could not be had, so old problems cannot be told from new ones.
    NoBaseline,
    /// A patch lacks an edit.
    Unedited,
    /// A patch was tried, and would cause a problem or change what a name means.
    Breaks,
}

/// Something that may be missing from an answer, where, and what would settle it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Gap {
    /// What sort of gap it is.
    pub kind: GapKind,
    /// What happened.
    pub message: String,
    /// The files and folders in doubt, spelled as in results.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub paths: Vec<String>,
    /// What would close the gap.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub remedy: Option<String>,
}

impl Gap {
    pub(crate) fn new(kind: GapKind, message: impl Into<String>) -> Gap {
        Gap { kind, message: message.into(), paths: Vec::new(), remedy: None }
    }

    pub(crate) fn path(self, path: impl ToString) -> Gap {
        self.paths([path])
    }

    pub(crate) fn paths(mut self, paths: impl IntoIterator<Item: ToString>) -> Gap {
        self.paths.extend(paths.into_iter().map(|path| path.to_string()));
        self
    }

    pub(crate) fn remedy(self, remedy: impl Into<String>) -> Gap {
        Gap { remedy: Some(remedy.into()), ..self }
    }

    /// Puts what the gap means for the answer before its cause.
    pub(crate) fn context(self, consequence: impl fmt::Display) -> Gap {
        Gap { message: format!("{consequence} {}", self.message), ..self }
    }
}

/// The message and the remedy.
impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.remedy {
            Some(remedy) => write!(formatter, "{} {remedy}", self.message),
            None => formatter.write_str(&self.message),
        }
    }
}
