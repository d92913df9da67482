//! Separates comments and the content of strings from code.

use asklsp_text::{Span, words};

use crate::query::{Role, Tagged};

/// The sorted, disjoint spans of prose. Where prose and code nest, the innermost decides.
pub(crate) fn spans(tree: &Tagged) -> Vec<Span> {
    let mut painter = Painter::default();
    for id in tree.ids() {
        let (roles, span) = (tree.roles(id), tree[id].span);
        if roles.has(Role::Code) {
            painter.enter(span, false);
        } else if roles.has(Role::Quoted) {
            painter.enter(between_quotes(tree.text, span), true);
        } else if roles.has(Role::Comment) {
            painter.enter(trim_end(tree.text, span), true);
        } else if roles.has(Role::Prose) {
            painter.enter(span, true);
            if roles.has(Role::FirstWordIsCode)
                && let Some(word) = words::at(tree.text_of(id), 0)
            {
                painter.enter(shifted(word, span.start), false);
            }
            if roles.has(Role::Format) {
                for name in format_arguments(tree.text_of(id)) {
                    painter.enter(shifted(name, span.start), false);
                }
            }
        }
    }
    painter.advance(u32::MAX);
    painter.prose
}

/// `span` without the quotes at its ends, and without a prefix such as the `b` of `b'x'`.
pub(crate) fn between_quotes(text: &str, span: Span) -> Span {
    let literal = text.get(span.range()).unwrap_or_default();
    let Some(open) = literal.find(['"', '\'', '`']) else { return span };
    let content = &literal[open + 1..];
    let content = content.strip_suffix(&literal[open..=open]).unwrap_or(content);
    shifted(Span::from(open + 1..open + 1 + content.len()), span.start)
}

/// `span` without trailing blanks: some grammars take the line's end into a node.
pub(crate) fn trim_end(text: &str, span: Span) -> Span {
    let length = text.get(span.range()).unwrap_or_default().trim_end().len();
    Span { start: span.start, end: span.start + length as u32 }
}

fn shifted(span: Span, by: u32) -> Span {
    Span { start: span.start + by, end: span.end + by }
}

/// The variables that a format string such as `{name:>width$}` reads.
fn format_arguments(format: &str) -> Vec<Span> {
    let mut names = Vec::new();
    let mut braces = format.match_indices(['{', '}']).peekable();
    while let Some((open, brace)) = braces.next() {
        let is_escape = |&(at, next): &(usize, &str)| at == open + 1 && next == "{";
        if brace == "}" || braces.next_if(is_escape).is_some() {
            continue;
        }
        let Some(&(close, "}")) = braces.peek() else { continue };
        let hole = &format[open + 1..close];
        let argument = hole.split(':').next().unwrap_or_default().trim_end();
        // The `u{e9}` of a Unicode escape is no hole.
        if !argument.chars().all(words::is_word_char) || format[..open].ends_with("\\u") {
            continue;
        }
        let is_variable = |word: &Span| {
            (word.range() == (0..argument.len()) || hole[word.end as usize..].starts_with('$'))
                && !hole[word.range()].starts_with(|c: char| c.is_ascii_digit())
        };
        names.extend(
            words::all(hole).filter(is_variable).map(|word| shifted(word, open as u32 + 1)),
        );
    }
    names
}

/// Flattens nested regions that arrive in order of their starts.
#[derive(Default)]
struct Painter {
    prose: Vec<Span>,
    /// The end of each open region, and whether it is prose.
    open: Vec<(u32, bool)>,
    painted: u32,
}

impl Painter {
    fn enter(&mut self, span: Span, is_prose: bool) {
        self.advance(span.start);
        self.open.push((span.end, is_prose));
    }

    fn advance(&mut self, to: u32) {
        while let Some(&(end, is_prose)) = self.open.last() {
            let span = Span { start: self.painted, end: end.min(to) };
            if is_prose && span.start < span.end {
                match self.prose.last_mut() {
                    Some(last) if last.end == span.start => last.end = span.end,
                    _ => self.prose.push(span),
                }
            }
            self.painted = self.painted.max(span.end);
            if end > to {
                break;
            }
            self.open.pop();
        }
        self.painted = self.painted.max(to);
    }
}
