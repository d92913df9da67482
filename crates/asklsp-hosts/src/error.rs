//! What can go wrong, worded for the user.

use std::io;
use std::path::PathBuf;

/// Why a host could not be set up, or its event not be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A host's file does not parse, or has no place for our entry.
    #[error("{}:{line}: {cause}; correct the file and run this again", path.display())]
    Malformed {
        /// The file.
        path: PathBuf,
        /// The line of the error, from 1.
        line: usize,
        /// What is wrong there.
        cause: String,
    },
    /// A symbolic link would take a write out of the project.
    #[error("{} leads out of the project, to {}; edit that file yourself", path.display(), target.display())]
    Outside {
        /// The host's file.
        path: PathBuf,
        /// Where it really is.
        target: PathBuf,
    },
    /// No host's file could name the binary.
    #[error("hosts would misread the path {}; move asklsp, or put it on PATH", path.display())]
    UnfitProgram {
        /// The binary.
        path: PathBuf,
    },
    /// A file changed between the plan and its application.
    #[error("{} changed in the meantime; run this again", path.display())]
    Stale {
        /// The file.
        path: PathBuf,
    },
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A hook event is longer than [`HookEvent::MAX_BYTES`](crate::HookEvent::MAX_BYTES).
    #[error("the hook event is longer than {} bytes", crate::HookEvent::MAX_BYTES)]
    EventTooLong,
    /// The input is not a known host's after-tool event.
    #[error("not an after-tool hook event: {0}")]
    UnknownEvent(String),
}

impl Error {
    pub(crate) fn io(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Error {
        |cause| Error::Io { path: path.into(), cause }
    }
}

/// An error at a byte offset of a text whose file is not known yet.
#[derive(Debug)]
pub(crate) struct TextError {
    pub offset: usize,
    pub cause: String,
}

impl TextError {
    pub fn at(offset: usize, cause: impl ToString) -> TextError {
        TextError { offset, cause: cause.to_string() }
    }

    pub fn in_file(self, path: impl Into<PathBuf>, text: &[u8]) -> Error {
        let line_breaks = text.iter().take(self.offset).filter(|&&byte| byte == b'\n').count();
        let line = line_breaks + 1;
        Error::Malformed { path: path.into(), line, cause: self.cause }
    }
}
