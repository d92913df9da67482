//! A `tsconfig.json`, as the project's own version of TypeScript reads it.
//!
//! TypeScript 7 has dropped some options, and has other defaults than 5. Most of that can be said
//! in its own terms, which `translation` does. `leftovers` has the rest.

mod compiler;
mod leftovers;
#[cfg(test)]
mod tests;
mod translation;

use asklsp_text::Text;
use camino::{Utf8Path, Utf8PathBuf};
use oxc_resolver::{ResolveOptions, Resolver};
use serde_json::{Map, Value};

use self::compiler::Version;
pub(crate) use self::{compiler::is_installed_for, leftovers::Leftover};
use crate::{
    language::owned,
    storage::{disk, patterns::up_to},
};

/// In the order in which a server looks for them.
const FILE_NAMES: [&str; 2] = ["tsconfig.json", "jsconfig.json"];
/// This also ends a cycle.
const MAX_BASES: usize = 32;
const OWN_FOLDER: &str = "${configDir}";

pub(crate) struct Tsconfig {
    pub path: Utf8PathBuf,
    /// The file itself.
    json: Map<String, Value>,
    /// Its `compilerOptions` over those of its bases. `baseUrl` is absolute.
    options: Map<String, Value>,
    /// Whether one of those is not installed, or does not parse.
    lacks_a_base: bool,
    /// `None` if nothing tells.
    compiler: Option<Version>,
}

impl Tsconfig {
    /// The path of the one in this very folder.
    pub fn path_in(folder: &Utf8Path) -> Option<Utf8PathBuf> {
        FILE_NAMES.into_iter().map(|name| folder.join(name)).find(|path| path.is_file())
    }

    pub fn nearest_path(folder: &Utf8Path, top: &Utf8Path) -> Option<Utf8PathBuf> {
        up_to(folder, top).find_map(Tsconfig::path_in)
    }

    /// It, and the projects that it refers to at any depth. One that cannot be read is left to the
    /// server, which says why.
    pub fn with_references(path: &Utf8Path, top: &Utf8Path) -> Vec<Tsconfig> {
        let mut paths = indexmap::IndexSet::from([path.to_owned()]);
        let mut all = Vec::new();

        let mut next = 0;
        while let Some(path) = paths.get_index(next) {
            next += 1;
            if let Some(tsconfig) = Tsconfig::read(path, top) {
                paths.extend(tsconfig.references().filter(|path| path.starts_with(top)));
                all.push(tsconfig);
            }
        }
        all
    }

    pub fn read(path: &Utf8Path, top: &Utf8Path) -> Option<Tsconfig> {
        let json = read_json(path)?;
        let mut tsconfig = Tsconfig {
            path: path.to_owned(),
            json: json.clone(),
            options: Map::new(),
            lacks_a_base: false,
            compiler: None,
        };

        tsconfig.take_options(path, &json, &mut 0);
        tsconfig.options.retain(|_, value| !value.is_null());
        tsconfig.compiler =
            compiler::pinned_in(tsconfig.folder(), top).or_else(|| tsconfig.implied_compiler());
        Some(tsconfig)
    }

    /// Lays the options of one file over those so far, after the options of its bases.
    fn take_options(&mut self, path: &Utf8Path, json: &Map<String, Value>, bases_read: &mut usize) {
        let folder = path.parent().unwrap_or(path);
        let extends = json.get("extends");
        let bases = extends.and_then(Value::as_array).into_iter().flatten().chain(extends);

        for specifier in bases.filter_map(Value::as_str) {
            *bases_read += 1;
            let base_path = find_base(folder, specifier).filter(|_| *bases_read <= MAX_BASES);
            match base_path.and_then(|base_path| Some((read_json(&base_path)?, base_path))) {
                Some((base, base_path)) => self.take_options(&base_path, &base, bases_read),
                None => self.lacks_a_base = true,
            }
        }

        let own = json.get("compilerOptions").and_then(Value::as_object);
        for (name, value) in own.into_iter().flatten() {
            let value = match value.as_str().filter(|_| name == "baseUrl") {
                Some(written) => self.absolute(written, folder).into(),
                None => value.clone(),
            };
            self.options.insert(name.clone(), value);
        }
    }

    fn references(&self) -> impl Iterator<Item = Utf8PathBuf> {
        let references = self.json.get("references").and_then(Value::as_array);
        let written = references.into_iter().flatten().filter_map(|each| each["path"].as_str());
        written.filter_map(|written| {
            let path = self.folder().join(written);
            let path = if written.ends_with(".json") { path } else { path.join(FILE_NAMES[0]) };
            disk::real_path(path).ok()
        })
    }

    fn folder(&self) -> &Utf8Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn absolute(&self, written: &str, base: &Utf8Path) -> String {
        match written.strip_prefix(OWN_FOLDER) {
            Some(rest) => format!("{}{rest}", self.folder()),
            None => base.join(written).into(),
        }
    }

    fn flag(&self, name: &str) -> Option<bool> {
        self.options.get(name)?.as_bool()
    }

    /// One of an option's fixed words, whose case does not matter.
    fn word(&self, name: &str) -> Option<String> {
        Some(self.options.get(name)?.as_str()?.to_ascii_lowercase())
    }
}

/// An empty file is an empty object.
fn read_json(path: &Utf8Path) -> Option<Map<String, Value>> {
    let text = Text::decode(disk::read_small(path).ok()?);
    let json: Option<_> =
        jsonc_parser::parse_to_serde_value(text.as_str(), &Default::default()).ok()?;
    Some(json.unwrap_or_default())
}

fn find_base(folder: &Utf8Path, specifier: &str) -> Option<Utf8PathBuf> {
    let resolver = Resolver::new(ResolveOptions {
        condition_names: owned(&["require", "types", "node"]),
        extensions: owned(&[".json"]),
        main_fields: owned(&["tsconfig"]),
        main_files: owned(&["tsconfig"]),
        node_path: false,
        ..ResolveOptions::default()
    });
    disk::utf8(resolver.resolve(folder, specifier).ok()?.into_path_buf()).ok()
}
