//! One server, as data. `docs/configuration.md` describes the fields for users.

use std::{collections::BTreeMap, path::PathBuf};

use asklsp_client::{DiagnosticsMode, Readiness};
use serde::Deserialize;
use serde_json::Value;

/// Who described a server. Later ones are tried first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Origin {
    Plugin,
    #[default]
    BuiltIn,
    User,
    Project,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Row {
    #[serde(skip)]
    pub name: String,
    #[serde(skip)]
    pub origin: Origin,
    /// The folder of the plugin that described it.
    #[serde(skip)]
    pub plugin: Option<PathBuf>,
    /// Changes whenever any field does.
    #[serde(skip)]
    pub digest: u64,
    /// Set for a project's server that waits for `asklsp trust`.
    #[serde(skip)]
    pub unapproved: bool,

    pub languages: Vec<String>,
    pub docs: String,
    pub tested: bool,
    pub install: Install,
    pub enabled: Option<bool>,
    /// For data and documents, whose lack of a server leaves no code unchecked.
    pub auxiliary: bool,

    pub command: String,
    /// Other names of the same program.
    pub other_commands: Vec<String>,
    /// Patterns for the real program behind a launcher script.
    pub native: Vec<String>,
    pub probe: Option<Probe>,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// The caller's variables that change its answers, so that it is restarted when they do.
    pub reads_env: Vec<String>,
    pub transport: Wire,
    pub initialization_options: Value,
    pub settings: Value,
    /// Values for `{name}` in the fields above. Whatever names an unset one is left out.
    pub variables: BTreeMap<String, Variable>,
    /// The variables that it cannot do without, each with the remedy.
    pub needs: BTreeMap<String, String>,
    /// The variables that it does worse without, each with the remedy.
    pub wants: BTreeMap<String, String>,
    /// Files that it may rewrite, and so gets a copy of in `{data}`.
    pub copies: Vec<String>,
    /// Files to write in `{data}` before it starts, by name.
    pub files: BTreeMap<String, String>,

    pub extensions: BTreeMap<String, String>,
    pub filenames: BTreeMap<String, String>,
    /// The suffixes of files that only declare what a file of the same stem defines.
    pub stubs: Vec<String>,
    /// Decorators by which a function is passed to parameters of its name.
    pub injectors: Vec<String>,
    /// Other families of languages whose symbols its files can use.
    pub refers_to: Vec<String>,
    pub workspace_folder: Option<String>,
    pub workspace_open: WorkspaceOpen,
    /// The nearest folder that holds one of these is a root.
    pub root_markers: Vec<String>,
    /// Unless one at or above it holds one of these, with text that matches the pattern.
    pub workspace_markers: BTreeMap<String, String>,
    /// The project picks this server by having such a file.
    pub chosen_by: BTreeMap<String, String>,
    /// Further files that decide how the code is compiled.
    pub manifests: Vec<String>,
    /// It is restarted when one of these files or folders changes.
    pub restart_on: Vec<String>,

    pub startup_timeout: Option<u64>,
    pub request_timeout: Option<u64>,
    pub shutdown_timeout: Option<u64>,
    pub restart_on_crash: Option<bool>,
    pub max_restarts: Option<u32>,
    pub readiness: Readiness,
    pub fatal_logs: Vec<String>,
    pub knows: Knows,
    /// Whether telling it that a file changed is enough, with no need to open the file.
    pub rereads_files: bool,
    /// Whether it takes a file with a time of modification that it has seen to be unchanged.
    pub trusts_mtime: bool,
    /// The extensions of files that are pasted into others, and so may repeat a declaration.
    pub headers: Vec<String>,

    pub diagnostics: Option<bool>,
    /// Adds diagnostics beside the language's own server, and is asked nothing else.
    pub diagnostics_only: bool,
    pub final_word: DiagnosticsMode,
    /// Whether it works out a return type that is not written down.
    pub infers_returns: bool,
    /// Whether a file must import a top-level name of another, or its module, to use it.
    pub imports_names: bool,
    /// The codes of errors after which it sees no more of a file.
    pub blinding_codes: Vec<String>,
    /// Runs in the server's place for diagnostics.
    pub checker: Option<Checker>,
    /// Why its diagnostics are not the whole truth.
    pub diagnostics_lack: Option<String>,

    /// Whether it runs nothing that an untrusted checkout supplies. Unset, only a server
    /// that the user described is taken to be.
    pub safe: Option<bool>,
    /// Files that would make it run something after all, if their text matches the pattern.
    pub unsafe_with: BTreeMap<String, String>,
    /// The same, for files that can only make it write, which a sandbox stops.
    pub unsafe_unconfined: BTreeMap<String, String>,
    /// What it cannot see until the checkout is trusted.
    pub without_trust: Option<String>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Install {
    pub npm: Vec<String>,
    pub pip: Vec<String>,
    pub go: Option<String>,
    pub rustup: Vec<String>,
    pub hint: Option<String>,
}

/// A quick run that tells the right program from a namesake, or from an empty launcher.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Probe {
    pub args: Vec<String>,
    pub prints: String,
}

