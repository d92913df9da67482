//! The code that the servers of components run: the configuration of Svelte, Vite and the tools
//! that those call, and Vue's plugins.

use crate::language::imports::{Tree, paths};

/// Files and folders.
pub(super) fn paths(tree: &dyn Tree) -> Vec<String> {
    let names_plugins = |name: &str| {
        let text = tree.text(name);
        let options = text.as_ref().and_then(|text| text.as_str().split_once("vueCompilerOptions"));
        options.is_some_and(|(_, after)| after.contains("plugins"))
    };
    let is_a_setting =
        |name: &&str| name.ends_with(".json") && paths::file_name(name).contains("config");
    if tree.below("").filter(is_a_setting).any(names_plugins) {
        return vec![String::new()];
    }

    let sources = tree.sources();
    if !sources.iter().any(|name| name.ends_with(".svelte")) {
        return Vec::new();
    }
    let configurations = sources.iter().filter(|name| is_a_configuration(paths::file_name(name)));
    configurations.map(ToString::to_string).collect()
}

pub(super) fn is_a_configuration(file_name: &str) -> bool {
    file_name.contains(".config.")
}
