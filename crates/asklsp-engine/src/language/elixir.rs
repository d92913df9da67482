//! Elixir.

use super::{Language, Overloads};

pub(super) fn language() -> Language {
    Language {
        family: "elixir",
        // Each clause of a function is a declaration.
        overloads: Overloads::OneFunction,
        is_dynamic: true,
        ..Language::default()
    }
}
