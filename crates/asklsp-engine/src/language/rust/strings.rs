//! The strings and comments that name Rust code.

use std::ops::Range;

use crate::language::strings::{Literal, Meaning, Snippet, Strings, last_name, lines_of};

/// The keys of attributes whose values are code, as serde and its like have them.
const CODE_KEYS: &[&str] = &[
    "bound",
    "crate",
    "custom",
    "default",
    "deserialize_with",
    "from",
    "function",
    "getter",
    "into",
    "parse_with",
    "remote",
    "schema_with",
    "serialize_with",
    "skip_serializing_if",
    "try_from",
    "with",
];
/// What a fence may say of an example that is Rust, beside `edition2024` and the like.
const FENCE_WORDS: &[&str] = &["", "rust", "no_run", "should_panic", "ignore", "compile_fail"];

pub(super) fn rules() -> Strings {
    Strings {
        meaning: Some(meaning),
        doc_test: Some(doc_test),
        includes_as_doc: Some(|before| before.ends_with("doc = include_str!(")),
        ..Strings::default()
    }
}

fn meaning(literal: &Literal<'_>) -> Option<Meaning> {
    let key = literal.before.trim_end().strip_suffix('=')?.trim_end();
    let attribute = &literal.before[literal.before.rfind("#[")?..];
    let is_open = attribute.matches('[').count() > attribute.matches(']').count();
    (is_open && CODE_KEYS.contains(&&key[last_name(key)])).then_some(Meaning::Code)
}

/// It is wrapped in a function that knows its own crate by name, as a doc test does.
fn doc_test(text: &str, offset: usize, package: &str) -> Option<Snippet> {
    let mut example: Option<Vec<(Range<usize>, String)>> = None;
    let mut is_rust = false;

    for (range, line) in doc_comment_around(text, offset) {
        let Some(info) = line.strip_prefix("```") else {
            let shown = line.strip_prefix("# ").or((line == "#").then_some("")).unwrap_or(line);
            example.iter_mut().for_each(|lines| lines.push((range.clone(), shown.into())));
            continue;
        };

        match example.take() {
            None if range.end > offset => return None,
            None => {
                let mut words = info.trim_start_matches('`').split([',', ' ']);
                is_rust = words.all(|word| FENCE_WORDS.contains(&word) || word.contains("edition"));
                example = Some(Vec::new());
            }
            Some(lines) if range.start > offset => {
                let opening = format!("async fn _example() {{ extern crate self as {package};");
                return is_rust.then_some(Snippet { opening, lines, closing: "}" });
            }
            Some(_) => {}
        }
    }
    None
}

/// The lines of the doc comment that `offset` is in, without their marks.
fn doc_comment_around(text: &str, offset: usize) -> Vec<(Range<usize>, &str)> {
    fn content(line: &str) -> Option<&str> {
        let line = line.trim_start();
        Some(line.strip_prefix("///").or(line.strip_prefix("//!"))?.trim())
    }

    let above = lines_of(&text[..offset]).rev().take_while(|(_, line)| content(line).is_some());
    let Some((first, _)) = above.last() else { return Vec::new() };
    let start = first.start;
    lines_of(&text[start..])
        .map_while(|(range, line)| Some((start + range.start..start + range.end, content(line)?)))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::strings::meaning_in;

    #[test]
    fn only_some_keys_of_an_attribute_hold_code() {
        assert_eq!(meaning_in(r#"#[serde(default = "port")]"#, meaning), "Code");
        assert_eq!(meaning_in(r#"#[serde(rename = "port")]"#, meaning), "text");
        assert_eq!(meaning_in(r#"#[test] fn f() { let default = "port"; }"#, meaning), "text");
    }

    #[test]
    fn a_doc_test_is_what_stands_between_two_fences_of_rust() {
        let text =
            "/// ```text\n/// one\n/// ```\n/// two\n/// ```\n/// # use a;\n/// three\n/// ```\n";
        let at = |word| doc_test(text, text.find(word).unwrap(), "shop");

        let code: Vec<_> = at("three").unwrap().lines.into_iter().map(|(_, code)| code).collect();
        assert_eq!(code, ["use a;", "three"]);
        assert_eq!([at("one"), at("two")], [None, None]);
    }
}
