//! One daemon for each workspace, which keeps its servers warm for every client.

mod client;
mod endpoint;
mod server;
mod wire;

pub use self::{endpoint::Endpoint, server::run};
