//! The edits that a server proposes for a rename, or for a move of files.

use asklsp_text::{Unit, uri};
use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::{Map, Value, json, value::RawValue};

use crate::{Client, Document, Error, Location, Method, Resource, location::Range};

/// What a server proposes to change. Nothing is applied.
#[derive(Debug, Clone, Default)]
pub struct WorkspaceEdit {
    /// Each is at the path that its file has before any move.
    pub edits: Vec<Edit>,
    /// Files or folders, each with its new path.
    pub moves: Vec<(Utf8PathBuf, Utf8PathBuf)>,
}

/// A replacement that a server proposes.
#[derive(Debug, Clone)]
pub struct Edit {
    /// What to replace.
    pub location: Location,
    /// What to put there.
    pub text: String,
}

impl Client {
    /// What would rename the symbol at an offset. Half a rename is worse than none, so here a
    /// malformed item spoils the whole.
    pub async fn rename(
        &self,
        document: &Document,
        offset: u32,
        name: &str,
    ) -> Result<WorkspaceEdit, Error> {
        let reply = self.ask_at(Method::Rename, document, offset, json!({"newName": name})).await?;
        parse_workspace_edit(Method::Rename, &reply, self.capabilities.unit())
    }

    /// What must change for a file or a folder to move.
    pub async fn will_move(&self, from: &Utf8Path, to: &Utf8Path) -> Result<WorkspaceEdit, Error> {
        let params =
            json!({"files": [{"oldUri": uri::from_path(from), "newUri": uri::from_path(to)}]});
        let reply = self.ask_if_supported(Method::WillRenameFiles, &params).await?;
        parse_workspace_edit(Method::WillRenameFiles, &reply, self.capabilities.unit())
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TextEdit {
    range: Range,
    new_text: String,
}

fn parse_workspace_edit(
    method: Method,
    reply: &RawValue,
    unit: Unit,
) -> Result<WorkspaceEdit, Error> {
    let malformed = || Error::Malformed(method.name());
    let reply: Option<Map<String, Value>> =
        serde_json::from_str(reply.get()).map_err(|_| malformed())?;
    let reply = reply.unwrap_or_default();

    // A server may send both forms, and then `documentChanges` is the one that counts.
    let mut proposed = WorkspaceEdit::default();
    match (reply.get("documentChanges"), reply.get("changes")) {
        (Some(Value::Array(changes)), _) if !changes.is_empty() => {
            for change in changes {
                if matches!(change["kind"].as_str(), Some("create" | "delete")) {
                    let message = "it would create or delete files".into();
                    return Err(Error::Refused { code: 0, message });
                }
                proposed.add_document_change(change, unit).ok_or_else(malformed)?;
            }
        }
        (None | Some(Value::Null | Value::Array(_)), Some(Value::Object(changes))) => {
            for (uri, text_edits) in changes {
                proposed.add_text_edits(uri, text_edits, unit).ok_or_else(malformed)?;
            }
        }
        (None | Some(Value::Null | Value::Array(_)), None | Some(Value::Null)) => {}
        _ => return Err(malformed()),
    }
    Ok(proposed)
}

/// Each of these gives `None` for an item that is malformed.
impl WorkspaceEdit {
    fn add_document_change(&mut self, change: &Value, unit: Unit) -> Option<()> {
        if change["kind"] != "rename" {
            let uri = change["textDocument"]["uri"].as_str()?;
            return self.add_text_edits(uri, &change["edits"], unit);
        }

        let from = uri::to_path(change["oldUri"].as_str()?)?;
        let to = uri::to_path(change["newUri"].as_str()?)?;
        self.moves.push((from, to));
        Some(())
    }

    fn add_text_edits(&mut self, uri: &str, text_edits: &Value, unit: Unit) -> Option<()> {
        let resource = self.before_moves(Resource::from_uri(uri));
        for edit in Vec::<TextEdit>::deserialize(text_edits).ok()? {
            let location = Location { resource: resource.clone(), extent: edit.range.extent(unit) };
            self.edits.push(Edit { location, text: edit.new_text });
        }
        Some(())
    }

    /// An edit that follows a move names its file by the new path.
    fn before_moves(&self, resource: Resource) -> Resource {
        let Resource::File(mut path) = resource else { return resource };
        for (from, to) in self.moves.iter().rev() {
            if let Ok(rest) = path.strip_prefix(to) {
                path = from.components().chain(rest.components()).collect();
            }
        }
        Resource::File(path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{file_uri, path, range, raw};

    fn parse(reply: Value) -> Result<Vec<Edit>, Error> {
        Ok(parse_workspace_edit(Method::Rename, &raw(reply), Unit::Utf16)?.edits)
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
    fn an_edit_that_follows_a_move_is_at_the_old_path() {
        let moved = json!({"kind": "rename", "oldUri": file_uri("old"), "newUri": file_uri("a")});
        let reply = json!({"documentChanges": [moved, document_change(json!([edit("b")]))]});

        let proposed = parse_workspace_edit(Method::Rename, &raw(reply), Unit::Utf16).unwrap();

        assert_eq!(proposed.moves, [(path("old"), path("a"))]);
        assert_eq!(proposed.edits[0].location.resource, Resource::File(path("old")));
    }

    #[test]
    fn a_rename_that_deletes_files_is_refused() {
        let reply = json!({"documentChanges": [{"kind": "delete"}]});
        assert!(matches!(parse(reply), Err(Error::Refused { .. })));
    }
}
