//! Reads replies so that nothing is left out without a trace.

use serde::de::DeserializeOwned;
use serde_json::{Value, value::RawValue};

use crate::Error;

/// A list from a server. It is whole only if nothing in it was malformed.
#[must_use]
#[derive(Debug, Clone)]
pub struct Listing<T> {
    /// The items that could be read.
    pub items: Vec<T>,
    /// How many were left out. One that holds others counts once.
    pub malformed: usize,
}

impl<T> Listing<T> {
    pub(crate) fn empty() -> Listing<T> {
        Listing { items: Vec::new(), malformed: 0 }
    }

    /// Adds an item, or counts it as malformed if it is `None`.
    pub(crate) fn push(&mut self, item: Option<T>) {
        match item {
            Some(item) => self.items.push(item),
            None => self.malformed += 1,
        }
    }

    pub(crate) fn append(&mut self, other: Listing<T>) {
        self.items.extend(other.items);
        self.malformed += other.malformed;
    }

    /// Converts each item, and counts those that give `None` as malformed.
    pub(crate) fn convert<U>(self, convert: impl Fn(T) -> Option<U>) -> Listing<U> {
        let mut converted = Listing { items: Vec::new(), malformed: self.malformed };
        for item in self.items {
            converted.push(convert(item));
        }
        converted
    }
}

/// Reads a list, a single item or `null`. A malformed item costs only itself.
pub(crate) fn parse_items<T: DeserializeOwned>(reply: &RawValue) -> Listing<T> {
    let mut listing = Listing::empty();
    for item in split_items(reply) {
        let parsed = serde_json::from_str(item.get());
        if let Err(error) = &parsed {
            tracing::warn!("left out a malformed item: {error}");
        }
        listing.push(parsed.ok());
    }
    listing
}

/// The items of a list, unread. `null` has none, and anything else is one item.
pub(crate) fn split_items(reply: &RawValue) -> Vec<&RawValue> {
    match serde_json::from_str::<Option<Vec<&RawValue>>>(reply.get()) {
        Ok(Some(items)) => items,
        Ok(None) => Vec::new(),
        Err(_) => vec![reply],
    }
}

/// Reads a reply to `method` that is of no use in part.
pub(crate) fn parse_whole(method: &'static str, reply: &RawValue) -> Result<Value, Error> {
    serde_json::from_str(reply.get()).map_err(|_| Error::Malformed(method))
}
