//! Adds an item to a JSON text or takes one out. Each undoes the other, to the byte.

use std::ops::Range;
use std::sync::LazyLock;

use jsonc_parser::ast::{ObjectProp, Value as Node};
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::{Token, TokenAndRange};
use jsonc_parser::{CollectOptions, CommentCollectionStrategy, ParseOptions, parse_to_ast};
use regex::{Captures, Regex};
use serde::Serialize;
use serde_json::Value;
use serde_json::ser::{PrettyFormatter, Serializer};

use crate::entry::{ends_line, newline};
use crate::error::TextError;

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
    /// Comments are tokens too.
    tokens: Vec<TokenAndRange<'a>>,
}

/// A property of an object or an element of an array.
pub(super) struct Item<'a> {
    pub key: Option<&'a str>,
    pub value: &'a Node<'a>,
    range: Range<usize>,
}

impl<'a> Item<'a> {
    fn property(property: &'a ObjectProp<'a>) -> Item<'a> {
        let range = property.start()..property.value.end();
        Item { key: Some(property.name.as_str()), value: &property.value, range }
    }

    fn element(value: &'a Node<'a>) -> Item<'a> {
        Item { key: None, value, range: value.start()..value.end() }
    }
}

pub(super) fn items<'a>(container: &'a Node<'a>) -> Vec<Item<'a>> {
    match container {
        Node::Object(object) => object.properties.iter().map(Item::property).collect(),
        Node::Array(array) => array.elements.iter().map(Item::element).collect(),
        _ => Vec::new(),
    }
}

pub(super) fn error_at(node: &Node, cause: String) -> TextError {
    TextError::at(node.start(), cause)
}

/// A text, ready to be parsed.
pub(super) struct Source<'a> {
    text: &'a str,
    /// JavaScript writes half of a surrogate pair as an escape, which no Rust string can hold.
    /// Here each such escape is another of the same length.
    without_surrogates: String,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a str) -> Source<'a> {
        // An escaped backslash is matched so that what follows it is not taken for an escape.
        static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(\\\\)|\\u[dD][89a-fA-F][0-9a-fA-F]{2}").expect("it is a valid regex")
        });
        let replacement =
            |escape: &Captures| if escape.get(1).is_some() { r"\\" } else { r"\ufffd" };
        Source { text, without_surrogates: ESCAPE.replace_all(text, replacement).into_owned() }
    }

    pub fn parse(&self) -> Result<Document<'_>, TextError> {
        let collect =
            CollectOptions { comments: CommentCollectionStrategy::AsTokens, tokens: true };
        let parsed = parse_to_ast(&self.without_surrogates, &collect, &JSONC)
            .map_err(|error| TextError::at(error.range().start, error.kind()))?;
        Ok(Document {
            text: self.text,
            root: parsed.value,
            tokens: parsed.tokens.unwrap_or_default(),
        })
    }
}

