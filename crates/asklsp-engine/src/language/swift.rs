//! Swift.

use super::{Language, Overloads};

pub(super) fn language() -> Language {
    Language {
        family: "swift",
        has_impl_blocks: true,
        overloads: Overloads::Distinct,
        super_prefixes: &["super."],
        ..Language::default()
    }
}
