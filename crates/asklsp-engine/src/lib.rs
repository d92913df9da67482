//! Asks real language servers what a symbol is, who uses it, and what an edit broke, and
//! says whether the answer is whole. Nothing is ever written in the workspace.
//!
//! ```
//! use asklsp_engine::{Home, Query, Status, Style, Workspace};
//!
//! # #[tokio::main]
//! # async fn main() -> std::io::Result<()> {
//! # let project = tempfile::tempdir()?;
//! # let home = tempfile::tempdir()?;
//! std::fs::write(project.path().join("shop.py"), "def total(n):\n    return n + 1\n")?;
//! // `Workspace::open(folder)` would use the user's own settings.
//! let workspace = Workspace::with_home(project.path(), Home::at(home.path()))?;
//!
//! let found = workspace.ask(&Query::find("total")).await;
//! assert_eq!(found.status, Status::Complete);
//! assert!(found.gaps.is_empty());
//!
//! // Any result is a target for the next question.
//! let shown = workspace.ask(&Query::show(&found.results[0])).await;
//! assert!(shown.to_text(Style::default()).contains("return n + 1"));
//!
//! workspace.shutdown().await;
//! # Ok(())
//! # }
//! ```
//!
//! A partial [`Answer`] lists its [`Gap`]s. To offer all of this to a model, see [`tool`].

// The layers, in order: each may use only those before it. `tests/layers.rs` holds them to that.
mod api;

mod storage;

mod language;

mod config;

mod files;

mod history;

mod servers;

mod analysis;

mod operations;

mod render;

mod workspace;

pub use asklsp_text::Kind;

pub use self::{
    api::{
        Answer, ArgumentKind, Caller, Checked, Gap, GapKind, Item, Mentions, Operation, Progress,
        Query, Role, SelectedTest, Selector, Severity, Status, Target, Tests, limits, tool,
    },
    files::{release_free_memory, release_large_blocks_when_freed},
    render::{Style, printable},
    servers::{Event, EventKind, ServerState, ServerStatus},
    storage::{audit, cache, home, home::Home},
    workspace::{
        Conversation, Finding, Problems, Redirect, Workspace, WorkspaceStatus, enclosing_root,
        languages_table, trust,
    },
};

/// Keeps the manual's example compiling.
#[cfg(doctest)]
#[doc = include_str!("../../../docs/reference.md")]
struct Manual;