impl<'a> Document<'a> {
    pub fn root(&self) -> Option<&Node<'a>> {
        self.root.as_ref()
    }

    pub fn has_any_comments(&self) -> bool {
        self.tokens.iter().any(is_comment)
    }

    pub fn has_comments(&self, node: &Node) -> bool {
        let range = node.start()..node.end();
        self.tokens.iter().any(|token| is_comment(token) && range.contains(&token.start()))
    }

    pub fn is_empty(&self, container: &Node) -> bool {
        items(container).is_empty() && !self.has_comments(container)
    }

    /// The text with one more item at the end of `container`, laid out like its neighbours.
    pub fn append(&self, container: &Node, key: Option<&str>, value: &Value) -> String {
        let closing_bracket = container.end() - 1;
        let content_end = self.text[..closing_bracket].trim_end().len();
        let is_one_line = !self.text[container.start()..closing_bracket].contains('\n');
        let last = items(container).pop();

        let label = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
        let mut addition = if last.is_some() && is_one_line {
            format!(" {label}{value}")
        } else {
            let indent = self.item_indent(container, last.as_ref());
            let lines = format!("\n{label}{}", pretty(value, self.indent_unit()));
            lines.replace('\n', &format!("{}{indent}", newline(self.text)))
        };
        if last.is_none() && is_one_line {
            // The closing bracket moves to a line of its own.
            addition.push_str(newline(self.text));
            addition.push_str(self.indent_at(container.start()));
        }

        let mut text = self.text.to_owned();
        text.insert_str(content_end, &addition);
        if let Some(last) = last {
            // A list that ended with a comma still does.
            let has_trailing_comma = self.comma_after(last.range.end).is_some();
            let comma =
                if has_trailing_comma { content_end + addition.len() } else { last.range.end };
            text.insert(comma, ',');
        }
        text
    }

    /// The text with another value for `item`, on one line if the old one was.
    pub fn replace(&self, item: &Item, value: &Value) -> String {
        let old = item.value.start()..item.value.end();
        let new = if self.text[old.clone()].contains('\n') {
            let line_start = format!("{}{}", newline(self.text), self.indent_at(item.range.start));
            pretty(value, self.indent_unit()).replace('\n', &line_start)
        } else {
            value.to_string()
        };
        [&self.text[..old.start], &new, &self.text[old.end..]].concat()
    }

    /// The text without `item`, the whitespace before it, and one comma.
    pub fn remove(&self, item: &Item) -> String {
        let Range { start, end } = item.range;
        let own_comma = self.comma_after(end);
        let end_with_comma = if own_comma == Some(end) { end + 1 } else { end };

        // Without its line break, a comment before the item would swallow what follows the item.
        let keeps_line_break =
            self.follows_line_comment(start) && !ends_line(self.text, end_with_comma);
        let from = if keeps_line_break { start } else { self.text[..start].trim_end().len() };

        // Later text goes first, so that the earlier offsets stay valid.
        let mut text = self.text.to_owned();
        if let Some(comma) = own_comma {
            text.remove(comma);
        }
        text.replace_range(from..end, "");
        if own_comma.is_none()
            && let Some(comma) = self.comma_before(start)
        {
            text.remove(comma);
        }
        text
    }

    fn follows_line_comment(&self, offset: usize) -> bool {
        let previous = self.tokens.iter().rfind(|token| token.start() < offset);
        previous.is_some_and(|previous| matches!(previous.token, Token::CommentLine(_)))
    }

    fn comma_before(&self, offset: usize) -> Option<usize> {
        let previous =
            self.tokens.iter().rfind(|token| token.start() < offset && !is_comment(token))?;
        (previous.token == Token::Comma).then(|| previous.start())
    }

    fn comma_after(&self, offset: usize) -> Option<usize> {
        let next =
            self.tokens.iter().find(|token| token.start() >= offset && !is_comment(token))?;
        (next.token == Token::Comma).then(|| next.start())
    }

    fn line_before(&self, offset: usize) -> &'a str {
        self.text[..offset].rsplit('\n').next().unwrap_or_default()
    }

    fn indent_at(&self, offset: usize) -> &'a str {
        let line = self.line_before(offset);
        let content = line.trim_start_matches([' ', '\t']);
        &line[..line.len() - content.len()]
    }

    /// The indentation of what starts at `offset`, if it is the first thing on its line.
    fn own_indent(&self, offset: usize) -> Option<&'a str> {
        let indent = self.indent_at(offset);
        (indent == self.line_before(offset)).then_some(indent)
    }

    /// The indentation of a new item: that of the last one, or one level inside the container.
    fn item_indent(&self, container: &Node, last: Option<&Item>) -> String {
        match last.and_then(|last| self.own_indent(last.range.start)) {
            Some(indent) => indent.to_owned(),
            None => format!("{}{}", self.indent_at(container.start()), self.indent_unit()),
        }
    }

    /// One level of the file's indentation.
    fn indent_unit(&self) -> &'a str {
        let top = self.root().map(items).unwrap_or_default();
        top.iter().find_map(|item| self.own_indent(item.range.start)).unwrap_or("  ")
    }
}

fn is_comment(token: &TokenAndRange) -> bool {
    matches!(token.token, Token::CommentLine(_) | Token::CommentBlock(_))
}

fn pretty(value: &Value, indent_unit: &str) -> String {
    let formatter = PrettyFormatter::with_indent(indent_unit.as_bytes());
    let mut serializer = Serializer::with_formatter(Vec::new(), formatter);
    value.serialize(&mut serializer).expect("a JSON value serialises to memory");
    String::from_utf8_lossy(&serializer.into_inner()).into_owned()
}
