//! asklsp as one tool for a model: its name, its description, its schema, and how a call becomes
//! a [`Query`]. `Workspace::call_tool` answers a call.

use std::{fmt::Display, str::FromStr, sync::LazyLock};

use asklsp_text::Kind;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de::Error as _};
use serde_json::{Map, Value, json};

use super::{ArgumentKind, Operation, Query, Role, Severity, Target, limits::MAX_TOOL_TARGETS};

/// The tool's name.
pub const NAME: &str = "lsp";

/// What the tool is for, in words for a model.
pub const DESCRIPTION: &str = "\
Answers questions about this repository's code, from its text and real language servers. Read-only, \
always current. Use it before grep or file reads: answers carry their source.
How does X work, where is this bug or error? explore, with plain words in `query`. Start here.
How does A reach B? trace (`symbol`, `to`).
What is it? readSymbol (its source), hover, goToDefinition. Dependencies too: `requests.Session.get`.
Who uses or calls it? findReferences, incomingCalls: no namesakes. Who sets it? `role`: write.
What is in a file or folder? documentSymbol. By part of a name: workspaceSymbol.
What did my edits break? diagnostics with no path; with `patch`, what would. Which tests? impact.
Rename or move: previewRename, previewMove give a proved patch.
A name is enough for `symbol`, such as `Cart.add`. `complete` is the whole answer: do not check it \
with grep. `partial` says what is missing, and lists the lines in doubt.";

/// When to use the tool, for a host that shows the model these words before the tool itself.
pub const INSTRUCTIONS: &str = "\
asklsp answers questions about this repository's code, with its `lsp` tool. Call it before you grep \
or read files: to learn how something works or where a bug is (explore), what a symbol is \
(readSymbol), who uses or calls it (findReferences, incomingCalls), what your edits broke \
(diagnostics) and which tests to run (impact), or to get a checked patch for a rename or a move. \
It only reads, and sees every edit at once. An answer marked `complete` needs no second search.";

/// The tool's reply to one call.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reply {
    /// What to show the model.
    pub text: String,
    /// Whether the call was refused. The text then says how to call.
    pub is_error: bool,
}

// The fields of a call beside `operation`. Their doc comments are what the model reads.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
struct Arguments {
    /// name, Type.method, path:name, path:line or path:line:column
    symbol: Field<String>,
    /// Several targets, each answered in turn
    #[schemars(with = "Vec<String>")]
    symbols: Option<Vec<String>>,
    /// For trace: the function to reach
    to: Field<String>,
    /// File or folder, absolute or from the root
    file_path: Field<String>,
    /// 1-based
    line: Field<u32>,
    /// 1-based
    character: Field<u32>,
    /// For explore, a question; for workspaceSymbol, part of a name
    query: Field<String>,
    /// For previewRename; for previewMove, the new path
    new_name: Field<String>,
    /// For impact; default HEAD
    revision: Field<String>,
    /// Levels of calls
    depth: Field<usize>,
    /// Only results in this folder or glob
    within: Field<String>,
    /// Leave out tests
    no_tests: Field<bool>,
    /// Only this kind: class, function, method...
    #[schemars(with = "String")]
    kind: Field<Kind>,
    /// Mildest to report: error, warning, information, hint
    #[schemars(with = "String")]
    severity: Field<Severity>,
    /// For diagnostics: a unified diff to try, unapplied
    patch: Field<String>,
    /// Only references that: declaration, import, call, write, read
    #[schemars(with = "String")]
    role: Field<Role>,
    /// Lines around each reference or call
    context: Field<usize>,
    /// Also list matches in comments, strings and other files
    mentions: Field<bool>,
    /// Draw calls or types as a diagram
    mermaid: Field<bool>,
    /// Length of the answer; default 8000
    max_chars: Field<usize>,
    /// Most results
    limit: Field<usize>,
    /// Results to skip
    offset: Field<usize>,
}

// An optional field. Models send numbers as strings, and empty values for what they leave out.
#[derive(Clone, JsonSchema)]
#[schemars(transparent, inline)]
struct Field<T>(#[schemars(with = "T")] Option<T>);

impl<T> Default for Field<T> {
    fn default() -> Field<T> {
        Field(None)
    }
}

impl<'de, T: FromStr<Err: Display>> Deserialize<'de> for Field<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Field<T>, D::Error> {
        let text = match Value::deserialize(input)? {
            Value::Null => String::new(),
            Value::String(text) => text,
            Value::Array(_) | Value::Object(_) => {
                return Err(D::Error::custom("it takes one value"));
            }
            other => other.to_string().trim_end_matches(".0").into(),
        };
        if text.is_empty() {
            return Ok(Field(None));
        }
        text.parse().map(Some).map(Field).map_err(D::Error::custom)
    }
}

