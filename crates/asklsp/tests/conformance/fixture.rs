//! A language's program: a header in TOML, and then files as `testkit::fixture` reads them.
//!
//! | Marker | Is at |
//! |---|---|
//! | `def` | the declaration of one symbol |
//! | `use` | a use of it, in another file if the language has such |
//! | `ref` | each of its references, those two included; a namesake has no marker |
//! | `broken` | each line that the breaking edit gives an error |
//!
//! The files below a line `=== later` are written once the server runs. They move the declaration,
//! and add a reference.

use serde::Deserialize;

const LATER: &str = "=== later\n";

#[derive(Clone)]
pub struct Fixture {
    pub header: Header,
    pub files: String,
    pub later_files: String,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Header {
    pub servers: Vec<String>,
    /// Whether it runs only with `scripts/test --all-languages`.
    #[serde(default, rename = "rare")]
    pub is_rare: bool,
    /// Whether even a safe server needs trust to pass.
    #[serde(default, rename = "trust")]
    pub needs_trust: bool,
    /// A shell command that a user would have run in the checkout, such as `dotnet restore`.
    pub prepare: Option<String>,
    /// Left out if nothing checks the language before it runs.
    #[serde(rename = "break")]
    pub breaking_edit: Option<Edit>,
}

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    pub path: String,
    pub old: String,
    pub new: String,
}

impl Fixture {
    pub fn parse(text: &str) -> Fixture {
        let (header, files) = text.split_at(text.find("//- ").expect("a fixture has files"));
        let (files, later_files) = files.split_once(LATER).unwrap_or((files, ""));
        Fixture {
            header: toml::from_str(header).unwrap_or_else(|error| panic!("{error}{header}")),
            files: files.into(),
            later_files: later_files.into(),
        }
    }

    pub fn declares_a_symbol(&self) -> bool {
        self.files.contains("‹def")
    }
}
