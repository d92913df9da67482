//! Compiled Java classes, which jdtls names by URIs of its own.

use asklsp_text::uri;
use camino::Utf8Path;
use serde_json::json;

use crate::{Client, Error, Resource, listing::parse_whole};

pub(crate) const SCHEME: &str = "jdt:";

impl Resource {
    /// The whole URI, if it is that of a compiled class.
    pub fn class_file(&self) -> Option<&str> {
        match self {
            Resource::Other(uri) if uri.starts_with(SCHEME) => Some(uri),
            _ => None,
        }
    }
}

impl Client {
    /// The source that came with a class, or else what it decompiles to. It may have neither.
    pub async fn source_of_class(&self, uri: &str) -> Result<Option<String>, Error> {
        let method = "java/classFileContents";
        let reply = self.ask(method, &json!({"uri": uri})).await?;
        let reply = parse_whole(method, &reply)?;
        Ok(reply.as_str().filter(|source| !source.is_empty()).map(Into::into))
    }

    /// From now on, the server hears of the file at `copy` by the URI of the class that it is from.
    pub fn add_copy_of_class(&self, copy: &Utf8Path, uri: &str) {
        self.class_copies.lock().insert(copy.into(), uri.into());
    }

    pub(crate) fn uri_of(&self, path: &Utf8Path) -> String {
        self.class_copies.lock().get(path).cloned().unwrap_or_else(|| uri::from_path(path))
    }
}
