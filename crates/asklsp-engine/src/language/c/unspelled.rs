//! What C and C++ call by themselves.

use crate::language::unspelled::{Function, ImplicitCall, Unspelled, main_is_the_entry};

pub(super) fn rules() -> Unspelled {
    Unspelled {
        implicit_call: Some(implicit_call),
        overloads_operators: Some(|file_name| !file_name.ends_with(".c")),
        emplacers: &["emplace", "emplace_back", "emplace_front", "try_emplace"],
        library_names: &[
            "allocate",
            "back",
            "const_iterator",
            "data",
            "deallocate",
            "difference_type",
            "empty",
            "front",
            "get",
            "insert",
            "is_transparent",
            "iterator",
            "iterator_category",
            "lock",
            "lock_shared",
            "pointer",
            "pop_back",
            "push_back",
            "push_front",
            "reference",
            "result_type",
            "size",
            "try_lock",
            "type",
            "unlock",
            "unlock_shared",
            "value_type",
        ],
        factories: &["make_unique<", "make_shared<", "make_optional<", "emplace<"],
        ..Unspelled::default()
    }
}

fn implicit_call(function: &Function<'_>) -> Option<ImplicitCall> {
    let after_operator = function.name.strip_prefix("operator");
    if after_operator.is_some_and(|rest| !rest.starts_with(asklsp_text::words::is_word_char)) {
        return Some(ImplicitCall::Listed);
    }

    match function.name {
        name if name.starts_with('~') => Some(ImplicitCall::At(&["delete"])),
        "begin" | "end" if function.is_method => Some(ImplicitCall::At(&["for"])),
        "swap" if !function.is_method => Some(ImplicitCall::At(&[])),
        _ if is_run_by_the_loader(function.header) => Some(ImplicitCall::Entry),
        _ => main_is_the_entry(function).filter(|_| !function.is_method),
    }
}

fn is_run_by_the_loader(header: &str) -> bool {
    ["((constructor", "((destructor", "gnu::constructor"].iter().any(|mark| header.contains(mark))
}
