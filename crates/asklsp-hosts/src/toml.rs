//! Our MCP server's entry in a TOML file.

use std::ops::Range;

use serde_json::Value as Json;
use toml_edit::{Document, Item, Value};

use crate::entry::{NAME, Ours, State, append_paragraph, ends_line, newline, remove_paragraph};
use crate::error::TextError;
use crate::template::Template;

#[derive(Debug, PartialEq)]
pub(crate) struct TomlEntry {
    /// The top-level table of servers.
    pub table: &'static str,
    /// Its fields are strings and lists of strings.
    pub value: Template,
}

impl TomlEntry {
    pub fn state(&self, text: &str) -> Result<State, TextError> {
        let document = self.parse(text)?;
        let entry = document.get(self.table).and_then(|servers| servers.get(NAME));
        if entry.is_none() {
            return Ok(State::Absent);
        }
        Ok(self.find_ours(&document).map_or(State::Customised, |(_, ours)| State::Ours(ours)))
    }

    /// Replaces our entry where it is, or else adds it.
    pub fn write(&self, text: &str, command: &str) -> Result<String, TextError> {
        let document = self.parse(text)?;
        let fields = fields(&self.value.render(command));
        // An inline table cannot be extended from outside its braces.
        let inline = document.get(self.table).and_then(Item::as_inline_table);

        let eol = newline(text);
        let entry = match inline {
            Some(_) => format!("{NAME} = {{ {} }}", fields.join(", ")),
            None => format!("[{}.{NAME}]{eol}{}", self.table, fields.join(eol)),
        };

        if let Some((range, _)) = self.find_ours(&document) {
            return Ok([&text[..range.start], &entry, &text[range.end..]].concat());
        }
        if let Some(servers) = inline
            && let Some(span) = servers.span()
        {
            let (head, tail) = text.split_at(span.start + 1);
            let comma = if servers.is_empty() { "" } else { "," };
            return Ok(format!("{head} {entry}{comma}{tail}"));
        }
        Ok(append_paragraph(text, &entry))
    }

    pub fn remove(&self, text: &str) -> Result<String, TextError> {
        let document = self.parse(text)?;
        let Some((range, _)) = self.find_ours(&document) else { return Ok(text.to_owned()) };
        if !document[self.table].is_inline_table() {
            return Ok(remove_paragraph(text, range));
        }

        let head = &text[..range.start];
        let tail = &text[range.end..];
        let head = head.strip_suffix(' ').unwrap_or(head);
        let tail = tail.trim_start().strip_prefix(',').unwrap_or(tail);
        Ok(format!("{head}{tail}"))
    }

    /// Null if the entry or its field is not there.
    pub fn field(&self, text: &str, name: &str) -> Result<Json, TextError> {
        let document = self.parse(text)?;
        let entry = document.get(self.table).and_then(|servers| servers.get(NAME));
        Ok(to_json(entry.and_then(|entry| entry.get(name)?.as_value())))
    }

    fn parse<'a>(&self, text: &'a str) -> Result<Document<&'a str>, TextError> {
        let document =
            Document::parse(text).map_err(|error| error_at(error.span(), error.message()))?;
        if let Some(servers) = document.get(self.table)
            && !servers.is_table_like()
        {
            return Err(error_at(servers.span(), &format!("`{}` must be a table", self.table)));
        }
        Ok(document)
    }

    /// The entry and its place, if it has our values, no comment, and a form that we write.
    fn find_ours(&self, document: &Document<&str>) -> Option<(Range<usize>, Ours)> {
        let servers = document.get(self.table)?;
        let (key, entry) = servers.as_table_like()?.get_key_value(NAME)?;
        let fields = entry.as_table_like().filter(|fields| !fields.is_dotted())?;
        let value: Json =
            fields.iter().map(|(key, item)| (key, to_json(item.as_value()))).collect();
        let ours = self.value.recognise(&value)?;

        let text = document.raw();
        let range = if servers.is_inline_table() {
            key.span()?.start..entry.span()?.end
        } else {
            table_range(entry, text)?
        };

        let hashes_in_strings = value.to_string().matches('#').count();
        let has_comment = text[range.clone()].matches('#').count() > hashes_in_strings;
        (!has_comment).then_some((range, ours))
    }
}

/// A string in JSON is one in TOML too.
fn fields(object: &Json) -> Vec<String> {
    let field = |(key, value): (&String, &Json)| match value.as_array() {
        Some(list) => {
            let elements: Vec<_> = list.iter().map(Json::to_string).collect();
            format!("{key} = [{}]", elements.join(", "))
        }
        None => format!("{key} = {value}"),
    };
    object.as_object().into_iter().flatten().map(field).collect()
}

/// Null for the kinds of value that we never write.
fn to_json(value: Option<&Value>) -> Json {
    match value {
        Some(Value::String(text)) => text.value().as_str().into(),
        Some(Value::Array(list)) => list.iter().map(|element| to_json(Some(element))).collect(),
        _ => Json::Null,
    }
}

/// From a table's header to its last value, unless a comment follows that value.
fn table_range(entry: &Item, text: &str) -> Option<Range<usize>> {
    let table = entry.as_table()?;
    let start = table.span()?.start;
    let end = table.iter().filter_map(|(_, item)| item.span()).map(|span| span.end).max()?;
    ends_line(text, end).then_some(start..end)
}

fn error_at(span: Option<Range<usize>>, cause: &str) -> TextError {
    TextError::at(span.map_or(0, |span| span.start), cause)
}
