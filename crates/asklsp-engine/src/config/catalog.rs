//! Lays the user's, the project's and the plugins' servers over the built-in ones.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, LazyLock},
};

use serde::Deserialize;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::{Origin, Row, document::Fields};

static BUILT_IN: LazyLock<Fields> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Table {
        servers: Fields,
    }
    toml::from_str::<Table>(include_str!("../../servers.toml")).expect("a test reads it").servers
});

/// One file's word on one server.
pub(super) struct Layer {
    pub name: String,
    pub fields: Fields,
    pub origin: Origin,
    pub plugin: Option<PathBuf>,
    pub approved: bool,
}

struct Draft {
    fields: Value,
    origin: Origin,
    plugin: Option<PathBuf>,
    unapproved: bool,
}

/// The rows in the order in which they are tried.
pub(super) fn rows(layers: Vec<Layer>, trusted: bool, mistakes: &mut Vec<String>) -> Vec<Arc<Row>> {
    let start = |fields: &Value, origin, plugin| {
        let mut fields = fields.clone();
        if let Some(overlay) = take(&mut fields, "trusted").filter(|_| trusted) {
            merge(&mut fields, overlay);
        }
        Draft { fields, origin, plugin, unapproved: false }
    };
    let mut drafts: Vec<(String, Draft)> = BUILT_IN
        .iter()
        .map(|(name, it)| (name.clone(), start(it, Origin::BuiltIn, None)))
        .collect();
    for Layer { name, fields, origin, plugin, approved } in layers {
        let fields = Value::Object(fields);
        // A plugin changes nothing, nor does what waits for trust: each stands beside its namesake.
        let may_change = approved && origin != Origin::Plugin;
        let namesake = drafts.iter_mut().find(|(it, draft)| *it == name && !draft.unapproved);
        match namesake {
            Some((_, draft)) if may_change => {
                merge(&mut draft.fields, start(&fields, origin, None).fields);
                if fields.get("command").is_some() {
                    draft.origin = origin;
                }
            }
            Some(_) if fields.get("command").is_none() => {}
            _ => {
                let mut draft = start(&same_program(&fields), origin, plugin);
                merge(&mut draft.fields, start(&fields, origin, None).fields);
                draft.unapproved = !approved;
                drafts.push((name, draft));
            }
        }
    }
    let finished = drafts.into_iter().filter_map(|(name, draft)| {
        let row = finish(&name, draft, trusted);
        row.map_err(|error| mistakes.push(format!("server `{name}`: {error}; it is skipped"))).ok()
    });
    let mut rows: Vec<_> =
        finished.filter(|row| row.enabled != Some(false)).map(Arc::new).collect();
    rows.sort_by_key(|row| std::cmp::Reverse(row.origin));
    rows
}

fn finish(name: &str, mut draft: Draft, trusted: bool) -> Result<Row, String> {
    // Last, so that no setting of anyone's undoes what makes a server safe.
    if let Some(overlay) = take(&mut draft.fields, "untrusted").filter(|_| !trusted) {
        merge(&mut draft.fields, overlay);
    }
    let row = Row::deserialize(&draft.fields).map_err(|error| error.to_string())?;
    if row.command.is_empty() {
        return Err("it has no `command`".into());
    }
    if row.extensions.is_empty() && row.filenames.is_empty() {
        return Err("it has no `extensions`".into());
    }
    Ok(Row {
        name: name.into(),
        origin: draft.origin,
        plugin: draft.plugin,
        digest: xxh3_64(draft.fields.to_string().as_bytes()),
        unapproved: draft.unapproved,
        ..row
    })
}

/// What we know of the program that a new server runs: its signals, and how to make it safe.
fn same_program(fields: &Value) -> Value {
    let stem =
        |fields: &Value| Some(Path::new(fields["command"].as_str()?).file_stem()?.to_owned());
    let known = BUILT_IN.values().find(|known| stem(known) == stem(fields));
    let mut known = known.cloned().unwrap_or_else(|| Fields::new().into());
    for particular in ["chosen_by", "other_commands", "tested"] {
        take(&mut known, particular);
    }
    if fields.get("extensions").is_some() {
        take(&mut known, "extensions");
    }
    known
}

fn take(fields: &mut Value, key: &str) -> Option<Value> {
    fields.as_object_mut()?.remove(key)
}

/// Tables are merged key by key; anything else is replaced.
pub(super) fn merge(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            over.into_iter()
                .for_each(|(key, it)| merge(base.entry(key).or_insert(Value::Null), it));
        }
        (base, over) => *base = over,
    }
}

/// The built-in rows, as a trusted workspace has them.
pub(crate) fn built_in() -> Vec<Arc<Row>> {
    rows(Vec::new(), true, &mut Vec::new())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_built_in_row_is_sound_with_and_without_trust() {
        for trusted in [true, false] {
            let mut mistakes = Vec::new();
            let rows = rows(Vec::new(), trusted, &mut mistakes);
            assert_eq!(mistakes, [""; 0]);
            for row in rows {
                assert!(row.safe.is_some() && row.docs.starts_with("https://"), "{}", row.name);
                assert!(row.install.is_automatic() || row.install.hint.is_some(), "{}", row.name);
                let tables = [
                    &row.chosen_by,
                    &row.workspace_markers,
                    &row.unsafe_with,
                    &row.unsafe_unconfined,
                ];
                for pattern in tables.into_iter().flat_map(|table| table.values()) {
                    regex::Regex::new(pattern).unwrap();
                }
            }
        }
    }
}
