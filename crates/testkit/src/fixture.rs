//! Several files in one text, with cursor markers.
//!
//! `//- path` starts a file. `‹tag›`, or `‹tag,other›`, names the position that follows it.

/// A marked position: its tag, line and column.
pub(crate) type Mark = (String, usize, usize);

pub(crate) fn files(fixture: &str) -> impl Iterator<Item = (&str, &str)> {
    fixture.split("//- ").skip(1).map(|file| file.split_once('\n').unwrap_or((file, "")))
}

pub(crate) fn strip_marks(marked: &str) -> (String, Vec<Mark>) {
    let mut pieces = marked.split('‹');
    let (mut text, mut marks) = (pieces.next().unwrap_or_default().to_owned(), Vec::new());
    for piece in pieces {
        let (tags, rest) = piece.split_once('›').expect("a marker is not closed");
        let line = text.matches('\n').count() + 1;
        let before = text.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}');
        let column = before.chars().count() + 1;
        marks.extend(tags.split(',').map(|tag| (tag.to_owned(), line, column)));
        text.push_str(rest);
    }
    (text, marks)
}
