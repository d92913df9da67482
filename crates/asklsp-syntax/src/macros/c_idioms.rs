//! Macros that stand inside the brackets of a C or C++ declaration.

use asklsp_text::Span;

use super::c_tokens::{Token, bracketed_length, is_spelled_like_a_macro};

/// The `CALLBACK` of `int (CALLBACK *name)(..)`.
pub(super) fn calling_conventions(head: &[Token]) -> Vec<Span> {
    let found = head.windows(6).filter(|window| {
        let marks = [window[0], window[2], window[4], window[5]].map(|token| token.text);
        marks == ["(", "*", ")", "("] && is_spelled_like_a_macro(window[1].text)
    });
    found.map(|window| window[1].span).collect()
}

/// The `, ENABLE_IF(..)` of `template <class T, ENABLE_IF(..)>`.
pub(super) fn constraints(head: &[Token]) -> Vec<Span> {
    let Some(keyword) = head.iter().position(|token| token.text == "template") else {
        return Vec::new();
    };
    let rest = &head[keyword + 1..];
    let mut parameters = &rest[..bracketed_length(rest, "<", ">")];

    let mut found = Vec::new();
    while let [comma, name, open, ..] = parameters {
        let mut length = 1;
        if comma.text == "," && open.text == "(" && is_spelled_like_a_macro(name.text) {
            length = 2 + bracketed_length(&parameters[2..], "(", ")");
            found.push(Span { start: comma.span.start, end: parameters[length - 1].span.end });
        }
        parameters = &parameters[length..];
    }
    found
}
