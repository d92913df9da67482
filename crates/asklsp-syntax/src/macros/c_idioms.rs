//! Idioms of C and C++ declarations that the grammars misread, and what to hide of each.

use asklsp_text::Span;

use super::c_tokens::{Token, bracketed_length, is_spelled_like_a_macro};

/// What is to be hidden of a declaration's head, beside its surplus macros.
pub(super) fn find(head: &[Token]) -> Vec<Span> {
    [calling_conventions, guarding_parentheses, constraints, specifiers_of_conversion]
        .iter()
        .flat_map(|find| find(head))
        .collect()
}

/// The `CALLBACK` of `int (CALLBACK *name)(..)`.
fn calling_conventions(head: &[Token]) -> Vec<Span> {
    let found = head.windows(6).filter(|window| {
        let marks = [window[0], window[2], window[4], window[5]].map(|token| token.text);
        marks == ["(", "*", ")", "("] && is_spelled_like_a_macro(window[1].text)
    });
    found.map(|window| window[1].span).collect()
}

/// The parentheses of `int (name)(..)`, which keep a macro of that name from being expanded. The
/// C++ grammar takes them for a cast.
fn guarding_parentheses(head: &[Token]) -> Vec<Span> {
    let Some(open) = head.iter().position(|token| token.text == "(") else { return Vec::new() };
    // In `EXPORTED(int) (name)(..)` and `decltype(a)(..)` they hold an argument.
    let has_type = matches!(head[..open], [_, _, ..])
        || head[..open].iter().any(|only| !is_spelled_like_a_macro(only.text));
    if !has_type || head[open - 1].text == "decltype" {
        return Vec::new();
    }

    match head[open..] {
        [open, name, close, next, ..]
            if name.is_word() && close.text == ")" && next.text == "(" =>
        {
            vec![open.span, close.span]
        }
        _ => Vec::new(),
    }
}

/// The `inline` of `inline Gate::operator bool()`, after which the grammar takes `bool` for the name.
fn specifiers_of_conversion(head: &[Token]) -> Vec<Span> {
    let is_conversion = head.windows(3).any(|window| {
        [window[0].text, window[1].text] == ["::", "operator"] && window[2].is_word()
    });
    let specifiers = head.iter().filter(|token| matches!(token.text, "inline" | "constexpr"));
    specifiers.filter(|_| is_conversion).map(|token| token.span).collect()
}

/// The `, ENABLE_IF(..)` of `template <class T, ENABLE_IF(..)>`.
fn constraints(head: &[Token]) -> Vec<Span> {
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

/// Whether the head is that of a function inside a macro, as in `UNUSED(static int f(void))`.
pub(super) fn is_wrapped(head: &[Token]) -> bool {
    let [name, open, inside @ .., close] = head else { return false };
    let Some(parameters) = inside.iter().position(|token| token.text == "(") else { return false };

    let before = &inside[..parameters];
    let is_type_and_name = before.len() > 1
        && before.iter().all(|token| token.is_word() || matches!(token.text, "*" | "&"));
    is_spelled_like_a_macro(name.text)
        && [open.text, close.text] == ["(", ")"]
        && is_type_and_name
        && bracketed_length(&inside[parameters..], "(", ")") == inside.len() - parameters
}
