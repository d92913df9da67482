//! One thing of ours in a host's file, whatever the file's format.
//!
//! Edits are splices at the offsets that a parser reports, which keeps every other byte. The
//! parsers' own editors do not: `jsonc-parser` reflows the object that it adds to, and
//! `toml_edit` prints CRLF as LF.

use crate::error::TextError;
use crate::json::JsonEntry;
use crate::toml::TomlEntry;

/// The name of our MCP server and of our program.
pub(crate) const NAME: &str = "asklsp";

#[derive(Debug)]
pub(crate) enum Entry {
    Json(JsonEntry),
    Toml(TomlEntry),
    WholeFile(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Absent,
    /// It is as we write it, apart from whitespace.
    Ours,
    Customised,
}

impl Entry {
    pub fn state(&self, text: &str) -> Result<State, TextError> {
        match self {
            Entry::Json(entry) => entry.state(text),
            Entry::Toml(entry) => entry.state(text),
            Entry::WholeFile(ours) => Ok(whole_file_state(text, ours)),
        }
    }

    /// Adds the entry to a text in which it is [`State::Absent`].
    pub fn add(&self, text: &str) -> Result<String, TextError> {
        match self {
            Entry::Json(entry) => entry.add(text),
            Entry::Toml(entry) => entry.add(text),
            Entry::WholeFile(ours) => Ok((*ours).to_owned()),
        }
    }

    /// Removes the entry from a text in which it is [`State::Ours`].
    pub fn remove(&self, text: &str) -> Result<String, TextError> {
        match self {
            Entry::Json(entry) => entry.remove(text),
            Entry::Toml(entry) => entry.remove(text),
            Entry::WholeFile(_) => Ok(String::new()),
        }
    }

    /// Whether the text holds nothing of the user's.
    pub fn is_blank(&self, text: &str) -> bool {
        match self {
            Entry::Json(entry) => entry.is_blank(text),
            Entry::Toml(_) | Entry::WholeFile(_) => text.trim().is_empty(),
        }
    }
}

fn whole_file_state(text: &str, ours: &str) -> State {
    if text.is_empty() {
        State::Absent
    } else if text.lines().eq(ours.lines()) {
        State::Ours
    } else {
        State::Customised
    }
}

/// The line ending that the text uses.
pub(crate) fn newline(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Whether only whitespace follows `offset` on its line.
pub(crate) fn ends_line(text: &str, offset: usize) -> bool {
    text[offset..].lines().next().is_none_or(|rest| rest.trim().is_empty())
}
