//! Small pieces of the text in messages.

/// Such as `1 file` or `2 files`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 { "" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// At most `limit` characters, the last of them `…` if any were cut.
pub(crate) fn clip(text: &str, limit: usize) -> String {
    let mut last_and_beyond = text.char_indices().skip(limit.saturating_sub(1));
    match (last_and_beyond.next(), last_and_beyond.next()) {
        (Some((end, _)), Some(_)) => format!("{}…", &text[..end]),
        _ => text.to_owned(),
    }
}

/// The same with the middle left out. A type checker's message often ends in the cause.
pub(crate) fn clip_middle(text: &str, limit: usize) -> String {
    let length = text.chars().count();
    if length <= limit {
        return text.to_owned();
    }
    let end: String = text.chars().skip(length - limit / 2).collect();
    clip(text, limit - limit / 2) + &end
}

/// The text with one space for each run of spaces and line breaks.
pub(crate) fn one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
