//! Finds and reads the configuration files, and notices when one changes.

use std::{
    collections::VecDeque,
    path::{Path, PathBuf},
};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::Value;

use super::{
    Config, Origin, Routes, Settings,
    document::{Document, Fields},
    layers::{self, Layer},
};
use crate::{
    api::Env,
    storage::{
        checkout, disk,
        home::{self, Home},
        trust::{Grant, ProjectServer, TrustList},
    },
};

const PROJECT_FILES: [&str; 3] = [".lsp.json", ".grok/lsp.json", ".asklsp.toml"];

/// What a configuration was made from.
#[derive(Default)]
pub(super) struct Inputs {
    user_files: Vec<Utf8PathBuf>,
    contents: Vec<(PathBuf, Content)>,
    /// The root, and the identity of its checkout.
    checkout: Option<(Utf8PathBuf, Option<String>)>,
}

#[derive(Clone, PartialEq)]
enum Content {
    Absent,
    Unreadable(String),
    Bytes(Vec<u8>),
}

impl Content {
    fn of(path: &Path) -> Content {
        match disk::read_small(path) {
            Ok(bytes) => Content::Bytes(bytes),
            Err(error) if disk::is_absent(&error) => Content::Absent,
            Err(error) => Content::Unreadable(error.to_string()),
        }
    }
}

/// A file that is still to be read.
struct ConfigFile {
    path: Utf8PathBuf,
    origin: Origin,
    /// Whether the checkout supplies it, so that its servers need trust.
    is_from_checkout: bool,
}

struct Loader<'a> {
    root: &'a Utf8Path,
    env: &'a Env,
    queue: VecDeque<ConfigFile>,
    grants: Vec<Grant>,
    settings: Value,
    layers: Vec<Layer>,
    project_servers: Vec<ProjectServer>,
    mistakes: Vec<String>,
    inputs: Inputs,
}

impl Config {
    pub fn load(home: &Home, root: &Utf8Path, env: &Env) -> Config {
        let mut loader = Loader::new(home, root, env);
        loader.read_trust(home);
        while let Some(file) = loader.queue.pop_front() {
            loader.read_file(&file);
        }
        loader.finish()
    }

    /// Whether loading it again would give the same.
    pub fn is_current(&self, home: &Home, env: &Env) -> bool {
        let mut checkout = self.inputs.checkout.iter();
        self.inputs.user_files == user_files(home, env)
            && checkout.all(|(root, identity)| Grant::new(root, Vec::new()).identity == *identity)
            && self.inputs.contents.iter().all(|(path, known)| Content::of(path) == *known)
    }
}

/// In the order in which they are laid over one another. Our own comes last.
fn user_files(home: &Home, env: &Env) -> Vec<Utf8PathBuf> {
    let user_home = home::user_home(env);
    let grok_home = env.get("GROK_HOME").map(Utf8PathBuf::from);
    let grok_home = grok_home.or_else(|| Some(user_home?.join(".grok")));

    let files = [
        user_home.map(|folder| folder.join(".lsp.json")),
        user_home.map(|folder| folder.join(".claude/.lsp.json")),
        grok_home.map(|folder| folder.join("lsp.json")),
        // No workspace opens with a home whose path is not UTF-8.
        disk::utf8(home.config_file()).ok(),
    ];
    files.into_iter().flatten().collect()
}

impl<'a> Loader<'a> {
    fn new(home: &Home, root: &'a Utf8Path, env: &'a Env) -> Loader<'a> {
        let user_files = user_files(home, env);

        let mut queue = VecDeque::new();
        for path in user_files.iter().cloned() {
            queue.push_back(ConfigFile { path, origin: Origin::User, is_from_checkout: false });
        }
        for path in PROJECT_FILES.map(|name| root.join(name)) {
            // In the home folder, the user's files have the names of a project's.
            if !user_files.contains(&path) {
                queue.push_back(ConfigFile {
                    path,
                    origin: Origin::Project,
                    is_from_checkout: true,
                });
            }
        }

