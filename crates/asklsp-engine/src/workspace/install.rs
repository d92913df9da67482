//! Installs pinned servers into our own folder, with each ecosystem's own installer.

use std::{
    collections::HashSet,
    fs, io,
    process::{Command, Stdio},
    sync::Arc,
};

use camino::{Utf8Path, Utf8PathBuf};
use tokio::time::Instant;

use super::{
    Workspace,
    doctor::{LanguageInUse, languages_in_use},
    session::Session,
    state::State,
};
use crate::{
    api::{Caller, Env},
    config::{ServerConfig, built_in_servers},
    servers::{
        Semantics,
        environment::{self, INSTALLED_MARK, SearchPath},
    },
    storage::disk,
};

impl Workspace {
    /// Installs the servers or languages that are named; with none, what the workspace
    /// lacks. The installers' output goes to stderr. Gives a line for each, or what failed.
    pub async fn install(&self, names: &[String], caller: &Caller) -> Vec<Result<String, String>> {
        let names = names.to_vec();
        let caller = caller.clone();
        self.0.run(async move |state| install_all(state, &names, &caller).await).await
    }
}

async fn install_all(
    state: &State,
    names: &[String],
    caller: &Caller,
) -> Vec<Result<String, String>> {
    let config = state.config(caller);
    let session = Session::new(state, &config, caller, Instant::now() + config.settings.timeout);
    let catalog = Catalog {
        session: &session,
        built_in: built_in_servers(),
        in_use: languages_in_use(state, &config).await,
    };

    let mut outcomes = Vec::new();
    let mut servers = if names.is_empty() { catalog.lacking().await } else { Vec::new() };
    for name in names {
        match catalog.named(name) {
            Some(server) => servers.push(server),
            None => {
                outcomes.push(Err(format!("`{name}` is no language or server that asklsp knows")))
            }
        }
    }

    let needed: Vec<_> = servers.iter().flat_map(|server| server.install.with.clone()).collect();
    servers.extend(needed.iter().filter_map(|name| catalog.server(name)));
    let mut seen = HashSet::new();
    servers.retain(|server| seen.insert(server.name.clone()));

    let env = if config.trusted {
        Env::clone(&caller.env)
    } else {
        environment::without_checkout(&caller.env, &state.checkout)
    };
    for server in servers {
        let name = &server.name;
        if server.install.is_automatic() {
            let installed = install(&server, &state.folders.servers, &env);
            outcomes.push(installed.map_err(|why| format!("{name} was not installed: {why}")));
        } else {
            let advice = format!("{name} cannot be installed for you; {}", server.how_to_install());
            outcomes.push(if names.is_empty() { Ok(advice) } else { Err(advice) });
        }
    }
    outcomes
}

/// Only built-in servers can be installed, so that a checkout has no say in what is fetched.
struct Catalog<'a> {
    session: &'a Session<'a>,
    built_in: Vec<Arc<ServerConfig>>,
    in_use: Vec<LanguageInUse>,
}

impl Catalog<'_> {
    fn server(&self, name: &str) -> Option<Arc<ServerConfig>> {
        self.built_in.iter().find(|server| server.name == name).cloned()
    }

    /// A server's name, or a language, for which the workspace's own choice comes first.
    fn named(&self, name: &str) -> Option<Arc<ServerConfig>> {
        let chosen_here = self.in_use.iter().filter_map(|language| self.best_for(language));
        let mut candidates = chosen_here.chain(self.built_in.iter().cloned());
        self.server(name).or_else(|| {
            candidates.find(|server| {
                server.about.languages.iter().any(|own| own.eq_ignore_ascii_case(name))
            })
        })
    }

    /// A server for each language in use that has none.
    async fn lacking(&self) -> Vec<Arc<ServerConfig>> {
        let mut servers = Vec::new();
        for language in &self.in_use {
            if self.session.servers.project_of(&language.sample).await.is_err() {
                servers.extend(self.best_for(language));
            }
        }
        servers
    }

    fn best_for(&self, language: &LanguageInUse) -> Option<Arc<ServerConfig>> {
        let candidates = self.session.servers.candidates(&language.sample);
        let navigators = candidates.iter().filter(|candidate| !candidate.is_linter());
        let built_in =
            navigators.filter_map(|candidate| self.server(&candidate.project.config.name));
        built_in.min_by_key(|server| !server.install.is_automatic())
    }
}

