//! Where asklsp keeps its own files.

use std::{
    io,
    path::{Path, PathBuf},
};

use camino::{Utf8Path, Utf8PathBuf};
use etcetera::BaseStrategy;
use xxhash_rust::xxh3::xxh3_64;

pub use super::disk::{create_private_folder, open_private};
use crate::api::Env;

/// The folders for settings, state, caches and installed servers.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Home {
    config: PathBuf,
    state: PathBuf,
    cache: PathBuf,
    servers: PathBuf,
}

impl Home {
    /// `ASKLSP_HOME` if it is set, else the platform's folders.
    pub fn from_env() -> io::Result<Home> {
        if let Some(folder) = std::env::var_os("ASKLSP_HOME").filter(|folder| !folder.is_empty()) {
            return Ok(Home::at(std::path::absolute(folder)?));
        }

        let base = etcetera::choose_base_strategy().map_err(io::Error::other)?;
        Ok(Home {
            config: base.config_dir().join("asklsp"),
            state: base.state_dir().unwrap_or_else(|| base.data_dir()).join("asklsp/state"),
            cache: base.cache_dir().join("asklsp"),
            servers: base.data_dir().join("asklsp/servers"),
        })
    }

    /// Everything under one absolute folder, which need not exist yet.
    pub fn at(folder: impl Into<PathBuf>) -> Home {
        let folder = folder.into();
        let folder = asklsp_text::path::canonicalize(&folder).unwrap_or(folder);
        Home {
            state: folder.join("state"),
            cache: folder.join("cache"),
            servers: folder.join("servers"),
            config: folder,
        }
    }

    /// The user's settings.
    pub fn config_file(&self) -> PathBuf {
        self.config.join("config.toml")
    }

    /// What must be kept: the trust list and the audit logs.
    pub fn state(&self) -> &Path {
        &self.state
    }

    /// What can be made again.
    pub fn cache(&self) -> &Path {
        &self.cache
    }

    /// Where `asklsp install` puts servers.
    pub fn servers(&self) -> &Path {
        &self.servers
    }

    /// Where `asklsp init` keeps a copy of the binary, if the one that runs may be deleted.
    pub fn programs(&self) -> PathBuf {
        self.servers.with_file_name("bin")
    }

    pub(super) fn state_of(&self, root: &Path) -> PathBuf {
        self.state.join("workspaces").join(key(root))
    }
}

/// A short file name that stands for a path or a text, the same in every release.
pub fn key(name: impl AsRef<Path>) -> String {
    format!("{:016x}", xxh3_64(name.as_ref().as_os_str().as_encoded_bytes()))
}

/// The user's own home folder, as an environment names it.
pub(crate) fn user_home(env: &Env) -> Option<&Utf8Path> {
    env.get("HOME").or_else(|| env.get("USERPROFILE")).map(Utf8Path::new)
}

/// Reads `~/` at the start of a path.
pub(crate) fn expand_tilde(path: &str, env: &Env) -> Utf8PathBuf {
    match path.strip_prefix("~/").zip(user_home(env)) {
        Some((below, home)) => home.join(below),
        None => path.into(),
    }
}

/// The user's home folder and each one above it, as the caller and as this process know them.
pub(crate) fn user_home_and_above(env: &Env) -> Vec<PathBuf> {
    let of_caller = user_home(env).map(PathBuf::from);
    let mut folders = Vec::new();
    for home in of_caller.into_iter().chain(std::env::home_dir()) {
        let real = asklsp_text::path::canonicalize(&home).unwrap_or(home);
        folders.extend(real.ancestors().map(Path::to_owned));
    }
    folders
}