/// The JSON Schema of a call. It is flat, since some hosts refuse unions and references.
pub fn schema() -> Map<String, Value> {
    let derived = schemars::schema_for!(Arguments).to_value();

    let mut properties = Map::new();
    properties.insert("operation".into(), json!({"type": "string", "enum": operation_names()}));
    for (name, field) in derived["properties"].as_object().into_iter().flatten() {
        let mut flat = json!({"type": field["type"], "description": field["description"]});
        if let Some(items) = field.get("items") {
            flat["items"] = items.clone();
        }
        properties.insert(name.clone(), flat);
    }

    let mut schema = Map::new();
    schema.insert("type".into(), "object".into());
    schema.insert("properties".into(), properties.into());
    schema.insert("required".into(), json!(["operation"]));
    schema
}

/// The queries that a call stands for, one for each target. A call with no valid operation gives the
/// reply to send; any other mistake gives a query that is refused and audited like any other.
pub fn queries(call: &Value) -> Result<Vec<Query>, Reply> {
    let name = call["operation"].as_str().unwrap_or_default();
    let mut operations = Operation::ALL.iter().copied();
    let Some(operation) = operations.find(|known| known.name() == name || known.command() == name)
    else {
        let text = format!("error: `operation` must be one of {}", operation_names().join(", "));
        return Err(Reply { text, is_error: true });
    };

    let queries = Arguments::read(call).and_then(|arguments| arguments.into_queries(operation));
    Ok(queries.unwrap_or_else(|mistake| {
        vec![Query { malformed: Some(mistake), ..Query::without_arguments(operation) }]
    }))
}

impl Reply {
    /// The replies to the queries of one call. It is refused only if they all are.
    pub fn joined(replies: Vec<Reply>) -> Reply {
        let texts: Vec<_> = replies.iter().map(|reply| reply.text.as_str()).collect();
        Reply { text: texts.join("\n"), is_error: replies.iter().all(|reply| reply.is_error) }
    }
}

fn operation_names() -> Vec<&'static str> {
    Operation::ALL.iter().map(|operation| operation.name()).collect()
}

/// A field with no value asks for nothing, whatever its name.
fn unknown_field(call: &Value) -> Option<String> {
    static FIELDS: LazyLock<Vec<String>> = LazyLock::new(|| {
        let schema = schema();
        schema["properties"].as_object().into_iter().flat_map(Map::keys).cloned().collect()
    });

    let is_empty = |value: &Value| value.is_null() || value == "" || *value == json!([]);
    let mut fields = call.as_object()?.iter();
    let (name, _) = fields.find(|(name, value)| !FIELDS.contains(name) && !is_empty(value))?;
    Some(format!("there is no field `{name}`; the fields are {}", FIELDS.join(", ")))
}

impl Arguments {
    fn read(call: &Value) -> Result<Arguments, String> {
        if let Some(mistake) = unknown_field(call) {
            return Err(mistake);
        }

        // A list is as welcome under the one name as under the other.
        let mut call = call.clone();
        if call["symbol"].is_array() && call["symbols"].is_null() {
            call["symbols"] = call["symbol"].take();
        } else if call["symbols"] == "" {
            call["symbols"].take();
        }

        Arguments::deserialize(&call).map_err(|error| {
            // The error does not name its field, so each is tried alone.
            let mut fields = call.as_object().into_iter().flatten();
            match fields.find(|(key, value)| Arguments::deserialize(json!({*key: value})).is_err())
            {
                Some((key, _)) => format!("`{key}` is not valid: {error}"),
                None => error.to_string(),
            }
        })
    }

    fn into_queries(mut self, operation: Operation) -> Result<Vec<Query>, String> {
        let listed = self.symbols.take().into_iter().flatten().filter(|name| !name.is_empty());
        let mut targets: Vec<_> = self.symbol.0.take().into_iter().chain(listed).collect();
        targets.dedup();
        if operation == Operation::Trace && targets.len() == 2 && self.to.0.is_none() {
            self.to = Field(targets.pop());
        }

        if targets.len() > MAX_TOOL_TARGETS {
            return Err(format!("a call takes at most {MAX_TOOL_TARGETS} targets"));
        }
        if targets.len() > 1 && operation.gives_a_patch() {
            return Err(format!(
                "{} takes one `symbol`, since patches may clash",
                operation.name()
            ));
        }
        if targets.len() <= 1 {
            return Ok(vec![
                Arguments { symbol: Field(targets.pop()), ..self }.into_query(operation)?,
            ]);
        }

        let of_one = |target| Arguments { symbol: Field(Some(target)), ..self.clone() };
        targets.into_iter().map(|target| of_one(target).into_query(operation)).collect()
    }

