//! Writes the state that a patch would make into our cache, for tools that read only the disk.

use std::{collections::HashSet, fs, io, sync::Arc};

use camino::{Utf8Path, Utf8PathBuf};
use rayon::prelude::*;

use super::{
    credentials::may_hold_credentials,
    export::{into_io_error, prune, write_if_changed},
    links::{link, link_to_unfollowed},
};
use crate::{
    config::Config,
    files::{File, Files, WorkspacePath},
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
    let embedded: Vec<_> =
        contents.iter().flat_map(|file| starts_of_embedded_paths(file)).collect();
    let (copied, linked): (Vec<_>, Vec<_>) =
        contents.iter().partition(|file| must_be_copied(file, &embedded, config));
    let names: HashSet<_> = copied.iter().map(|file| file.name.as_str()).collect();
    let links: HashSet<_> = linked.iter().map(|file| file.name.as_str()).collect();
    prune(&folder, &folder, &names, &links)?;

    copied.par_iter().try_for_each(|file| {
        write_if_changed(&folder.join(&*file.name), &file.bytes().map_err(into_io_error)?)
    })?;
    for file in linked {
        link(&folder, file.name.as_str(), file.path.as_std_path());
    }
    link_to_unfollowed(files, config, &folder);
    Ok((folder, lock))
}

/// A tool would follow a link to code back into the workspace, and resolve its imports there.
/// Go embeds no link.
fn must_be_copied(file: &File, embedded: &[String], config: &Config) -> bool {
    let is_code = !file.external && config.routes.bears_on_code(file.routing_name());
    let is_embedded = embedded.iter().any(|start| file.name.as_str().starts_with(start));

    !file.is_on_disk()
        || (is_code || is_embedded)
            && !file.is_too_large()
            && !may_hold_credentials(file.name.as_str())
}

/// Each pattern, up to its first wildcard. A file that cannot be read fails when it is copied.
fn starts_of_embedded_paths(file: &File) -> Vec<String> {
    let Some(directive) = file.language().strings.embedding_directive else { return Vec::new() };
    let Ok(text) = file.text() else { return Vec::new() };
    let folder = WorkspacePath::from(file.name.folder());

    let lines = text.as_str().lines().filter_map(|line| line.trim_start().strip_prefix(directive));
    let patterns = lines.flat_map(str::split_whitespace).map(|word| word.trim_matches(['"', '`']));
    let starts = patterns
        .filter_map(|pattern| pattern.trim_start_matches("all:").split(['*', '?', '[']).next());
    starts.map(|start| folder.child(start).to_string()).collect()
}
