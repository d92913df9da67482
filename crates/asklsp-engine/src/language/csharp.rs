//! C#.

use super::{Language, Overloads};

pub(super) fn language() -> Language {
    Language {
        family: "csharp",
        overloads: Overloads::Distinct,
        virtual_markers: &["virtual", "abstract", "override"],
        super_prefixes: &["base."],
        filler_qualifiers: &["global"],
        ..Language::default()
    }
}