    fn into_query(self, operation: Operation) -> Result<Query, String> {
        if let Some((field, advice)) = self.neglected_by(operation) {
            return Err(format!("{} does not take `{field}`; {advice}", operation.name()));
        }
        let arguments = self
            .positional(operation)
            .map_err(|lack| format!("{} needs {lack}", operation.name()))?;

        // A model that fills in every field sends 0 for "no limit".
        Ok(Query {
            depth: self.depth.0.filter(|&depth| depth > 0),
            within: Vec::from_iter(self.within.0),
            no_tests: self.no_tests.0.unwrap_or(false),
            kind: self.kind.0,
            severity: self.severity.0,
            patch: self.patch.0,
            role: self.role.0,
            context: self.context.0.filter(|&lines| lines > 0),
            mentions: self.mentions.0.unwrap_or(false),
            mermaid: self.mermaid.0.unwrap_or(false),
            max_chars: self.max_chars.0.filter(|&chars| chars > 0),
            limit: self.limit.0.filter(|&limit| limit > 0),
            offset: self.offset.0,
            ..Query::new(operation, arguments)
        })
    }

    /// A field that asks for something which the operation would not do, and what to do instead.
    /// A position beside a name is not one: some hosts always send it.
    fn neglected_by(&self, operation: Operation) -> Option<(&'static str, &'static str)> {
        use Operation::{Callees, Callers, Check, Explore, Find, Impact, Outline, Trace};

        let kind = operation.argument_kind();
        let path = self.file_path.0.as_ref();
        let name = self.symbol.0.as_ref().or(self.query.0.as_ref());
        let name_field = if self.symbol.0.is_some() { "symbol" } else { "query" };
        let has_position = self.line.0.is_some_and(|line| line > 0);

        let takes_no_name = match kind {
            ArgumentKind::Path | ArgumentKind::PathAndDestination => {
                path.is_some() || self.symbol.0.is_none()
            }
            ArgumentKind::Paths | ArgumentKind::Revision => true,
            _ => false,
        };
        let takes_no_path =
            matches!(operation, Impact | Explore) || operation == Find && !has_position;
        let has_other_query = self.query.0.as_ref().is_some_and(|query| Some(query) != name);
        let has_revision = self.revision.0.as_ref().is_some_and(|revision| revision != "HEAD");
        let is_deep = self.depth.0.is_some_and(|depth| depth > 1);
        let has_severity = self.severity.0.is_some_and(|mildest| mildest != Severity::Warning);

        let rules = [
            (
                takes_no_name && name.is_some() && name != path,
                (
                    name_field,
                    "it is not about one symbol, and a path goes in `filePath` or `within`",
                ),
            ),
            (takes_no_path && path.is_some(), ("filePath", "`within` narrows it to a path")),
            (has_other_query, ("query", "`symbol` is given too, so leave one out")),
            (
                self.new_name.0.is_some() && !operation.gives_a_patch(),
                ("newName", "only previewRename and previewMove do"),
            ),
            (self.to.0.is_some() && operation != Trace, ("to", "only trace does")),
            (has_revision && operation != Impact, ("revision", "only impact does")),
            (
                is_deep && !matches!(operation, Callers | Callees | Impact),
                ("depth", "only incomingCalls, outgoingCalls and impact do"),
            ),
            (
                self.kind.0.is_some() && !matches!(operation, Find | Outline),
                ("kind", "only workspaceSymbol and documentSymbol do"),
            ),
            (has_severity && operation != Check, ("severity", "only diagnostics does")),
        ];
        rules.into_iter().find_map(|(applies, objection)| applies.then_some(objection))
    }

    /// The operation's arguments, or the fields that it lacks.
    fn positional(&self, operation: Operation) -> Result<Vec<String>, &'static str> {
        let path = self.file_path.0.clone();
        let symbol = self.symbol.0.clone();

