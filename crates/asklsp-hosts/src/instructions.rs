//! Our marked block in a Markdown file of instructions for the model.

use std::ops::Range;

use crate::entry::{Ours, State, append_paragraph, ends_line, newline, remove_paragraph};
use crate::error::TextError;

const START: &str = "<!-- asklsp:start -->";
const END: &str = "<!-- asklsp:end -->";
const BODY: &str = include_str!("instructions.md");
const POINTER_MARK: &str = "<!-- asklsp: some hosts read only this file -->";

pub(crate) fn state(text: &str) -> Result<State, TextError> {
    let Some(range) = find_block(text)? else { return Ok(State::Absent) };

    // A formatter may have wrapped the lines.
    let is_current = text[range].split_whitespace().eq(block("\n").split_whitespace());
    Ok(State::Ours(Ours { command: None, is_current }))
}

/// Replaces the block where it is, or else appends it.
pub(crate) fn write(text: &str) -> Result<String, TextError> {
    let block = block(newline(text));
    Ok(match find_block(text)? {
        Some(range) => [&text[..range.start], &block, &text[range.end..]].concat(),
        None => append_paragraph(text, &block),
    })
}

pub(crate) fn remove(text: &str) -> Result<String, TextError> {
    if let Some(range) = find_block(text)? {
        // A merge can leave two blocks.
        return remove(&remove_paragraph(text, range));
    }

    // Once the user has written in the file, it goes on hiding the other, so the pointer stays.
    let is_pointer = |line: &str| line.trim_end().ends_with(POINTER_MARK);
    if text.lines().all(|line| is_pointer(line) || line.trim().is_empty()) {
        return Ok(text.split_inclusive('\n').filter(|line| !is_pointer(line)).collect());
    }
    Ok(text.replace(&format!(" {POINTER_MARK}"), ""))
}

/// The first line of a new file that would hide another from some hosts. Claude Code takes `@`
/// for an import.
pub(crate) fn pointer_to(hidden: &str) -> String {
    format!("Also follow @{hidden} {POINTER_MARK}\n")
}

fn block(eol: &str) -> String {
    let lines = [START, ""].into_iter().chain(BODY.lines()).chain(["", END]);
    lines.collect::<Vec<_>>().join(eol)
}

fn find_block(text: &str) -> Result<Option<Range<usize>>, TextError> {
    let mut starts = lines_of(START, text);
    let Some(start) = starts.next() else { return Ok(None) };
    let next_start = starts.next().unwrap_or(text.len());

    match lines_of(END, text).find(|end| (start..next_start).contains(end)) {
        Some(end) => Ok(Some(start..end + END.len())),
        None => Err(TextError::at(start, format!("no `{END}` closes this block"))),
    }
}

/// The offsets at which a marker is a line of its own, as it is not in a sentence or an example.
fn lines_of<'a>(marker: &'a str, text: &'a str) -> impl Iterator<Item = usize> + 'a {
    let starts_line = |offset: &usize| *offset == 0 || text[..*offset].ends_with('\n');
    let fences: Vec<_> = text.match_indices("```").map(|(at, _)| at).filter(starts_line).collect();

    let offsets = text.match_indices(marker).map(|(offset, _)| offset).filter(starts_line);
    offsets.filter(move |offset| {
        let is_in_an_example =
            fences.chunks_exact(2).any(|pair| (pair[0]..pair[1]).contains(offset));
        !is_in_an_example && ends_line(text, offset + marker.len())
    })
}