#[derive(Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Wire {
    #[default]
    Stdio,
    Socket,
}

#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "a list of path patterns, or { run = [command] }")]
pub(crate) enum Variable {
    /// The first path that matches.
    Paths(Vec<String>),
    /// What a command prints.
    Output { run: Vec<String> },
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct WorkspaceOpen {
    pub solution: Option<String>,
    pub projects: Vec<String>,
}

/// Which files a ready server has looked at.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Knows {
    /// All of them.
    Everything,
    /// Those that have to do with a file that is open.
    #[default]
    OpenProjects,
    /// Those that are open. What it recalls of others may be out of date.
    OpenFiles,
}

/// A command that prints Cargo's JSON messages.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Checker {
    pub command: String,
    pub args: Vec<String>,
    pub env: BTreeMap<String, String>,
    /// Added for the workspace, and for an export of an older state.
    pub present_args: Vec<String>,
    pub baseline_args: Vec<String>,
}

impl Row {
    /// The LSP language id, if the server takes files of this name.
    pub fn language_id(&self, file_name: &str) -> Option<&str> {
        let by_suffix = || suffixes(file_name).find_map(|suffix| self.extensions.get(suffix));
        self.filenames.get(file_name).or_else(by_suffix).map(String::as_str)
    }

    /// The name under which its files are searched together, when they have no grammar.
    pub fn language(&self) -> &str {
        self.languages.first().unwrap_or(&self.name)
    }

    pub fn is_header(&self, file_name: &str) -> bool {
        suffixes(file_name).any(|suffix| self.headers.iter().any(|header| header == suffix))
    }

    pub fn manifests(&self) -> impl Iterator<Item = &String> {
        self.manifests.iter().chain(&self.root_markers).chain(self.workspace_markers.keys())
    }

    pub fn is_manifest(&self, file_name: &str) -> bool {
        self.manifests().any(|pattern| fits(pattern, file_name))
    }

    /// How to get it.
    pub fn remedy(&self) -> String {
        match (&self.install.hint, self.install.is_automatic()) {
            (_, true) => format!("run `asklsp install {}`", self.name),
            (Some(hint), _) => format!("install {} ({hint})", self.name),
            _ => format!("put `{}` on PATH", self.command),
        }
    }
}

impl Install {
    pub fn is_automatic(&self) -> bool {
        self.go.is_some() || [&self.npm, &self.pip, &self.rustup].iter().any(|it| !it.is_empty())
    }
}

/// `.d.ts` and then `.ts`.
pub(crate) fn suffixes(file_name: &str) -> impl Iterator<Item = &str> {
    file_name.match_indices('.').map(|(at, _)| &file_name[at..])
}

pub(crate) fn fits(pattern: &str, file_name: &str) -> bool {
    pattern == file_name
        || pattern.contains('*')
            && glob::Pattern::new(pattern).is_ok_and(|it| it.matches(file_name))
}
