//! Several files in one text, with cursor markers.
//!
//! `//- path` starts a file. `‹tag›`, or `‹tag,other›`, names the position that follows it.

/// A marked position. Lines and columns count from 1.
pub struct Mark {
    /// The name between the marks.
    pub tag: String,
    /// Its line.
    pub line: usize,
    /// Its column, in Unicode scalar values.
    pub column: usize,
}

/// The path and the text of each file.
pub fn files(fixture: &str) -> impl Iterator<Item = (&str, &str)> {
    fixture.split("//- ").skip(1).map(|file| file.split_once('\n').unwrap_or((file, "")))
}

/// The text without its markers, and the positions that they named.
pub fn strip_marks(marked: &str) -> (String, Vec<Mark>) {
    let mut pieces = marked.split('‹');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    let mut marks = Vec::new();
    for piece in pieces {
        let (tags, rest) = piece.split_once('›').expect("a marker is not closed");

        let line = text.matches('\n').count() + 1;
        let last_line = text.rsplit('\n').next().unwrap_or_default();
        let column = last_line.trim_start_matches('\u{feff}').chars().count() + 1;
        for tag in tags.split(',') {
            marks.push(Mark { tag: tag.to_owned(), line, column });
        }

        text.push_str(rest);
    }
    (text, marks)
}
