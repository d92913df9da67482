//! A server's outline of a file, and its search by name.

use asklsp_text::{Kind, Unit};
use serde::Deserialize;
use serde_json::{json, value::RawValue};

use crate::{
    Client, Document, Error, Extent, Listing, Location, Method, Resource,
    listing::{parse_items, split_items},
    location::Range,
};

const MAX_OUTLINE_DEPTH: usize = 64;

/// A symbol as a server describes it.
#[derive(Debug, Clone)]
pub struct ServerSymbol {
    /// Its name, which may carry a qualifier or parameters.
    pub name: String,
    /// Its kind.
    pub kind: Kind,
    /// The whole declaration.
    pub location: Location,
    /// The part of it that holds the name.
    pub selection: Extent,
    /// What the server says that it is declared in.
    pub container: Option<String>,
}

impl Client {
    /// Every symbol of a document, nested ones included.
    pub async fn document_symbols(
        &self,
        document: &Document,
    ) -> Result<Listing<ServerSymbol>, Error> {
        let reply = self.ask_about(Method::DocumentSymbol, document, json!({})).await?;

        let resource = Resource::File(document.path.clone());
        Ok(parse_symbols(&reply, Some(&resource), self.capabilities.unit(), 0))
    }

    /// The symbols that the server finds for `query`. Most servers cap this list, and do
    /// not say so.
    pub async fn workspace_symbols(&self, query: &str) -> Result<Listing<ServerSymbol>, Error> {
        let params = json!({"query": query});
        let reply = self.ask_if_supported(Method::WorkspaceSymbol, &params).await?;

        Ok(parse_symbols(&reply, None, self.capabilities.unit(), 0))
    }
}

/// A `DocumentSymbol`, a `SymbolInformation` or a `WorkspaceSymbol`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LspSymbol {
    name: String,
    kind: u32,
    range: Option<Range>,
    selection_range: Option<Range>,
    location: Option<SymbolLocation>,
    container_name: Option<String>,
    children: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct SymbolLocation {
    uri: String,
    /// A `WorkspaceSymbol` may name only its file.
    #[serde(default)]
    range: Range,
}

impl LspSymbol {
    /// `None` if it has no location.
    fn into_symbol(self, document: Option<&Resource>, unit: Unit) -> Option<ServerSymbol> {
        let location = match self.location {
            Some(location) => Location::new(&location.uri, location.range, unit),
            None => Location { resource: document?.clone(), extent: self.range?.extent(unit) },
        };
        let selection = self.selection_range.map_or(location.extent, |range| range.extent(unit));
        let container = self.container_name.filter(|name| !name.is_empty());

        Some(ServerSymbol {
            name: self.name,
            kind: kind(self.kind),
            location,
            selection,
            container,
        })
    }
}

/// Lists each symbol before its children. One that names no file is in `document`.
fn parse_symbols(
    reply: &RawValue,
    document: Option<&Resource>,
    unit: Unit,
    depth: usize,
) -> Listing<ServerSymbol> {
    if depth > MAX_OUTLINE_DEPTH {
        return Listing { items: Vec::new(), malformed: split_items(reply).len() };
    }

    let reported = parse_items::<LspSymbol>(reply);
    let mut symbols = Listing { items: Vec::new(), malformed: reported.malformed };
    for mut symbol in reported.items {
        let children = symbol.children.take();
        symbols.push(symbol.into_symbol(document, unit));

        if let Some(children) = children {
            symbols.append(parse_symbols(&children, document, unit, depth + 1));
        }
    }
    symbols
}

/// The kind for a number of LSP's `SymbolKind`.
fn kind(number: u32) -> Kind {
    match number {
        1..=4 => Kind::Module, // file, module, namespace, package
        5 => Kind::Class,
        6 => Kind::Method,
        7 => Kind::Property,
        8 | 20 | 24 => Kind::Field, // field, key, event
        9 => Kind::Constructor,
        10 => Kind::Enum,
        11 => Kind::Interface,
        12 | 25 => Kind::Function, // function, operator
        14 => Kind::Constant,
        21 => Kind::Macro, // null, which is clangd's kind for the use of a macro
        22 => Kind::Variant,
        23 => Kind::Struct,
        26 => Kind::Type, // type parameter
        _ => Kind::Variable,
    }
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;
    use crate::testing::{location, path, range, raw};

    fn symbol(name: &str, children: Value) -> Value {
        json!({"name": name, "kind": 5, "range": range(0), "children": children})
    }

    fn outline(reply: Value) -> Listing<ServerSymbol> {
        parse_symbols(&raw(reply), Some(&Resource::File(path("a"))), Unit::Utf16, 0)
    }

    #[test]
    fn malformed_symbols_are_counted_at_every_level() {
        let no_location = json!({"name": "lost", "kind": 5});
        let children = json!([symbol("inner", Value::Null), {"kind": 5}]);

        let symbols = outline(json!([symbol("outer", children), no_location]));
        let names: Vec<_> = symbols.items.iter().map(|symbol| &symbol.name).collect();
        assert_eq!(names, ["outer", "inner"]);
        assert_eq!(symbols.malformed, 2);
    }

    #[test]
    fn symbols_past_the_depth_limit_are_counted() {
        let mut reply = json!([]);
        for _ in 0..=MAX_OUTLINE_DEPTH {
            reply = json!([symbol("nested", reply)]);
        }
        assert_eq!(outline(reply.clone()).malformed, 0);

        let symbols = outline(json!([symbol("one more", reply)]));
        assert_eq!(symbols.items.len(), MAX_OUTLINE_DEPTH + 1);
        assert_eq!(symbols.malformed, 1);
    }

    #[test]
    fn a_workspace_symbol_must_name_its_file() {
        let located = json!({"name": "a", "kind": 5, "location": location("a", 0)});
        let reply = json!([located, symbol("nowhere", Value::Null)]);

        let symbols = parse_symbols(&raw(reply), None, Unit::Utf16, 0);
        assert_eq!(symbols.items.len(), 1);
        assert_eq!(symbols.malformed, 1);
    }
}
