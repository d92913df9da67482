//! Reads `mod` items, those in the arguments of macros such as `cfg_if!` included.

use std::sync::LazyLock;

use asklsp_text::Span;
use regex::Regex;

use crate::language::{imports::Code, pattern};

/// Patterns for what comes before an item's keyword.
pub(super) const ATTRIBUTES: &str = r"(?:#\[(?:[^\[\]]|\[[^\]]*\])*\]\s*)*";
pub(super) const VISIBILITY: &str = r"(?:pub(?:\s*\([^)]*\))?\s*)?";

#[derive(Clone)]
pub(super) struct Declaration {
    /// From its first attribute to its `;` or `{`.
    pub span: Span,
    /// Empty, and where it would be, for a private module.
    pub visibility: Span,
    /// Without `r#`.
    pub name: Span,
    /// The value of each `path` attribute.
    pub paths: Vec<Span>,
    /// Whether a `path` holds in every configuration, so that the name says nothing of the file.
    pub has_fixed_path: bool,
    /// The braces of an inline module.
    pub body: Option<Span>,
}

impl Declaration {
    /// The folder in which the files of an inline module's children are.
    pub fn folder<'a>(&self, code: &'a Code) -> &'a str {
        code.slice(*self.paths.first().unwrap_or(&self.name))
    }
}

pub(super) fn read(code: &Code) -> Vec<Declaration> {
    static ITEM: LazyLock<Regex> = LazyLock::new(|| {
        pattern(&format!(r"({ATTRIBUTES})(?-u:\b)({VISIBILITY})mod\s+(?:r#)?(\w+)\s*[;{{]"))
    });
    static PATH: LazyLock<Regex> =
        LazyLock::new(|| pattern(r##"(#\[\s*)?(?-u:\b)path\s*=\s*(?:r#*)?"([^"]*)""##));

    let mut declarations = Vec::new();
    for found in ITEM.captures_iter(&code.masked) {
        let span_of = |group| found.get(group).map_or(Span::default(), |part| part.range().into());
        let span = span_of(0);

        let mut paths = Vec::new();
        let mut has_fixed_path = false;
        for attribute in PATH.captures_iter(&found[1]) {
            has_fixed_path |= attribute.get(1).is_some();
            paths.extend(attribute.get(2).map(|path| Span::from(path.range()).shifted(span.start)));
        }

        let body = found[0].ends_with('{').then(|| braces_from(&code.masked, span.end - 1));
        let (visibility, name) = (span_of(2), span_of(3));
        declarations.push(Declaration { span, visibility, name, paths, has_fixed_path, body });
    }
    declarations
}

/// The inline modules around an offset, the outermost first.
pub(super) fn around(all: &[Declaration], offset: u32) -> impl Iterator<Item = &Declaration> {
    all.iter().filter(move |inline| inline.body.is_some_and(|body| body.contains(offset)))
}

/// From an opening brace to the one that closes it, or to the end of the text.
pub(super) fn braces_from(masked: &str, start: u32) -> Span {
    let mut depth = 0;
    for (at, brace) in masked[start as usize..].match_indices(['{', '}']) {
        depth += if brace == "{" { 1 } else { -1 };
        if depth == 0 {
            return Span { start, end: start + at as u32 + 1 };
        }
    }
    Span { start, end: masked.len() as u32 }
}
