//! The code that the servers of components run: a framework's configuration, and Vue's plugins.

use crate::language::imports::{Tree, paths};

const CONFIGURATIONS: [&str; 2] = ["svelte.config", "vite.config"];
const EXTENSIONS: [&str; 5] = ["js", "cjs", "mjs", "ts", "mts"];

/// Files and folders. A configuration is listed whether or not it is there yet.
pub(super) fn paths(tree: &dyn Tree) -> Vec<String> {
    let names_plugins = |name: &str| {
        let text = tree.text(name);
        let options = text.as_ref().and_then(|text| text.as_str().split_once("vueCompilerOptions"));
        options.is_some_and(|(_, after)| after.contains("plugins"))
    };
    let mut settings = tree
        .below("")
        .filter(|name| paths::file_name(name).contains("config") && name.ends_with(".json"));
    if settings.any(names_plugins) {
        return vec![String::new()];
    }

    let components = tree.sources().into_iter().filter(|name| name.ends_with(".svelte"));
    let mut folders: Vec<_> = components.flat_map(paths::ancestors).collect();
    folders.sort_unstable();
    folders.dedup();

    let names = CONFIGURATIONS.map(|stem| EXTENSIONS.map(|end| format!("{stem}.{end}")));
    let in_folder =
        |folder| names.as_flattened().iter().map(move |name| paths::child(folder, name));
    folders.into_iter().flat_map(in_folder).collect()
}
