//! A server's outline of a file, and its search by name.

use asklsp_text::Kind;
use serde::Deserialize;
use serde_json::{json, value::RawValue};

use crate::{
    Client, Document, Error, Extent, Location, Method,
    location::{Range, items},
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

/// A `DocumentSymbol`, a `SymbolInformation` or a `WorkspaceSymbol`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reported {
    name: String,
    kind: u32,
    range: Option<Range>,
    selection_range: Option<Range>,
    location: Option<Whereabouts>,
    container_name: Option<String>,
    children: Option<Box<RawValue>>,
}

#[derive(Deserialize)]
struct Whereabouts {
    uri: String,
    #[serde(default)]
    range: Range,
}

impl Client {
    /// Every symbol of a document, nested ones included.
    pub async fn document_symbols(&self, document: &Document) -> Result<Vec<ServerSymbol>, Error> {
        let reply = self.ask_about(Method::DocumentSymbol, document, json!({})).await?;
        Ok(self.flatten(&reply, &asklsp_text::uri::from_path(&document.path), 0))
    }

    /// The symbols that the server finds for `query`. Most servers cap this list.
    pub async fn workspace_symbols(&self, query: &str) -> Result<Vec<ServerSymbol>, Error> {
        Ok(self.flatten(
            &self.ask_if_supported(Method::WorkspaceSymbol, &json!({"query": query})).await?,
            "",
            0,
        ))
    }

    fn flatten(&self, reply: &RawValue, uri: &str, depth: usize) -> Vec<ServerSymbol> {
        let (unit, mut symbols) = (self.capabilities.unit(), Vec::new());
        for reported in items::<Reported>(reply) {
            let location = match (reported.location, reported.range) {
                (Some(at), _) => Location::new(&at.uri, at.range, unit),
                (None, Some(range)) => Location::new(uri, range, unit),
                (None, None) => continue,
            };
            symbols.push(ServerSymbol {
                name: reported.name,
                kind: kind(reported.kind),
                selection: reported
                    .selection_range
                    .map_or(location.extent, |range| range.extent(unit)),
                location,
                container: reported.container_name.filter(|name| !name.is_empty()),
            });
            if let Some(children) = reported.children.filter(|_| depth < MAX_OUTLINE_DEPTH) {
                symbols.extend(self.flatten(&children, uri, depth + 1));
            }
        }
        symbols
    }
}

fn kind(number: u32) -> Kind {
    match number {
        1..=4 => Kind::Module,
        5 => Kind::Class,
        6 => Kind::Method,
        7 => Kind::Property,
        8 | 20 | 24 => Kind::Field,
        9 => Kind::Constructor,
        10 => Kind::Enum,
        11 => Kind::Interface,
        12 | 25 => Kind::Function,
        14 => Kind::Constant,
        22 => Kind::Variant,
        23 => Kind::Struct,
        26 => Kind::Type,
        _ => Kind::Variable,
    }
}
