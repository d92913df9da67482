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

/// For each byte: whether it is part of a word, if it is ASCII.
const ASCII_CLASSES: [Option<bool>; 256] = {
    let (mut classes, mut byte) = ([None; 256], 0_u8);
    while byte < 128 {
        classes[byte as usize] = Some(byte.is_ascii_alphanumeric() || byte == b'_');
        byte += 1;
    }
    classes
};

#[inline]
fn run_end(text: &str, mut at: usize, in_word: bool) -> usize {
    loop {
        let rest = &text.as_bytes()[at..];
        at +=
            rest.iter().take_while(|&&byte| ASCII_CLASSES[byte as usize] == Some(in_word)).count();
        match text
            .as_bytes()
            .get(at)
            .filter(|byte| !byte.is_ascii())
            .and_then(|_| text[at..].chars().next())
        {
            Some(c) if is_word_char(c) == in_word => at += c.len_utf8(),
            _ => return at,
        }
    }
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
