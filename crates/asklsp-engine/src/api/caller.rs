//! Who asks.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use serde::{Deserialize, Serialize};

/// Environment variables.
pub(crate) type Env = BTreeMap<String, String>;

/// Takes a line that says what a slow query is waiting for.
pub type Progress = Arc<dyn Fn(String) + Send + Sync>;

/// Who asks.
#[derive(Clone, Serialize, Deserialize)]
pub struct Caller {
    /// The name for the audit log.
    pub name: String,
    /// The environment in which servers are looked for and started.
    pub env: Arc<BTreeMap<String, String>>,
    /// Further folders that are one workspace with the one that is asked.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub roots: Vec<PathBuf>,
    /// Called about twice a second while a query waits.
    #[serde(skip)]
    pub progress: Option<Progress>,
}

impl Caller {
    /// A caller with this process's environment, less any variable that is not UTF-8.
    pub fn named(name: impl Into<String>) -> Caller {
        let env = std::env::vars_os().filter_map(|(key, value)| {
            // Windows spells it `Path`, and ignores case.
            let key = if cfg!(windows) { key.to_ascii_uppercase() } else { key };
            Some((key.into_string().ok()?, value.into_string().ok()?))
        });
        Caller {
            name: name.into(),
            env: Arc::new(env.collect()),
            roots: Vec::new(),
            progress: None,
        }
    }
}
