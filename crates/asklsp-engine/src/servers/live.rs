//! Real servers, as one query sees them: which one answers for a file, and why.

use std::{cell::RefCell, rc::Rc, sync::Arc, time::Duration};

use async_trait::async_trait;
use camino::{Utf8Path, Utf8PathBuf};
use foldhash::HashMap;
use indexmap::IndexMap;
use tokio::time::Instant;

use super::{
    Checker, Job, Planner, Project, Reason, Semantics, Server,
    candidates::{self, Bounds, Candidate, OwnCompilers},
    cargo_checker::CargoChecker,
    lsp_checker::LspChecker,
    lsp_server::{Launcher, LspServer},
    overlay::Overlay,
    plan::{Obstacle, Plan},
    planners::Planners,
};
use crate::{
    api::{Found, Gap, GapKind, Gaps, Notes, Result},
    config::ServerConfig,
    files::{File, Files},
    language::{builds::BuildEnv, c::database::CompileCommands},
};

/// Two queries that each hold a server which the other needs give up after this.
const OVERLAY_PATIENCE: Duration = Duration::from_secs(10);

/// A folder, and the address of the list of servers that take a kind of file.
type CandidatesKey = (Utf8PathBuf, *const Arc<ServerConfig>);
/// A root, and the address of a server's configuration.
type PlanKey = (Utf8PathBuf, *const ServerConfig);

pub(crate) struct LiveServers {
    planners: Rc<Planners>,
    launcher: Rc<Launcher>,
    notes: Rc<Notes>,
    /// These look at the disk, so each query works them out once.
    candidates: RefCell<HashMap<CandidatesKey, Rc<[Candidate]>>>,
    compilers: OwnCompilers,
    plans: tokio::sync::Mutex<HashMap<PlanKey, Result<Arc<Plan>, Obstacle>>>,
}

impl LiveServers {
    pub fn new(
        planner: Rc<Planner>,
        files: Arc<Files>,
        notes: Rc<Notes>,
        deadline: Instant,
    ) -> LiveServers {
        let launcher = Launcher {
            pool: planner.pool.clone(),
            config: planner.config.clone(),
            files,
            deadline,
            last_to_answer: RefCell::default(),
            overlay: None,
        };
        LiveServers {
            planners: Rc::new(Planners::new(planner)),
            launcher: Rc::new(launcher),
            notes,
            candidates: RefCell::default(),
            compilers: OwnCompilers::default(),
            plans: Default::default(),
        }
    }

    /// The name of the server that last answered a request.
    pub fn last_to_answer(&self) -> Option<String> {
        self.launcher.last_to_answer.borrow().as_ref().map(|server| server.name.clone())
    }

    /// The servers that could take a file, the best first.
    pub fn candidates(&self, file: &File) -> Rc<[Candidate]> {
        let files = &self.launcher.files;
        let is_inside =
            |folder: &&Utf8Path| files.roots.iter().any(|root| folder.starts_with(root));
        let folder = file.path.parent().filter(is_inside).unwrap_or(&files.roots[0]);
        let routes = &self.planners.outermost.config.routes;

        let key = (folder.to_owned(), routes.servers_for(file.routing_name()).as_ptr());
        let mut known = self.candidates.borrow_mut();
        known.entry(key).or_insert_with(|| self.rank(file, folder).into()).clone()
    }

    /// A root above the file's checkout is the outer folder's, and so are its servers.
    fn rank(&self, file: &File, folder: &Utf8Path) -> Vec<Candidate> {
        let files = &self.launcher.files;
        let planner = self.planner_of(folder);
        let checkout = files.path_of(&planner.folder);
        let bounds = Bounds { checkout: &checkout, top: &planner.top_in(files), files };

        let mut ranked = candidates::rank(file.routing_name(), folder, bounds, &planner.config);
        for Candidate { project, .. } in &mut ranked {
            let owner = self.planner_of(&project.root);
            if owner.folder != planner.folder {
                let mut servers = owner.config.servers.iter();
                match servers.find(|server| server.name == project.config.name) {
                    Some(server) => project.config = server.clone(),
                    None => project.root.clone_from(&checkout),
                }
            }
        }

        // A checkout's own compiler runs only with trust.
        if planner.config.trusted {
            self.compilers.put_the_approximate_last(&mut ranked, folder, bounds.top);
        }
        ranked
    }

    fn planner_of(&self, folder: &Utf8Path) -> Rc<Planner> {
        self.planners.of(self.launcher.files.name_of(folder).as_str())
    }

    async fn plan(&self, project: &Project) -> Result<Arc<Plan>, Obstacle> {
        let key = (project.root.clone(), Arc::as_ptr(&project.config));
        let mut plans = self.plans.lock().await;
        if let Some(known) = plans.get(&key) {
            return known.clone();
        }

        let planner = self.planner_of(&project.root);
        let plan = planner.plan(project, &self.launcher.files).await.map(Arc::new);
        if !planner.config.trusted && self.planners.outermost.config.trusted {
            let checkout = planner.workspace.path_of(&planner.folder);
            self.notes.add(format!("{checkout} has its own trust, and has not been given any."));
        }
        if let Err(obstacle) = &plan {
            tracing::debug!("{} is passed over: {obstacle:?}", project.config.name);
        }
        plans.entry(key).or_insert(plan).clone()
    }

