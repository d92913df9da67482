//! Where a workspace's daemon listens.

use std::{
    io,
    path::{Path, PathBuf},
};

use asklsp_engine::{Home, home};
use interprocess::local_socket::{
    ListenerOptions, Name,
    tokio::{Listener, Stream, prelude::*},
};

/// The socket's path, less its extension. Its lock and log are beside it.
pub struct Endpoint(PathBuf);

impl Endpoint {
    fn folder(home: &Home) -> PathBuf {
        home.state().join("run")
    }

    pub fn of(home: &Home, root: &Path) -> Endpoint {
        Endpoint(Endpoint::folder(home).join(home::key(root)))
    }

    /// Every workspace that has ever had a daemon.
    pub fn all(home: &Home) -> Vec<Endpoint> {
        let paths = std::fs::read_dir(Endpoint::folder(home))
            .into_iter()
            .flatten()
            .flatten()
            .map(|it| it.path());
        let locks = paths.filter(|path| path.extension().is_some_and(|it| it == "lock"));
        locks.map(|lock| Endpoint(lock.with_extension(""))).collect()
    }

    pub fn file(&self, extension: &str) -> PathBuf {
        self.0.with_extension(extension)
    }

    pub(super) async fn connect(&self) -> io::Result<Stream> {
        let (name, _shortcut) = self.name()?;
        Stream::connect(name).await
    }

    /// Takes over the address, which the caller knows to be dead.
    pub(super) fn listen(&self) -> io::Result<Listener> {
        let (name, _shortcut) = self.name()?;
        _ = std::fs::remove_file(self.file("sock"));
        let listener = ListenerOptions::new().name(name).reclaim_name(false).create_tokio()?;
        #[cfg(unix)]
        std::fs::set_permissions(
            self.file("sock"),
            std::os::unix::fs::PermissionsExt::from_mode(0o600),
        )?;
        Ok(listener)
    }

    /// A socket's address is short, so a long path is reached through a private symlink.
    #[cfg(unix)]
    fn name(&self) -> io::Result<(Name<'static>, Option<tempfile::TempDir>)> {
        use interprocess::local_socket::GenericFilePath;
        const MAX_ADDRESS_BYTES: usize = 100;
        let socket = self.file("sock");
        let (Some(folder), Some(name), true) =
            (socket.parent(), socket.file_name(), socket.as_os_str().len() > MAX_ADDRESS_BYTES)
        else {
            return Ok((socket.to_fs_name::<GenericFilePath>()?, None));
        };
        let private = std::os::unix::fs::PermissionsExt::from_mode(0o700);
        let shortcut = tempfile::Builder::new().permissions(private).tempdir_in("/tmp")?;
        std::os::unix::fs::symlink(folder, shortcut.path().join("run"))?;
        Ok((
            shortcut.path().join("run").join(name).to_fs_name::<GenericFilePath>()?,
            Some(shortcut),
        ))
    }

    #[cfg(windows)]
    fn name(&self) -> io::Result<(Name<'static>, ())> {
        let name = format!("asklsp-{}", home::key(&self.0));
        Ok((name.to_ns_name::<interprocess::local_socket::GenericNamespaced>()?, ()))
    }
}
