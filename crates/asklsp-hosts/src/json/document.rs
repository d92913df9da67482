//! Adds an item to a JSON text or takes one out. Each undoes the other, to the byte.

use std::ops::Range;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, parse_to_ast};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use crate::entry::{ends_line, newline};
use crate::error::Fault;

/// JSON with comments and trailing commas. No host reads the rest of JSON5.
const JSONC: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) struct Document<'a> {
    text: &'a str,
    root: Option<Node<'a>>,
    /// Comments included.
    tokens: Vec<TokenAndRange<'a>>,
}

/// A property of an object or an element of an array.
pub(super) struct Item<'a> {
    pub key: Option<&'a str>,
    pub value: &'a Node<'a>,
    range: Range<usize>,
}

pub(super) fn items<'a>(container: &'a Node<'a>) -> Vec<Item<'a>> {
    let item = |key, value: &'a Node<'a>, start| Item { key, value, range: start..value.end() };
    match container {
        Node::Object(object) => {
            let properties = object.properties.iter();
            properties.map(|it| item(Some(it.name.as_str()), &it.value, it.start())).collect()
        }
        Node::Array(array) => array.elements.iter().map(|it| item(None, it, it.start())).collect(),
        _ => Vec::new(),
    }
}

pub(super) fn fault(node: &Node, cause: String) -> Fault {
    Fault::at(node.start(), cause)
}

impl<'a> Document<'a> {
    pub fn parse(text: &'a str) -> Result<Document<'a>, Fault> {
        let collect =
            CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
        let parsed = parse_to_ast(text, &collect, &JSONC)
            .map_err(|error| Fault::at(error.range().start, error.kind()))?;
        Ok(Document { text, root: parsed.value, tokens: parsed.tokens.unwrap_or_default() })
    }

    pub fn root(&self) -> Option<&Node<'a>> {
        self.root.as_ref()
    }

    pub fn has_any_comments(&self) -> bool {
        self.tokens.iter().any(is_comment)
    }

    pub fn has_comments(&self, node: &Node) -> bool {
        self.tokens
            .iter()
            .any(|it| is_comment(it) && (node.start()..node.end()).contains(&it.start()))
    }

    pub fn is_empty(&self, container: &Node) -> bool {
        items(container).is_empty() && !self.has_comments(container)
    }

    /// The text with one more item at the end of `container`, laid out like its neighbours.
    pub fn append(&self, container: &Node, key: Option<&str>, value: &Value) -> String {
        let text = self.text;
        let close = container.end() - 1;
        let after_content = text[..close].trim_end().len();
        let last = items(container).pop();
        let label = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        let has_lines = text[container.start()..close].contains('\n');

        let (nl, outer, unit) = (newline(text), self.indent_at(container.start()), self.unit());
        let mut new = if last.is_some() && !has_lines {
            format!(" {label}{value}")
        } else {
            let sibling = last.as_ref().and_then(|last| self.own_indent(last.range.start));
            let indent = sibling.map_or_else(|| format!("{outer}{unit}"), str::to_owned);
            format!("\n{label}{}", pretty(value, unit)).replace('\n', &format!("{nl}{indent}"))
        };
        let mut text = text.to_owned();
        match last {
            Some(last) if self.comma_after(last.range.end).is_none() => {
                text.insert_str(after_content, &new);
                text.insert(last.range.end, ',');
                return text;
            }
            Some(_) => new.push(','),
            None if !has_lines => new.extend([nl, outer]),
            None => {}
        }
        text.insert_str(after_content, &new);
        text
    }

    /// The text without `item`, the whitespace before it, and one comma.
    pub fn remove(&self, item: &Item) -> String {
        let Range { start, end } = item.range;
        let mut before = self.tokens.iter().rev().skip_while(|it| it.start() >= start).peekable();
        let own_comma = self.comma_after(end);
        let line_end = if own_comma == Some(end) { end + 1 } else { end };
        let from = match before.peek() {
            // Without the line break, the comment would swallow what follows the item.
            Some(it)
                if matches!(it.token, Token::CommentLine(_)) && !ends_line(self.text, line_end) =>
            {
                start
            }
            _ => self.text[..start].trim_end().len(),
        };
        let mut text = self.text.to_owned();
        if let Some(comma) = own_comma {
            text.remove(comma);
        }
        text.replace_range(from..end, "");
        if own_comma.is_none()
            && let Some(previous) = before.find(|it| !is_comment(it))
            && previous.token == Token::Comma
        {
            text.remove(previous.start());
        }
        text
    }

    fn comma_after(&self, offset: usize) -> Option<usize> {
        let next = self.tokens.iter().find(|it| it.start() >= offset && !is_comment(it))?;
        (next.token == Token::Comma).then(|| next.start())
    }

    fn line_before(&self, offset: usize) -> &'a str {
        self.text[..offset].rsplit('\n').next().unwrap_or_default()
    }

    fn indent_at(&self, offset: usize) -> &'a str {
        let line = self.line_before(offset);
        &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
    }

    /// The indentation of what starts at `offset`, if it is the first thing on its line.
    fn own_indent(&self, offset: usize) -> Option<&'a str> {
        Some(self.indent_at(offset)).filter(|&indent| indent == self.line_before(offset))
    }

    /// One level of the file's indentation.
    fn unit(&self) -> &'a str {
        let top = self.root().map(items).unwrap_or_default();
        top.iter().find_map(|item| self.own_indent(item.range.start)).unwrap_or("  ")
    }
}

fn is_comment(token: &TokenAndRange) -> bool {
    matches!(token.token, Token::CommentLine(_) | Token::CommentBlock(_))
}

fn pretty(value: &Value, unit: &str) -> String {
    let mut out =
        Serializer::with_formatter(Vec::new(), PrettyFormatter::with_indent(unit.as_bytes()));
    value.serialize(&mut out).expect("a JSON value serialises to memory");
    String::from_utf8_lossy(&out.into_inner()).into_owned()
}
