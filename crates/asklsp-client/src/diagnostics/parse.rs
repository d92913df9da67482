//! Reads diagnostics. One that is left out could pass for clean code, so a malformed
//! field gets a default, and only what is no object at all is counted as malformed.

use asklsp_text::Unit;
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use crate::{
    Diagnostic, Extent, Listing, Location, Resource,
    location::{LspLocation, Range},
    message::{list, parse_value, text},
};

const ERROR: u8 = 1;
const WARNING: u8 = 2;
const INFORMATION: u8 = 3;
const HINT: u8 = 4;
/// Past this many in one file, the places that explain a diagnostic are not kept.
const MAX_EXPLAINED: usize = 1000;

/// Reads LSP's diagnostics. `None` if `items` is no list.
pub(super) fn lsp_diagnostics(items: &RawValue, unit: Unit) -> Option<Listing<Diagnostic>> {
    parse_objects(items, |item| lsp_diagnostic(item, unit))
}

/// Reads tsserver's diagnostics. `None` if `items` is no list.
pub(super) fn tsserver_diagnostics(items: &RawValue) -> Option<Listing<Diagnostic>> {
    parse_objects(items, tsserver_diagnostic)
}

fn parse_objects(
    items: &RawValue,
    parse: impl Fn(&Value) -> Diagnostic,
) -> Option<Listing<Diagnostic>> {
    let mut diagnostics = Listing::empty();
    for item in serde_json::from_str::<Vec<&RawValue>>(items.get()).ok()? {
        let mut diagnostic = parse_value(item).filter(Value::is_object).map(|item| parse(&item));
        if let Some(late) = diagnostic.as_mut().filter(|_| diagnostics.items.len() >= MAX_EXPLAINED)
        {
            late.related = Vec::new();
        }
        diagnostics.push(diagnostic);
    }
    Some(diagnostics)
}

fn lsp_diagnostic(item: &Value, unit: Unit) -> Diagnostic {
    let range = Range::deserialize(&item["range"]).unwrap_or_default();
    let severity = match item["severity"].as_u64() {
        Some(severity) => severity.clamp(ERROR.into(), HINT.into()) as u8,
        None => ERROR,
    };
    let message = match &item["message"] {
        Value::String(message) => message,
        markup => text(&markup["value"]),
    };
    let related = list(&item["relatedInformation"]).iter();
    let mut related: Vec<_> = related.filter_map(|related| lsp_related(related, unit)).collect();
    related.shrink_to_fit();

    Diagnostic {
        extent: range.extent(unit),
        severity,
        message: message.to_owned(),
        code: code(&item["code"]),
        related,
    }
}

fn lsp_related(related: &Value, unit: Unit) -> Option<(Location, String)> {
    let location = LspLocation::deserialize(&related["location"]).ok()?.into_location(unit)?;
    Some((location, text(&related["message"]).to_owned()))
}

fn tsserver_diagnostic(item: &Value) -> Diagnostic {
    let severity = match text(&item["category"]) {
        "warning" => WARNING,
        "message" => INFORMATION,
        "suggestion" => HINT,
        _ => ERROR,
    };

    Diagnostic {
        extent: tsserver_extent(item),
        severity,
        message: text(&item["text"]).to_owned(),
        code: code(&item["code"]),
        related: list(&item["relatedInformation"]).iter().filter_map(tsserver_related).collect(),
    }
}

fn tsserver_related(related: &Value) -> Option<(Location, String)> {
    let span = &related["span"];
    let resource = Resource::File(span["file"].as_str()?.into());

    let location = Location { resource, extent: tsserver_extent(span) };
    Some((location, text(&related["message"]).to_owned()))
}

fn tsserver_extent(span: &Value) -> Extent {
    let start = tsserver_position(&span["start"]);
    let end = tsserver_position(&span["end"]);
    Extent::between(start, end, Unit::Utf16)
}

fn tsserver_position(position: &Value) -> (u32, u32) {
    let line = position["line"].as_u64().unwrap_or(1);
    let column = position["offset"].as_u64().unwrap_or(1);
    (line as u32, column as u32)
}

fn code(code: &Value) -> Option<String> {
    match code {
        Value::String(name) => Some(name.clone()),
        number => Some(number.as_i64()?.to_string()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    macro_rules! json {
        ($($text:tt)*) => { serde_json::value::to_raw_value(&serde_json::json!($($text)*)).unwrap() };
    }

    #[test]
    fn a_diagnostic_with_malformed_fields_is_still_an_error() {
        let items = json!([{"range": 7, "severity": "high", "message": "broken"}]);

        let diagnostics = lsp_diagnostics(&items, Unit::Utf16).unwrap();
        assert_eq!(diagnostics.malformed, 0);
        assert_eq!(diagnostics.items[0].severity, ERROR);
        assert_eq!(diagnostics.items[0].message, "broken");
    }

    #[test]
    fn what_is_no_object_is_counted() {
        let items = json!([null, "broken", {}]);
        assert_eq!(lsp_diagnostics(&items, Unit::Utf16).unwrap().malformed, 2);
        assert_eq!(tsserver_diagnostics(&items).unwrap().malformed, 2);
    }

    #[test]
    fn what_is_no_list_is_no_report() {
        assert!(lsp_diagnostics(RawValue::NULL, Unit::Utf16).is_none());
        assert!(tsserver_diagnostics(&json!({})).is_none());
    }

    #[test]
    fn tsserver_counts_from_one() {
        let items =
            json!([{"start": {"line": 2, "offset": 3}, "category": "warning", "code": 6133}]);

        let diagnostic = &tsserver_diagnostics(&items).unwrap().items[0];
        assert_eq!(diagnostic.extent.approximate_start(), (2, 3));
        assert_eq!(diagnostic.severity, WARNING);
        assert_eq!(diagnostic.code.as_deref(), Some("6133"));
    }
}
