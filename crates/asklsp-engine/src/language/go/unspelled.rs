//! What Go and its standard library call by themselves.

use crate::language::unspelled::{Function, ImplicitCall, Unspelled};

/// The standard library looks for these on any value that it is given.
const SOUGHT_METHODS: &[&str] = &[
    "String",
    "GoString",
    "Format",
    "Error",
    "Unwrap",
    "Is",
    "As",
    "MarshalJSON",
    "UnmarshalJSON",
    "MarshalText",
    "UnmarshalText",
    "MarshalBinary",
    "UnmarshalBinary",
    "MarshalXML",
    "UnmarshalXML",
    "LogValue",
];

pub(super) fn rules() -> Unspelled {
    Unspelled { implicit_call: Some(implicit_call), ..Unspelled::default() }
}

fn implicit_call(function: &Function<'_>) -> Option<ImplicitCall> {
    if function.is_method {
        return SOUGHT_METHODS.contains(&function.name).then_some(ImplicitCall::At(&[]));
    }
    matches!(function.name, "main" | "init").then_some(ImplicitCall::Entry)
}
