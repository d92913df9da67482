//! One thing of ours in a host's file, whatever the file's format.
//!
//! Edits are splices at the offsets that a parser reports, which keeps every other byte. The
//! parsers' own editors do not: `jsonc-parser` reflows the object that it adds to, and
//! `toml_edit` prints CRLF as LF.

use std::ops::Range;

use crate::error::TextError;
use crate::instructions;
use crate::json::JsonEntry;
use crate::plugin::PluginEntry;
use crate::toml::TomlEntry;

/// The name of our MCP server and of our program.
pub(crate) const NAME: &str = "asklsp";

#[derive(Debug, PartialEq)]
pub(crate) enum Entry {
    Json(JsonEntry),
    Toml(TomlEntry),
    Plugin(PluginEntry),
    Instructions,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum State {
    Absent,
    Ours(Ours),
    Customised,
}

/// An entry as we write it or once did, apart from whitespace.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Ours {
    /// The program that it starts.
    pub command: Option<String>,
    pub is_current: bool,
}

impl Entry {
    pub fn state(&self, text: &str) -> Result<State, TextError> {
        match self {
            Entry::Json(entry) => entry.state(text),
            Entry::Toml(entry) => entry.state(text),
            Entry::Plugin(entry) => Ok(entry.state(text)),
            Entry::Instructions => instructions::state(text),
        }
    }

    /// Adds the entry, in place of any that is [`State::Ours`].
    pub fn write(&self, text: &str, command: &str) -> Result<String, TextError> {
        match self {
            Entry::Json(entry) => entry.write(text, command),
            Entry::Toml(entry) => entry.write(text, command),
            Entry::Plugin(entry) => Ok(entry.source(command)),
            Entry::Instructions => instructions::write(text),
        }
    }

    /// Removes the entry from a text in which it is [`State::Ours`].
    pub fn remove(&self, text: &str) -> Result<String, TextError> {
        match self {
            Entry::Json(entry) => entry.remove(text),
            Entry::Toml(entry) => entry.remove(text),
            Entry::Plugin(_) => Ok(String::new()),
            Entry::Instructions => instructions::remove(text),
        }
    }

    /// The program in the entry of an MCP server, even one that is [`State::Customised`].
    pub fn server_command(&self, text: &str) -> Result<Option<String>, TextError> {
        let command = match self {
            Entry::Json(entry) => entry.server_field(text, "command")?,
            Entry::Toml(entry) => entry.field(text, "command")?,
            Entry::Plugin(_) | Entry::Instructions => return Ok(None),
        };
        // opencode has the program and its arguments in one list.
        Ok(command.as_str().or(command[0].as_str()).map(Into::into))
    }

    /// Whether the text holds nothing of the user's.
    pub fn is_blank(&self, text: &str) -> bool {
        match self {
            Entry::Json(entry) => entry.is_blank(text),
            Entry::Toml(_) | Entry::Plugin(_) | Entry::Instructions => text.trim().is_empty(),
        }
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

/// Appends lines after a blank one. The text ends in a line break only if it did before.
pub(crate) fn append_paragraph(text: &str, paragraph: &str) -> String {
    let eol = newline(text);
    if text.is_empty() {
        return format!("{paragraph}{eol}");
    }
    let (head, tail) = text.split_at(strip_newline(text).len());
    format!("{head}{eol}{eol}{paragraph}{tail}")
}

/// Undoes [`append_paragraph`], wherever the paragraph is now.
pub(crate) fn remove_paragraph(text: &str, paragraph: Range<usize>) -> String {
    let head = strip_newline(strip_newline(&text[..paragraph.start]));
    let tail = &text[paragraph.end..];
    if head.is_empty() { tail.trim_start().to_owned() } else { format!("{head}{tail}") }
}

fn strip_newline(text: &str) -> &str {
    text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n')).unwrap_or(text)
}
