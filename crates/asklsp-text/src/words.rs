//! Identifiers in text of any language.

use crate::Span;

/// Whether `c` can be part of an identifier. `$` cannot, so that `$name` in PHP, shell or
/// a template holds the word `name`.
pub fn is_word_char(c: char) -> bool {
    unicode_ident::is_xid_continue(c)
}

/// Every word of `text`, numbers included.
pub fn all(text: &str) -> impl Iterator<Item = Span> {
    let mut at = 0;
    std::iter::from_fn(move || {
        let start = run_end(text, at, false);
        at = run_end(text, start, true);
        (start < at).then(|| Span::from(start..at))
    })
}

fn run_end(text: &str, mut at: usize, in_word: bool) -> usize {
    while let Some(&byte) = text.as_bytes().get(at) {
        let (is_word, width) = if byte.is_ascii() {
            (byte.is_ascii_alphanumeric() || byte == b'_', 1)
        } else {
            text[at..].chars().next().map_or((false, 1), |c| (is_word_char(c), c.len_utf8()))
        };
        if is_word != in_word {
            break;
        }
        at += width;
    }
    at
}

/// Where `name` stands in `text` as a whole word.
pub fn occurrences<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = Span> + 'a {
    let (open_left, open_right) = (name.starts_with(is_word_char), name.ends_with(is_word_char));
    memchr::memmem::find_iter(text.as_bytes(), name)
        .map(move |at| at..at + name.len())
        .filter(move |found| {
            !(found.is_empty()
                || open_left && text[..found.start].ends_with(is_word_char)
                || open_right && text[found.end..].starts_with(is_word_char))
        })
        .map(Span::from)
}

/// The word that holds the character at `offset`.
pub fn at(text: &str, offset: u32) -> Option<Span> {
    let (before, after) = text.split_at_checked(offset as usize)?;
    after.starts_with(is_word_char).then(|| {
        Span::from(before.trim_end_matches(is_word_char).len()..run_end(text, before.len(), true))
    })
}
