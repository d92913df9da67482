//! One language server: its process, the protocol, its open documents, and the signals
//! that say when its answers can be believed.
//!
//! The protocol stops here. Callers pass paths and byte offsets, and get back paths and
//! [`Extent`]s. Dropping any future of a [`Client`] cancels its request at the server.

mod capabilities;
mod class_files;
mod client;
mod completion;
mod connection;
mod diagnostics;
mod documents;
mod error;
mod framing;
mod hierarchy;
mod hover;
mod idleness;
mod inactive;
mod inbound;
mod listing;
mod location;
mod message;
mod navigation;
pub mod process;
mod readiness;
mod recording;
mod rename;
mod request_log;
mod signals;
mod spec;
mod symbols;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod watchers;

pub use capabilities::Method;
pub use client::Client;
pub use diagnostics::Diagnostic;
pub use documents::{Document, MAX_OPEN_DOCUMENTS, OpenDocument};
pub use error::Error;
pub use listing::Listing;
pub use location::{Extent, Location, Resource};
pub use recording::recorded;
pub use rename::{Edit, WorkspaceEdit};
pub use spec::{DiagnosticsMode, Readiness, Spec, Transport};
pub use symbols::ServerSymbol;
pub use watchers::FileChange;
