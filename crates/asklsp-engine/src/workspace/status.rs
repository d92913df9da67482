//! How a workspace stands.

use std::{collections::VecDeque, path::PathBuf};

use serde::{Deserialize, Serialize};

use super::{Workspace, state::State};
use crate::{
    api::Caller,
    servers::{Event, ServerStatus, measure_memory},
};

/// How a workspace stands.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct WorkspaceStatus {
    /// Its folder.
    pub root: PathBuf,
    /// Whether its own code may be run.
    pub trusted: bool,
    /// Whether the kernel keeps servers from writing in it.
    pub read_only_enforced: bool,
    /// Whether changes are watched for, rather than found by a sweep at each query.
    pub watching: bool,
    /// The resident memory of this process.
    pub rss_bytes: u64,
    /// Its servers.
    pub servers: Vec<ServerStatus>,
    /// The latest events of its servers, oldest first.
    pub events: VecDeque<Event>,
    /// Mistakes in its configuration.
    pub mistakes: Vec<String>,
}

impl Workspace {
    /// How it stands. This starts nothing.
    pub async fn status(&self, caller: &Caller) -> WorkspaceStatus {
        let caller = caller.clone();
        self.0.run(async move |state| status(state, &caller).await).await
    }
}

async fn status(state: &State, caller: &Caller) -> WorkspaceStatus {
    let config = state.config(caller);
    let mut servers = state.pool.statuses();
    servers.extend(state.others().iter().flat_map(|other| other.pool.statuses()));
    WorkspaceStatus {
        root: state.files.root.clone().into(),
        trusted: config.trusted,
        read_only_enforced: asklsp_client::process::is_enforced(),
        watching: state.files.is_watching().await,
        rss_bytes: measure_memory(&mut servers),
        servers,
        events: state.pool.events.recent(),
        mistakes: config.mistakes.clone(),
    }
}
