//! Reads one configuration file, in TOML or JSON, so that a mistake costs only its entry.

use asklsp_text::Text;
use camino::Utf8Path;
use heck::ToSnakeCase;
use jsonc_parser::{ast, common::Ranged};
use serde::{Deserialize, de::IntoDeserializer};
use serde_json::{Map, Value, json};
use toml::de::{DeTable, DeValue};

use super::{
    Origin,
    layers::{brief, read_fields},
    settings::{PROJECT_KEYS, Settings},
};

pub(super) type Fields = Map<String, Value>;

/// Deep enough for `servers`, a server, and its fields.
const LISTED_DEPTH: usize = 3;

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

/// Another tool's file may have fields that only that tool knows.
#[derive(Clone, Copy, PartialEq)]
enum UnknownFields {
    Report,
    Ignore,
}

struct Parser<'a> {
    path: &'a Utf8Path,
    origin: Origin,
    text: Text,
    document: Document,
}

impl Document {
    pub fn parse(path: &Utf8Path, bytes: Vec<u8>, origin: Origin) -> Document {
        let text = Text::decode(bytes);
        let mut parser = Parser { path, origin, text, document: Document::default() };
        if path.extension() == Some("json") {
            parser.parse_json();
        } else {
            parser.parse_toml();
        }
        parser.document
    }
}

impl Parser<'_> {
    fn mistake(&mut self, offset: usize, message: String) {
        let line = self.text.line_of(offset as u32) + 1;
        self.document.mistakes.push(format!("{}:{line}: {message}", self.path));
    }

    fn parse_toml(&mut self) {
        let parsed = DeTable::parse(self.text.as_str());
        let entries = match parsed.map(|table| toml_entries(table.get_ref(), LISTED_DEPTH)) {
            Ok(entries) => entries,
            Err(error) => {
                let offset = error.span().map_or(0, |span| span.start);
                return self.mistake(offset, format!("{}; the file is skipped", error.message()));
            }
        };

        for entry in entries {
            if entry.key.to_snake_case() == "servers" && entry.value.is_object() {
                for server in entry.inner {
                    self.add_server(server, UnknownFields::Report);
                }
            } else {
                self.add_setting(entry);
            }
        }
    }

    fn parse_json(&mut self) {
        let text = self.text.as_str();
        let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default());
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
            for server in servers {
                self.add_server(server, UnknownFields::Ignore);
            }
        }
    }

    fn add_setting(&mut self, entry: Entry) {
        let key = entry.key.to_snake_case();
        match check_setting(&key, &entry.value, self.origin) {
            Ok(()) => _ = self.document.settings.insert(key, entry.value),
            Err(why) => {
                self.mistake(entry.offset, format!("`{}`: {why}; it is skipped", entry.key))
            }
        }
    }

    fn add_server(&mut self, server: Entry, unknown_fields: UnknownFields) {
        let name = server.key;
        if !server.value.is_object() {
            return self.mistake(server.offset, format!("`{name}`: expected a server's fields"));
        }

        let mut fields = Fields::new();
        for field in server.inner.into_iter().filter(|field| !field.value.is_null()) {
            let (key, value) = normalize_field(&field.key, field.value);
            let Err(why) = check_field(&key, &value) else {
                fields.insert(key, value);
                continue;
            };

            let is_unknown = why == format!("unknown field `{key}`");
            if !is_unknown || unknown_fields == UnknownFields::Report {
                let message = format!("`{name}.{}`: {why}; this entry is skipped", field.key);
                return self.mistake(field.offset, message);
            }
        }
        self.document.servers.push((name, fields));
    }
}

fn check_setting(key: &str, value: &Value, origin: Origin) -> Result<(), String> {
    Settings::deserialize(json!({key: value})).map_err(|error| brief(&error))?;
    if origin == Origin::Project && !PROJECT_KEYS.contains(&key) {
        return Err("only the user's own config.toml may set this".into());
    }
    Ok(())
}

/// Other tools spell the map of extensions in several ways, with or without the dots.
fn normalize_field(key: &str, value: Value) -> (String, Value) {
    let key = key.to_snake_case();
    match value {
        Value::Object(ids) if key.starts_with("extension") => {
            let dotted = ids.into_iter().map(|(extension, language_id)| {
                (format!(".{}", extension.trim_start_matches('.')), language_id)
            });
            ("extensions".into(), dotted.collect())
        }
        value => (key, value),
    }
}

fn check_field(key: &str, value: &Value) -> Result<(), String> {
    let holds_further_fields = matches!(key, "trusted" | "untrusted");
    let alone = if holds_further_fields { value.clone() } else { json!({key: value}) };
    let server = read_fields(&alone)?;

    // A pattern that cannot match would silently turn off whatever it guards.
    if let Some(regex) = server.regexes().find(|regex| regex::Regex::new(regex).is_err()) {
        return Err(format!("`{regex}` is not a valid regex"));
    }
    let patterns = server.project.manifest_patterns().chain(&server.supervision.restart_on);
    for pattern in patterns.filter(|pattern| pattern.contains('*')) {
        globset::Glob::new(pattern).map_err(|error| error.to_string())?;
    }
    Ok(())
}

fn toml_entries(table: &DeTable<'_>, depth: usize) -> Vec<Entry> {
    let entries = table.iter().map(|(key, value)| Entry {
        key: key.get_ref().to_string(),
        offset: key.span().start,
        // Only a number that JSON cannot hold fails here, and no setting takes one.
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

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(name: &str, text: &str) -> Document {
        Document::parse(name.into(), text.into(), Origin::User)
    }

    #[test]
    fn a_mistake_costs_only_its_server() {
        let document = parse("a.toml", "[servers.a]\ncomand = 'a'\n[servers.b]\ncommand = 'b'\n");

        assert_eq!(document.servers.len(), 1);
        assert_eq!(
            document.mistakes,
            ["a.toml:2: `a.comand`: unknown field `comand`; this entry is skipped"]
        );
    }

    #[test]
    fn another_tools_file_may_have_comments_and_fields_of_its_own() {
        let text = r#"{"a": {"command": "a", "theirs": 1, /* why */ "extensionToLanguage": {"my": "my"}}}"#;

        let document = parse("a.json", text);

        assert_eq!(document.mistakes, [""; 0]);
        assert_eq!(
            json!(document.servers[0].1),
            json!({"command": "a", "extensions": {".my": "my"}})
        );
    }

    #[test]
    fn a_guard_whose_regex_is_not_valid_is_a_mistake() {
        let document = parse("a.toml", "[servers.a]\nunsafe_with = { 'a.cfg' = 'plugin(' }\n");

        assert!(document.servers.is_empty());
        assert!(document.mistakes[0].contains("`plugin(` is not a valid regex"));
    }
}
