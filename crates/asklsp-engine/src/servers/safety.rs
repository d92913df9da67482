//! Whether a server may be started in a checkout that is not trusted.

use std::path::Path;

use super::locate;
use crate::{
    config::{Origin, Row},
    files::{self, Files},
};

/// Why the server has to wait for trust, if it does.
pub(super) fn objection(row: &Row, root: &Path, files: &Files, checkout: &Path) -> Option<String> {
    if !row.safe.unwrap_or(row.origin != Origin::BuiltIn) {
        return Some(format!("{} may run this checkout's code", row.name));
    }
    let unconfined =
        row.unsafe_unconfined.iter().filter(|_| !asklsp_client::process::is_enforced());
    let rules: Vec<_> = row.unsafe_with.iter().chain(unconfined).collect();
    rules.first()?;
    // A symlink, of the file or of its folder, is among the closed entries.
    let (all, closed) = (files.all(), files.closed());
    let names = all.iter().map(|file| &*file.name).chain(closed.iter().map(|name| &**name));
    let mut folders: Vec<_> = locate::up_to(root, checkout).map(Path::to_owned).collect();
    for name in names {
        for (suspect, _) in &rules {
            let holder = suspect.split_once('/').and_then(|(folder, _)| name.strip_suffix(folder));
            folders.extend(holder.or(name.strip_suffix(*suspect)).map(|it| files.root.join(it)));
        }
    }
    let mut pairs = folders.iter().flat_map(|folder| rules.iter().map(move |rule| (folder, rule)));
    let (folder, (name, _)) = pairs.find(|(folder, rule)| {
        let path = folder.join(rule.0);
        path.exists() && (files::read_small(&path).is_err() || locate::holds(folder, **rule))
    })?;
    let file = files.name_of(&folder.join(name));
    Some(format!("{file} can make {} run this checkout's code", row.name))
}
