//! From a file to a running server that has heard of every change.
//!
//! Later layers see only the traits in `semantics.rs`. `live.rs` implements them: it ranks the
//! `candidates` for a file, has the `planner` work out a process for one, and takes that from the
//! `pool`, where a `supervisor` keeps it running.

mod candidates;
mod cargo_checker;
mod cargo_copy;
mod cargo_fallback;
mod cargo_packages;
mod cargo_stamps;
mod class_sources;
pub(crate) mod environment;
mod events;
mod instance;
mod java_build;
mod java_project;
mod live;
mod loading;
mod lsp_checker;
mod lsp_server;
mod memory_budget;
mod missing_packages;
mod overlay;
mod plan;
mod planner;
mod planners;
mod pool;
mod probes;
mod program;
mod safety;
mod semantics;
mod shims;
mod status;
mod supervisor;
mod typescript_projects;
mod variables;
mod watchdog;

pub(crate) use self::{
    candidates::Reason,
    live::LiveServers,
    planner::Planner,
    pool::Pool,
    semantics::{
        Checker, FileDiagnostics, Job, Project, Report, Request, Semantics, Server, pipeline,
    },
    status::measure_memory,
};
pub use self::{
    events::{Event, EventKind},
    status::{ServerState, ServerStatus},
};
