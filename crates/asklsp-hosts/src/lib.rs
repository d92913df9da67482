//! Agent hosts: how each is set up for asklsp, and how its hook event is read and answered.
//!
//! Everything that differs between hosts is an entry of `table.rs`.
//!
//! ```
//! use asklsp_hosts::{Action, Host};
//!
//! let project = tempfile::tempdir()?;
//! let host = Host::named("claude").unwrap();
//! for change in host.plan(project.path(), Action::Add)? {
//!     change.apply()?;
//! }
//! assert!(host.plan(project.path(), Action::Add)?.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod change;
mod entry;
mod error;
mod event;
mod host;
mod json;
mod table;
mod toml;

pub use change::Change;
pub use error::Error;
pub use event::HookEvent;
pub use host::{Action, Host};
