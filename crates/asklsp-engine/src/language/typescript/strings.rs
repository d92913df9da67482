//! The strings that name TypeScript and JavaScript code.

use asklsp_text::words;

use crate::language::strings::{Brackets, Literal, Meaning, Strings, last_name, member_of};

/// Their second argument names a member of their first.
const TAKE_A_MEMBER: &[&str] = &[
    "spyOn",
    "stub",
    "spy",
    "replaceProperty",
    "defineProperty",
    "getOwnPropertyDescriptor",
    "hasOwn",
];

const MATCHERS: &[&str] = &[
    "toEqual",
    "toStrictEqual",
    "toMatchObject",
    "objectContaining",
    "toHaveBeenCalledWith",
    "deepEqual",
    "deepStrictEqual",
];

pub(super) fn rules() -> Strings {
    Strings {
        meaning: Some(meaning),
        look_ups: &["this["],
        matchers: MATCHERS,
        module_mocks: &["mock", "doMock", "unstable_mockModule"],
        is_looked_into: Some(is_looked_into),
        ..Strings::default()
    }
}

fn is_looked_into(before: &str, after: &str) -> bool {
    let has_computed_key =
        after.strip_prefix('[').is_some_and(|key| key.starts_with(words::is_word_char));
    let is_listed = ["Object.values(", "Object.entries("].iter().any(|call| before.ends_with(call));
    !before.ends_with('.') && (has_computed_key || is_listed && after.starts_with(')'))
}

fn meaning(literal: &Literal<'_>) -> Option<Meaning> {
    if let Some(object) = literal.after.strip_prefix(" in ") {
        // The quotes are a byte each.
        let start = literal.before.len() + literal.content.len() + 2 + " in ".len();
        let path = object.split(|letter| letter != '.' && !words::is_word_char(letter)).next()?;
        let name = last_name(path);
        return Some(member_of(start + name.start..start + name.end));
    }
    if let Some((key_type, _)) = literal.before.rsplit_once(" =")
        && literal.before[key_type.len()..].trim() == "="
        && key_type[..last_name(key_type).start].ends_with("keyof ")
    {
        return Some(member_of(last_name(key_type)));
    }

    let brackets = Brackets::open_at_end(literal.before, "()[]{}<>")?;
    let head = brackets.head();
    match brackets.opener {
        '[' if !head.is_empty() => Some(member_of(last_name(brackets.before))),
        '<' if matches!(head, "Pick" | "Omit") => Some(brackets.member_of_first_argument()),
        '(' if head == "hasOwnProperty" => {
            Some(member_of(last_name(brackets.before.trim_end_matches(".hasOwnProperty"))))
        }
        '(' if TAKE_A_MEMBER.contains(&head) && brackets.argument_index() == 1 => {
            Some(brackets.member_of_first_argument())
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::strings::meaning_in;

    #[test]
    fn a_key_is_a_member_of_what_it_is_looked_up_in() {
        for (code, wanted) in [
            (r#"type A = Omit<User, 'age' | "mail">"#, "member of User"),
            (r#"type A = Pick<Box<number>, "size">"#, "member of Box"),
            (r#"type A = User["age"]"#, "member of User"),
            (r#"if ("age" in this.user) {"#, "member of user"),
            (r#"const key: keyof User = "age""#, "member of User"),
            (r#"vi.spyOn(mail, "send")"#, "member of mail"),
            (r#"const names = ["age"]"#, "text"),
            (r#"log("age")"#, "text"),
        ] {
            assert_eq!(meaning_in(code, meaning), wanted, "{code}");
        }
    }
}
