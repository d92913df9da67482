//! Finds a server's root, and the files and folders that a row's patterns name.

use std::{
    collections::HashMap,
    path::{Component, Path, PathBuf},
    sync::LazyLock,
};

use asklsp_text::Text;
use parking_lot::Mutex;
use regex::Regex;

use crate::{config::Row, files};

/// `folder`, and each one above it up to the workspace's root.
pub(crate) fn up_to<'a>(folder: &'a Path, workspace: &'a Path) -> impl Iterator<Item = &'a Path> {
    folder.ancestors().take_while(move |folder| folder.starts_with(workspace))
}

pub(super) fn root(row: &Row, folder: &Path, workspace: &Path) -> PathBuf {
    if let Some(folder) = &row.workspace_folder {
        let folder = workspace.join(folder.replace("${CLAUDE_PROJECT_DIR}", "."));
        return dunce::canonicalize(&folder).unwrap_or(folder);
    }
    let marked = |folder: &&Path| row.root_markers.iter().any(|it| !paths(folder, it).is_empty());
    let nearest = up_to(folder, workspace).find(marked).unwrap_or(workspace);
    let joins = |folder: &&Path| row.workspace_markers.iter().any(|marker| holds(folder, marker));
    up_to(nearest, workspace).find(joins).unwrap_or(nearest).to_owned()
}

/// Whether a folder has a file of that name, with text that matches the pattern.
pub(super) fn holds(folder: &Path, (name, pattern): (&String, &String)) -> bool {
    static COMPILED: LazyLock<Mutex<HashMap<String, Option<Regex>>>> =
        LazyLock::new(Mutex::default);
    files::read_small(&folder.join(name)).is_ok_and(|bytes| {
        let mut compiled = COMPILED.lock();
        let regex = compiled.entry(pattern.clone()).or_insert_with(|| Regex::new(pattern).ok());
        regex.as_ref().is_some_and(|regex| regex.is_match(Text::decode(bytes).as_str()))
    })
}

/// What exists of a pattern, from `base`. A `*` stands for part of one name, and `..`
/// for the folder that holds what came before it, even a file.
pub(crate) fn paths(base: &Path, pattern: &str) -> Vec<PathBuf> {
    let mut found = vec![base.to_owned()];
    for part in Path::new(pattern).components() {
        let name = part.as_os_str().to_string_lossy();
        if part == Component::ParentDir {
            found.retain_mut(|path| path.exists() && path.pop());
        } else if name.contains('*') {
            let entries = found.iter().flat_map(std::fs::read_dir).flatten().flatten();
            let Ok(glob) = glob::Pattern::new(&name) else { return Vec::new() };
            let fitting = entries.filter(|it| glob.matches(&it.file_name().to_string_lossy()));
            found = fitting.map(|entry| entry.path()).collect();
            found.sort();
        } else {
            found.iter_mut().for_each(|path| path.push(part));
        }
    }
    found.retain(|path| path.exists());
    found
}
