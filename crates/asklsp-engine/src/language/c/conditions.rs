//! The code that the preprocessor can leave out.

use asklsp_syntax::Syntax;
use asklsp_text::Span;

/// What each `#if` holds, unless it is an include guard.
pub(super) fn conditional_code(text: &str, _: &Syntax) -> Vec<Span> {
    let mut directives = Vec::new();
    let mut start = 0;
    for line in text.split_inclusive('\n') {
        let span = Span::from(start..start + line.len());
        directives.extend(line.trim_start().strip_prefix('#').map(|rest| (span, rest.trim())));
        start += line.len();
    }
    if matches!(directives[..], [(_, first), (_, second), ..] if is_guard(first, second)) {
        directives.remove(0);
    }

    let mut open = Vec::new();
    let mut spans = Vec::new();
    for (line, directive) in directives {
        if directive.starts_with("if") {
            open.push(line.end);
        } else if directive.starts_with("endif") {
            spans.extend(open.pop().map(|start| Span { start, end: line.start }));
        }
    }
    spans
}

/// `#ifndef NAME`, and then `#define NAME` with no value.
fn is_guard(directive: &str, next: &str) -> bool {
    let tested = directive.strip_prefix("ifndef").map(str::trim);
    tested.is_some() && tested == next.trim().strip_prefix("define").map(str::trim)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_include_guard_is_no_condition() {
        let text = "#ifndef A_H\n#define A_H\n1\n# if B\n2\n#else\n3\n#endif\n4\n#endif\n";

        let spans = conditional_code(text, &Syntax::default());

        let parts: Vec<_> = spans.iter().map(|span| &text[span.range()]).collect();
        assert_eq!(parts, ["2\n#else\n3\n"]);
    }
}
