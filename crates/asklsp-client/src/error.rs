use std::time::Duration;

/// Why a server gave no answer. Each message continues the server's name.
#[derive(Debug, Clone, thiserror::Error)]
pub enum Error {
    /// The server is gone, and this client is of no further use.
    #[error("stopped: {0}")]
    Stopped(String),
    /// No reply came in time; the request was cancelled.
    #[error("did not answer {0} within {1:?}")]
    TimedOut(&'static str, Duration),
    /// The server does not have the method.
    #[error("does not support {0}")]
    Unsupported(&'static str),
    /// The server replied with an error.
    #[error("refused: {message}")]
    Refused {
        /// The JSON-RPC error code.
        code: i64,
        /// The server's own words.
        message: String,
    },
    /// The reply to this method is unusable as a whole.
    #[error("sent a malformed reply to {0}")]
    Malformed(&'static str),
    /// The server withdrew its diagnostics each time that they were pulled.
    #[error("kept revising its diagnostics")]
    Unsettled,
    /// The document's file has changed since it was read.
    #[error("was not asked, because the file changed meanwhile")]
    Superseded,
}
