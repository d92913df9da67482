//! The settings that are not about one server.

use std::time::Duration;

use serde::{Deserialize, Deserializer, de::Error};

/// What a project's own file may set. The rest is the user's alone.
pub(super) const PROJECT_KEYS: [&str; 2] = ["prefer", "plugins"];

#[derive(Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Settings {
    pub prefer: Vec<String>,
    pub plugins: Vec<String>,
    pub allowed_roots: Vec<String>,
    pub workspaces: Vec<Vec<String>>,
    pub audit: bool,
    pub watch: bool,
    #[serde(deserialize_with = "seconds")]
    pub timeout: Duration,
    #[serde(deserialize_with = "seconds")]
    pub hook_timeout: Duration,
    #[serde(deserialize_with = "seconds")]
    pub idle_timeout: Duration,
    pub max_servers: usize,
    pub memory_megabytes: Option<u64>,
    pub cache_megabytes: u64,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            prefer: Vec::new(),
            plugins: Vec::new(),
            allowed_roots: Vec::new(),
            workspaces: Vec::new(),
            audit: true,
            watch: true,
            timeout: Duration::from_secs(50),
            hook_timeout: Duration::from_secs(10),
            idle_timeout: Duration::from_secs(30 * 60),
            max_servers: 8,
            memory_megabytes: None,
            cache_megabytes: 10_000,
        }
    }
}

fn seconds<'de, D: Deserializer<'de>>(input: D) -> Result<Duration, D::Error> {
    const YEAR: f64 = 365.0 * 86_400.0;
    let seconds = f64::deserialize(input)?;
    if seconds > 0.0 {
        Ok(Duration::from_secs_f64(seconds.min(YEAR)))
    } else {
        Err(D::Error::custom("expected a number of seconds above 0"))
    }
}
