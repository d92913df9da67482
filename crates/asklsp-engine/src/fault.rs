//! Why a step of a query gave nothing.

use crate::Item;

#[derive(Debug, Clone)]
pub(crate) enum Fault {
    /// The query is wrong, or asks for what it may not have.
    Invalid(String),
    /// The target fits several symbols.
    Ambiguous(Vec<Item>),
    /// No server could answer in time; what syntax knows still stands.
    Unavailable(String),
    /// The server will not answer this request, though it may answer others.
    Refused(String),
    /// The server lacks the request; there may be another route.
    Unsupported(String),
    /// A file changed or a server died under the query, which is worth running again.
    Disturbed(String),
}

pub(crate) type Outcome<T> = Result<T, Fault>;

impl Fault {
    /// The note for a fault that an operation can work around; any other fault is passed on.
    pub fn into_doubt(self) -> Outcome<String> {
        match self {
            Fault::Unavailable(note) | Fault::Refused(note) | Fault::Unsupported(note) => Ok(note),
            fault => Err(fault),
        }
    }
}

/// Turns "unsupported" into `None`.
pub(crate) fn if_supported<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(Fault::Unsupported(_)) => Ok(None),
        outcome => outcome.map(Some),
    }
}
