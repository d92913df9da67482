//! Asks real language servers what a symbol is, who uses it, and what an edit broke, and
//! says whether the answer is whole. Nothing is ever written in the workspace.
//!
//! ```
//! use asklsp_engine::{Home, Operation, Query, Status, Style, Workspace};
//!
//! # #[tokio::main]
//! # async fn main() -> std::io::Result<()> {
//! # let (project, home) = (tempfile::tempdir()?, tempfile::tempdir()?);
//! std::fs::write(project.path().join("shop.py"), "def total(n):\n    return n + 1\n")?;
//! // `Workspace::open(folder)` would use the user's own settings.
//! let workspace = Workspace::with_home(project.path(), Home::at(home.path()))?;
//!
//! let answer = workspace.ask(&Query::new(Operation::Find, ["total"])).await;
//! assert_eq!(answer.status, Status::Complete);
//! assert_eq!(answer.results[0].target(), "shop.py:1:5");
//! print!("{}", answer.to_text(Style::default()));
//!
//! workspace.shutdown().await;
//! # Ok(())
//! # }
//! ```

mod accounting;
mod answer;
mod ask;
pub mod audit;
mod boundary;
mod bridge;
mod check;
mod config;
mod context;
mod detour;
mod fault;
mod files;
mod filter;
mod git;
mod history;
pub mod home;
pub mod limits;
mod news;
mod operation;
mod operations;
mod query;
mod render;
mod resolve;
mod servers;
mod setup;
mod source;
mod target;
mod tasks;
pub mod trust;
mod workspace;

pub use asklsp_text::Kind;

use self::tasks::{blocking, pipeline};
pub use self::{
    answer::{Answer, Checked, Item, Mentions, Role, Severity, Status},
    detour::Detour,
    home::Home,
    news::{Listener, Problems},
    operation::{Operation, Takes},
    query::{Caller, Progress, Query},
    render::{Style, printable},
    servers::{Event, EventKind, ServerState, ServerStatus},
    setup::{Finding, cache, languages_table},
    workspace::{Workspace, WorkspaceStatus, enclosing_root},
};
