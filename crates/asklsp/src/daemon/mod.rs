//! One daemon for each workspace, which keeps its servers warm for every client.

mod call_log;
mod client;
mod confinement;
mod connection;
mod endpoint;
mod log_file;
mod server;
#[cfg(windows)]
mod windows;
mod wire;

pub use self::{
    client::{call, call_if_running},
    endpoint::{Endpoint, program},
    server::run,
};
