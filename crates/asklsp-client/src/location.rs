//! Places in a server's replies.

use std::path::PathBuf;

use asklsp_text::{Span, Text, Unit, uri};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::value::RawValue;

/// A range as a server gave it, which means something only beside the file's text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Extent {
    range: Range,
    unit: Unit,
}

impl Extent {
    /// The range between two lines and columns that count from 1.
    pub fn between(start: (u32, u32), end: (u32, u32), unit: Unit) -> Extent {
        let position = |(line, column): (u32, u32)| Position {
            line: line.saturating_sub(1),
            character: column.saturating_sub(1),
        };
        Extent { range: Range { start: position(start), end: position(end) }, unit }
    }

    /// The bytes that it covers in `text`.
    pub fn span(self, text: &Text) -> Span {
        let offset = |position: Position| text.offset(position.line, position.character, self.unit);
        let start = offset(self.range.start);
        Span { start, end: offset(self.range.end).max(start) }
    }

    /// Its first line and column, counted from 1, for a file whose text cannot be had.
    pub fn approximate_start(self) -> (u32, u32) {
        (self.range.start.line.saturating_add(1), self.range.start.character.saturating_add(1))
    }
}

/// A place in a file.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Location {
    /// The file. Something that is no file, such as a class in an archive, has the
    /// server's name for it here, which is not an absolute path.
    pub path: PathBuf,
    /// The place.
    pub extent: Extent,
}

impl Location {
    pub(crate) fn new(uri: &str, range: Range, unit: Unit) -> Location {
        let path = uri::to_path(uri).unwrap_or_else(|| uri.split('?').next().unwrap_or(uri).into());
        Location { path, extent: range.extent(unit) }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub(crate) struct Position {
    line: u32,
    character: u32,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
pub(crate) struct Range {
    start: Position,
    end: Position,
}

impl Range {
    pub fn extent(self, unit: Unit) -> Extent {
        Extent { range: self, unit }
    }
}

/// A `Location`, a `LocationLink` or a hierarchy item.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Place {
    #[serde(alias = "targetUri")]
    uri: String,
    #[serde(alias = "targetRange")]
    range: Option<Range>,
    #[serde(alias = "targetSelectionRange")]
    selection_range: Option<Range>,
}

impl Place {
    pub fn location(self, unit: Unit) -> Option<Location> {
        Some(Location::new(&self.uri, self.selection_range.or(self.range)?, unit))
    }
}

/// Reads a list, a single item or `null`. A malformed item costs only itself.
pub(crate) fn items<T: DeserializeOwned>(reply: &RawValue) -> Vec<T> {
    let items = serde_json::from_str::<Option<Vec<&RawValue>>>(reply.get())
        .map_or(vec![reply], Option::unwrap_or_default);
    let read = |item: &RawValue| {
        serde_json::from_str(item.get())
            .inspect_err(|error| tracing::warn!("dropped a malformed item: {error}"))
            .ok()
    };
    items.into_iter().filter_map(read).collect()
}
