//! What Python calls by itself.

use crate::language::unspelled::{Function, ImplicitCall, Subclasses, Unspelled, look_up};

/// Each special method without its underscores, and what calls it.
const SPECIAL_METHODS: &[(&[&str], &[&str])] = &[
    (&["add", "radd", "iadd", "pos"], &["+"]),
    (&["sub", "rsub", "isub", "neg"], &["-"]),
    (&["mul", "rmul", "imul", "pow", "rpow", "ipow"], &["*"]),
    (&["truediv", "rtruediv", "itruediv", "floordiv", "rfloordiv", "ifloordiv"], &["/"]),
    (&["mod", "rmod", "imod"], &["%"]),
    (&["matmul", "rmatmul", "imatmul"], &["@"]),
    (&["and", "rand", "iand"], &["&"]),
    (&["or", "ror", "ior"], &["|"]),
    (&["xor", "rxor", "ixor"], &["^"]),
    (&["invert"], &["~"]),
    (&["lshift", "rlshift", "ilshift"], &["<<"]),
    (&["rshift", "rrshift", "irshift"], &[">>"]),
    (&["eq", "ne"], &["==", "!="]),
    (&["lt", "le", "gt", "ge"], &["<", ">", "sorted", "min", "max"]),
    (&["contains", "iter", "aiter"], &["in"]),
    (&["next", "anext"], &["in", "next"]),
    (&["getitem", "setitem", "delitem", "class_getitem"], &["["]),
    (&["enter", "exit", "aenter", "aexit"], &["with"]),
    (&["await"], &["await"]),
    (&["len"], &["len"]),
    (&["str"], &["str", "print"]),
    (&["repr"], &["repr"]),
    (&["hash"], &["hash"]),
    (&["bool"], &["bool", "not"]),
];

pub(super) fn rules() -> Unspelled {
    Unspelled {
        implicit_call: Some(implicit_call),
        overloads_operators: Some(|_| true),
        call_method: Some("__call__"),
        inherits_constructors: true,
        own_constructions: &["cls(", "type(self)(", "self.__class__("],
        subclasses: Some(Subclasses {
            list: "__subclasses__",
            hook: "__init_subclass__",
            own_class: "cls",
        }),
        library_names: &["fileno", "flush", "keys", "read", "readline", "seek", "write"],
        dispatch_prefixes: &[
            "clean_",
            "complete_",
            "depart_",
            "do_",
            "handle_",
            "help_",
            "on_",
            "validate_",
            "visit_",
        ],
        transparent_decorators: &[
            "abstractmethod",
            "abstractproperty",
            "asynccontextmanager",
            "cache",
            "cached_property",
            "classmethod",
            "contextmanager",
            "dataclass",
            "dataclass_transform",
            "deleter",
            "deprecated",
            "final",
            "getter",
            "lru_cache",
            "mark",
            "no_type_check",
            "overload",
            "override",
            "patch",
            "property",
            "runtime_checkable",
            "setter",
            "singledispatch",
            "skip",
            "skipIf",
            "skipUnless",
            "staticmethod",
            "total_ordering",
            "unique",
            "wraps",
        ],
        ..Unspelled::default()
    }
}

fn implicit_call(function: &Function<'_>) -> Option<ImplicitCall> {
    let name = function.name.strip_prefix("__")?.strip_suffix("__")?;
    Some(look_up(SPECIAL_METHODS, name).unwrap_or(ImplicitCall::At(&[])))
}
