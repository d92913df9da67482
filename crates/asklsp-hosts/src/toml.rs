//! Our MCP server's entry in a TOML file.

use std::ops::Range;

use toml_edit::{Document, Item, Value};

use crate::entry::{NAME, State, ends_line, newline};
use crate::error::Fault;

const FIELDS: [&str; 2] = [r#"command = "asklsp""#, r#"args = ["mcp"]"#];

#[derive(Debug)]
pub(crate) struct TomlEntry {
    /// The top-level table of servers.
    pub table: &'static str,
}

impl TomlEntry {
    pub fn state(&self, text: &str) -> Result<State, Fault> {
        let document = self.parse(text)?;
        Ok(match document.get(self.table).and_then(|servers| servers.get(NAME)) {
            None => State::Absent,
            Some(_) if self.ours(&document).is_some() => State::Ours,
            Some(_) => State::Customised,
        })
    }

    pub fn add(&self, text: &str) -> Result<String, Fault> {
        let document = self.parse(text)?;
        // An inline table cannot be extended from outside its braces.
        if let Some(servers) = document.get(self.table).and_then(Item::as_inline_table)
            && let Some(span) = servers.span()
        {
            let (head, tail) = text.split_at(span.start + 1);
            let comma = if servers.is_empty() { "" } else { "," };
            return Ok(format!("{head} {NAME} = {{ {} }}{comma}{tail}", FIELDS.join(", ")));
        }
        let nl = newline(text);
        let table = format!("[{}.{NAME}]{nl}{}", self.table, FIELDS.join(nl));
        if text.is_empty() {
            return Ok(table + nl);
        }
        let (head, tail) = text.split_at(strip_newline(text).len());
        Ok(format!("{head}{nl}{nl}{table}{tail}"))
    }

    pub fn remove(&self, text: &str) -> Result<String, Fault> {
        let document = self.parse(text)?;
        let Some(range) = self.ours(&document) else { return Ok(text.to_owned()) };
        let (head, tail) = (&text[..range.start], &text[range.end..]);
        if document[self.table].is_inline_table() {
            let head = head.strip_suffix(' ').unwrap_or(head);
            return Ok(format!("{head}{}", tail.trim_start().strip_prefix(',').unwrap_or(tail)));
        }
        Ok(match strip_newline(strip_newline(head)) {
            "" => tail.trim_start().to_owned(),
            head => format!("{head}{tail}"),
        })
    }

    fn parse<'a>(&self, text: &'a str) -> Result<Document<&'a str>, Fault> {
        let start = |span: Option<Range<usize>>| span.map_or(0, |span| span.start);
        let document = Document::parse(text)
            .map_err(|error| Fault::at(start(error.span()), error.message()))?;
        match document.get(self.table) {
            Some(item) if !item.is_table_like() => {
                Err(Fault::at(start(item.span()), format!("`{}` must be a table", self.table)))
            }
            _ => Ok(document),
        }
    }

    /// Where the entry is, if it has our values, no comment, and a form that we write.
    fn ours(&self, document: &Document<&str>) -> Option<Range<usize>> {
        let servers = document.get(self.table)?;
        let (key, entry) = servers.as_table_like()?.get_key_value(NAME)?;
        let fields = entry.as_table_like().filter(|it| it.len() == 2 && !it.is_dotted())?;
        let (command, args) = (fields.get("command")?, fields.get("args")?);
        let same = command.as_str() == Some(NAME)
            && args.as_array()?.iter().map(Value::as_str).eq([Some("mcp")]);
        let text = document.raw();
        let range = if servers.is_inline_table() {
            key.span()?.start..entry.span()?.end
        } else {
            let end = command.span()?.end.max(args.span()?.end);
            Some(entry.as_table()?.span()?.start..end).filter(|_| ends_line(text, end))?
        };
        (same && !text[range.clone()].contains('#')).then_some(range)
    }
}

fn strip_newline(text: &str) -> &str {
    text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n')).unwrap_or(text)
}
