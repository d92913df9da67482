//! Which server answers for a file, and why.

use std::{
    collections::HashMap,
    path::{Path, PathBuf},
    sync::Arc,
};

use asklsp_client::Method;

use super::{
    Server, locate,
    plan::{Obstacle, Plan, Planner},
};
use crate::{
    config::{Origin, Row},
    context::Context,
    fault::{Fault, Outcome},
    files::File,
};

/// A server that could take a file.
#[derive(Clone)]
pub(crate) struct Candidate {
    pub row: Arc<Row>,
    pub root: PathBuf,
    pub reason: Reason,
}

/// In order of precedence.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reason {
    /// Its place in `prefer`.
    Preferred(usize),
    Configured,
    /// The project's file that picks it.
    ChosenBy(String),
    Default,
    Plugin,
}

/// By folder, and the names of the rows that take a kind of file.
type Candidates = HashMap<(PathBuf, String), Arc<[Candidate]>>;
/// By a row's digest and name, and a root.
type Plans = HashMap<(u64, String, PathBuf), Result<Arc<Plan>, Obstacle>>;

/// What one query has worked out about servers, so that it does so once.
#[derive(Default)]
pub(crate) struct Choices {
    candidates: parking_lot::Mutex<Candidates>,
    plans: tokio::sync::Mutex<Plans>,
}

impl Context {
    /// The servers that could take a file, the best first.
    pub fn candidates(&self, file: &File) -> Arc<[Candidate]> {
        let workspace = &self.files.root;
        let folder = file.path.parent().filter(|it| it.starts_with(workspace)).unwrap_or(workspace);
        let rows: Vec<_> = self.config.rows_for(file.file_name()).collect();
        let key = (folder.to_owned(), rows.iter().map(|row| row.name.as_str()).collect());
        let mut known = self.choices.candidates.lock();
        let entry = known.entry(key).or_insert_with(|| {
            let mut all: Vec<_> = rows.into_iter().map(|row| self.candidate(row, folder)).collect();
            all.retain(|it| !it.row.diagnostics_only || it.reason < Reason::Default);
            all.sort_by(|a, b| a.reason.cmp(&b.reason));
            all.into()
        });
        entry.clone()
    }

    fn candidate(&self, row: &Arc<Row>, folder: &Path) -> Candidate {
        let workspace = &self.files.root;
        let root = locate::root(row, folder, workspace);
        let chosen_by = || {
            let mut folders = locate::up_to(&root, workspace);
            folders.find_map(|it| row.chosen_by.iter().find(|&marker| locate::holds(it, marker)))
        };
        let rank = self.config.settings.prefer.iter().position(|name| *name == row.name);
        let reason = match (rank, row.origin) {
            (Some(rank), origin) if origin != Origin::Plugin => Reason::Preferred(rank),
            (_, Origin::Plugin) => Reason::Plugin,
            (_, Origin::User | Origin::Project) => Reason::Configured,
            _ => chosen_by().map_or(Reason::Default, |(file, _)| Reason::ChosenBy(file.clone())),
        };
        Candidate { row: row.clone(), root, reason }
    }

    pub async fn plan(&self, candidate: &Candidate) -> Result<Arc<Plan>, Obstacle> {
        let Candidate { row, root, .. } = candidate;
        let mut plans = self.choices.plans.lock().await;
        let key = (row.digest, row.name.clone(), root.clone());
        if let Some(known) = plans.get(&key) {
            return known.clone();
        }
        let shared = &self.shared;
        let planner = Planner {
            home: &shared.home,
            config: &self.config,
            env: &self.caller.env,
            probes: &shared.probes,
            files: &self.files,
            workspace: &shared.files.root,
            checkout: &shared.checkout,
        };
        let plan = planner.plan(row, root).await.map(Arc::new);
        plans.entry(key).or_insert(plan).clone()
    }

    /// The best server for a file that is installed and may run. Nothing is started.
    pub async fn first_plan(&self, file: &File) -> Outcome<Arc<Plan>> {
        for candidate in self.candidates(file).iter().filter(|it| !it.row.diagnostics_only) {
            if let Ok(plan) = self.plan(candidate).await {
                return Ok(plan);
            }
        }
        Err(self.why_no_server(file).await)
    }

    /// The server that navigates a file, started if need be.
    pub async fn server(&self, file: &File) -> Outcome<Server> {
        let mut linter = None;
        for candidate in self.candidates(file).iter().filter(|it| !it.row.diagnostics_only) {
            if file.external
                && let Some(server) = self.server_that_pointed(file, &candidate.row).await
            {
                return server;
            }
            let plan = match self.plan(candidate).await {
                Ok(plan) => plan,
                Err(Obstacle::NeedsTrust(why)) if candidate.reason < Reason::Default => {
                    self.advise(format!("{why}, and waits for `asklsp trust`."));
                    continue;
                }
                Err(_) => continue,
            };
            if self.config.unapproved.contains(&plan.row.name) {
                self.advise(format!(
                    "This checkout's settings for {} wait for `asklsp trust`.",
                    plan.row.name
                ));
            }
            let server = self.start(plan).await?;
            if !server.client.supports(Method::Definition) {
                // It may register the method while it loads.
                server.ask(server.client.ready()).await?;
            }
            if server.client.supports(Method::Definition) {
                return Ok(server);
            }
            linter.get_or_insert(server);
        }
        match linter {
            Some(linter) => Ok(linter),
            None => Err(self.why_no_server(file).await),
        }
    }

    /// A dependency's file belongs to no root, so it goes to the server last asked.
    async fn server_that_pointed(&self, file: &File, row: &Arc<Row>) -> Option<Outcome<Server>> {
        let in_closed_folder = self.files.named(&file.name).is_none();
        let root =
            self.shared.pool.last_root(&row.name, &self.files).filter(|_| in_closed_folder)?;
        let candidate = Candidate { row: row.clone(), root, reason: Reason::Default };
        Some(self.start(self.plan(&candidate).await.ok()?).await)
    }

    async fn why_no_server(&self, file: &File) -> Fault {
        let candidates = self.candidates(file);
        let Some(best) = candidates.iter().find(|it| !it.row.diagnostics_only) else {
            return Fault::Unavailable(format!(
                "No language server is known for {}; add one under [servers] in {}.",
                file.name,
                self.shared.home.config_file().display()
            ));
        };
        let mut obstacles = Vec::new();
        for candidate in candidates.iter().filter(|it| !it.row.diagnostics_only) {
            obstacles.push((&candidate.row, self.plan(candidate).await.err()));
        }
        // The user is about to mend it, perhaps without touching the program.
        self.shared.probes.forget_failures();
        let explained = obstacles.into_iter().find_map(|(row, obstacle)| match obstacle? {
            Obstacle::NeedsTrust(why) => Some(format!("{why}, and waits for `asklsp trust`.")),
            Obstacle::Broken(why) => Some(format!("{why}. To mend it, {}.", row.remedy())),
            Obstacle::Absent => None,
        });
        Fault::Unavailable(explained.unwrap_or_else(|| {
            format!("No {} server is installed; {}.", best.row.language(), best.row.remedy())
        }))
    }
}
