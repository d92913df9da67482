//! Our MCP server's entry in a TOML file.

use std::ops::Range;

use toml_edit::{Document, Item, TableLike, Value};

use crate::entry::{NAME, State, ends_line, newline};
use crate::error::TextError;

const FIELDS: [&str; 2] = [r#"command = "asklsp""#, r#"args = ["mcp"]"#];

#[derive(Debug)]
pub(crate) struct TomlEntry {
    /// The top-level table of servers.
    pub table: &'static str,
}

impl TomlEntry {
    pub fn state(&self, text: &str) -> Result<State, TextError> {
        let document = self.parse(text)?;
        let entry = document.get(self.table).and_then(|servers| servers.get(NAME));
        if entry.is_none() {
            return Ok(State::Absent);
        }
        let is_ours = self.find_ours(&document).is_some();
        Ok(if is_ours { State::Ours } else { State::Customised })
    }

    pub fn add(&self, text: &str) -> Result<String, TextError> {
        let document = self.parse(text)?;

        // An inline table cannot be extended from outside its braces.
        if let Some(servers) = document.get(self.table).and_then(Item::as_inline_table)
            && let Some(span) = servers.span()
        {
            let (head, tail) = text.split_at(span.start + 1);
            let comma = if servers.is_empty() { "" } else { "," };
            return Ok(format!("{head} {NAME} = {{ {} }}{comma}{tail}", FIELDS.join(", ")));
        }

        let eol = newline(text);
        let table = format!("[{}.{NAME}]{eol}{}", self.table, FIELDS.join(eol));
        if text.is_empty() {
            return Ok(table + eol);
        }
        let (head, tail) = text.split_at(strip_newline(text).len());
        Ok(format!("{head}{eol}{eol}{table}{tail}"))
    }

    pub fn remove(&self, text: &str) -> Result<String, TextError> {
        let document = self.parse(text)?;
        let Some(range) = self.find_ours(&document) else { return Ok(text.to_owned()) };
        let head = &text[..range.start];
        let tail = &text[range.end..];

        if document[self.table].is_inline_table() {
            let head = head.strip_suffix(' ').unwrap_or(head);
            let tail = tail.trim_start().strip_prefix(',').unwrap_or(tail);
            return Ok(format!("{head}{tail}"));
        }

        // `add` puts two line breaks before the table.
        let head = strip_newline(strip_newline(head));
        if head.is_empty() {
            return Ok(tail.trim_start().to_owned());
        }
        Ok(format!("{head}{tail}"))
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

    /// Where the entry is, if it has our values, no comment, and a form that we write.
    fn find_ours(&self, document: &Document<&str>) -> Option<Range<usize>> {
        let servers = document.get(self.table)?;
        let (key, entry) = servers.as_table_like()?.get_key_value(NAME)?;
        let fields = entry.as_table_like()?;
        if fields.is_dotted() || !has_our_values(fields) {
            return None;
        }

        let text = document.raw();
        let range = if servers.is_inline_table() {
            key.span()?.start..entry.span()?.end
        } else {
            table_range(entry, text)?
        };
        let has_comment = text[range.clone()].contains('#');
        (!has_comment).then_some(range)
    }
}

fn has_our_values(fields: &dyn TableLike) -> bool {
    let command = fields.get("command").and_then(Item::as_str);
    let Some(args) = fields.get("args").and_then(Item::as_array) else { return false };
    let runs_mcp = args.iter().map(Value::as_str).eq([Some("mcp")]);
    fields.len() == FIELDS.len() && command == Some(NAME) && runs_mcp
}

/// From a table's header to its last value, unless a comment follows that value.
fn table_range(entry: &Item, text: &str) -> Option<Range<usize>> {
    let table = entry.as_table()?;
    let start = table.span()?.start;
    let command = table.get("command")?.span()?;
    let args = table.get("args")?.span()?;
    let end = command.end.max(args.end);
    ends_line(text, end).then_some(start..end)
}

fn error_at(span: Option<Range<usize>>, cause: &str) -> TextError {
    TextError::at(span.map_or(0, |span| span.start), cause)
}

fn strip_newline(text: &str) -> &str {
    text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n')).unwrap_or(text)
}
