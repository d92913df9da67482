//! The edits that a server proposes for a rename.

use asklsp_text::Unit;
use serde::Deserialize;
use serde_json::{Map, Value, json, value::RawValue};

use crate::{Client, Document, Error, Location, Method, Resource, location::Range};

/// A replacement that a server proposes.
#[derive(Debug, Clone)]
pub struct Edit {
    /// What to replace.
    pub location: Location,
    /// What to put there.
    pub text: String,
}

impl Client {
    /// The edits that would rename the symbol at an offset. Nothing is applied. Half a
    /// rename is worse than none, so here a malformed item spoils the whole.
    pub async fn rename(
        &self,
        document: &Document,
        offset: u32,
        name: &str,
    ) -> Result<Vec<Edit>, Error> {
        let reply = self.ask_at(Method::Rename, document, offset, json!({"newName": name})).await?;
        parse_workspace_edit(&reply, self.capabilities.unit())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextEdit {
    range: Range,
    new_text: String,
}

fn parse_workspace_edit(reply: &RawValue, unit: Unit) -> Result<Vec<Edit>, Error> {
    let reply: Option<Map<String, Value>> =
        serde_json::from_str(reply.get()).map_err(|_| malformed())?;
    let Some(workspace_edit) = reply else { return Ok(Vec::new()) };

    // A server may send both forms, and then `documentChanges` is the one that counts.
    match workspace_edit.get("documentChanges") {
        Some(Value::Array(changes)) if !changes.is_empty() => {
            return parse_document_changes(changes, unit);
        }
        None | Some(Value::Null | Value::Array(_)) => {}
        Some(_) => return Err(malformed()),
    }

    match workspace_edit.get("changes") {
        Some(Value::Object(changes)) => parse_changes(changes, unit),
        None | Some(Value::Null) => Ok(Vec::new()),
        Some(_) => Err(malformed()),
    }
}

fn parse_document_changes(changes: &[Value], unit: Unit) -> Result<Vec<Edit>, Error> {
    let mut edits = Vec::new();
    for change in changes {
        if matches!(change["kind"].as_str(), Some("create" | "rename" | "delete")) {
            return Err(Error::Refused { code: 0, message: "this rename would move files".into() });
        }

        let uri = change["textDocument"]["uri"].as_str().ok_or_else(malformed)?;
        edits.extend(parse_text_edits(uri, &change["edits"], unit)?);
    }
    Ok(edits)
}

fn parse_changes(changes: &Map<String, Value>, unit: Unit) -> Result<Vec<Edit>, Error> {
    let mut edits = Vec::new();
    for (uri, text_edits) in changes {
        edits.extend(parse_text_edits(uri, text_edits, unit)?);
    }
    Ok(edits)
}

fn parse_text_edits(uri: &str, text_edits: &Value, unit: Unit) -> Result<Vec<Edit>, Error> {
    let text_edits = Vec::<TextEdit>::deserialize(text_edits).map_err(|_| malformed())?;
    let resource = Resource::from_uri(uri);

    let mut edits = Vec::new();
    for edit in text_edits {
        let location = Location { resource: resource.clone(), extent: edit.range.extent(unit) };
        edits.push(Edit { location, text: edit.new_text });
    }
    Ok(edits)
}

fn malformed() -> Error {
    Error::Malformed(Method::Rename.name())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{file_uri, range, raw};

    fn parse(reply: Value) -> Result<Vec<Edit>, Error> {
        parse_workspace_edit(&raw(reply), Unit::Utf16)
    }

    fn edit(text: &str) -> Value {
        json!({"range": range(0), "newText": text})
    }

    fn document_change(edits: Value) -> Value {
        json!({"textDocument": {"uri": file_uri("a")}, "edits": edits})
    }

    #[test]
    fn document_changes_win_unless_there_are_none() {
        let mut reply = json!({"documentChanges": [], "changes": {file_uri("a"): [edit("plain")]}});
        assert_eq!(parse(reply.clone()).unwrap()[0].text, "plain");

        reply["documentChanges"] = json!([document_change(json!([edit("versioned")]))]);
        assert_eq!(parse(reply).unwrap()[0].text, "versioned");
    }

    #[test]
    fn null_is_no_edits() {
        assert!(parse(Value::Null).unwrap().is_empty());
    }

    #[test]
    fn a_wrong_shape_anywhere_spoils_the_whole() {
        let replies = [
            json!([edit("b")]),
            json!({"changes": [edit("b")]}),
            json!({"changes": {file_uri("a"): edit("b")}}),
            json!({"changes": {file_uri("a"): [edit("b"), {"newText": "b"}]}}),
            json!({"documentChanges": {}}),
            json!({"documentChanges": [{"edits": []}]}),
            json!({"documentChanges": [document_change(Value::Null)]}),
        ];
        for reply in replies {
            assert!(matches!(parse(reply.clone()), Err(Error::Malformed(_))), "{reply}");
        }
    }

    #[test]
    fn a_rename_that_moves_files_is_refused() {
        let reply = json!({"documentChanges": [{"kind": "rename"}]});
        assert!(matches!(parse(reply), Err(Error::Refused { .. })));
    }
}
