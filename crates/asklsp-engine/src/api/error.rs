//! Why a step of a query gave nothing.

use super::{Gap, GapKind, Item};

#[derive(Debug, Clone)]
pub(crate) enum Error {
    /// The query is wrong, or asks for what it may not have.
    Invalid(String),
    /// The target fits several symbols.
    Ambiguous(Vec<Item>),
    /// The step could not be done. What other steps found still stands.
    Gap(Gap),
    /// Like `Gap`, but the server turned down only this request, and may answer others.
    Refused(Gap),
    /// A file changed or a server died under the query, so it is worth running again.
    Retry(Gap),
}

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

impl Error {
    /// Puts what a step's failure means for the answer before its cause.
    pub fn context(self, consequence: &str) -> Error {
        match self {
            Error::Gap(gap) | Error::Refused(gap) => Error::Gap(gap.context(consequence)),
            error => error,
        }
    }

    /// The gap that is left if the query goes on. An error that must end it is passed on.
    pub fn into_gap(self) -> Result<Gap> {
        match self {
            Error::Gap(gap) | Error::Refused(gap) => Ok(gap),
            error => Err(error),
        }
    }
}

impl From<Gap> for Error {
    fn from(gap: Gap) -> Error {
        Error::Gap(gap)
    }
}

/// Gives `None` if the server lacks the request, for a caller that has another route.
pub(crate) fn if_supported<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Refused(Gap { kind: GapKind::Unsupported, .. })) => Ok(None),
        result => result.map(Some),
    }
}
