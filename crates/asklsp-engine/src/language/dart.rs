//! Dart.

use super::Language;

pub(super) fn language() -> Language {
    Language {
        family: "dart",
        has_keyword_arguments: true,
        super_prefixes: &["super."],
        generated_folders: &[".dart_tool"],
        ..Language::default()
    }
}
