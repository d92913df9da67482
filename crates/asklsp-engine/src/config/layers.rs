//! Lays the user's, the project's and the plugins' servers over the built-in ones.

use std::{
    cmp::Reverse,
    sync::{Arc, LazyLock},
};

use camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use serde_json::Value;
use xxhash_rust::xxh3::xxh3_64;

use super::{Origin, ServerConfig, document::Fields, server::Provenance};

static BUILT_IN: LazyLock<Fields> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct Table {
        servers: Fields,
    }
    let text = concat!(
        include_str!("../../servers/main.toml"),
        include_str!("../../servers/components.toml"),
        include_str!("../../servers/others.toml"),
    );
    let mut servers = toml::from_str::<Table>(text).expect("a test reads it").servers;

    servers["svelteserver"]["files"]["vite_in_memory.mjs"] =
        include_str!("../../servers/vite_in_memory.mjs").into();
    servers
});

/// What one file says of one server, or what several say once they are merged.
pub(super) struct Layer {
    pub name: String,
    pub fields: Value,
    pub origin: Origin,
    pub plugin: Option<Utf8PathBuf>,
    pub awaits_trust: bool,
}

/// The built-in servers, as a trusted workspace has them.
pub(crate) fn built_in_servers() -> Vec<Arc<ServerConfig>> {
    merge_servers(Vec::new(), true, &mut Vec::new())
}

/// The servers in the order in which they are tried.
pub(super) fn merge_servers(
    layers: Vec<Layer>,
    trusted: bool,
    mistakes: &mut Vec<String>,
) -> Vec<Arc<ServerConfig>> {
    let mut merged = Vec::new();
    for (name, fields) in BUILT_IN.iter() {
        merged.push(Layer {
            name: name.clone(),
            fields: with_trusted_fields(over_its_host(fields.clone()), trusted),
            origin: Origin::BuiltIn,
            plugin: None,
            awaits_trust: false,
        });
    }
    for layer in layers {
        add_layer(&mut merged, layer, trusted);
    }

    let mut servers = Vec::new();
    for layer in merged {
        let name = layer.name.clone();
        match into_server(layer, trusted) {
            Ok(server) if server.enabled == Some(false) => {}
            Ok(server) => servers.push(Arc::new(server)),
            Err(mistake) => mistakes.push(format!("server `{name}`: {mistake}; it is skipped")),
        }
    }
    servers.sort_by_key(|server| Reverse(server.provenance.origin));
    servers
}

fn add_layer(merged: &mut Vec<Layer>, layer: Layer, trusted: bool) {
    let has_command = layer.fields.get("command").is_some();
    let namesake = merged.iter_mut().find(|known| known.name == layer.name && !known.awaits_trust);

    if let Some(namesake) = namesake {
        // A plugin changes nothing, nor does what waits for trust. With a command of its own,
        // either stands beside its namesake.
        if layer.origin != Origin::Plugin && !layer.awaits_trust {
            merge(&mut namesake.fields, with_trusted_fields(layer.fields, trusted));
            if has_command {
                namesake.origin = layer.origin;
            }
            return;
        }
        if !has_command {
            return;
        }
    }

    let mut fields = with_trusted_fields(fields_of_same_program(&layer.fields), trusted);
    merge(&mut fields, with_trusted_fields(over_its_host(layer.fields), trusted));
    merged.push(Layer { fields, ..layer });
}

/// A server that also serves another's files is that one with a plugin, and starts from its fields.
fn over_its_host(fields: Value) -> Value {
    let host = fields["also_serves"]["server"].as_str().and_then(|name| BUILT_IN.get(name));
    let Some(mut host) = host.cloned() else { return fields };

    for particular in ["chosen_by", "install", "tested"] {
        take(&mut host, particular);
    }
    host["also_serves"]["extensions"] = take(&mut host, "extensions").unwrap_or_default();
    merge(&mut host, fields);
    host
}

/// Applies the table under `trusted`, or drops it.
fn with_trusted_fields(mut fields: Value, trusted: bool) -> Value {
    if let Some(further) = take(&mut fields, "trusted").filter(|_| trusted) {
        merge(&mut fields, further);
    }
    fields
}

