//! A file as its compiler reads it, in the languages whose comments are those of C.

use asklsp_text::Span;

use crate::files::Source;

/// Its lines, less the `hidden` parts, comments and blank lines.
pub(super) fn code_lines<'a>(source: &'a Source, hidden: &[Span]) -> Vec<&'a str> {
    let text = source.text.as_str();
    let mut left_out: Vec<_> =
        comments_in(source, &["//", "/*"]).chain(hidden.iter().copied()).collect();
    left_out.sort();
    left_out.push(Span::from(text.len()..text.len()));

    let mut lines = Vec::new();
    let mut start = 0;
    for part in left_out {
        let between = Span { start, end: part.start.max(start) };
        lines.extend(lines_in(source, between));
        start = start.max(part.end);
    }
    lines
}

/// Those that have their lines to themselves.
pub(super) fn comments_in(source: &Source, openers: &[&str]) -> impl Iterator<Item = Span> {
    let text = source.text.as_str();
    source.syntax.prose.iter().copied().filter(move |&prose| {
        let before = text[..prose.start as usize].trim_end_matches([' ', '\t']);
        let after = text[prose.end as usize..].trim_start_matches([' ', '\t']);
        openers.iter().any(|opener| source.text.slice(prose).starts_with(opener))
            && (before.is_empty() || before.ends_with('\n') && !is_continued(before))
            && (after.is_empty() || after.starts_with(['\r', '\n']))
    })
}

/// A blank line counts in a string, and where it ends a macro.
fn lines_in(source: &Source, part: Span) -> impl Iterator<Item = &str> {
    let mut next = part.start;
    let lines = source.text.slice(part).split_inclusive('\n').filter(move |line| {
        let start = next;
        next += line.len() as u32;
        !line.trim().is_empty()
            || source.syntax.is_prose(start)
            || is_continued(&source.text.as_str()[..start as usize])
    });
    lines.map(|line| line.trim_end_matches(['\r', '\n']))
}

fn is_continued(lines: &str) -> bool {
    lines.ends_with("\\\n") || lines.ends_with("\\\r\n")
}
