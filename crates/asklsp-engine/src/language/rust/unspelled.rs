//! What Rust calls by itself.

use crate::language::unspelled::{Function, ImplicitCall, Unspelled, look_up, main_is_the_entry};

/// Each trait, and what calls its methods.
const SPECIAL_TRAITS: &[(&[&str], &[&str])] = &[
    (&["Add", "AddAssign"], &["+"]),
    (&["Sub", "SubAssign", "Neg"], &["-"]),
    (&["Mul", "MulAssign", "Deref", "DerefMut"], &["*"]),
    (&["Div", "DivAssign"], &["/"]),
    (&["Rem", "RemAssign"], &["%"]),
    (&["BitAnd", "BitAndAssign"], &["&"]),
    (&["BitOr", "BitOrAssign"], &["|"]),
    (&["BitXor", "BitXorAssign"], &["^"]),
    (&["Shl", "ShlAssign"], &["<<"]),
    (&["Shr", "ShrAssign"], &[">>"]),
    (&["Not"], &["!"]),
    (&["PartialEq"], &["==", "!="]),
    (&["PartialOrd", "Ord"], &["<", ">"]),
    (&["Index", "IndexMut"], &["["]),
    (&["From"], &["into", "?"]),
    (&["TryFrom"], &["try_into"]),
    (&["FromStr"], &["parse"]),
    (&["FromIterator"], &["collect"]),
    (&["Display"], &["to_string"]),
    (&["Iterator", "IntoIterator"], &["for"]),
    (&["Future", "IntoFuture"], &["await"]),
    (&["Drop"], &["drop"]),
    (&["Debug", "Hash"], &[]),
];

pub(super) fn rules() -> Unspelled {
    Unspelled {
        implicit_call: Some(implicit_call),
        overloads_operators: Some(|_| true),
        transparent_decorators: &[
            "allow",
            "async_trait",
            "cfg",
            "cfg_attr",
            "clippy",
            "cold",
            "deny",
            "deprecated",
            "doc",
            "expect",
            "forbid",
            "ignore",
            "inline",
            "instrument",
            "macro_export",
            "must_use",
            "rustfmt",
            "should_panic",
            "target_feature",
            "track_caller",
            "warn",
        ],
        ..Unspelled::default()
    }
}

fn implicit_call(function: &Function<'_>) -> Option<ImplicitCall> {
    match function.of_trait {
        Some(name) => look_up(SPECIAL_TRAITS, name),
        None => main_is_the_entry(function).filter(|_| !function.is_method),
    }
}
