//! The strings that name Java code.

use crate::language::strings::{Brackets, Literal, Meaning, Strings, last_name, member_of};

const TAKE_A_MEMBER: &[&str] =
    &["getMethod", "getDeclaredMethod", "getField", "getDeclaredField", "MethodSource"];

pub(super) fn rules() -> Strings {
    Strings { meaning: Some(meaning), has_dotted_paths: true, ..Strings::default() }
}

fn meaning(literal: &Literal<'_>) -> Option<Meaning> {
    let call = Brackets::open_at_end(literal.before, "()")?;
    if !TAKE_A_MEMBER.contains(&call.head()) {
        return None;
    }

    let receiver = &call.before[..last_name(call.before).start];
    match receiver.strip_suffix(".class.") {
        Some(class) => Some(member_of(last_name(class))),
        None => Some(Meaning::Member),
    }
}
