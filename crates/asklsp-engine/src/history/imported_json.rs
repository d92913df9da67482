//! Which JSON files the code imports. Only those are copied: others may hold credentials.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

static IMPORT: LazyLock<Regex> = LazyLock::new(|| {
    let script = r#"\b(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']"#;
    let rust = r#"\binclude_(?:str|bytes)!\s*\(\s*"([^"\n]+)""#;
    let config = r#""(?:extends|path)"\s*:\s*"([^"\n]+)""#;
    Regex::new(&[script, rust, config].join("|")).expect("the pattern is valid")
});

/// The files among `json` that the text of `importer` names in an import.
pub(super) fn imported_by(importer: &str, text: &str, json: &BTreeSet<&str>) -> Vec<String> {
    let mut imported = Vec::new();
    for found in IMPORT.captures_iter(text) {
        let (_, [specifier]) = found.extract();
        let path = resolve(importer, specifier);
        let spellings = [format!("{path}.json"), path];
        imported.extend(spellings.into_iter().filter(|name| json.contains(name.as_str())));
    }
    imported
}

fn resolve(importer: &str, specifier: &str) -> String {
    let mut parts: Vec<_> = importer.split('/').collect();
    parts.pop();
    for part in specifier.split('/') {
        match part {
            "." => {}
            ".." => _ = parts.pop(),
            name => parts.push(name),
        }
    }
    parts.join("/")
}
