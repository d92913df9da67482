//! The strings that name Java code.

use crate::language::strings::{Brackets, Literal, Meaning, Strings, last_name, member_of};

const TAKE_A_MEMBER: &[&str] =
    &["getMethod", "getDeclaredMethod", "getField", "getDeclaredField", "MethodSource"];

pub(super) fn rules() -> Strings {
    Strings { meaning: Some(meaning), has_dotted_paths: true, ..Strings::default() }
}

fn meaning(literal: &Literal<'_>) -> Option<Meaning> {
    let call = Brackets::open_at_end(literal.before, "()")?;
    let receiver = &call.before[..last_name(call.before).start];
    if call.head() == "valueOf" {
        return Some(member_of(last_name(receiver.strip_suffix('.')?)));
    }
    if !TAKE_A_MEMBER.contains(&call.head()) {
        return None;
    }

    match receiver.strip_suffix(".class.") {
        Some(class) => Some(member_of(last_name(class))),
        None => Some(Meaning::Member),
    }
}
