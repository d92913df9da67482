//! The configuration in force: every file that has a say, read and layered.

mod catalog;
mod document;
mod row;
mod settings;

use std::{
    collections::{BTreeMap, HashMap},
    io::ErrorKind,
    path::{Path, PathBuf},
    sync::Arc,
};

use serde::Deserialize;
use serde_json::Value;

use self::{catalog::Layer, document::Document};
pub(crate) use self::{
    catalog::built_in,
    row::{Knows, Origin, Row, Variable, Wire, fits, suffixes},
    settings::Settings,
};
use crate::{
    Home,
    files::{self, File},
    git,
    trust::{ProjectServer, TrustList},
};

pub(crate) type Env = BTreeMap<String, String>;

const PROJECT_FILES: [&str; 3] = [".lsp.json", ".grok/lsp.json", ".asklsp.toml"];

pub(crate) struct Config {
    pub settings: Settings,
    pub rows: Vec<Arc<Row>>,
    pub trusted: bool,
    pub allowed_roots: Vec<PathBuf>,
    /// What the checkout's own files would run.
    pub project_servers: Vec<ProjectServer>,
    /// The names of those that wait for trust.
    pub unapproved: Vec<String>,
    pub mistakes: Vec<String>,
    /// Rows by extension or file name.
    routes: HashMap<String, Vec<usize>>,
    manifests: globset::GlobSet,
    user_files: Vec<PathBuf>,
    inputs: Vec<(PathBuf, Content)>,
}

/// A file's bytes; `Err(None)` if there is no such file.
type Content = Result<Vec<u8>, Option<String>>;

fn content(path: &Path) -> Content {
    files::read_small(path).map_err(|error| match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => None,
        _ => Some(error.to_string()),
    })
}

pub(crate) fn home_folder(env: &Env) -> Option<&Path> {
    env.get("HOME").or_else(|| env.get("USERPROFILE")).map(Path::new)
}

fn user_files(home: &Home, env: &Env) -> Vec<PathBuf> {
    let in_home = |path| home_folder(env).map(|folder| folder.join(path));
    let grok = env.get("GROK_HOME").map(PathBuf::from).or_else(|| in_home(".grok"));
    let others =
        [in_home(".lsp.json"), in_home(".claude/.lsp.json"), grok.map(|it| it.join("lsp.json"))];
    others.into_iter().flatten().chain([home.config_file()]).collect()
}

#[derive(Default)]
struct Loader {
    inputs: Vec<(PathBuf, Content)>,
    mistakes: Vec<String>,
}

impl Loader {
    fn bytes(&mut self, path: &Path) -> Vec<u8> {
        let content = content(path);
        if let Err(Some(error)) = &content {
            self.mistakes.push(format!("{}: {error}; the file is skipped", path.display()));
        }
        self.inputs.push((path.to_owned(), content.clone()));
        content.unwrap_or_default()
    }

    fn document(&mut self, path: &Path, is_projects: bool) -> Document {
        let mut document = Document::read(path, &self.bytes(path), is_projects);
        self.mistakes.append(&mut document.mistakes);
        document
    }
}

