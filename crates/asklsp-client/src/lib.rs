//! One language server: its process, the protocol, its open documents, and the signals
//! that say when its answers can be believed.
//!
//! The protocol stops here. Callers pass paths and byte offsets, and get back paths and
//! [`Extent`]s. Dropping any future of a [`Client`] cancels its request at the server.

mod capabilities;
mod client;
mod connection;
mod diagnostics;
mod documents;
mod error;
mod framing;
mod inbound;
mod location;
mod navigation;
pub mod process;
mod recording;
mod signals;
mod spec;
mod symbols;
mod watchers;

pub use capabilities::Method;
pub use client::Client;
pub use diagnostics::Diagnostic;
pub use documents::{Document, MAX_OPEN_DOCUMENTS};
pub use error::Error;
pub use location::{Extent, Location};
pub use navigation::Edit;
pub use recording::recorded;
pub use spec::{FinalWord, Readiness, Spec, Transport};
pub use symbols::ServerSymbol;
pub use watchers::FileChange;
