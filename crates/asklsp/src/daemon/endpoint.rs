//! Where a workspace's daemon listens.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::LazyLock,
};

use asklsp_engine::{Home, home};
use interprocess::local_socket::{
    ListenerOptions, Name,
    tokio::{Listener, Stream, prelude::*},
};
use tempfile::TempDir;

use super::confinement;

const LOCK_EXTENSION: &str = "lock";
/// Few, since a socket's path must be short.
const OWNER_DIGITS: usize = 8;

/// A daemon's socket, and the lock and log beside it.
pub struct Endpoint {
    /// The path of the three files, less the extension.
    stem: PathBuf,
}

/// A name for the socket, which is good until this is dropped.
struct Address {
    name: Name<'static>,
    /// Holds the symlink that the name goes through, if it needs one.
    _symlink_folder: Option<TempDir>,
}

impl Endpoint {
    /// Each installed program has a daemon of its own, and so has each sandbox.
    pub fn of(home: &Home, root: &Path) -> Endpoint {
        static OWNER: LazyLock<String> = LazyLock::new(|| {
            let program = program().map(|path| path.display().to_string());
            home::key(format!("{program:?} {:?}", confinement::own()))
        });
        let name = format!("{}-{}", home::key(root), &OWNER[..OWNER_DIGITS]);
        Endpoint { stem: run_folder(home).join(name) }
    }

    /// Those of one workspace, for any program.
    pub fn all_of(home: &Home, root: &Path) -> Vec<Endpoint> {
        let key = home::key(root);
        let mut all = Endpoint::all(home);
        all.retain(|each| {
            each.stem.file_name().is_some_and(|name| name.to_string_lossy().starts_with(&key))
        });
        all
    }

    /// Every workspace that has ever had a daemon.
    pub fn all(home: &Home) -> Vec<Endpoint> {
        // Where the folder is missing or cannot be read, there is no daemon to reach.
        let Ok(entries) = fs::read_dir(run_folder(home)) else {
            return Vec::new();
        };

        entries
            .flatten()
            .map(|entry| entry.path())
            .filter(|path| path.extension().is_some_and(|extension| extension == LOCK_EXTENSION))
            .map(|lock_path| Endpoint { stem: lock_path.with_extension("") })
            .collect()
    }

    pub fn log_path(&self) -> PathBuf {
        self.stem.with_extension("log")
    }

    pub(super) fn lock_path(&self) -> PathBuf {
        self.stem.with_extension(LOCK_EXTENSION)
    }

    pub(super) fn socket_path(&self) -> PathBuf {
        self.stem.with_extension("sock")
    }

    pub(super) async fn connect(&self) -> io::Result<Stream> {
        let address = self.address()?;
        Stream::connect(address.name).await
    }

    /// Takes over the address, which the caller knows to be dead.
    pub(super) fn listen(&self) -> io::Result<Listener> {
        let address = self.address()?;

        // Usually there is no old socket. If one stays in the way, listening fails below.
        _ = fs::remove_file(self.socket_path());
        let options = ListenerOptions::new().name(address.name).reclaim_name(false);
        let listener = options.create_tokio()?;

        #[cfg(unix)]
        {
            use std::os::unix::fs::PermissionsExt;
            fs::set_permissions(self.socket_path(), fs::Permissions::from_mode(0o600))?;
        }

        Ok(listener)
    }

    /// A socket's address is short, so a long path is reached through a private symlink.
    #[cfg(unix)]
    fn address(&self) -> io::Result<Address> {
        use std::os::unix::fs::{PermissionsExt, symlink};

        use interprocess::local_socket::GenericFilePath;

        const MAX_ADDRESS_BYTES: usize = 100;

        let mut path = self.socket_path();
        let mut symlink_folder = None;

        if path.as_os_str().len() > MAX_ADDRESS_BYTES
            && let Some(run_folder) = path.parent()
            && let Some(file_name) = path.file_name()
        {
            let private = fs::Permissions::from_mode(0o700);
            let folder = tempfile::Builder::new().permissions(private).tempdir_in("/tmp")?;
            let link = folder.path().join("run");
            symlink(run_folder, &link)?;

            path = link.join(file_name);
            symlink_folder = Some(folder);
        }

        let name = path.to_fs_name::<GenericFilePath>()?;
        Ok(Address { name, _symlink_folder: symlink_folder })
    }

    #[cfg(windows)]
    fn address(&self) -> io::Result<Address> {
        use interprocess::local_socket::GenericNamespaced;

        let pipe_name = format!("asklsp-{}", home::key(&self.stem));
        let name = pipe_name.to_ns_name::<GenericNamespaced>()?;
        Ok(Address { name, _symlink_folder: None })
    }
}

/// This executable, as it was first looked up. An upgrade that replaces it loses the path.
pub fn program() -> Option<&'static Path> {
    static PROGRAM: LazyLock<Option<PathBuf>> = LazyLock::new(|| std::env::current_exe().ok());
    PROGRAM.as_deref()
}

fn run_folder(home: &Home) -> PathBuf {
    home.state().join("run")
}
