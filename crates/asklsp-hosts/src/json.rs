//! Our entries in JSON files, which may have comments and trailing commas.

mod document;

use std::path::Path;

use jsonc_parser::ast::Value as Node;
use serde_json::{Value, json};

use self::document::{Document, Item, items};
use crate::entry::{NAME, State, newline};
use crate::error::Fault;

#[derive(Debug)]
pub(crate) struct JsonEntry {
    kind: Kind,
    /// The keys from the root to the container of the entry.
    keys: &'static [&'static str],
    value: &'static str,
    /// A key and value that a new file starts with.
    header: Option<(&'static str, &'static str)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    /// The property `asklsp` of an object.
    Server,
    /// An element of an array.
    Hook,
}

impl JsonEntry {
    pub const fn server(keys: &'static [&'static str], value: &'static str) -> JsonEntry {
        JsonEntry { kind: Kind::Server, keys, value, header: None }
    }

    pub const fn hook(keys: &'static [&'static str], value: &'static str) -> JsonEntry {
        JsonEntry { kind: Kind::Hook, keys, value, header: None }
    }

    pub const fn with_header(self, key: &'static str, value: &'static str) -> JsonEntry {
        JsonEntry { header: Some((key, value)), ..self }
    }

    pub fn state(&self, text: &str) -> Result<State, Fault> {
        let document = Document::parse(text)?;
        let trail = self.trail(&document)?;
        if self.ours(&document, &trail).is_some() {
            return Ok(State::Ours);
        }
        let customised = match self.kind {
            Kind::Server => trail.get(self.keys.len()).and_then(|it| property(it, NAME)).is_some(),
            // Under any event: the user may have moved it.
            Kind::Hook => trail.get(1).is_some_and(|&hooks| runs_hook(&hooks.clone().into())),
        };
        Ok(if customised { State::Customised } else { State::Absent })
    }

    pub fn add(&self, text: &str) -> Result<String, Fault> {
        let document = Document::parse(text)?;
        let trail = self.trail(&document)?;
        let Some(&container) = trail.last() else {
            let nl = newline(text);
            let gap = if text.is_empty() || text.ends_with('\n') { "" } else { nl };
            return self.add(&format!("{text}{gap}{{}}{nl}"));
        };
        if let Some((key, value)) = self.header
            && document.is_empty(trail[0])
        {
            return self.add(&document.append(container, Some(key), &literal(value)));
        }
        let mut key = (self.kind == Kind::Server).then_some(NAME);
        let mut value = literal(self.value);
        for &missing in self.keys[trail.len() - 1..].iter().rev() {
            value = match key {
                Some(key) => json!({ key: value }),
                None => json!([value]),
            };
            key = Some(missing);
        }
        Ok(document.append(container, key, &value))
    }

    pub fn remove(&self, text: &str) -> Result<String, Fault> {
        let document = Document::parse(text)?;
        let trail = self.trail(&document)?;
        let Some(mut item) = self.ours(&document, &trail) else { return Ok(text.to_owned()) };
        // Containers that hold nothing else go with it.
        let mut depth = self.keys.len();
        while depth > 0
            && items(trail[depth]).len() == 1
            && !document.has_comments(trail[depth])
            && let Some(outer) = property(trail[depth - 1], self.keys[depth - 1])
        {
            item = outer;
            depth -= 1;
        }
        // A merge can leave the same hook twice.
        self.remove(&document.remove(&item))
    }

    pub fn is_blank(&self, text: &str) -> bool {
        let Ok(document) = Document::parse(text) else { return false };
        let is_header = |item: &Item| {
            self.header.is_some_and(|(key, value)| {
                item.key == Some(key) && Value::from(item.value.clone()) == literal(value)
            })
        };
        !document.has_any_comments()
            && document.root().into_iter().flat_map(items).all(|it| is_header(&it))
    }

    /// The root and the containers along `keys`, as far as they exist.
    fn trail<'a>(&self, document: &'a Document) -> Result<Vec<&'a Node<'a>>, Fault> {
        let mut trail = Vec::new();
        let mut next = document.root();
        while let Some(node) = next {
            let depth = trail.len();
            let (fits, shape) = if self.kind == Kind::Hook && depth == self.keys.len() {
                (node.as_array().is_some(), "an array")
            } else {
                (node.as_object().is_some(), "an object")
            };
            if !fits {
                let what = match depth {
                    0 => "the top level".to_owned(),
                    _ => format!("`{}`", self.keys[..depth].join(".")),
                };
                return Err(document::fault(node, format!("{what} must be {shape}")));
            }
            trail.push(node);
            next = self.keys.get(depth).and_then(|key| property(node, key)).map(|it| it.value);
        }
        Ok(trail)
    }

    fn ours<'a>(&self, document: &Document, trail: &[&'a Node<'a>]) -> Option<Item<'a>> {
        let container = trail.get(self.keys.len())?;
        let candidates = match self.kind {
            Kind::Server => property(container, NAME).into_iter().collect(),
            Kind::Hook => items(container),
        };
        let ours = literal(self.value);
        candidates
            .into_iter()
            .find(|it| Value::from(it.value.clone()) == ours && !document.has_comments(it.value))
    }
}

fn literal(json: &str) -> Value {
    serde_json::from_str(json).expect("the table of hosts holds valid JSON")
}

/// Of duplicate keys, the hosts take the last.
fn property<'a>(object: &'a Node<'a>, key: &str) -> Option<Item<'a>> {
    items(object).into_iter().rfind(|item| item.key == Some(key))
}

/// Whether some `command` in there is `asklsp hook`, under any path and with any flags.
fn runs_hook(value: &Value) -> bool {
    match value {
        Value::Array(elements) => elements.iter().any(runs_hook),
        Value::Object(fields) => {
            let command = value["command"].as_str().unwrap_or_default();
            let args = value["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
            let mut words = command.split([' ', '"', '\'', '\\', ';']).chain(args);
            let is_program = |word: &str| Path::new(word).file_stem().is_some_and(|it| it == NAME);
            (words.any(is_program) && words.any(|word| word == "hook"))
                || fields.values().any(runs_hook)
        }
        _ => false,
    }
}
