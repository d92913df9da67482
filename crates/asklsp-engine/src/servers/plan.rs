//! Turns a row into the exact process to start, or into the reason why there is none.

use std::{
    collections::HashMap,
    hash::{DefaultHasher, Hash, Hasher},
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use asklsp_client::{Spec, Transport, process::Launch};
use parking_lot::Mutex;

use super::{environment, locate, safety, template::Variables};
use crate::{
    Home,
    bridge::utf8,
    config::{self, Config, Env, Origin, Row, Variable, Wire},
    files::{self, Files, Stamp},
    home,
};

const PROBE_TIMEOUT: Duration = Duration::from_secs(10);
const STARTUP_TIMEOUT_MS: u64 = 15_000;
const REQUEST_TIMEOUT_MS: u64 = 30_000;
const SHUTDOWN_TIMEOUT_MS: u64 = 5000;

pub(crate) struct Plan {
    pub row: Arc<Row>,
    pub root: PathBuf,
    pub spec: Spec,
    /// The process, or for a socket only its surroundings.
    pub launch: Launch,
    /// The server's own writable folder.
    pub data: PathBuf,
    /// The row's checker, if its program is there.
    pub checker: Option<Launch>,
    /// What it has to do without, each with its remedy.
    pub handicaps: Vec<String>,
    /// A running server whose plan had another fingerprint is replaced.
    pub fingerprint: u64,
}

#[derive(Debug, Clone)]
pub(crate) enum Obstacle {
    Absent,
    /// It is there, but does not work.
    Broken(String),
    NeedsTrust(String),
}

/// What short commands printed, by program, its stamp and its arguments.
#[derive(Default)]
pub(crate) struct Probes(Mutex<HashMap<Probed, Result<String, String>>>);
type Probed = (PathBuf, Option<Stamp>, Vec<String>);

impl Probes {
    pub fn forget(&self) {
        self.0.lock().clear();
    }

    pub fn forget_failures(&self) {
        self.0.lock().retain(|_, output| output.is_ok());
    }

    async fn output(&self, launch: Launch) -> Result<String, String> {
        let key = (
            PathBuf::from(&launch.program),
            Stamp::at(launch.program.as_std_path()),
            launch.args.clone(),
        );
        if let Some(known) = self.0.lock().get(&key) {
            return known.clone();
        }
        let output = match tokio::time::timeout(PROBE_TIMEOUT, launch.output()).await {
            Ok(Ok(output)) if output.success => Ok(output.stdout.trim().to_owned()),
            Ok(Ok(output)) => Err(output.stderr),
            Ok(Err(error)) => Err(error.to_string()),
            Err(_) => return Err("it did not answer".into()),
        };
        self.0.lock().insert(key, output.clone());
        output
    }
}

pub(crate) struct Planner<'a> {
    pub home: &'a Home,
    pub config: &'a Config,
    pub env: &'a Env,
    pub probes: &'a Probes,
    /// The tree to serve: the workspace, or an export of it.
    pub files: &'a Files,
    pub workspace: &'a Path,
    /// The whole work tree that holds the workspace.
    pub checkout: &'a Path,
}

