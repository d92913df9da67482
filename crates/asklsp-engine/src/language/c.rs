//! C and C++, which are one family.

use super::{Language, Linkage, strings};

pub(super) fn language() -> Language {
    Language {
        family: "c",
        default_linkage: Linkage {
            headers: strings(&[".h", ".hh", ".hpp", ".hxx", ".inl"]),
            ..Linkage::default()
        },
        ..Language::default()
    }
}
