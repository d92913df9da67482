//! Agent hosts: how each is set up for asklsp, and how its hook event is read and answered.
//!
//! Everything that differs between hosts is an entry of `table.rs`.
//!
//! ```
//! use asklsp_hosts::{Action, Host, Places, Program, Scope};
//!
//! let folder = tempfile::tempdir()?;
//! let places = Places { project: folder.path().into(), ..Places::default() };
//! let hosts = [Host::named("claude").unwrap()];
//! let add = Action::Add(&Program { path: "/bin/asklsp".into(), is_on_path: true });
//!
//! for change in places.plan(&hosts, Scope::Project, add)?.changes {
//!     change.apply()?;
//! }
//! assert!(places.plan(&hosts, Scope::Project, add)?.changes.is_empty());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod change;
mod entry;
mod error;
mod event;
mod health;
mod host;
mod instructions;
mod json;
mod places;
mod plan;
mod plugin;
mod program;
mod table;
mod template;
mod toml;

pub use change::Change;
pub use error::Error;
pub use event::HookEvent;
pub use health::Health;
pub use host::Host;
pub use places::{Places, Scope};
pub use plan::{Action, Plan};
pub use program::Program;
