//! What a file's name says: which servers take it, and whether it bears on code.

use std::sync::Arc;

use asklsp_syntax::Grammar;
use camino::Utf8Path;
use foldhash::HashMap;
use globset::{Glob, GlobSet};

use super::ServerConfig;
use crate::language::{Language, Linkage, suffixes};

pub(crate) struct Routes {
    /// By extension or whole file name.
    by_name: HashMap<String, Route>,
    manifests: GlobSet,
}

#[derive(Default)]
struct Route {
    /// In the order in which they are tried.
    servers: Vec<Arc<ServerConfig>>,
    /// The language's linkage, if one of the servers overrides it.
    linkage: Option<Linkage>,
}

impl Routes {
    pub(super) fn new(servers: &[Arc<ServerConfig>]) -> Routes {
        let mut by_name = HashMap::<String, Route>::default();
        for server in servers {
            for key in server.project.routes() {
                by_name.entry(key.clone()).or_default().servers.push(server.clone());
            }
        }
        for (key, route) in &mut by_name {
            route.linkage = overridden_linkage(key, &route.servers);
        }

        // A pattern that is not valid has been reported with its line.
        let for_code = servers.iter().filter(|server| !server.about.auxiliary);
        let patterns = for_code.flat_map(|server| server.project.manifest_patterns());
        let manifests = GlobSet::new(patterns.flat_map(|pattern| Glob::new(pattern)));
        Routes { by_name, manifests: manifests.unwrap_or_default() }
    }

    fn route(&self, file_name: &str) -> Option<&Route> {
        let mut keys = std::iter::once(file_name).chain(suffixes(file_name));
        keys.find_map(|key| self.by_name.get(key))
    }

    /// The servers that take files of this name, in the order in which they are tried.
    pub fn servers_for(&self, file_name: &str) -> &[Arc<ServerConfig>] {
        self.route(file_name).map_or(&[], |route| &route.servers)
    }

    /// `None` where the language's own stands.
    pub fn linkage(&self, file_name: &str) -> Option<&Linkage> {
        self.route(file_name)?.linkage.as_ref()
    }

    /// Whether a file is in a programming language, rather than data or a document.
    pub fn is_code(&self, file_name: &str) -> bool {
        self.servers_for(file_name).iter().any(|server| !server.about.auxiliary)
    }

    /// Whether a file says how code is compiled.
    pub fn is_manifest(&self, file_name: &str) -> bool {
        self.manifests.is_match(file_name)
    }

    /// Whether a change to a file can break code. JSON can, since code imports it.
    pub fn bears_on_code(&self, file_name: &str) -> bool {
        self.is_code(file_name) || file_name.ends_with(".json") || self.is_manifest(file_name)
    }
}

/// The server that is tried first has the last say, and one that awaits trust has none.
fn overridden_linkage(key: &str, servers: &[Arc<ServerConfig>]) -> Option<Linkage> {
    let mut servers = servers.to_vec();
    servers.retain(|server| !server.linkage.is_empty() && !server.provenance.awaits_trust);
    if servers.is_empty() {
        return None;
    }

    let sample = if key.starts_with('.') { format!("sample{key}") } else { key.to_owned() };
    let language = Language::of(Utf8Path::new(&sample), Grammar::for_path(sample.as_ref()));
    let mut linkage = language.default_linkage.clone();
    for server in servers.iter().rev() {
        linkage = linkage.overridden_by(&server.linkage);
    }
    Some(linkage)
}