impl Planner<'_> {
    pub async fn plan(&self, row: &Arc<Row>, root: &Path) -> Result<Plan, Obstacle> {
        let trusted = self.config.trusted;
        if row.unapproved {
            let message = format!("{} is new or changed in this checkout's own config", row.name);
            return Err(Obstacle::NeedsTrust(message));
        }
        let bases: Vec<_> = locate::up_to(root, &self.files.root).collect();
        let env = match trusted {
            true => self.env.clone(),
            false => environment::without_checkout(self.env, self.checkout),
        };
        let installed = crate::setup::installed_folder(self.home, &row.name);
        let search_path = environment::search_path(
            &env,
            if trusted { &bases } else { &[] },
            installed.as_deref(),
        );
        let cache = self.home.cache_of(self.workspace);
        let data = cache.join(home::key(root.join(&row.name)));
        // The same for the workspace and for an export of it.
        let build = cache.join(format!("build-{}", home::key(self.files.name_of(root))));
        let mut variables = self.variables(row, root, &env, &build, &data);
        let mut launch = Launch {
            program: Default::default(),
            args: Vec::new(),
            env,
            // A launcher reads the folder that it starts in for a toolchain to run.
            cwd: utf8(root.ancestors().last().unwrap_or(root)),
            read_only: vec![utf8(self.checkout), utf8(&self.files.root)],
            // A checkout's compiler flags can name any file as an output.
            confined: !trusted && row.origin == Origin::BuiltIn,
            writable: vec![utf8(&data), utf8(self.home.cache().join("shared")), utf8(build)],
        };
        launch.read_only.extend(crate::git::repository_of(self.checkout).into_iter().map(utf8));
        let is_socket = row.transport == Wire::Socket && is_address(&row.command);
        if !is_socket {
            launch.program = utf8(self.program(row, &search_path, &mut variables, &launch).await?);
        }
        if let Some(why) =
            (!trusted).then(|| safety::objection(row, root, self.files, self.checkout)).flatten()
        {
            return Err(Obstacle::NeedsTrust(why));
        }
        for (name, variable) in &row.variables {
            let value = match variable {
                Variable::Paths(patterns) => {
                    patterns.iter().find_map(|it| variables.paths(it, &bases).into_iter().next())
                }
                Variable::Output { run } => self.run(run, &search_path, &launch).await,
            };
            let usable = |path: &PathBuf| {
                trusted
                    || !row.needs.contains_key(name)
                    || !environment::is_inside(path, self.checkout)
            };
            variables.set(name, value.filter(usable));
        }
        if let Some((_, remedy)) = row.needs.iter().find(|(name, _)| !variables.is_set(name)) {
            return Err(Obstacle::Broken(remedy.clone()));
        }

        launch.args = variables.fill_all(&row.args);
        if trusted {
            launch.cwd = utf8(root);
        }
        let temporary = data.join("tmp").to_string_lossy().into_owned();
        launch.env.extend(["TMPDIR", "TEMP", "TMP"].map(|key| (key.into(), temporary.clone())));
        launch.env.extend(variables.fill_values(&row.env));

        let checker = row.checker.as_ref().and_then(|checker| {
            let program = environment::programs(&checker.command, &search_path, root).next()?;
            let mut env = launch.env.clone();
            env.extend(variables.fill_values(&checker.env));
            Some(Launch {
                program: utf8(program),
                args: checker.args.clone(),
                env,
                ..launch.clone()
            })
        });

        let mut hasher = DefaultHasher::new();
        (row.digest, trusted, &launch.program, Stamp::at(launch.program.as_std_path()))
            .hash(&mut hasher);
        row.reads_env.iter().for_each(|key| launch.env.get(key).hash(&mut hasher));
        variables.values().for_each(|value| value.hash(&mut hasher));
        for path in row.restart_on.iter().flat_map(|pattern| variables.paths(pattern, &bases)) {
            (Stamp::at(&path), path).hash(&mut hasher);
        }
        let milliseconds =
            |limit: Option<u64>, usual| Duration::from_millis(limit.unwrap_or(usual));
        let spec = Spec {
            transport: match is_socket {
                true => Transport::Socket(row.command.clone()),
                false => Transport::Stdio(launch.clone()),
            },
            root: utf8(root),
            initialization_options: variables.fill_json(&row.initialization_options).into(),
            settings: variables.fill_json(&row.settings).into(),
            solution: row.workspace_open.solution.as_ref().map(|path| utf8(root.join(path))),
            projects: row
                .workspace_open
                .projects
                .iter()
                .map(|path| utf8(root.join(path)))
                .collect(),
            readiness: row.readiness.clone(),
            diagnostics_mode: row.final_word.clone(),
            fatal_logs: row.fatal_logs.clone(),
            startup_timeout: milliseconds(row.startup_timeout, STARTUP_TIMEOUT_MS),
            request_timeout: milliseconds(row.request_timeout, REQUEST_TIMEOUT_MS),
            shutdown_timeout: milliseconds(row.shutdown_timeout, SHUTDOWN_TIMEOUT_MS),
        };
        let (row, root, fingerprint) = (row.clone(), root.to_owned(), hasher.finish());
        let wanting = row.wants.iter().filter(|(name, _)| !variables.is_set(name)).map(|it| it.1);
        let handicaps = wanting.chain(&row.without_trust).cloned().collect();
        Ok(Plan { row, root, spec, launch, data, checker, handicaps, fingerprint })
    }

    fn variables(&self, row: &Row, root: &Path, env: &Env, build: &Path, data: &Path) -> Variables {
        let mut variables = Variables::default();
        variables.set("root", Some(root));
        variables.set("data", Some(data));
        variables.set("build", Some(build));
        variables.set("root_uri", Some(asklsp_text::uri::from_path(&utf8(root))));
        variables.set("shared", Some(self.home.cache().join("shared")));
        variables.set("CLAUDE_PROJECT_DIR", Some(&self.files.root));
        variables.set("CLAUDE_PLUGIN_DATA", Some(data));
        variables.set("CLAUDE_PLUGIN_ROOT", Some(row.plugin.as_ref().unwrap_or(&self.files.root)));
        if row.variables.contains_key("venv") {
            variables.set("VIRTUAL_ENV", env.get("VIRTUAL_ENV"));
        }
        variables
    }

    /// The first program of the row's that is there, may be run, and passes its probe.
    async fn program(
        &self,
        row: &Row,
        search_path: &[PathBuf],
        variables: &mut Variables,
        surroundings: &Launch,
    ) -> Result<PathBuf, Obstacle> {
        let mut obstacle = Obstacle::Absent;
        let commands = std::iter::once(&row.command).chain(&row.other_commands);
        for command in commands.filter_map(|it| variables.fill(it)).collect::<Vec<_>>() {
            let command = match command.strip_prefix("~/").zip(config::home_folder(self.env)) {
                Some((below, home)) => home.join(below).to_string_lossy().into_owned(),
                None => command,
            };
            let found: Vec<_> =
                environment::programs(&command, search_path, self.workspace).collect();
            for program in found {
                let is_ours = program.starts_with(self.home.servers());
                if !self.config.trusted
                    && !is_ours
                    && environment::is_inside(&program, self.checkout)
                {
                    obstacle = self.supplied(&program);
                    continue;
                }
                let real = dunce::canonicalize(&program).unwrap_or_else(|_| program.clone());
                variables.set("program", real.parent());
                let native = row.native.iter().find_map(|it| variables.paths(it, &[]).pop());
                let program = native.unwrap_or(program);
                let Some(probe) = &row.probe else { return Ok(program) };
                let (args, shown) = (probe.args.clone(), program.display());
                let launch = Launch { program: utf8(&program), args, ..surroundings.clone() };
                match self.probes.output(launch).await {
                    Ok(output) if output.contains(&probe.prints) => return Ok(program),
                    Ok(_) => {}
                    Err(stderr) => obstacle = Obstacle::Broken(format!("{shown} fails: {stderr}")),
                }
            }
        }
        if let (Obstacle::Absent, false) = (&obstacle, self.config.trusted) {
            let whole_path = environment::search_path(self.env, &[self.workspace], None);
            let mut found = environment::programs(&row.command, &whole_path, self.workspace);
            if let Some(program) = found.find(|it| it.starts_with(self.checkout)) {
                obstacle = self.supplied(&program);
            }
        }
        Err(obstacle)
    }

    fn supplied(&self, program: &Path) -> Obstacle {
        Obstacle::NeedsTrust(format!(
            "{} is inside this checkout",
            files::display(program, self.workspace)
        ))
    }

    async fn run(&self, command: &[String], path: &[PathBuf], like: &Launch) -> Option<PathBuf> {
        let (name, args) = command.split_first()?;
        let program = environment::programs(name, path, like.cwd.as_std_path()).next()?;
        let launch = Launch { program: utf8(program), args: args.into(), ..like.clone() };
        self.probes.output(launch).await.ok().map(PathBuf::from)
    }
}

impl Plan {
    /// Makes the server's folders, and brings its copies of the workspace's files up to date.
    pub fn prepare(&self) -> std::io::Result<()> {
        for folder in self.launch.writable.iter().chain([&utf8(self.data.join("tmp"))]) {
            home::create_private_folder(folder.as_std_path())?;
        }
        for (name, content) in &self.row.files {
            home::replace(&self.data.join(name), content.as_bytes())?;
        }
        for name in &self.row.copies {
            let (original, copy) = (self.root.join(name), self.data.join(name));
            if original.is_file() {
                home::replace(&copy, &std::fs::read(original)?)?;
            }
        }
        Ok(())
    }
}

/// Claude Code accepts `"transport": "socket"` beside a program, and then runs it on stdio.
fn is_address(command: &str) -> bool {
    command.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok())
}
