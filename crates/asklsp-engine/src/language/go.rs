//! Go.

use super::Language;

pub(super) fn language() -> Language {
    Language {
        family: "go",
        methods_stand_apart: true,
        json_imports: Some(embedded_paths),
        ..Language::default()
    }
}

fn embedded_paths(text: &str) -> Vec<&str> {
    let directives = text.lines().filter_map(|line| line.trim_start().strip_prefix("//go:embed "));
    directives.flat_map(str::split_whitespace).collect()
}
