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
    let mut classes = [None; 256];
    let mut byte = 0_u8;
    while byte < 128 {
        classes[byte as usize] = Some(byte.is_ascii_alphanumeric() || byte == b'_');
        byte += 1;
    }
    classes
};

/// The end of the run of word characters, or of other characters, that starts at `at`.
#[inline]
fn run_end(text: &str, mut at: usize, in_word: bool) -> usize {
    let bytes = text.as_bytes();
    loop {
        // Most text is ASCII, which needs no decoding.
        let rest = bytes[at..].iter();
        at += rest.take_while(|&&byte| ASCII_CLASSES[byte as usize] == Some(in_word)).count();
        if bytes.get(at).is_none_or(u8::is_ascii) {
            return at;
        }

        match text[at..].chars().next() {
            Some(character) if is_word_char(character) == in_word => at += character.len_utf8(),
            _ => return at,
        }
    }
}

/// Where `name` stands in `text` as a whole word.
pub fn occurrences<'a>(text: &'a str, name: &'a str) -> impl Iterator<Item = Span> + 'a {
    // An end of the name that is punctuation needs no boundary.
    let starts_in_word = name.starts_with(is_word_char);
    let ends_in_word = name.ends_with(is_word_char);

    memchr::memmem::find_iter(text.as_bytes(), name)
        .map(move |start| start..start + name.len())
        .filter(|found| !found.is_empty())
        .filter(move |found| !(starts_in_word && text[..found.start].ends_with(is_word_char)))
        .filter(move |found| !(ends_in_word && text[found.end..].starts_with(is_word_char)))
        .map(Span::from)
}

/// The word that holds the character at `offset`.
pub fn at(text: &str, offset: u32) -> Option<Span> {
    let (before, after) = text.split_at_checked(offset as usize)?;
    if !after.starts_with(is_word_char) {
        return None;
    }

    let start = before.trim_end_matches(is_word_char).len();
    let end = run_end(text, before.len(), true);
    Some(Span::from(start..end))
}
