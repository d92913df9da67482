//! PHP.

use super::Language;

pub(super) fn language() -> Language {
    Language {
        family: "php",
        script_name: Some("script.php"),
        super_prefixes: &["parent::"],
        ..Language::default()
    }
}
