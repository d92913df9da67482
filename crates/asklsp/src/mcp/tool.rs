//! The `lsp` tool: how it describes itself, and how a call becomes a [`Query`].

use std::str::FromStr;

use asklsp_engine::{Operation, Query, Takes};
use serde_json::{Map, Value, json};

pub const NAME: &str = "lsp";

pub const DESCRIPTION: &str = "\
A compiler's view of this repository, from real language servers. Read-only, and always current \
with the disk. Choose it over grep and file reads to find a definition, every true use or caller \
of a symbol (no namesakes), its type or source, or what your edits broke. One call is enough: \
pass `symbol` alone, such as `total` or `Cart.add`; results carry their source lines.
`complete` is the whole answer; `partial` says what is missing. It cannot see uses through \
reflection, strings, templates or untyped values: it counts or lists them as unresolved. Use grep \
for plain text.
readSymbol: one symbol's source. workspaceSymbol: by part of a name; with no query, a map of the \
code. documentSymbol: outline of a file or folder. diagnostics: a path's problems; with no path, \
what uncommitted changes broke anywhere. previewRename: a patch. impact: changed symbols, their \
callers and tests.";

pub fn schema() -> Map<String, Value> {
    let names: Vec<_> = Operation::ALL.iter().map(|operation| operation.name()).collect();
    let field = |kind: &str, about: &str| json!({"type": kind, "description": about});
    let properties = json!({
        "operation": {"type": "string", "enum": names},
        "symbol": field("string", "name, Type.method, path:name, path:line or path:line:column"),
        "filePath": field("string", "File or folder, absolute or from the root"),
        "line": field("integer", "1-based"),
        "character": field("integer", "1-based"),
        "query": field("string", "For workspaceSymbol"),
        "newName": field("string", "For previewRename"),
        "revision": field("string", "For impact; default HEAD"),
        "depth": field("integer", "Levels of calls"),
        "within": field("string", "Only results in this folder or glob"),
        "noTests": field("boolean", "Leave out tests"),
        "kind": field("string", "Only this kind: class, function, method..."),
        "severity": field("string", "Mildest to report: error, warning, information, hint"),
        "limit": field("integer", "Most results"),
        "offset": field("integer", "Results to skip"),
    });
    let fields =
        [("type", "object".into()), ("properties", properties), ("required", json!(["operation"]))];
    fields.into_iter().map(|(key, value)| (key.into(), value)).collect()
}

struct Arguments<'a>(&'a Map<String, Value>);

impl Arguments<'_> {
    /// Models send numbers as strings, and empty values for what they mean to leave out.
    fn get<T: FromStr<Err: std::fmt::Display>>(&self, key: &str) -> Result<Option<T>, String> {
        let text = match self.0.get(key) {
            None | Some(Value::Null) => return Ok(None),
            Some(Value::String(text)) if text.is_empty() => return Ok(None),
            Some(Value::String(text)) => text.clone(),
            Some(Value::Array(_) | Value::Object(_)) => {
                return Err(format!("`{key}` takes one value"));
            }
            Some(other) => other.to_string().trim_end_matches(".0").into(),
        };
        text.parse().map(Some).map_err(|error| format!("`{key}` is not valid: {error}"))
    }

    fn text(&self, key: &str) -> Result<Option<String>, String> {
        self.get(key)
    }

    fn target(&self, operation: Operation) -> Result<String, String> {
        let (line, character) = (self.get::<u32>("line")?, self.get::<u32>("character")?);
        let symbol = self.text("symbol")?.or(self.text("query")?);
        let has_path = |symbol: &String| symbol.replace("::", "").contains(':');
        match (self.text("filePath")?, line, character, symbol) {
            (.., Some(symbol)) if has_path(&symbol) => Ok(symbol),
            (Some(path), Some(line @ 1..), _, Some(symbol)) if self.0.contains_key("symbol") => {
                Ok(format!("{path}:{line}:{symbol}"))
            }
            (Some(path), Some(line), Some(column), _) if self.text("symbol")?.is_none() => {
                Ok(format!("{path}:{line}:{column}"))
            }
            (Some(path), _, _, Some(symbol)) => Ok(format!("{path}:{symbol}")),
            (Some(path), Some(line), _, None) => Ok(format!("{path}:{line}")),
            (None, .., Some(symbol)) => Ok(symbol),
            _ => Err(format!(
                "{} needs `symbol` (a name, Type.method or path:name), or `filePath` with `line` and `character`",
                operation.name()
            )),
        }
    }

    fn fill(&self, query: &mut Query) -> Result<(), String> {
        let (operation, symbol) = (query.operation, self.text("symbol")?);
        let needed =
            |value: Option<String>, key| value.ok_or(format!("{} needs `{key}`", operation.name()));
        query.arguments = match operation.takes() {
            Takes::Target => vec![self.target(operation)?],
            Takes::TargetAndName => {
                vec![self.target(operation)?, needed(self.text("newName")?, "newName")?]
            }
            Takes::Path => vec![needed(self.text("filePath")?.or(symbol), "filePath")?],
            Takes::Paths => Vec::from_iter(self.text("filePath")?),
            Takes::Pattern => Vec::from_iter(self.text("query")?.or(symbol)),
            Takes::Revision => Vec::from_iter(self.text("revision")?),
        };
        query.depth = self.get("depth")?.filter(|&depth| depth > 0);
        query.within = Vec::from_iter(self.text("within")?);
        query.no_tests = self.get("noTests")?.unwrap_or(false);
        query.kind = self.get("kind")?;
        query.severity = self.get("severity")?;
        query.limit = self.get("limit")?.filter(|&limit| limit > 0);
        query.offset = self.get("offset")?;
        Ok(())
    }
}

/// An error only if there is no operation to speak of.
pub fn query(arguments: &Map<String, Value>) -> Result<Query, String> {
    let name = arguments.get("operation").and_then(Value::as_str).unwrap_or_default();
    let Some(&operation) =
        Operation::ALL.iter().find(|it| it.name() == name || it.command() == name)
    else {
        let names: Vec<_> = Operation::ALL.iter().map(|operation| operation.name()).collect();
        return Err(format!("error: `operation` must be one of {}", names.join(", ")));
    };
    let mut query = Query::new(operation, [""; 0]);
    query.malformed = Arguments(arguments).fill(&mut query).err();
    Ok(query)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn target(mut arguments: Value) -> Result<String, String> {
        arguments["operation"] = "hover".into();
        let mut query = query(arguments.as_object().unwrap())?;
        query.malformed.map_or_else(|| Ok(query.arguments.remove(0)), Err)
    }

    #[test]
    fn every_mix_of_fields_gives_the_most_exact_target() {
        for (arguments, wanted) in [
            (json!({"symbol": "A::b"}), "A::b"),
            (json!({"filePath": "a.py", "line": 3, "character": "5", "symbol": ""}), "a.py:3:5"),
            (json!({"filePath": "a.py", "line": 3, "character": 1, "symbol": "b"}), "a.py:3:b"),
            (json!({"filePath": "a.py", "line": 0, "character": 0, "symbol": "b"}), "a.py:b"),
            (json!({"filePath": "a.py", "line": 3.0}), "a.py:3"),
            (json!({"filePath": "a.py", "symbol": "c.py:b"}), "c.py:b"),
        ] {
            assert_eq!(target(arguments).as_deref(), Ok(wanted));
        }
        assert!(target(json!({"filePath": "a.py"})).unwrap_err().contains("needs `symbol`"));
        assert!(target(json!({"filePath": "a.py", "line": -1})).unwrap_err().contains("`line`"));
    }
}
