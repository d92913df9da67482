//! The code that `cargo check` runs: build scripts, procedural macros, and what those depend on.

use std::collections::BTreeSet;

use toml::{Table, Value};

use crate::language::imports::{Tree, paths};

struct Package<'a> {
    folder: &'a str,
    manifest: Table,
}

/// Files and folders. A build script is listed whether or not it is there yet.
pub(super) fn paths(tree: &dyn Tree) -> Vec<String> {
    let mut found = Vec::new();
    let mut packages = Vec::new();
    for name in tree.files_named("Cargo.toml") {
        let folder = paths::folder(name);
        match tree.text(name).and_then(|text| text.as_str().parse().ok()) {
            Some(manifest) => packages.push(Package { folder, manifest }),
            // There is no telling what it is.
            None => found.push(folder.to_owned()),
        }
    }

    let mut needed = BTreeSet::new();
    for package in &packages {
        let script = package.setting("package", "build").and_then(Value::as_str);
        found.extend(paths::join(package.folder, script.unwrap_or("build.rs")));
        add_dependencies(&package.manifest, "build", &mut needed);
    }

    // A workspace's own table can give a dependency another name.
    let renames =
        packages.iter().filter_map(|package| package.setting("workspace", "dependencies"));
    let renames: Vec<_> = renames.filter_map(Value::as_table).flatten().collect();
    let mut unreached: Vec<_> = packages.iter().collect();
    loop {
        for (name, dependency) in &renames {
            if needed.contains(*name) {
                needed.extend(real_name(dependency));
            }
        }

        let is_run = |package: &mut &Package<'_>| package.is_macro() || package.is_among(&needed);
        let reached: Vec<_> = unreached.extract_if(.., is_run).collect();
        if reached.is_empty() {
            return found;
        }
        for package in reached {
            found.push(package.folder.to_owned());
            add_dependencies(&package.manifest, "dependencies", &mut needed);
        }
    }
}

impl Package<'_> {
    fn setting(&self, table: &str, key: &str) -> Option<&Value> {
        self.manifest.get(table)?.get(key)
    }

    fn is_macro(&self) -> bool {
        let library = self.manifest.get("lib").map(Value::to_string).unwrap_or_default();
        library.replace('_', "-").contains("proc-macro")
    }

    fn is_among(&self, names: &BTreeSet<String>) -> bool {
        let name = self.setting("package", "name").and_then(Value::as_str);
        name.is_some_and(|name| names.contains(name))
    }
}

/// Those of the tables whose names start so, for any target. What a `[patch]` puts in place of a
/// registry's crate may be needed by any other crate from there, so it always counts.
fn add_dependencies(manifest: &Table, kind: &str, names: &mut BTreeSet<String>) {
    let nested =
        |key| manifest.get(key).and_then(Value::as_table).into_iter().flat_map(Table::values);
    let sections = nested("target").filter_map(Value::as_table).chain([manifest]).flatten();
    let tables = sections.filter(|(key, _)| key.starts_with(kind)).map(|(_, table)| table);

    for (name, dependency) in tables.chain(nested("patch")).filter_map(Value::as_table).flatten() {
        names.insert(name.clone());
        names.extend(real_name(dependency));
    }
}

fn real_name(dependency: &Value) -> Option<String> {
    Some(dependency.get("package")?.as_str()?.to_owned())
}
