//! Requests about one position.

use asklsp_text::Text;
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};

use crate::{
    Client, Document, Error, Location, Method,
    inbound::{list, text},
    location::{Place, Range, items},
};

/// A replacement that a server proposes.
#[derive(Debug, Clone)]
pub struct Edit {
    /// What to replace.
    pub location: Location,
    /// What to put there.
    pub text: String,
}

impl Client {
    pub(crate) fn position(&self, text: &Text, offset: u32) -> Value {
        let (line, character) = text.position(offset, self.capabilities.unit());
        json!({"line": line, "character": character})
    }

    /// Opens the document, and asks once the server is ready and has the method.
    pub(crate) async fn ask_about(
        &self,
        method: Method,
        document: &Document,
        mut params: Value,
    ) -> Result<Box<RawValue>, Error> {
        let pinned = self.pin(document, false)?;
        params["textDocument"] = json!({"uri": pinned.uri});
        self.ask_if_supported(method, &params).await
    }

    pub(crate) async fn ask_if_supported(
        &self,
        method: Method,
        params: &Value,
    ) -> Result<Box<RawValue>, Error> {
        // A server may register its methods while it loads.
        self.ready().await?;
        if self.supports(method) {
            self.ask(method.names().0, params).await
        } else {
            Err(Error::Unsupported(method.names().0))
        }
    }

    async fn ask_at(
        &self,
        method: Method,
        document: &Document,
        offset: u32,
        mut params: Value,
    ) -> Result<Box<RawValue>, Error> {
        params["position"] = self.position(&document.text, offset);
        self.ask_about(method, document, params).await
    }

    fn places(&self, places: impl IntoIterator<Item = Place>) -> Vec<Location> {
        places.into_iter().filter_map(|place| place.location(self.capabilities.unit())).collect()
    }

    /// Asks one of the methods that give locations. References include declarations.
    pub async fn locations(
        &self,
        method: Method,
        document: &Document,
        offset: u32,
    ) -> Result<Vec<Location>, Error> {
        let params = if method == Method::References {
            json!({"context": {"includeDeclaration": true}})
        } else {
            json!({})
        };
        Ok(self.places(items(&self.ask_at(method, document, offset, params).await?)))
    }

    /// The type and documentation at an offset, as Markdown.
    pub async fn hover(&self, document: &Document, offset: u32) -> Result<String, Error> {
        fn markdown(content: &Value) -> String {
            match (content, content["language"].as_str()) {
                (Value::Array(parts), _) => {
                    parts.iter().map(markdown).collect::<Vec<_>>().join("\n\n")
                }
                (Value::String(plain), _) => plain.clone(),
                (_, Some(language)) => format!("```{language}\n{}\n```", text(&content["value"])),
                _ => text(&content["value"]).into(),
            }
        }
        let hovers =
            items::<Value>(&self.ask_at(Method::Hover, document, offset, json!({})).await?);
        Ok(hovers
            .first()
            .map(|hover| markdown(&hover["contents"]).trim().to_owned())
            .unwrap_or_default())
    }

    /// Prepares a hierarchy at an offset, and takes one step in it.
    async fn step<T>(
        &self,
        prepare: Method,
        step: &'static str,
        document: &Document,
        offset: u32,
    ) -> Result<Vec<T>, Error>
    where
        T: serde::de::DeserializeOwned,
    {
        let mut found = Vec::new();
        for item in items::<Value>(&self.ask_at(prepare, document, offset, json!({})).await?) {
            found.extend(items(&self.ask(step, &json!({"item": item})).await?));
        }
        Ok(found)
    }

    /// The direct supertypes of the type at an offset.
    pub async fn supertypes(
        &self,
        document: &Document,
        offset: u32,
    ) -> Result<Vec<Location>, Error> {
        Ok(self.places(
            self.step(Method::TypeHierarchy, "typeHierarchy/supertypes", document, offset).await?,
        ))
    }

    /// The direct subtypes of the type at an offset.
    pub async fn subtypes(&self, document: &Document, offset: u32) -> Result<Vec<Location>, Error> {
        Ok(self.places(
            self.step(Method::TypeHierarchy, "typeHierarchy/subtypes", document, offset).await?,
        ))
    }

    /// Each call of the function at an offset.
    pub async fn incoming_calls(
        &self,
        document: &Document,
        offset: u32,
    ) -> Result<Vec<Location>, Error> {
        let calls: Vec<Call> = self
            .step(Method::CallHierarchy, "callHierarchy/incomingCalls", document, offset)
            .await?;
        let unit = self.capabilities.unit();
        let sites = calls
            .into_iter()
            .filter_map(|call| Some((call.item.location(unit)?.path, call.from_ranges)));
        let at = |path: &std::path::PathBuf, range: Range| Location {
            path: path.clone(),
            extent: range.extent(unit),
        };
        Ok(sites
            .flat_map(|(path, ranges)| ranges.into_iter().map(move |range| at(&path, range)))
            .collect())
    }

    /// Each call that the function at an offset makes: its site, and what it calls.
    pub async fn outgoing_calls(
        &self,
        document: &Document,
        offset: u32,
    ) -> Result<Vec<(u32, Location)>, Error> {
        let calls: Vec<Call> = self
            .step(Method::CallHierarchy, "callHierarchy/outgoingCalls", document, offset)
            .await?;
        let (unit, mut sites) = (self.capabilities.unit(), Vec::new());
        for call in calls {
            let Some(callee) = call.item.location(unit) else { continue };
            sites.extend(
                call.from_ranges
                    .iter()
                    .map(|site| (site.extent(unit).span(&document.text).start, callee.clone())),
            );
        }
        Ok(sites)
    }

    /// The edits that would rename the symbol at an offset. Nothing is applied. Half a
    /// rename is worse than none, so here a malformed item spoils the whole.
    pub async fn rename(
        &self,
        document: &Document,
        offset: u32,
        name: &str,
    ) -> Result<Vec<Edit>, Error> {
        let reply = self.ask_at(Method::Rename, document, offset, json!({"newName": name})).await?;
        let reply: Value = serde_json::from_str(reply.get()).unwrap_or_default();
        let refused = |message: &str| Error::Refused { code: 0, message: message.into() };
        let mut by_file: Vec<(&str, &Value)> = Vec::new();
        for change in list(&reply["documentChanges"]) {
            let uri = change["textDocument"]["uri"]
                .as_str()
                .ok_or_else(|| refused("this rename would move files"))?;
            by_file.push((uri, &change["edits"]));
        }
        if by_file.is_empty() {
            by_file.extend(
                reply["changes"]
                    .as_object()
                    .into_iter()
                    .flatten()
                    .map(|(uri, edits)| (uri.as_str(), edits)),
            );
        }
        let edit = |uri, edit: &Value| {
            let location = Location::new(
                uri,
                Range::deserialize(&edit["range"]).ok()?,
                self.capabilities.unit(),
            );
            Some(Edit { location, text: edit["newText"].as_str()?.into() })
        };
        let edits = by_file
            .into_iter()
            .flat_map(|(uri, edits)| list(edits).iter().map(move |each| edit(uri, each)));
        edits.collect::<Option<_>>().ok_or_else(|| refused("one of its edits was malformed"))
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Call {
    #[serde(rename = "from", alias = "to")]
    item: Place,
    from_ranges: Vec<Range>,
}
