//! JSON, in which one configuration file can build on another, as `tsconfig.json` does.

use std::sync::LazyLock;

use regex::Regex;

use super::{Language, captured, pattern};

pub(super) fn language() -> Language {
    Language { extensions: &["json"], json_imports: Some(extended_paths), ..Language::default() }
}

/// The strings under `extends`, and the `path` of each project reference.
fn extended_paths(text: &str) -> Vec<&str> {
    static VALUE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#""(?:extends|path)"\s*:\s*("[^"]*"|\[[^\]]*\])"#));
    let values = captured(&VALUE, text).into_iter();
    values.flat_map(|value| value.split('"').skip(1).step_by(2)).collect()
}
