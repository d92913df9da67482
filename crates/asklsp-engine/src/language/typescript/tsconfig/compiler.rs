//! Which version of TypeScript a project is built with.

use std::sync::LazyLock;

use asklsp_text::Text;
use camino::Utf8Path;
use regex::Regex;

use super::read_json;
use crate::{
    language::pattern,
    storage::{disk, patterns::up_to},
};

const INSTALLED_MANIFEST: &str = "node_modules/typescript/package.json";

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Version {
    pub major: u32,
    pub minor: u32,
}

impl Version {
    /// The last with the old defaults.
    pub const LAST_5: Version = Version { major: 5, minor: 9 };
    /// It has the new defaults, and still takes the old options.
    pub const FIRST_6: Version = Version { major: 6, minor: 0 };

    /// Of a range, the lowest.
    fn parse(text: &str) -> Option<Version> {
        static NUMBERS: LazyLock<Regex> = LazyLock::new(|| pattern(r"([0-9]+)(?:\.([0-9]+))?"));

        // An alias has the name of a package before its range.
        let numbers = NUMBERS.captures(text.rsplit('@').next()?)?;
        let minor = numbers.get(2).and_then(|minor| minor.as_str().parse().ok());
        Some(Version { major: numbers[1].parse().ok()?, minor: minor.unwrap_or_default() })
    }
}

/// Whether a server that is rooted in `folder` finds the project's own TypeScript.
pub(crate) fn is_installed_for(folder: &Utf8Path, top: &Utf8Path) -> bool {
    installed_in(folder, top).is_some()
}

/// The one that is installed, or else the one that a manifest asks for.
pub(super) fn pinned_in(folder: &Utf8Path, top: &Utf8Path) -> Option<Version> {
    installed_in(folder, top).or_else(|| {
        let range = up_to(folder, top).find_map(range_in_manifest)?;
        if range.starts_with("catalog:") {
            up_to(folder, top).find_map(in_catalog)
        } else {
            Version::parse(&range)
        }
    })
}

fn installed_in(folder: &Utf8Path, top: &Utf8Path) -> Option<Version> {
    let manifest = up_to(folder, top).find_map(|own| read_json(&own.join(INSTALLED_MANIFEST)))?;
    Version::parse(manifest.get("version")?.as_str()?)
}

fn range_in_manifest(folder: &Utf8Path) -> Option<String> {
    let manifest = read_json(&folder.join("package.json"))?;
    let mut lists = ["devDependencies", "dependencies"].into_iter();
    lists.find_map(|list| Some(manifest.get(list)?["typescript"].as_str()?.to_owned()))
}

fn in_catalog(folder: &Utf8Path) -> Option<Version> {
    static ENTRY: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?m)^[ \t]+["']?typescript["']?:(.+)"#));

    let catalog = Text::decode(disk::read_small(folder.join("pnpm-workspace.yaml")).ok()?);
    Version::parse(&ENTRY.captures(catalog.as_str())?[1])
}
