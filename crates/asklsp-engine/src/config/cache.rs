//! The configuration of each checkout in a workspace, loaded again when a file of it changes.

use std::{collections::HashMap, sync::Arc};

use camino::{Utf8Path, Utf8PathBuf};
use parking_lot::Mutex;

use super::Config;
use crate::{api::Env, storage::home::Home};

pub(crate) struct ConfigCache {
    home: Home,
    by_root: Mutex<HashMap<Utf8PathBuf, Arc<Config>>>,
}

impl ConfigCache {
    pub fn new(home: Home) -> ConfigCache {
        ConfigCache { home, by_root: Mutex::default() }
    }

    /// As the disk has it now.
    pub fn current(&self, root: &Utf8Path, env: &Env) -> Arc<Config> {
        if let Some(last) = self.last(root).filter(|last| last.is_current(&self.home, env)) {
            return last;
        }

        let _span = tracing::debug_span!("load the configuration");
        let config = Arc::new(Config::load(&self.home, root, env));
        self.by_root.lock().insert(root.to_owned(), config.clone());
        config
    }

    pub fn last(&self, root: &Utf8Path) -> Option<Arc<Config>> {
        self.by_root.lock().get(root).cloned()
    }
}
