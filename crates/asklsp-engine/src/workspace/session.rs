//! Puts together the parts that one run of one query works with.

use std::{rc::Rc, sync::Arc};

use tokio::time::Instant;

use super::state::State;
use crate::{
    api::{Caller, Notes},
    config::Config,
    files::Reader,
    history::StoredHistory,
    servers::{LiveServers, Planner},
};

pub(super) struct Session<'a> {
    pub files: Reader,
    pub servers: LiveServers,
    pub history: StoredHistory<'a>,
    pub notes: Rc<Notes>,
}

impl<'a> Session<'a> {
    pub fn new(
        state: &'a State,
        config: &'a Arc<Config>,
        caller: &'a Caller,
        deadline: Instant,
    ) -> Session<'a> {
        let planner = Planner {
            config: config.clone(),
            env: caller.env.clone(),
            folders: state.folders.clone(),
            pool: state.pool.clone(),
            configs: state.configs.clone(),
            workspace: state.files.clone(),
            folder: "".into(),
            top: "".into(),
            checkout: state.checkout.clone(),
            build: Default::default(),
        };
        let history = StoredHistory {
            cache: &state.history,
            files: &state.files,
            config,
            cache_folder: &state.folders.cache,
            env: &caller.env,
            took_snapshot: false.into(),
        };

        let notes = Rc::<Notes>::default();
        Session {
            files: Reader::new(state.files.clone(), config.clone()),
            servers: LiveServers::new(
                Rc::new(planner),
                state.files.clone(),
                notes.clone(),
                deadline,
            ),
            history,
            notes,
        }
    }
}
