//! PHP.

use super::Language;

pub(super) fn language() -> Language {
    Language { family: "php", super_prefixes: &["parent::"], ..Language::default() }
}
