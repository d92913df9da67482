//! Our entries in JSON files, which may have comments and trailing commas.

mod document;

use jsonc_parser::ast::Value as Node;
use serde_json::{Value, json};

use self::document::{Document, Item, Source, items};
use crate::entry::{NAME, Ours, State, newline};
use crate::error::TextError;
use crate::program::is_named_as_ours;
use crate::template::{Template, literal};

#[derive(Debug, PartialEq)]
pub(crate) struct JsonEntry {
    kind: Kind,
    /// The keys from the root to the container of the entry.
    keys: &'static [&'static str],
    value: Template,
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
    pub const fn server(keys: &'static [&'static str], value: Template) -> JsonEntry {
        JsonEntry { kind: Kind::Server, keys, value, header: None }
    }

    pub const fn hook(keys: &'static [&'static str], value: Template) -> JsonEntry {
        JsonEntry { kind: Kind::Hook, keys, value, header: None }
    }

    pub const fn with_header(self, key: &'static str, value: &'static str) -> JsonEntry {
        JsonEntry { header: Some((key, value)), ..self }
    }

    pub fn state(&self, text: &str) -> Result<State, TextError> {
        let source = Source::new(text);
        let document = source.parse()?;
        let containers = self.containers(&document)?;
        if let Some((_, ours)) = self.find_ours(&document, &containers) {
            return Ok(State::Ours(ours));
        }
        Ok(if self.is_present(&containers) { State::Customised } else { State::Absent })
    }

    /// Replaces our entry where it is, or else adds it.
    pub fn write(&self, text: &str, command: &str) -> Result<String, TextError> {
        let source = Source::new(text);
        let document = source.parse()?;
        let containers = self.containers(&document)?;
        let Some((item, _)) = self.find_ours(&document, &containers) else {
            return self.add(text, command);
        };
        Ok(document.replace(&item, &self.value.update(&to_value(item.value), command)))
    }

    /// Null if this is no server's entry, or that or its field is not there.
    pub fn server_field(&self, text: &str, name: &str) -> Result<Value, TextError> {
        let source = Source::new(text);
        let document = source.parse()?;
        let containers = self.containers(&document)?;
        let entry = containers.get(self.keys.len()).and_then(|servers| property(servers, NAME));
        Ok(entry.map_or(Value::Null, |entry| to_value(entry.value)[name].clone()))
    }

    fn add(&self, text: &str, command: &str) -> Result<String, TextError> {
        let source = Source::new(text);
        let document = source.parse()?;
        let containers = self.containers(&document)?;
        let Some(&innermost) = containers.last() else {
            return self.add(&with_empty_root(text), command);
        };
        if let Some((key, value)) = self.header
            && document.is_empty(containers[0])
        {
            let with_header = document.append(innermost, Some(key), &literal(value));
            return self.add(&with_header, command);
        }

        // Wrap the entry in each container that the file lacks, from the inside out.
        let missing_keys = &self.keys[containers.len() - 1..];
        let mut key = (self.kind == Kind::Server).then_some(NAME);
        let mut value = self.value.render(command);
        for &missing in missing_keys.iter().rev() {
            value = match key {
                Some(key) => json!({ key: value }),
                None => json!([value]),
            };
            key = Some(missing);
        }
        Ok(document.append(innermost, key, &value))
    }

    pub fn remove(&self, text: &str) -> Result<String, TextError> {
        let source = Source::new(text);
        let document = source.parse()?;
        let containers = self.containers(&document)?;
        let Some((mut item, _)) = self.find_ours(&document, &containers) else {
            return Ok(text.to_owned());
        };

        // Containers that hold nothing else go with it.
        for (depth, key) in self.keys.iter().enumerate().rev() {
            let Some(outer) = property(containers[depth], key) else { break };
            if items(outer.value).len() != 1 || document.has_comments(outer.value) {
                break;
            }
            item = outer;
        }

        // A merge can leave the same hook twice.
        self.remove(&document.remove(&item))
    }

    pub fn is_blank(&self, text: &str) -> bool {
        let source = Source::new(text);
        let Ok(document) = source.parse() else { return false };
        if document.has_any_comments() {
            return false;
        }
        document.root().into_iter().flat_map(items).all(|item| self.is_header(&item))
    }

    fn is_header(&self, item: &Item) -> bool {
        let Some((key, value)) = self.header else { return false };
        item.key == Some(key) && to_value(item.value) == literal(value)
    }

    /// The root and the containers along `keys`, as far as they exist.
    fn containers<'a>(&self, document: &'a Document) -> Result<Vec<&'a Node<'a>>, TextError> {
        let mut containers = Vec::new();
        let mut next = document.root();
        while let Some(node) = next {
            let depth = containers.len();
            self.check_container(node, depth)?;
            containers.push(node);

            let Some(key) = self.keys.get(depth) else { break };
            next = property(node, key).map(|item| item.value);
        }
        Ok(containers)
    }

    /// Hooks are kept in an array. Every other container must be an object.
    fn check_container(&self, node: &Node, depth: usize) -> Result<(), TextError> {
        let holds_hooks = self.kind == Kind::Hook && depth == self.keys.len();
        let fits = if holds_hooks { node.as_array().is_some() } else { node.as_object().is_some() };
        if fits {
            return Ok(());
        }

        let expected = if holds_hooks { "an array" } else { "an object" };
        let place = match depth {
            0 => "the top level".to_owned(),
            _ => format!("`{}`", self.keys[..depth].join(".")),
        };
        Err(document::error_at(node, format!("{place} must be {expected}")))
    }

    /// The entry, if it has our value and no comment.
    fn find_ours<'a>(
        &self,
        document: &Document,
        containers: &[&'a Node<'a>],
    ) -> Option<(Item<'a>, Ours)> {
        let container = containers.get(self.keys.len())?;
        let candidates = match self.kind {
            Kind::Server => property(container, NAME).into_iter().collect(),
            Kind::Hook => items(container),
        };

        candidates.into_iter().filter(|item| !document.has_comments(item.value)).find_map(|item| {
            let ours = self.value.recognise(&to_value(item.value))?;
            Some((item, ours))
        })
    }

    /// Whether the file has the entry in any form.
    fn is_present(&self, containers: &[&Node]) -> bool {
        match self.kind {
            Kind::Server => {
                let servers = containers.get(self.keys.len());
                servers.is_some_and(|servers| property(servers, NAME).is_some())
            }
            // The user may have moved the hook, so look under every event.
            Kind::Hook => containers.get(1).is_some_and(|hooks| runs_hook(&to_value(hooks))),
        }
    }
}

/// Appends `{}` to a text that holds at most comments.
fn with_empty_root(text: &str) -> String {
    let eol = newline(text);
    let gap = if text.is_empty() || text.ends_with('\n') { "" } else { eol };
    format!("{text}{gap}{{}}{eol}")
}

fn to_value(node: &Node) -> Value {
    node.clone().into()
}

/// Of duplicate keys, the hosts take the last.
fn property<'a>(object: &'a Node<'a>, key: &str) -> Option<Item<'a>> {
    items(object).into_iter().rfind(|item| item.key == Some(key))
}

/// Whether some `command` in there is `asklsp hook`, under any path and with any flags.
fn runs_hook(value: &Value) -> bool {
    match value {
        Value::Array(elements) => elements.iter().any(runs_hook),
        Value::Object(fields) => is_hook_command(value) || fields.values().any(runs_hook),
        _ => false,
    }
}

fn is_hook_command(object: &Value) -> bool {
    let command = object["command"].as_str().unwrap_or_default();
    let args = object["args"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut words = command.split([' ', '"', '\'', '\\', ';']).chain(args);
    // The second search goes on where the first stopped, so `hook` must follow the program.
    words.any(is_named_as_ours) && words.any(|word| word == "hook")
}
