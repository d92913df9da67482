//! What JavaScript calls by itself.

use crate::language::unspelled::{Function, ImplicitCall, Unspelled, look_up};

const SPECIAL_METHODS: &[(&[&str], &[&str])] = &[
    (&["toString"], &["String"]),
    (&["valueOf", "[Symbol.toPrimitive]", "[Symbol.hasInstance]"], &[]),
    (&["toJSON"], &["stringify"]),
    (&["then"], &["await"]),
    (&["[Symbol.iterator]", "[Symbol.asyncIterator]"], &["of", "..."]),
    (&["[Symbol.dispose]", "[Symbol.asyncDispose]"], &["using"]),
];

pub(super) fn rules() -> Unspelled {
    Unspelled {
        implicit_call: Some(implicit_call),
        inherits_constructors: true,
        own_constructions: &["new this(", "new this.constructor("],
        transparent_decorators: &["deprecated", "memoize", "override", "autobind", "bound"],
        ..Unspelled::default()
    }
}

fn implicit_call(function: &Function<'_>) -> Option<ImplicitCall> {
    look_up(SPECIAL_METHODS, function.name).filter(|_| function.is_method)
}
