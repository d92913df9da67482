//! The tokens of C and C++, as far as finding macros needs them.

use std::sync::LazyLock;

use asklsp_text::{Span, words};
use regex::bytes::{Regex, RegexBuilder};

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub text: &'a str,
    pub span: Span,
    /// Whether only blanks or a comment follow it on its line.
    pub ends_line: bool,
}

impl Token<'_> {
    pub fn is_comment(&self) -> bool {
        self.text.starts_with("//") || self.text.starts_with("/*")
    }

    pub fn is_string(&self) -> bool {
        self.text.len() > 1 && self.text.ends_with('"') && !self.is_comment()
    }

    pub fn is_word(&self) -> bool {
        self.text.starts_with(|first: char| words::is_word_char(first) && !first.is_ascii_digit())
            && !self.is_string()
    }

    /// `if` for `#if A`, if this is a line of the preprocessor's.
    pub fn directive(&self) -> Option<&str> {
        let rest = self.text.strip_prefix('#')?.trim_start();
        rest.split(|letter: char| !letter.is_ascii_alphabetic()).next()
    }
}

/// What a token can be, apart from a directive.
const TOKEN_KINDS: &[&str] = &[
    r"//[^\n]*",
    r"/\*(?s:.*?)(?:\*/|\z)",
    r#"(?:u8|[uUL])?R"\w*\((?s:.*?)(?:\)\w*"|\z)"#,
    r#""(?:\\(?s:.)|[^"\\\n])*""#,
    r"'(?:\\.|[^'\\\n])*'",
    r"[0-9][\w'.]*",
    r"[\w\x80-\xff]+",
    r"::|->|\S",
];
const DIRECTIVE: &str = r#"#(?:\\\r?\n|//[^\n]*|/\*(?s:.*?)(?:\*/|\z)|"(?:\\.|[^"\\\n])*"|[^\n])*"#;

/// The tokens that lie in `span`, comments included. A whole directive is one token.
pub(super) fn tokens(text: &str, span: Span) -> impl Iterator<Item = Token<'_>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| any_of(&[&[DIRECTIVE], TOKEN_KINDS].concat()));
    tokens_by(&TOKEN, text, span)
}

/// The tokens inside a directive.
pub(super) fn inner_tokens(text: &str, span: Span) -> impl Iterator<Item = Token<'_>> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| any_of(TOKEN_KINDS));
    tokens_by(&TOKEN, text, span)
}

fn any_of(patterns: &[&str]) -> Regex {
    RegexBuilder::new(&patterns.join("|")).unicode(false).build().expect("a test uses each")
}

fn tokens_by<'a>(
    token: &'static Regex,
    text: &'a str,
    span: Span,
) -> impl Iterator<Item = Token<'a>> {
    let found = token.find_iter(&text.as_bytes()[span.range()]);
    found.filter_map(move |found| {
        let span = Span::from(found.range()).shifted(span.start);
        let after = text.get(span.end as usize..)?.trim_start_matches([' ', '\t']);
        let ends_line = after.is_empty() || after.starts_with(['\r', '\n', '/']);
        Some(Token { text: text.get(span.range())?, span, ends_line })
    })
}

/// How many tokens it takes to close the bracket that is the first of them, or else all.
pub(super) fn bracketed_length(tokens: &[Token], open: &str, close: &str) -> usize {
    let mut depth = 0_usize;
    let mut index = 0;
    while let Some(token) = tokens.get(index) {
        // Between parentheses, `<` and `>` compare.
        let is_nested = token.text == "(" && open != "(";
        index += if is_nested { bracketed_length(&tokens[index..], "(", ")") } else { 1 };

        depth += usize::from(token.text == open);
        depth = depth.saturating_sub(usize::from(token.text == close));
        if depth == 0 {
            return index;
        }
    }
    tokens.len()
}

/// In capitals, or reserved for the compiler. A single letter is a template's parameter.
pub(super) fn is_spelled_like_a_macro(word: &str) -> bool {
    let is_in_capitals = word.contains(char::is_uppercase) && !word.contains(char::is_lowercase);
    word.starts_with("__") || word.len() > 1 && is_in_capitals
}
