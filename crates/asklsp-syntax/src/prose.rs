//! Separates comments and the content of strings from code.

use asklsp_text::{Span, words};

use crate::query::{Role, Tagged};

/// The sorted, disjoint spans of prose. Where prose and code nest, the innermost decides.
pub(crate) fn spans(tree: &Tagged) -> Vec<Span> {
    let mut regions = Regions::default();
    for id in tree.ids() {
        let roles = tree.roles(id);
        let span = tree[id].span;
        if roles.has(Role::Code) {
            regions.enter_code(span);
        } else if roles.has(Role::Quoted) {
            regions.enter_prose(between_quotes(tree.text, span));
        } else if roles.has(Role::Comment) {
            regions.enter_prose(trim_end(tree.text, span));
        } else if roles.has(Role::Prose) {
            regions.enter_prose(span);
            if roles.has(Role::FirstWordIsCode)
                && let Some(word) = words::at(tree.text_of(id), 0)
            {
                regions.enter_code(shifted(word, span.start));
            }
            if roles.has(Role::Format) {
                for name in format_arguments(tree.text_of(id)) {
                    regions.enter_code(shifted(name, span.start));
                }
            }
        }
    }
    regions.finish()
}

/// `span` without the quotes at its ends, and without a prefix such as the `b` of `b'x'`.
pub(crate) fn between_quotes(text: &str, span: Span) -> Span {
    let literal = text.get(span.range()).unwrap_or_default();
    let Some(open) = literal.find(['"', '\'', '`']) else { return span };
    let quote = &literal[open..=open];

    let start = open + 1;
    let rest = &literal[start..];
    let content = rest.strip_suffix(quote).unwrap_or(rest);
    shifted(Span::from(start..start + content.len()), span.start)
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
        if brace == "}" {
            continue;
        }
        // Two braces in a row stand for a literal one.
        if braces.next_if_eq(&(open + 1, "{")).is_some() {
            continue;
        }
        let Some(&(close, "}")) = braces.peek() else { continue };

        let placeholder = &format[open + 1..close];
        let argument = placeholder.split(':').next().unwrap_or_default().trim_end();
        let is_unicode_escape = format[..open].ends_with("\\u");
        if is_unicode_escape || !argument.chars().all(words::is_word_char) {
            continue;
        }

        for word in words::all(placeholder) {
            if is_variable(placeholder, argument, word) {
                names.push(shifted(word, open as u32 + 1));
            }
        }
    }
    names
}

/// Whether a word of a placeholder names its argument, or a width or precision as in `width$`.
fn is_variable(placeholder: &str, argument: &str, word: Span) -> bool {
    let is_argument = word.range() == (0..argument.len());
    let is_count = placeholder[word.end as usize..].starts_with('$');
    let is_position = placeholder[word.range()].starts_with(|c: char| c.is_ascii_digit());
    (is_argument || is_count) && !is_position
}

/// Flattens nested regions that arrive in order of their starts.
#[derive(Default)]
struct Regions {
    prose: Vec<Span>,
    /// The regions around `position`, outermost first.
    open: Vec<Region>,
    /// The text before this offset has been classified.
    position: u32,
}

#[derive(Clone, Copy)]
struct Region {
    end: u32,
    is_prose: bool,
}

impl Regions {
    fn enter_code(&mut self, span: Span) {
        self.advance(span.start);
        self.open.push(Region { end: span.end, is_prose: false });
    }

    fn enter_prose(&mut self, span: Span) {
        self.advance(span.start);
        self.open.push(Region { end: span.end, is_prose: true });
    }

    fn finish(mut self) -> Vec<Span> {
        self.advance(u32::MAX);
        self.prose
    }

    /// Classifies the text up to `offset`, and closes the regions that end by then.
    fn advance(&mut self, offset: u32) {
        while let Some(&region) = self.open.last() {
            let span = Span { start: self.position, end: region.end.min(offset) };
            if region.is_prose && span.start < span.end {
                self.add_prose(span);
            }
            self.position = self.position.max(span.end);

            if region.end > offset {
                break;
            }
            self.open.pop();
        }
        self.position = self.position.max(offset);
    }

    fn add_prose(&mut self, span: Span) {
        match self.prose.last_mut() {
            Some(last) if last.end == span.start => last.end = span.end,
            _ => self.prose.push(span),
        }
    }
}
