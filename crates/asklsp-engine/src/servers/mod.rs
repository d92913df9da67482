//! From a file to a running server that has heard of every change.

mod choice;
pub(crate) mod environment;
mod instance;
pub(crate) mod locate;
mod plan;
mod pool;
mod safety;
mod server;
mod status;
mod supervisor;
mod template;

pub use self::status::{Event, EventKind, ServerState, ServerStatus};
pub(crate) use self::{
    choice::{Choices, Reason},
    plan::{Plan, Probes},
    pool::Pool,
    server::Server,
    status::measure_memory,
};