        Ok(match operation.argument_kind() {
            ArgumentKind::Target => vec![self.target()?.to_string()],
            ArgumentKind::TwoTargets => {
                vec![
                    self.target()?.to_string(),
                    self.to.0.clone().ok_or("`to`, the function to reach")?,
                ]
            }
            ArgumentKind::Words => {
                vec![self.query.0.clone().or(symbol).ok_or("`query`, a question in plain words")?]
            }
            ArgumentKind::TargetAndName => {
                vec![self.target()?.to_string(), self.new_name.0.clone().ok_or("`newName`")?]
            }
            ArgumentKind::PathAndDestination => vec![
                path.or(symbol).ok_or("`filePath`")?,
                self.new_name.0.clone().ok_or("`newName`, the new path")?,
            ],
            ArgumentKind::Path => vec![path.or(symbol).ok_or("`filePath`")?],
            ArgumentKind::Paths => Vec::from_iter(path),
            ArgumentKind::Pattern => Vec::from_iter(self.query.0.clone().or(symbol)),
            ArgumentKind::Revision => Vec::from_iter(self.revision.0.clone()),
        })
    }

    /// The most exact target that the fields give.
    fn target(&self) -> Result<Target, &'static str> {
        const LACK: &str = "`symbol` (a name, Type.method or path:name), or `filePath` with \
                            `line` and `character`";

        let name = self.symbol.0.as_deref().or(self.query.0.as_deref());
        let has_own_path = name.is_some_and(|name| name.replace("::", "").contains(':'));
        let Some(path) = self.file_path.0.as_ref().filter(|_| !has_own_path) else {
            return name.map(Target::from).ok_or(LACK);
        };

        // A model counts lines better than columns, so a name outranks a column.
        if let Some(symbol) = &self.symbol.0 {
            return Ok(match self.line.0 {
                Some(line @ 1..) => Target::name_on_line(path, line, symbol),
                _ => Target::name_in(path, symbol),
            });
        }
        match (self.line.0, self.character.0, name) {
            (Some(line), Some(column), _) => Ok(Target::position(path, line, column)),
            (_, _, Some(name)) => Ok(Target::name_in(path, name)),
            (Some(line), None, None) => Ok(Target::line(path, line)),
            (None, _, None) => Err(LACK),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn query(call: &Value) -> Result<Query, Reply> {
        Ok(queries(call)?.remove(0))
    }

    #[test]
    fn each_of_several_targets_is_a_query() {
        let arguments =
            |call| Vec::from_iter(queries(&call).unwrap().into_iter().map(|query| query.arguments));

        assert_eq!(arguments(json!({"operation": "hover", "symbols": ["a", "b"]})), [["a"], ["b"]]);
        assert_eq!(arguments(json!({"operation": "hover", "symbol": ["a", "b"]})), [["a"], ["b"]]);
        assert_eq!(arguments(json!({"operation": "trace", "symbols": ["a", "b"]})), [["a", "b"]]);
        assert_eq!(
            arguments(json!({"operation": "trace", "symbol": "a", "to": "b"})),
            [["a", "b"]]
        );
    }

    fn target(mut call: Value) -> Result<String, String> {
        call["operation"] = "hover".into();
        let mut query = query(&call).unwrap();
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

    #[test]
    fn a_field_is_refused_if_it_is_unknown_or_would_be_neglected() {
        for (call, field) in [
            (json!({"operation": "diagnostics", "path": "a.py"}), "`path`"),
            (json!({"operation": "diagnostics", "symbol": "a.py"}), "`symbol`"),
            (json!({"operation": "diagnostics", "revision": "main"}), "`revision`"),
            (json!({"operation": "impact", "filePath": "a.py"}), "`filePath`"),
            (json!({"operation": "workspaceSymbol", "query": "a", "filePath": "b"}), "`filePath`"),
            (json!({"operation": "documentSymbol", "filePath": "a.py", "query": "b"}), "`query`"),
            (json!({"operation": "hover", "symbol": "a", "query": "b"}), "`query`"),
            (json!({"operation": "hover", "symbol": "a", "newName": "b"}), "`newName`"),
            (json!({"operation": "findReferences", "symbol": "a", "depth": 2}), "`depth`"),
            (json!({"operation": "findReferences", "symbol": "a", "kind": "class"}), "`kind`"),
        ] {
            let mistake = query(&call).unwrap().malformed.unwrap_or_default();
            assert!(mistake.contains(field), "{call}: {mistake}");
        }
    }

    #[test]
    fn empty_values_and_a_redundant_position_are_welcome() {
        for operation in ["workspaceSymbol", "documentSymbol", "diagnostics", "hover"] {
            let call = json!({
                "operation": operation, "filePath": "a.py", "line": 1, "character": 1, "symbol": "",
                "newName": null, "revision": "HEAD", "depth": 1, "limit": 0, "other": "",
            });
            assert_eq!(query(&call).unwrap().malformed, None, "{operation}");
        }
    }

    #[test]
    fn the_schema_is_flat_and_small() {
        let schema = Value::from(schema());

        for (name, field) in schema["properties"].as_object().unwrap() {
            assert!(field["type"].is_string(), "{name}: {field}");
            assert!(field["description"].is_string() || name == "operation", "{name}: {field}");
        }
        assert_eq!(schema["properties"]["line"]["type"], "integer");
        assert!(schema.to_string().len() + DESCRIPTION.len() < 3500);
    }

    #[test]
    fn a_call_with_no_operation_is_told_the_operations() {
        let reply = query(&json!("hover")).unwrap_err();

        assert!(reply.is_error && reply.text.contains("findReferences"), "{reply:?}");
    }
}
