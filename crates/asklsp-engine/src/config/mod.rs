//! The configuration in force: every file that has a say, read and layered.

mod cache;
mod document;
mod layers;
mod load;
mod routes;
mod server;
mod settings;

use std::sync::Arc;

use camino::Utf8PathBuf;

pub(crate) use self::{
    cache::ConfigCache,
    layers::built_in_servers,
    routes::Routes,
    server::{
        BuildTool, CheckerConfig, ChecksClosedFiles, IndexScope, Origin, ServerConfig, Tested,
        TransportKind, Variable,
    },
    settings::Settings,
};
use crate::storage::trust::ProjectServer;

pub(crate) struct Config {
    pub settings: Settings,
    /// In the order in which they are tried.
    pub servers: Vec<Arc<ServerConfig>>,
    /// Which servers take which files.
    pub routes: Routes,
    /// Whether the checkout's own code may be run.
    pub trusted: bool,
    pub allowed_roots: Vec<Utf8PathBuf>,
    /// The other folders of the `workspaces` that list its root.
    pub further_roots: Vec<Utf8PathBuf>,
    /// What the checkout's own files would run.
    pub project_servers: Vec<ProjectServer>,
    /// The names of those that wait for trust.
    pub unapproved: Vec<String>,
    pub mistakes: Vec<String>,
    inputs: load::Inputs,
}

impl Config {
    /// The further roots that are not there now.
    pub fn absent_roots(&self) -> impl Iterator<Item = &Utf8PathBuf> {
        self.further_roots.iter().filter(|root| !root.is_dir())
    }

    /// The built-in servers, with no file read.
    #[cfg(test)]
    pub fn built_in() -> Config {
        let servers = built_in_servers();
        Config {
            settings: Settings::default(),
            routes: Routes::new(&servers),
            servers,
            trusted: true,
            allowed_roots: Vec::new(),
            further_roots: Vec::new(),
            project_servers: Vec::new(),
            unapproved: Vec::new(),
            mistakes: Vec::new(),
            inputs: load::Inputs::default(),
        }
    }
}