fn into_server(mut layer: Layer, trusted: bool) -> Result<ServerConfig, String> {
    // This comes last, so that no setting of anyone's undoes what makes a server safe.
    if let Some(further) = take(&mut layer.fields, "untrusted").filter(|_| !trusted) {
        merge(&mut layer.fields, further);
    }

    let server = read_fields(&layer.fields)?;
    if server.program.command.is_empty() {
        return Err("it has no `command`".into());
    }
    if server.project.routes().next().is_none() {
        return Err("it has no `extensions`".into());
    }

    let provenance = Provenance {
        origin: layer.origin,
        plugin: layer.plugin,
        digest: xxh3_64(layer.fields.to_string().as_bytes()),
        awaits_trust: layer.awaits_trust,
    };
    Ok(ServerConfig { name: layer.name, provenance, ..server })
}

pub(super) fn read_fields(fields: &Value) -> Result<ServerConfig, String> {
    let server = ServerConfig::deserialize(fields).map_err(|error| brief(&error))?;
    match server.unknown.keys().next() {
        Some(key) => Err(format!("unknown field `{key}`")),
        None => Ok(server),
    }
}

/// For an unknown field, serde would list every field that there is.
pub(super) fn brief(error: &serde_json::Error) -> String {
    let message = error.to_string();
    match message.split_once(", expected") {
        Some((unknown, _)) if unknown.starts_with("unknown field") => unknown.into(),
        _ => message,
    }
}

/// What we know of the program that a new server runs: its signals, and how to make it safe.
fn fields_of_same_program(fields: &Value) -> Value {
    let known = BUILT_IN.values().find(|known| program_name(known) == program_name(fields));
    let mut known = known.cloned().unwrap_or_else(|| Fields::new().into());

    // A built-in server may be named after a program that it has no need to run.
    if let Some(namesake) = program_name(fields).and_then(|name| BUILT_IN.get(name)) {
        known["safe"] = namesake["safe"].clone();
    }

    for particular in ["chosen_by", "other_commands", "tested"] {
        take(&mut known, particular);
    }
    if fields.get("extensions").is_some() {
        take(&mut known, "extensions");
    }
    known
}

fn program_name(fields: &Value) -> Option<&str> {
    Utf8Path::new(fields["command"].as_str()?).file_stem()
}

fn take(fields: &mut Value, key: &str) -> Option<Value> {
    fields.as_object_mut()?.remove(key)
}

/// Tables are merged key by key; anything else is replaced.
pub(super) fn merge(base: &mut Value, over: Value) {
    match (base, over) {
        (Value::Object(base), Value::Object(over)) => {
            for (key, value) in over {
                merge(base.entry(key).or_insert(Value::Null), value);
            }
        }
        (base, over) => *base = over,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::config::{IndexScope, Routes};

    fn with_users(name: &str, fields: Value, trusted: bool) -> Vec<Arc<ServerConfig>> {
        let layer = Layer {
            name: name.into(),
            fields,
            origin: Origin::User,
            plugin: None,
            awaits_trust: false,
        };
        let mut mistakes = Vec::new();
        let servers = merge_servers(vec![layer], trusted, &mut mistakes);
        assert_eq!(mistakes, [""; 0]);
        servers
    }

    #[test]
    fn every_built_in_server_is_sound_with_and_without_trust() {
        for trusted in [true, false] {
            for server in with_users("ty", json!({}), trusted) {
                let name = &server.name;
                assert!(server.safety.safe.is_some(), "{name}");
                assert!(server.about.docs.starts_with("https://"), "{name}");
                assert!(server.install.is_automatic() || server.install.hint.is_some(), "{name}");
                for regex in server.regexes() {
                    regex::Regex::new(regex).unwrap();
                }
            }
        }
    }

    #[test]
    fn no_setting_undoes_what_makes_a_server_safe() {
        let servers = with_users("gopls", json!({"env": {"GOPROXY": "direct"}}), false);

        let gopls = servers.iter().find(|server| server.name == "gopls").unwrap();
        assert_eq!(gopls.launch.env["GOPROXY"], "off");
    }

    #[test]
    fn a_new_name_for_a_known_program_starts_from_its_fields() {
        let servers = with_users("mine", json!({"command": "/opt/bin/clangd"}), true);

        assert_eq!(servers[0].name, "mine");
        assert_eq!(servers[0].loading.index_scope, IndexScope::OpenFiles);
    }

    #[test]
    fn a_server_can_override_one_fact_of_its_language_and_keep_the_rest() {
        let routes = Routes::new(&with_users("ty", json!({"injectors": ["inject"]}), true));

        let linkage = routes.linkage("a.py").unwrap();
        assert_eq!(linkage.injectors, ["inject"]);
        assert_eq!(linkage.stubs, [".pyi"]);
    }
}
