//! The workspace's own npm packages, and the sources behind what they build.

use foldhash::HashMap;

use super::{SCRIPT_SUFFIXES, split_suffix};
use crate::language::imports::{Tree, paths};

/// How many folders deep a build may put its output, as in `dist/esm/`.
const MAX_OUTPUT_DEPTH: usize = 3;
const SOURCE_FOLDERS: [&str; 4] = ["src", "source", "lib", "."];

/// The folder of each package, by its name.
pub(super) fn by_name(tree: &dyn Tree) -> HashMap<String, String> {
    let mut manifests = tree.files_named("package.json");
    manifests.retain(|name| !name.contains("node_modules/"));
    manifests.sort_by_key(|name| name.len());

    let mut folders = HashMap::default();
    for name in manifests {
        let Some(text) = tree.text(name) else { continue };
        // A malformed manifest is reported if an import needs it. Test fixtures hold many.
        let manifest: serde_json::Value = serde_json::from_str(text.as_str()).unwrap_or_default();
        if let Some(package) = manifest["name"].as_str() {
            folders.entry(package.to_owned()).or_insert_with(|| paths::folder(name).to_owned());
        }
    }
    folders
}

/// `@scope/name` and `sub` for `@scope/name/sub`.
pub(super) fn split_specifier(specifier: &str) -> (&str, &str) {
    let scope_parts = usize::from(specifier.starts_with('@'));
    match specifier.match_indices('/').nth(scope_parts) {
        Some((slash, _)) => (&specifier[..slash], &specifier[slash + 1..]),
        None => (specifier, ""),
    }
}

/// The nearest folder above `name` that has this file.
pub(super) fn folder_with<'a>(tree: &dyn Tree, name: &'a str, file: &str) -> Option<&'a str> {
    paths::ancestors(name).find(|folder| tree.has_file(&paths::child(folder, file)))
}

/// The source of a file that a build writes, or would write: `src/a.ts` for `dist/esm/a.js`.
pub(super) fn source_of(tree: &dyn Tree, output: &str) -> Option<String> {
    let package = folder_with(tree, output, "package.json")?;
    let mut rest = split_suffix(paths::inside(output, package)?).0;

    for _ in 0..=MAX_OUTPUT_DEPTH {
        for folder in SOURCE_FOLDERS {
            let stem = paths::join(package, &format!("{folder}/{rest}"))?;
            let stems = [stem.clone(), format!("{stem}/index")];
            let mut names = stems.iter().flat_map(|stem| {
                SCRIPT_SUFFIXES.iter().map(move |suffix| format!("{stem}{suffix}"))
            });
            if let Some(source) = names.find(|name| tree.has_file(name) && !tree.is_ignored(name)) {
                return Some(source);
            }
        }
        rest = rest.split_once('/')?.1;
    }
    None
}
