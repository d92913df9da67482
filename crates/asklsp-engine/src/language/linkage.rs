//! How the code in one file can refer to a symbol of another.

use serde::Deserialize;

#[derive(Debug, Clone, Default)]
pub(crate) struct Linkage {
    /// Whether a file must import a top-level name of another, or its module, to use it.
    pub imports_names: bool,
    /// The extensions of files that are pasted into others, and so may repeat a declaration.
    pub headers: Vec<String>,
    /// The suffixes of files that only declare what a file of the same stem defines.
    pub stubs: Vec<String>,
    /// Decorators by which a function is passed to parameters of its name.
    pub injectors: Vec<String>,
    /// Other families of languages whose symbols its files can use.
    pub refers_to: Vec<String>,
}

/// What a server's configuration says of its language's [`Linkage`].
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(crate) struct LinkageOverrides {
    pub imports_names: Option<bool>,
    pub headers: Option<Vec<String>>,
    pub stubs: Option<Vec<String>>,
    pub injectors: Option<Vec<String>>,
    pub refers_to: Option<Vec<String>>,
}

impl Linkage {
    pub fn overridden_by(self, overrides: &LinkageOverrides) -> Linkage {
        Linkage {
            imports_names: overrides.imports_names.unwrap_or(self.imports_names),
            headers: overrides.headers.clone().unwrap_or(self.headers),
            stubs: overrides.stubs.clone().unwrap_or(self.stubs),
            injectors: overrides.injectors.clone().unwrap_or(self.injectors),
            refers_to: overrides.refers_to.clone().unwrap_or(self.refers_to),
        }
    }

    pub fn has_headers(&self) -> bool {
        !self.headers.is_empty()
    }

    pub fn is_header(&self, file_name: &str) -> bool {
        self.headers.iter().any(|extension| file_name.ends_with(extension))
    }

    /// For a stub, its path without the suffix.
    pub fn stub_stem<'a>(&self, path: &'a str) -> Option<&'a str> {
        self.stubs.iter().find_map(|suffix| path.strip_suffix(suffix))
    }
}

impl LinkageOverrides {
    pub fn is_empty(&self) -> bool {
        let lists = [&self.headers, &self.stubs, &self.injectors, &self.refers_to];
        self.imports_names.is_none() && lists.iter().all(|list| list.is_none())
    }
}

/// The longest first: `.d.ts` and then `.ts`.
pub(crate) fn suffixes(file_name: &str) -> impl Iterator<Item = &str> {
    file_name.match_indices('.').map(|(at, _)| &file_name[at..])
}