    /// The executable that a project's server runs, if it can run.
    pub async fn program(&self, project: &Project) -> Option<Utf8PathBuf> {
        Some(self.plan(project).await.ok()?.launch.program.clone())
    }

    /// The best server for a file that is installed and may run.
    async fn best_plan(&self, file: &File) -> Result<Arc<Plan>> {
        for candidate in self.candidates(file).iter().filter(|candidate| !candidate.is_linter()) {
            if let Ok(plan) = self.plan(&candidate.project).await {
                return Ok(plan);
            }
        }
        Err(self.why_no_server(file).await.into())
    }

    /// The best server that turns out to find definitions, or else the best that runs at all.
    async fn navigator(&self, file: &File) -> Result<LspServer> {
        let mut fallback = None;
        for candidate in self.candidates(file).iter().filter(|candidate| !candidate.is_linter()) {
            if let Some(plan) = self.plan_for_dependency(file, candidate).await {
                return self.launcher.start(plan).await;
            }
            let Some(plan) = self.usable_plan(candidate).await else { continue };

            let server = self.launcher.start(plan).await?;
            if !server.can_navigate() {
                // It may register the method while it loads.
                server.ask(server.client().ready()).await?;
            }
            if server.can_navigate() {
                return Ok(server);
            }
            fallback.get_or_insert(server);
        }

        match fallback {
            Some(server) => Ok(server),
            None => Err(self.why_no_server(file).await.into()),
        }
    }

    /// A dependency's file belongs to no root, so it goes to the server that was last asked.
    async fn plan_for_dependency(&self, file: &File, candidate: &Candidate) -> Option<Arc<Plan>> {
        let files = &self.launcher.files;
        if !file.external || files.named(file.name.as_str()).is_some() {
            return None;
        }
        let name = &candidate.project.config.name;
        let root = self.launcher.pool.last_root(name, files)?;
        let config =
            self.planner_of(&root).config.servers.iter().find(|own| own.name == *name)?.clone();
        self.plan(&Project { config, root }).await.ok()
    }

    /// Tells the user if what they asked for is held back, since another server takes its place.
    async fn usable_plan(&self, candidate: &Candidate) -> Option<Arc<Plan>> {
        let name = &candidate.project.config.name;
        match self.plan(&candidate.project).await {
            Ok(plan) => {
                if self.planner_of(&candidate.project.root).config.unapproved.contains(name) {
                    self.notes.add(format!(
                        "This checkout's settings for {name} wait for `asklsp trust`."
                    ));
                }
                Some(plan)
            }
            Err(obstacle @ Obstacle::NeedsTrust(_)) if candidate.was_asked_for() => {
                self.notes.add(obstacle.into_gap(&candidate.project.config).to_string());
                None
            }
            Err(_) => None,
        }
    }

    async fn why_no_server(&self, file: &File) -> Gap {
        let candidates = self.candidates(file);
        let mut obstacles = Vec::new();
        for candidate in candidates.iter().filter(|candidate| !candidate.is_linter()) {
            if let Err(obstacle) = self.plan(&candidate.project).await {
                obstacles.push((obstacle, &candidate.project.config));
            }
        }
        // The user is about to mend it, perhaps without touching the program.
        self.launcher.pool.probes.forget_failures();

        // A server that is there and cannot run says more than one that is not there.
        let most_telling = obstacles
            .into_iter()
            .min_by_key(|(obstacle, _)| matches!(obstacle, Obstacle::NotInstalled));
        let gap = match most_telling {
            Some((obstacle, server)) => obstacle.into_gap(server),
            None => Gap::new(
                GapKind::NoServer,
                format!("No language server is known for {}.", file.name),
            )
            .remedy(format!(
                "Add one under [servers] in {}.",
                self.planners.outermost.folders.config_file
            )),
        };
        gap.path(&file.name)
    }
}

/// Who checks a file.
impl LiveServers {
    /// The language's own server, and then any linters.
    async fn checking_plans(&self, file: &File) -> Result<Found<Vec<Arc<Plan>>>> {
        let mut main = self.best_plan(file).await?;
        if main.compiler.is_none() {
            main = self.navigator(file).await?.plan().clone();
        }
        if !main.config().checks.is_enabled() {
            let message = format!("The diagnostics of {} are turned off.", main.config().name);
            let remedy = match &main.config().checks.limitation {
                Some(limitation) => format!("{limitation} Run the build to be sure."),
                None => "Set its `diagnostics` to true.".into(),
            };
            return Err(Gap::new(GapKind::Unchecked, message).remedy(remedy).into());
        }

        let mut gaps = Gaps::new();
        let mut plans = vec![main.clone()];
        let mut outranks_main = true;
        for candidate in self.candidates(file).iter() {
            outranks_main &= candidate.project.config.name != main.config().name;
            if candidate.project.config.checks.is_enabled()
                && (outranks_main || candidate.is_linter())
            {
                plans.extend(gaps.recover(self.linter_plan(candidate).await)?.flatten());
            }
        }
        Ok(gaps.with(plans))
    }

