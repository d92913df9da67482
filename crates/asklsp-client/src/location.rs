//! Places in a server's replies.

use asklsp_text::{Span, Text, Unit, uri};
use camino::Utf8PathBuf;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Listing, class_files, listing::parse_items};

/// A range as a server gave it, which means something only beside the file's text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Extent {
    range: Range,
    unit: Unit,
}

impl Extent {
    /// The range between two lines and columns that count from 1.
    pub fn between(start: (u32, u32), end: (u32, u32), unit: Unit) -> Extent {
        let start = Position::from_one_based(start);
        let end = Position::from_one_based(end);
        Range { start, end }.extent(unit)
    }

    /// The bytes that it covers in `text`.
    pub fn span(self, text: &Text) -> Span {
        let start = self.range.start.offset(text, self.unit);
        let end = self.range.end.offset(text, self.unit);
        Span { start, end: end.max(start) }
    }

    /// Its first line and column, counted from 1, for a file whose text cannot be had.
    pub fn approximate_start(self) -> (u32, u32) {
        let start = self.range.start;
        (start.line.saturating_add(1), start.character.saturating_add(1))
    }
}

/// What a location is in.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Resource {
    /// A file.
    File(Utf8PathBuf),
    /// Whatever has no UTF-8 file path, such as a class in an archive: the server's URI
    /// for it, less its query unless the server needs that to find it again.
    Other(String),
}

impl Resource {
    pub(crate) fn from_uri(uri: &str) -> Resource {
        if let Some(path) = uri::to_path(uri) {
            return Resource::File(path);
        }
        // Some servers give a plain path where the protocol wants a URI.
        if camino::Utf8Path::new(uri).is_absolute() {
            return Resource::File(uri.into());
        }

        if uri.starts_with(class_files::SCHEME) {
            return Resource::Other(uri.into());
        }

        let without_query = uri.split_once('?').map_or(uri, |(before, _query)| before);
        Resource::Other(without_query.to_owned())
    }
}

/// A place in a file, or in something like one.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Location {
    /// What it is in.
    pub resource: Resource,
    /// The place.
    pub extent: Extent,
}

impl Location {
    pub(crate) fn new(uri: &str, range: Range, unit: Unit) -> Location {
        Location { resource: Resource::from_uri(uri), extent: range.extent(unit) }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Position {
    line: u32,
    character: u32,
}

impl Position {
    pub fn at(text: &Text, offset: u32, unit: Unit) -> Position {
        let (line, character) = text.position(offset, unit);
        Position { line, character }
    }

    fn from_one_based((line, column): (u32, u32)) -> Position {
        Position { line: line.saturating_sub(1), character: column.saturating_sub(1) }
    }

    fn offset(self, text: &Text, unit: Unit) -> u32 {
        text.offset(self.line, self.character, unit)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Range {
    start: Position,
    end: Position,
}

impl Range {
    pub fn whole(text: &Text, unit: Unit) -> Range {
        let end = Position::at(text, text.as_str().len() as u32, unit);
        Range { start: Position::default(), end }
    }

    pub fn extent(self, unit: Unit) -> Extent {
        Extent { range: self, unit }
    }
}

/// A `Location`, a `LocationLink` or a hierarchy item.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct LspLocation {
    #[serde(alias = "targetUri")]
    uri: String,
    #[serde(alias = "targetRange")]
    range: Option<Range>,
    #[serde(alias = "targetSelectionRange")]
    selection_range: Option<Range>,
}

impl LspLocation {
    /// `None` if it has no range.
    pub fn into_location(self, unit: Unit) -> Option<Location> {
        let range = self.selection_range.or(self.range)?;
        Some(Location::new(&self.uri, range, unit))
    }
}

pub(crate) fn parse_locations(reply: &RawValue, unit: Unit) -> Listing<Location> {
    parse_items::<LspLocation>(reply).convert(|location| location.into_location(unit))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::testing::{file_uri, location, path, range, raw};

    #[test]
    fn a_reply_is_null_or_one_location_or_a_list() {
        for (reply, count) in
            [(Value::Null, 0), (location("a", 0), 1), (json!([location("a", 0)]), 1)]
        {
            let locations = parse_locations(&raw(reply), Unit::Utf16);
            assert_eq!(locations.items.len(), count);
            assert_eq!(locations.malformed, 0);
        }
    }

    #[test]
    fn malformed_locations_are_counted() {
        let no_range = json!({"uri": file_uri("a")});
        let bad_range = json!({"uri": file_uri("a"), "range": 1});
        let reply = json!([null, "a", no_range, bad_range, location("a", 0)]);

        let locations = parse_locations(&raw(reply), Unit::Utf16);
        assert_eq!(locations.items.len(), 1);
        assert_eq!(locations.malformed, 4);
    }

    #[test]
    fn a_link_leads_to_its_selection() {
        let link = json!({
            "targetUri": file_uri("a"),
            "targetRange": range(0),
            "targetSelectionRange": range(4),
        });

        let locations = parse_locations(&raw(link), Unit::Utf16);
        assert_eq!(locations.items[0].resource, Resource::File(path("a")));
        assert_eq!(locations.items[0].extent.approximate_start(), (5, 1));
    }

    #[test]
    fn what_is_no_file_keeps_its_uri_less_the_query() {
        let resource = Resource::from_uri("jar://contents/A.class?=project");
        assert_eq!(resource, Resource::Other("jar://contents/A.class".into()));

        let class = "jdt://contents/A.class?=project";
        assert_eq!(Resource::from_uri(class).class_file(), Some(class));
    }
}
