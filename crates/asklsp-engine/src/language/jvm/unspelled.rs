//! What Java calls by itself.

use crate::language::unspelled::{Function, ImplicitCall, Unspelled, look_up, main_is_the_entry};

const SPECIAL_METHODS: &[(&[&str], &[&str])] = &[
    (&["toString", "hashCode", "equals", "finalize"], &[]),
    (&["readObject", "writeObject", "readResolve", "writeReplace"], &[]),
];

pub(super) fn rules() -> Unspelled {
    Unspelled {
        implicit_call: Some(implicit_call),
        transparent_decorators: &[
            "CanIgnoreReturnValue",
            "CheckReturnValue",
            "Deprecated",
            "NonNull",
            "Nonnull",
            "NotNull",
            "Nullable",
            "Override",
            "SafeVarargs",
            "SuppressWarnings",
            "VisibleForTesting",
        ],
        ..Unspelled::default()
    }
}

fn implicit_call(function: &Function<'_>) -> Option<ImplicitCall> {
    look_up(SPECIAL_METHODS, function.name).or_else(|| main_is_the_entry(function))
}
