//! Reads one configuration file, in TOML or JSON, so that a mistake costs only its entry.

use std::path::Path;

use asklsp_text::Text;
use jsonc_parser::{ast, common::Ranged};
use serde::{Deserialize, de::IntoDeserializer};
use serde_json::{Map, Value, json};
use toml::de::{DeTable, DeValue};

use super::{
    Row,
    settings::{PROJECT_KEYS, Settings},
};

pub(super) type Fields = Map<String, Value>;

/// The sound parts of a file, and a message for each of the others.
#[derive(Default)]
pub(super) struct Document {
    pub settings: Fields,
    pub servers: Vec<(String, Fields)>,
    pub mistakes: Vec<String>,
}

/// A key, where it stands, and its value. Tables near the top also list their own keys.
struct Entry {
    key: String,
    offset: usize,
    value: Value,
    inner: Vec<Entry>,
}

/// Deep enough for `servers`, a server, and its fields.
const LISTED_DEPTH: usize = 3;

struct Reader<'a> {
    path: &'a Path,
    text: Text,
    document: Document,
}

impl Document {
    pub fn read(path: &Path, bytes: &[u8], is_projects: bool) -> Document {
        let (text, document) = (Text::decode(bytes.to_vec()), Document::default());
        let mut reader = Reader { path, text, document };
        if path.extension().is_some_and(|extension| extension == "json") {
            reader.read_json();
        } else {
            reader.read_toml(is_projects);
        }
        reader.document
    }
}

impl Reader<'_> {
    fn mistake(&mut self, offset: usize, message: String) {
        let line = self.text.line_of(offset as u32) + 1;
        self.document.mistakes.push(format!("{}:{line}: {message}", self.path.display()));
    }

    fn read_toml(&mut self, is_projects: bool) {
        let parsed = DeTable::parse(self.text.as_str());
        let entries = match parsed.map(|table| toml_entries(table.get_ref(), LISTED_DEPTH)) {
            Ok(entries) => entries,
            Err(error) => {
                let message = format!("{}; the file is skipped", error.message());
                return self.mistake(error.span().map_or(0, |span| span.start), message);
            }
        };
        for entry in entries {
            let key = snake_case(&entry.key);
            let verdict = if key == "servers" && entry.value.is_object() {
                entry.inner.into_iter().for_each(|server| self.read_server(server, true));
                continue;
            } else if let Err(error) = Settings::deserialize(json!({&key: &entry.value})) {
                brief(&error)
            } else if is_projects && !PROJECT_KEYS.contains(&key.as_str()) {
                "only the user's own config.toml may set this".into()
            } else {
                self.document.settings.insert(key, entry.value);
                continue;
            };
            self.mistake(entry.offset, format!("`{}`: {verdict}; it is skipped", entry.key));
        }
    }

    fn read_json(&mut self) {
        let parsed = jsonc_parser::parse_to_ast(
            self.text.as_str(),
            &Default::default(),
            &Default::default(),
        );
        let entries = match parsed.map(|parsed| parsed.value) {
            Ok(None) => return,
            Ok(Some(ast::Value::Object(object))) => json_entries(&object, LISTED_DEPTH),
            Ok(Some(_)) => return self.mistake(0, "expected a map of names to servers".into()),
            Err(error) => {
                let message = format!("{}; the file is skipped", error.kind());
                return self.mistake(error.range().start, message);
            }
        };
        for entry in entries.into_iter().filter(|entry| entry.key != "$schema") {
            let servers = if entry.key == "lspServers" { entry.inner } else { vec![entry] };
            servers.into_iter().for_each(|server| self.read_server(server, false));
        }
    }

    /// Another tool's file is not `strict`: it may have fields that only that tool knows.
    fn read_server(&mut self, server: Entry, strict: bool) {
        let name = server.key;
        if !server.value.is_object() {
            return self.mistake(server.offset, format!("`{name}`: expected a server's fields"));
        }
        let mut fields = Fields::new();
        for field in server.inner.into_iter().filter(|field| !field.value.is_null()) {
            let (key, value) = match (snake_case(&field.key), field.value) {
                (key, Value::Object(map)) if key.starts_with("extension") => {
                    let dotted =
                        |(it, id): (String, _)| (format!(".{}", it.trim_start_matches('.')), id);
                    ("extensions".into(), map.into_iter().map(dotted).collect())
                }
                other => other,
            };
            let alone = if is_overlay(&key) { value.clone() } else { json!({&key: &value}) };
            match Row::deserialize(alone).map_err(|error| brief(&error)) {
                Ok(_) => _ = fields.insert(key, value),
                Err(verdict) if !strict && verdict == format!("unknown field `{key}`") => {}
                Err(verdict) => {
                    let key = field.key;
                    let message = format!("`{name}.{key}`: {verdict}; this entry is skipped");
                    return self.mistake(field.offset, message);
                }
            }
        }
        self.document.servers.push((name, fields));
    }
}

fn is_overlay(key: &str) -> bool {
    matches!(key, "trusted" | "untrusted")
}

/// serde would list every field there is.
fn brief(error: &serde_json::Error) -> String {
    let message = error.to_string();
    match message.split_once(", expected") {
        Some((unknown, _)) if unknown.starts_with("unknown field") => unknown.into(),
        _ => message,
    }
}

fn snake_case(key: &str) -> String {
    heck::ToSnakeCase::to_snake_case(key)
}

fn toml_entries(table: &DeTable<'_>, depth: usize) -> Vec<Entry> {
    let entries = table.iter().map(|(key, value)| Entry {
        key: key.get_ref().to_string(),
        offset: key.span().start,
        value: Value::deserialize(value.clone().into_deserializer()).unwrap_or_default(),
        inner: match value.get_ref() {
            DeValue::Table(inner) if depth > 1 => toml_entries(inner, depth - 1),
            _ => Vec::new(),
        },
    });
    entries.collect()
}

fn json_entries(object: &ast::Object<'_>, depth: usize) -> Vec<Entry> {
    let entries = object.properties.iter().map(|property| Entry {
        key: property.name.as_str().into(),
        offset: property.start(),
        value: property.value.clone().into(),
        inner: match &property.value {
            ast::Value::Object(inner) if depth > 1 => json_entries(inner, depth - 1),
            _ => Vec::new(),
        },
    });
    entries.collect()
}
