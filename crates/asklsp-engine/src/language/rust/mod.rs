//! Rust.

pub(crate) mod cargo;

use std::sync::LazyLock;

use regex::Regex;

use super::{Language, captured, pattern};

pub(super) fn language() -> Language {
    Language {
        family: "rust",
        folder_modules: &["mod", "lib"],
        json_imports: Some(included_paths),
        raw_name_prefix: Some("r#"),
        ..Language::default()
    }
}

fn included_paths(text: &str) -> Vec<&str> {
    static INCLUDE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"include_(?:str|bytes)!\s*\(\s*"([^"\n]+)""#));
    captured(&INCLUDE, text)
}
