//! The daemon's own log. The client that starts a daemon makes this file its standard error.

use std::{
    io,
    path::{Path, PathBuf},
};

use asklsp_engine::home;
use tracing::Level;

const MAX_BYTES: u64 = 1_000_000;

/// Sends this process's events to the file.
pub fn init(path: PathBuf) {
    tracing_subscriber::fmt()
        .with_max_level(Level::INFO)
        .with_target(false)
        // It would report a full disk on standard error, and panic since that is the same file.
        .log_internal_errors(false)
        .with_writer(move || {
            // A failure has nowhere to be logged, and the next line tries again.
            _ = truncate_if_full(&path);
            io::stderr()
        })
        .init();
}

fn truncate_if_full(path: &Path) -> io::Result<()> {
    if path.metadata()?.len() > MAX_BYTES {
        home::open_private(path)?.set_len(0)?;
    }
    Ok(())
}
