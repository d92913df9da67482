//! Where asklsp keeps its own files.

use std::{
    fs::{self, DirBuilder, OpenOptions},
    io::{self, Write},
    path::{Path, PathBuf},
};

use etcetera::BaseStrategy;
use xxhash_rust::xxh3::xxh3_64;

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

    /// Everything under one absolute folder.
    pub fn at(folder: impl Into<PathBuf>) -> Home {
        let folder = folder.into();
        let config = dunce::canonicalize(&folder).unwrap_or(folder);
        let [state, cache, servers] = ["state", "cache", "servers"].map(|name| config.join(name));
        Home { config, state, cache, servers }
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

    pub(crate) fn state_of(&self, root: &Path) -> PathBuf {
        self.state.join("workspaces").join(key(root))
    }

    /// This home, with a cache in `folder` instead.
    pub(crate) fn with_cache(self, folder: &Path) -> Home {
        Home { cache: folder.to_owned(), ..self }
    }

    pub(crate) fn cache_of(&self, root: &Path) -> PathBuf {
        self.cache.join(key(root))
    }

    pub(crate) fn folders(&self) -> Vec<PathBuf> {
        [&self.state, &self.cache, &self.servers].map(PathBuf::clone).into()
    }
}

/// The user's home folder, as the caller and as this process know it.
pub(crate) fn user_folders(env: &crate::config::Env) -> Vec<PathBuf> {
    let of_caller = crate::config::home_folder(env).map(Path::to_owned);
    let homes = of_caller.into_iter().chain(std::env::home_dir());
    homes.map(|home| dunce::canonicalize(&home).unwrap_or(home)).collect()
}

/// A short file name that stands for a path or a text, the same in every release.
pub fn key(name: impl AsRef<Path>) -> String {
    format!("{:016x}", xxh3_64(name.as_ref().as_os_str().as_encoded_bytes()))
}

/// Creates a folder, and any above it, for this user alone.
pub fn create_private_folder(folder: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(folder)
}

/// Opens a file for appending, creating it and its folder for this user alone.
pub fn open_private(path: &Path) -> io::Result<fs::File> {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true);
    options.open(path).or_else(|_| {
        create_private_folder(path.parent().unwrap_or(path))?;
        options.open(path)
    })
}

/// Waits for a lock that other processes respect. Dropping the file releases it.
pub(crate) fn lock(path: &Path) -> io::Result<fs::File> {
    let file = open_private(path)?;
    file.lock()?;
    Ok(file)
}

/// Replaces a file of ours, so that a reader sees the old content or the new.
pub(crate) fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    create_private_folder(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(content)?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}
