//! The running servers of a workspace: at most one for each name, root and build.

use std::sync::{Arc, OnceLock};

use camino::Utf8PathBuf;
use futures_util::future::join_all;
use parking_lot::Mutex;
use tokio_util::{sync::CancellationToken, task::AbortOnDropHandle};

use super::{
    Project, ServerStatus, events::Events, memory_budget, missing_packages::MissingPackages,
    plan::Plan, probes::Probes, supervisor::Supervisor,
};
use crate::{
    config::Settings,
    files::{DependencyFolders, Files},
    language::builds::BuildEnv,
};

#[derive(Default)]
pub(crate) struct Pool {
    supervisors: Mutex<Vec<Arc<Supervisor>>>,
    pub events: Arc<Events>,
    pub(super) probes: Probes,
    /// Held by a running compiler, so that abandoned runs do not queue up.
    pub(super) compiler_turn: Arc<tokio::sync::Mutex<()>>,
    /// Ends the compiler runs that began before the last stop.
    stop_compilers: Mutex<CancellationToken>,
    pub(super) dependency_folders: DependencyFolders,
    pub(super) missing_packages: MissingPackages,

    /// Where each pool on the machine lists the memory of its servers.
    pub(super) ledger_folder: Utf8PathBuf,
    /// The budget for all of them, as last configured.
    pub(super) memory_megabytes: Mutex<Option<u64>>,
    budget_task: OnceLock<AbortOnDropHandle<()>>,
}

impl Pool {
    pub fn new(ledger_folder: Utf8PathBuf) -> Pool {
        let mut pool = Pool::default();
        pool.ledger_folder = ledger_folder;
        pool
    }

    /// The supervisor that runs `plan`, made if there is none or the one there is out of date.
    pub(super) fn supervisor(
        self: &Arc<Pool>,
        plan: Arc<Plan>,
        files: &Arc<Files>,
        settings: &Settings,
    ) -> Arc<Supervisor> {
        *self.memory_megabytes.lock() = settings.memory_megabytes;
        self.budget_task.get_or_init(|| {
            AbortOnDropHandle::new(tokio::spawn(memory_budget::enforce(Arc::downgrade(self))))
        });

        let mut supervisors = self.supervisors.lock();
        for known in supervisors.iter().filter(|known| known.serves(&plan.project, &plan.build)) {
            if known.plan.fingerprint != plan.fingerprint
                || !Arc::ptr_eq(&known.files, files)
                || known.deserves_another_try()
            {
                known.retire();
            } else if !known.is_retired() {
                known.touch(settings.idle_timeout);
                return known.clone();
            }
        }

        supervisors.retain(|known| !known.is_over());
        make_room(&supervisors, settings.max_servers);

        let started =
            Supervisor::start(plan, files.clone(), settings.idle_timeout, self.events.clone());
        supervisors.push(started.clone());
        started
    }

    pub(super) fn live(&self) -> Vec<Arc<Supervisor>> {
        self.supervisors.lock().iter().filter(|known| !known.is_retired()).cloned().collect()
    }

    /// The root of the server of that name which was last asked.
    pub(super) fn last_root(&self, name: &str, files: &Arc<Files>) -> Option<Utf8PathBuf> {
        let mut namesakes = self.live();
        namesakes.retain(|live| live.plan.config().name == name && Arc::ptr_eq(&live.files, files));
        let last = namesakes.iter().max_by_key(|live| live.last_used())?;
        Some(last.plan.project.root.clone())
    }

    /// What the server that was last asked is doing.
    pub fn activity(&self) -> Option<String> {
        self.live().into_iter().max_by_key(|live| live.last_used()).map(|last| last.activity())
    }

    pub fn has_servers(&self) -> bool {
        !self.live().is_empty()
    }

    /// The plan of the server that is running for a project, if one is.
    pub(super) fn running_plan(&self, project: &Project, build: &BuildEnv) -> Option<Arc<Plan>> {
        let mut live = self.live().into_iter();
        let running = live.find(|live| live.serves(project, build) && live.is_running())?;
        Some(running.plan.clone())
    }

    pub fn statuses(&self) -> Vec<ServerStatus> {
        self.live().iter().map(|live| live.status()).collect()
    }

    pub(super) fn compiler_stop_signal(&self) -> CancellationToken {
        self.stop_compilers.lock().clone()
    }

    /// Stops every server and compiler, and waits until the servers are gone. The next query
    /// starts them afresh.
    pub async fn stop(&self) {
        self.probes.forget();
        std::mem::take(&mut *self.stop_compilers.lock()).cancel();

        let supervisors = self.supervisors.lock().clone();
        join_all(supervisors.iter().map(|supervisor| supervisor.stop())).await;
    }
}

/// Retires the least recently used, so that one more can run.
fn make_room(supervisors: &[Arc<Supervisor>], max_servers: usize) {
    let mut running: Vec<_> = supervisors.iter().filter(|known| !known.is_retired()).collect();
    running.sort_by_key(|known| (known.is_in_use(), known.last_used()));

    let excess = (running.len() + 1).saturating_sub(max_servers);
    for supervisor in running.into_iter().take(excess) {
        supervisor.retire();
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        self.stop_compilers.get_mut().cancel();
        for supervisor in self.supervisors.get_mut() {
            supervisor.retire();
        }
    }
}