impl Config {
    pub fn load(home: &Home, root: &Path, env: &Env) -> Config {
        let mut loader = Loader::default();
        let trust = TrustList::parse(&loader.bytes(&TrustList::path(home)));
        let trust = trust.map_err(|error| loader.mistakes.push(error)).unwrap_or_default();
        let (checkout, grants) = (git::work_tree_of(root).unwrap_or(root), trust.grants_for(root));
        let expand = |path: &str, base: &Path| {
            let below_home = path.strip_prefix("~/").zip(home_folder(env));
            let path = below_home.map_or_else(|| base.join(path), |(it, home)| home.join(it));
            dunce::canonicalize(&path).unwrap_or(path)
        };
        let user_files = user_files(home, env);
        let project_files = PROJECT_FILES.map(|name| root.join(name));
        let own = user_files.iter().map(|path| (path.clone(), Origin::User));
        let projects = project_files.into_iter().filter(|path| !user_files.contains(path));
        let mut queue: Vec<_> = own.chain(projects.map(|it| (it, Origin::Project))).collect();
        let mut supplied_plugins = Vec::new();

        let (mut settings, mut layers, mut project_servers) = (Value::Null, Vec::new(), Vec::new());
        let mut next = 0;
        while let Some((path, origin)) = queue.get(next).cloned() {
            next += 1;
            let document = loader.document(&path, origin == Origin::Project);
            let folder = path.parent().unwrap_or(root);
            let plugins = document.settings.get("plugins").and_then(Value::as_array);
            for plugin in plugins.into_iter().flatten().filter_map(Value::as_str) {
                let file = expand(plugin, folder).join(".lsp.json");
                if !file.exists() {
                    let (path, file) = (path.display(), file.display());
                    loader.mistakes.push(format!("{path}: `plugins`: there is no {file}"));
                }
                if origin == Origin::Project || file.starts_with(checkout) {
                    supplied_plugins.push(file.clone());
                }
                queue.push((file, Origin::Plugin));
            }
            catalog::merge(&mut settings, document.settings.into());
            let supplied = origin == Origin::Project || supplied_plugins.contains(&path);
            for (name, fields) in document.servers {
                let mut approved = true;
                if supplied {
                    let (file, fields) = (files::display(&path, root), fields.clone().into());
                    let server = ProjectServer { file, name: name.clone(), fields };
                    approved = grants.iter().any(|grant| grant.servers.contains(&server));
                    project_servers.push(server);
                }
                let plugin = (origin == Origin::Plugin).then(|| folder.to_owned());
                layers.push(Layer { name, fields, origin, plugin, approved });
            }
        }

        let settings = Settings::deserialize(settings).unwrap_or_default();
        let trusted = !grants.is_empty();
        let unapproved =
            layers.iter().filter(|it| !it.approved).map(|it| it.name.clone()).collect();
        let rows = catalog::rows(layers, trusted, &mut loader.mistakes);
        for name in settings.prefer.iter().filter(|name| rows.iter().all(|it| it.name != **name)) {
            loader.mistakes.push(format!("`prefer`: there is no server named `{name}`"));
        }
        let mut routes = HashMap::<_, Vec<_>>::new();
        for (index, row) in rows.iter().enumerate() {
            for key in row.extensions.keys().chain(row.filenames.keys()) {
                routes.entry(key.clone()).or_default().push(index);
            }
        }
        let manifests = rows.iter().filter(|row| !row.auxiliary).flat_map(|row| row.manifests());
        let manifests = globset::GlobSet::new(manifests.flat_map(|it| globset::Glob::new(it)))
            .unwrap_or_default();
        let config_file = home.config_file();
        let base = config_file.parent().unwrap_or(root);
        let allowed_roots = settings.allowed_roots.iter().map(|path| expand(path, base)).collect();
        let Loader { inputs, mistakes } = loader;
        Config {
            settings,
            rows,
            trusted,
            allowed_roots,
            project_servers,
            unapproved,
            mistakes,
            routes,
            manifests,
            user_files,
            inputs,
        }
    }

    /// Whether loading it again would give the same.
    pub fn is_current(&self, home: &Home, env: &Env) -> bool {
        self.user_files == user_files(home, env)
            && self.inputs.iter().all(|(path, known)| content(path) == *known)
    }

    /// The servers that take files of this name, in the order in which they are tried.
    pub fn rows_for<'a>(&'a self, file_name: &str) -> impl Iterator<Item = &'a Arc<Row>> + use<'a> {
        let mut keys = std::iter::once(file_name).chain(suffixes(file_name));
        let indices = keys.find_map(|key| self.routes.get(key));
        indices.into_iter().flatten().map(|&index| &self.rows[index])
    }

    /// The group of languages whose files can refer to this one; `None` for no language.
    pub fn family(&self, file: &File) -> Option<&str> {
        let by_row = || {
            let mut rows = self.rows_for(file.file_name());
            rows.find(|row| !row.diagnostics_only).map(|row| row.language())
        };
        file.grammar.map(|grammar| grammar.family()).or_else(by_row)
    }

    /// Whether a change to a file can break code: it is code, says how code is compiled, or
    /// is JSON, which can be imported.
    pub fn bears_on_code(&self, name: &str) -> bool {
        let file_name = name.rsplit('/').next().unwrap_or(name);
        self.is_code(file_name) || file_name.ends_with(".json") || self.is_manifest(file_name)
    }

    pub fn is_manifest(&self, file_name: &str) -> bool {
        self.manifests.is_match(file_name)
    }

    /// Whether a file is in a programming language, rather than data or a document.
    pub fn is_code(&self, file_name: &str) -> bool {
        self.rows_for(file_name).any(|row| !row.auxiliary)
    }
}