    /// A server that finds no definitions is a linter, whether or not it is marked as one.
    async fn linter_plan(&self, candidate: &Candidate) -> Result<Option<Arc<Plan>>> {
        let is_users_own = matches!(candidate.reason, Reason::Preferred(_) | Reason::Configured);
        match self.plan(&candidate.project).await {
            Ok(plan) if candidate.is_linter() => Ok(Some(plan)),
            Ok(plan) => {
                let server = self.launcher.start(plan.clone()).await?;
                Ok((!server.can_navigate()).then_some(plan))
            }
            // Whoever asked for a linter takes a clean verdict to include it.
            Err(obstacle) if candidate.is_linter() && is_users_own => {
                Err(obstacle.into_gap(&candidate.project.config).into())
            }
            Err(_) => Ok(None),
        }
    }

    fn checker(&self, plan: Arc<Plan>) -> Box<dyn Checker> {
        let launcher = self.launcher.clone();
        let compiler = plan.compiler.clone().filter(|_| launcher.overlay.is_none());
        match compiler {
            Some(launch) => Box::new(CargoChecker::new(
                launcher,
                plan,
                launch,
                self.planners.outermost.workspace.root.clone(),
            )),
            None => Box::new(LspChecker { launcher, plan }),
        }
    }
}

#[async_trait(?Send)]
impl Semantics for LiveServers {
    async fn project_of(&self, file: &File) -> Result<Project> {
        Ok(self.best_plan(file).await?.project.clone())
    }

    async fn compile_commands(&self, file: &File) -> CompileCommands {
        // A file with no server is a gap when it is handed out for checking.
        let plan = self.best_plan(file).await;
        CompileCommands(plan.map(|plan| plan.settings_files.clone()).unwrap_or_default())
    }

    async fn start_early(&self, file: &File) {
        // Whoever needs the server later hears why there is none.
        if !file.external
            && let Ok(plan) = self.best_plan(file).await
        {
            self.launcher.launch(plan);
        }
    }

    async fn server_for(&self, file: &File) -> Result<Rc<dyn Server>> {
        Ok(Rc::new(self.navigator(file).await?))
    }

    async fn check_jobs(&self, files: &[Arc<File>]) -> Result<Found<Vec<Job>>> {
        let mut alike = IndexMap::<_, Vec<Arc<File>>>::new();
        for file in files {
            alike.entry(self.candidates(file).as_ptr()).or_default().push(file.clone());
        }

        let mut gaps = Gaps::new();
        let mut jobs = IndexMap::<*const Plan, Job>::new();
        for files in alike.into_values() {
            let plans = match self.checking_plans(&files[0]).await {
                Ok(plans) => plans.take(&mut gaps),
                Err(error) => {
                    gaps.add(error.into_gap()?.paths(files.iter().map(|file| &file.name)));
                    continue;
                }
            };
            for plan in plans {
                let job = jobs.entry(Arc::as_ptr(&plan)).or_insert_with(|| Job {
                    build: plan.build.clone(),
                    checker: self.checker(plan),
                    files: Vec::new(),
                });
                job.files.extend_from_slice(&files);
            }
        }
        Ok(gaps.with(jobs.into_values().collect()))
    }

    fn for_build(&self, build: &BuildEnv) -> Box<dyn Semantics> {
        Box::new(LiveServers {
            planners: Rc::new(self.planners.for_build(build)),
            launcher: self.launcher.clone(),
            notes: self.notes.clone(),
            candidates: self.candidates.clone(),
            compilers: self.compilers.clone(),
            plans: Default::default(),
        })
    }

    fn over(&self, files: Arc<Files>) -> Box<dyn Semantics> {
        let notes = Rc::default();
        Box::new(LiveServers::new(
            self.planners.outermost.clone(),
            files,
            notes,
            self.launcher.deadline,
        ))
    }

    fn under(&self, overlay: &[Arc<File>]) -> Box<dyn Semantics> {
        // Planning looks at the disk, and need not be done again.
        let plans = self.plans.try_lock().map(|plans| plans.clone()).unwrap_or_default();
        Box::new(LiveServers {
            planners: self.planners.clone(),
            launcher: self.launcher.under(Overlay::new(overlay, OVERLAY_PATIENCE)),
            notes: self.notes.clone(),
            candidates: self.candidates.clone(),
            compilers: self.compilers.clone(),
            plans: plans.into(),
        })
    }
}