        Loader {
            root,
            env,
            queue,
            grants: Vec::new(),
            settings: Fields::new().into(),
            layers: Vec::new(),
            project_servers: Vec::new(),
            mistakes: Vec::new(),
            inputs: Inputs { user_files, ..Inputs::default() },
        }
    }

    fn read_bytes(&mut self, path: &Path) -> Vec<u8> {
        let content = Content::of(path);
        self.inputs.contents.push((path.to_owned(), content.clone()));
        match content {
            Content::Bytes(bytes) => bytes,
            Content::Absent => Vec::new(),
            Content::Unreadable(why) => {
                self.mistakes.push(format!("{}: {why}; the file is skipped", path.display()));
                Vec::new()
            }
        }
    }

    fn read_trust(&mut self, home: &Home) {
        let present = Grant::new(self.root, Vec::new());
        self.inputs.checkout = Some((self.root.to_owned(), present.identity.clone()));

        match TrustList::parse(self.read_bytes(&TrustList::path(home))) {
            Ok(list) => self.grants = list.into_grants_for(&present, home),
            Err(mistake) => {
                self.mistakes.push(format!("{mistake} (in {})", home.state().display()))
            }
        }
    }

    fn read_file(&mut self, file: &ConfigFile) {
        let bytes = self.read_bytes(file.path.as_std_path());
        let document = Document::parse(&file.path, bytes, file.origin);
        self.mistakes.extend(document.mistakes);

        let plugins = document.settings.get("plugins").and_then(Value::as_array);
        for plugin in plugins.into_iter().flatten().filter_map(Value::as_str) {
            self.queue_plugin(plugin, file);
        }

        layers::merge(&mut self.settings, document.settings.into());
        for (name, fields) in document.servers {
            self.add_server(name, fields.into(), file);
        }
    }

    fn queue_plugin(&mut self, folder: &str, named_in: &ConfigFile) {
        let path = self.resolve(folder, &named_in.path).join(".lsp.json");
        if !path.exists() {
            self.mistakes.push(format!("{}: `plugins`: there is no {path}", named_in.path));
        }

        let is_from_checkout =
            named_in.is_from_checkout || path.starts_with(checkout::checkout_of(self.root));
        self.queue.push_back(ConfigFile { path, origin: Origin::Plugin, is_from_checkout });
    }

    fn add_server(&mut self, name: String, fields: Value, file: &ConfigFile) {
        let mut awaits_trust = false;
        if file.is_from_checkout {
            let server = ProjectServer {
                file: disk::printed_path(&file.path, self.root).into_owned(),
                name: name.clone(),
                fields: fields.clone(),
            };
            awaits_trust = !self.grants.iter().any(|grant| grant.servers.contains(&server));
            self.project_servers.push(server);
        }

        let plugin = file.path.parent().filter(|_| file.origin == Origin::Plugin);
        let plugin = plugin.map(Utf8Path::to_owned);
        self.layers.push(Layer { name, fields, origin: file.origin, plugin, awaits_trust });
    }

    /// A path in a setting starts at `~/`, or at the folder of the file that names it.
    fn resolve(&self, path: &str, named_in: &Utf8Path) -> Utf8PathBuf {
        let folder = named_in.parent().unwrap_or(self.root);
        let path = folder.join(home::expand_tilde(path, self.env));
        disk::real_path(&path).unwrap_or(path)
    }

    fn finish(mut self) -> Config {
        let settings = Settings::deserialize(&self.settings).unwrap_or_else(|error| {
            self.mistakes.push(format!("the settings are skipped: {error}"));
            Settings::default()
        });
        let own_file = self.inputs.user_files.last().map_or(self.root, Utf8PathBuf::as_path);
        let allowed_roots =
            settings.allowed_roots.iter().map(|path| self.resolve(path, own_file)).collect();

        let mut further_roots = Vec::new();
        for folders in &settings.workspaces {
            let folders: Vec<_> = folders.iter().map(|path| self.resolve(path, own_file)).collect();
            if folders.iter().any(|folder| folder == self.root) {
                further_roots.extend(folders);
            }
        }

        let trusted = !self.grants.is_empty();
        let waiting = self.layers.iter().filter(|layer| layer.awaits_trust);
        let unapproved = waiting.map(|layer| layer.name.clone()).collect();
        let servers = layers::merge_servers(self.layers, trusted, &mut self.mistakes);
        for name in &settings.prefer {
            if servers.iter().all(|server| server.name != *name) {
                self.mistakes.push(format!("`prefer`: there is no server named `{name}`"));
            }
        }

        Config {
            settings,
            routes: Routes::new(&servers),
            servers,
            trusted,
            allowed_roots,
            further_roots,
            project_servers: self.project_servers,
            unapproved,
            mistakes: self.mistakes,
            inputs: self.inputs,
        }
    }
}
