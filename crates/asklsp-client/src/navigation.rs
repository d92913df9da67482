//! Requests about one document or position.

use serde_json::{Value, json, value::RawValue};

use crate::{
    Client, Document, Error, Listing, Location, Method, Readiness,
    location::{Position, parse_locations},
};

impl Client {
    /// Asks one of the methods that give locations. References include declarations.
    pub async fn locations(
        &self,
        method: Method,
        document: &Document,
        offset: u32,
    ) -> Result<Listing<Location>, Error> {
        let params = match method {
            Method::References => json!({"context": {"includeDeclaration": true}}),
            _ => json!({}),
        };

        let reply = self.ask_at(method, document, offset, params).await?;
        Ok(parse_locations(&reply, self.capabilities.unit()))
    }

    /// Asks about a position in a document.
    pub(crate) async fn ask_at(
        &self,
        method: Method,
        document: &Document,
        offset: u32,
        mut params: Value,
    ) -> Result<Box<RawValue>, Error> {
        let position = Position::at(&document.text, offset, self.capabilities.unit());
        params["position"] = json!(position);
        self.ask_about(method, document, params).await
    }

    /// Asks about a document, which stays open meanwhile.
    pub(crate) async fn ask_about(
        &self,
        method: Method,
        document: &Document,
        mut params: Value,
    ) -> Result<Box<RawValue>, Error> {
        let was_open = self.is_open(&document.path);
        let open = self.keep_open(document)?;
        let identifier = json!({"uri": open.uri});

        // A server of unknown habits may hold only its outline back until it has read a document.
        let is_unknown = self.spec.readiness == Readiness::Progress;
        if is_unknown && !was_open && method != Method::DocumentSymbol {
            let params = json!({"textDocument": identifier});
            // What the reply says does not matter, and any failure comes again below.
            _ = self.ask_if_supported(Method::DocumentSymbol, &params).await;
        }

        params["textDocument"] = identifier;
        self.ask_if_supported(method, &params).await
    }

    pub(crate) async fn ask_if_supported(
        &self,
        method: Method,
        params: &Value,
    ) -> Result<Box<RawValue>, Error> {
        // A server may register its methods while it loads.
        self.ready().await?;
        if !self.supports(method) {
            return Err(Error::Unsupported(method.name()));
        }

        self.ask(method.name(), params).await
    }
}