fn install(server: &ServerConfig, servers: &Utf8Path, env: &Env) -> io::Result<String> {
    let name = &server.name;
    let folder = servers.join(name);
    let mark = folder.join(INSTALLED_MARK);
    let packages = server.install.packages();
    let pins = packages.join(" ");

    let _lock = disk::lock(servers.join(format!("{name}.lock")))?;
    // rustup keeps its components in the toolchain, which may have changed since.
    if server.install.rustup.is_empty()
        && fs::read_to_string(&mark).is_ok_and(|known| known == pins)
    {
        return Ok(format!("{name} is installed already ({pins})"));
    }

    disk::remove(&mark)?;
    disk::remove(&folder)?;
    fs::create_dir_all(&folder)?;
    eprintln!("Installing {pins}");
    if let Err(error) = (Installer { env, folder: &folder, packages: &packages }).install(server) {
        // Without its mark, whatever is left is never used.
        _ = disk::remove(&folder);
        return Err(error);
    }

    disk::replace(mark, pins.as_bytes())?;
    Ok(format!("{name} is installed ({pins})"))
}

struct Installer<'a> {
    env: &'a Env,
    folder: &'a Utf8Path,
    packages: &'a [String],
}

impl Installer<'_> {
    fn install(&self, server: &ServerConfig) -> io::Result<()> {
        let recipe = &server.install;
        if !recipe.npm.is_empty() {
            self.add_packages(
                "npm",
                &["install", "--no-audit", "--no-fund", "--prefix", self.folder.as_str()],
            )
        } else if !recipe.pip.is_empty() {
            self.install_python_packages()
        } else if recipe.go.is_some() {
            self.add_packages("go", &["install"])
        } else {
            self.add_packages("rustup", &["component", "add"])
        }
    }

    fn install_python_packages(&self) -> io::Result<()> {
        let folder = self.folder.as_str();
        if self.find("uv").is_some() {
            self.run("uv", &["venv", "--allow-existing", folder])?;
            return self.add_packages("uv", &["pip", "install", "--python", folder]);
        }

        let python = ["python3", "python"].into_iter().find(|name| self.find(name).is_some());
        let python =
            python.ok_or_else(|| io::Error::other("it needs python3 or python or uv on PATH"))?;
        self.run(python, &["-m", "venv", folder])?;

        let own_python = if cfg!(windows) { "./Scripts/python.exe" } else { "./bin/python" };
        self.add_packages(own_python, &["-m", "pip", "install", "--disable-pip-version-check"])
    }

    fn find(&self, name: &str) -> Option<Utf8PathBuf> {
        SearchPath::of(self.env).find(name, self.folder).next()
    }

    fn add_packages(&self, name: &str, args: &[&str]) -> io::Result<()> {
        let packages = self.packages.iter().map(String::as_str);
        self.run(name, &args.iter().copied().chain(packages).collect::<Vec<_>>())
    }

    fn run(&self, name: &str, args: &[&str]) -> io::Result<()> {
        let program =
            self.find(name).ok_or_else(|| io::Error::other(format!("it needs {name} on PATH")))?;

        let mut command = Command::new(&program);
        command.args(args).current_dir(self.folder);
        command.env_clear().envs(self.env).env("GOBIN", self.folder.join("bin"));
        command.stdin(Stdio::null()).stdout(io::stderr());

        match command.status() {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(io::Error::other(format!("{name} failed ({status})"))),
            Err(error) => Err(io::Error::other(format!("cannot run {program}: {error}"))),
        }
    }
}
