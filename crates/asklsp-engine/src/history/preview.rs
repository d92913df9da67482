//! Writes the state that a patch would make into our cache, for tools that read only the disk.

use std::{collections::HashSet, fs, io, sync::Arc};

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::{
    credentials::may_hold_credentials,
    export::{into_io_error, link, link_to_unfollowed, prune, write_if_changed},
};
use crate::{
    config::Config,
    files::{File, Files},
    storage::{cache::PREVIEW, disk},
};

/// Gives the copy's folder, and a lock that keeps others from changing it.
pub(super) fn preview(
    contents: &[Arc<File>],
    files: &Files,
    config: &Config,
    cache: &Utf8Path,
) -> io::Result<(Utf8PathBuf, fs::File)> {
    let lock = disk::lock(cache.join("preview.lock"))?;
    fs::create_dir_all(cache.join(PREVIEW))?;
    let folder = disk::real_path(cache.join(PREVIEW))?;

    // A link to a file can stay, since nothing is written at its path. Those to folders go first
    // and come back last, so that nothing is written through one.
    let (copied, linked): (Vec<_>, Vec<_>) =
        contents.iter().partition(|file| must_be_copied(file, config));
    let names: HashSet<_> = copied.iter().map(|file| file.name.as_str()).collect();
    let links: HashSet<_> = linked.iter().map(|file| file.name.as_str()).collect();
    prune(&folder, &folder, &names, &links)?;

    copied.par_iter().try_for_each(|file| {
        write_if_changed(&folder.join(&*file.name), &file.bytes().map_err(into_io_error)?)
    })?;
    for file in linked {
        link(&folder, file.name.as_str(), file.path.as_std_path());
    }
    link_to_unfollowed(files, &folder);
    Ok((folder, lock))
}

/// A tool would follow a link to code back into the workspace, and resolve its imports there.
fn must_be_copied(file: &File, config: &Config) -> bool {
    let is_code = !file.external && config.routes.bears_on_code(file.routing_name());
    !file.is_on_disk()
        || is_code && !file.is_too_large() && !may_hold_credentials(file.name.as_str())
}
