//! The patterns by which a configuration names files, and the text in them.

use std::{collections::HashMap, sync::LazyLock};

use asklsp_text::Text;
use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use globset::{Glob, GlobMatcher};
use parking_lot::Mutex;
use regex::Regex;

use super::disk;

/// Compiling a pattern takes far longer than using it, and every query uses the same few.
type Compiled<T> = LazyLock<Mutex<HashMap<String, Option<T>>>>;

/// Whether a file's name fits a pattern, in which `*` stands for any part of it. A pattern that
/// is not valid fits nothing; loading the configuration reports it.
pub(crate) fn name_matches(pattern: &str, name: &str) -> bool {
    static GLOBS: Compiled<GlobMatcher> = LazyLock::new(Mutex::default);

    let Some((start, _)) = pattern.split_once('*') else { return pattern == name };
    if !name.starts_with(start) && !start.contains(['?', '[', '{']) {
        return false;
    }

    let mut globs = GLOBS.lock();
    if !globs.contains_key(pattern) {
        globs.insert(pattern.into(), Glob::new(pattern).ok().map(|glob| glob.compile_matcher()));
    }
    globs[pattern].as_ref().is_some_and(|glob| glob.is_match(name))
}

/// Whether there is a file whose text matches a regex.
pub(crate) fn file_matches(path: &Utf8Path, regex: &str) -> bool {
    static REGEXES: Compiled<Regex> = LazyLock::new(Mutex::default);

    let Ok(bytes) = disk::read_small(path) else { return false };
    let mut regexes = REGEXES.lock();
    let compiled = regexes.entry(regex.into()).or_insert_with(|| Regex::new(regex).ok());
    compiled.as_ref().is_some_and(|regex| regex.is_match(Text::decode(bytes).as_str()))
}

/// The paths that exist of a pattern, from `base`. A `*` stands for part of one name, and `..`
/// for the folder that holds what came before it, even a file.
pub(crate) fn expand(base: &Utf8Path, pattern: &str) -> Vec<Utf8PathBuf> {
    let mut paths = vec![base.to_owned()];
    for part in Utf8Path::new(pattern).components() {
        if part == Utf8Component::ParentDir {
            paths.retain_mut(|path| path.exists() && path.pop());
        } else if part.as_str().contains('*') {
            paths = paths.iter().flat_map(|folder| entries_like(folder, part.as_str())).collect();
            paths.sort();
        } else {
            paths.iter_mut().for_each(|path| path.push(part));
        }
    }
    paths.retain(|path| path.exists());
    paths
}

/// A folder that cannot be listed holds nothing that a server could use.
fn entries_like(folder: &Utf8Path, pattern: &str) -> Vec<Utf8PathBuf> {
    let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
    let fitting = entries.filter(|entry| name_matches(pattern, entry.file_name()));
    fitting.map(|entry| entry.into_path()).collect()
}

/// `folder`, and each one above it up to `top`.
pub(crate) fn up_to<'a>(
    folder: &'a Utf8Path,
    top: &'a Utf8Path,
) -> impl Iterator<Item = &'a Utf8Path> {
    folder.ancestors().take_while(move |folder| folder.starts_with(top))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_star_stands_for_part_of_a_name() {
        assert!(name_matches("tsconfig*.json", "tsconfig.base.json"));
        assert!(name_matches("*build*", "cmake-build-debug"));
        assert!(!name_matches("tsconfig*.json", "package.json"));
        assert!(name_matches("[id].ts", "[id].ts"));
    }

    #[test]
    fn two_dots_lead_to_the_folder_of_a_file_that_exists() {
        let scratch = tempfile::tempdir().unwrap();
        let base = disk::real_path(scratch.path()).unwrap();
        disk::replace(base.join("build/debug/db.json"), b"").unwrap();
        disk::replace(base.join("build/empty/other"), b"").unwrap();

        assert_eq!(expand(&base, "*build*/*/db.json/.."), [base.join("build/debug")]);
    }
}
