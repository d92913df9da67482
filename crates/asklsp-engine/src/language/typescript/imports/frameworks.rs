//! What frameworks let a file see with no import of it.

use indexmap::IndexMap;

use super::packages;
use crate::language::imports::{Tree, Visibility, paths};

/// The files by which a package has its imports written for it.
const AUTO_IMPORT_MARKERS: [&str; 3] = ["nuxt.config.", "auto-imports.d.", "components.d."];
/// The folders that those are usually from.
const AUTO_IMPORTED: [&str; 5] = ["components", "composables", "shared", "stores", "utils"];

pub(super) fn visibility(tree: &dyn Tree, sources: &[&str]) -> Vec<Visibility> {
    let mut all = auto_imports(tree, sources);
    all.extend(route_data(sources));
    all
}

fn auto_imports(tree: &dyn Tree, sources: &[&str]) -> Vec<Visibility> {
    let is_marker = |name: &&str| {
        AUTO_IMPORT_MARKERS.iter().any(|start| paths::file_name(name).starts_with(start))
    };
    let markers = tree.below("").filter(is_marker);
    let mut folders: Vec<_> =
        markers.filter_map(|name| packages::folder_with(tree, name, "package.json")).collect();
    folders.sort_unstable();
    folders.dedup();

    let visibility = folders.into_iter().map(|package| {
        let mut viewers = sources.to_vec();
        viewers.retain(|name| paths::inside(name, package).is_some());
        let mut seen = viewers.clone();
        seen.retain(|name| name.split('/').any(|part| AUTO_IMPORTED.contains(&part)));
        Visibility::new(&seen, &viewers)
    });
    visibility.collect()
}

/// In SvelteKit, what `+layout.ts` and `+page.ts` load gives types to the routes at and below them.
fn route_data(sources: &[&str]) -> Vec<Visibility> {
    let mut routes = sources.to_vec();
    routes.retain(|name| paths::file_name(name).starts_with('+'));

    let mut loaders = IndexMap::<_, Vec<_>>::new();
    for &name in routes.iter().filter(|name| paths::extension(name) != "svelte") {
        let reaches_below = paths::file_name(name).starts_with("+layout");
        loaders.entry((paths::folder(name), reaches_below)).or_default().push(name);
    }

    let visibility = loaders.iter().map(|(&(folder, reaches_below), seen)| {
        let mut viewers = routes.clone();
        viewers.retain(|name| {
            paths::folder(name) == folder || reaches_below && paths::inside(name, folder).is_some()
        });
        Visibility::new(seen, &viewers)
    });
    visibility.collect()
}
