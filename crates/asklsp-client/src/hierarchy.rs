//! One step in a type hierarchy or a call hierarchy.

use asklsp_text::{Text, Unit};
use serde::Deserialize;
use serde_json::{Value, json, value::RawValue};

use crate::{
    Client, Document, Error, Listing, Location, Method,
    listing::parse_items,
    location::{LspLocation, Range, parse_locations},
};

#[derive(Clone, Copy)]
enum Direction {
    Supertypes,
    Subtypes,
    IncomingCalls,
    OutgoingCalls,
}

impl Direction {
    fn prepare_method(self) -> Method {
        match self {
            Direction::Supertypes | Direction::Subtypes => Method::TypeHierarchy,
            Direction::IncomingCalls | Direction::OutgoingCalls => Method::CallHierarchy,
        }
    }

    fn step_method(self) -> &'static str {
        match self {
            Direction::Supertypes => "typeHierarchy/supertypes",
            Direction::Subtypes => "typeHierarchy/subtypes",
            Direction::IncomingCalls => "callHierarchy/incomingCalls",
            Direction::OutgoingCalls => "callHierarchy/outgoingCalls",
        }
    }
}

impl Client {
    /// The direct supertypes of the type at an offset.
    pub async fn supertypes(
        &self,
        document: &Document,
        offset: u32,
    ) -> Result<Listing<Location>, Error> {
        self.step(Direction::Supertypes, document, offset, parse_locations).await
    }

    /// The direct subtypes of the type at an offset.
    pub async fn subtypes(
        &self,
        document: &Document,
        offset: u32,
    ) -> Result<Listing<Location>, Error> {
        self.step(Direction::Subtypes, document, offset, parse_locations).await
    }

    /// Each call of the function at an offset.
    pub async fn incoming_calls(
        &self,
        document: &Document,
        offset: u32,
    ) -> Result<Listing<Location>, Error> {
        self.step(Direction::IncomingCalls, document, offset, parse_incoming_calls).await
    }

    /// Each call that the function at an offset makes: its site, and what it calls.
    pub async fn outgoing_calls(
        &self,
        document: &Document,
        offset: u32,
    ) -> Result<Listing<(u32, Location)>, Error> {
        self.step(Direction::OutgoingCalls, document, offset, |reply, unit| {
            parse_outgoing_calls(reply, unit, &document.text)
        })
        .await
    }

    /// Prepares a hierarchy at an offset, and takes one step from each item found there.
    async fn step<T>(
        &self,
        direction: Direction,
        document: &Document,
        offset: u32,
        parse: impl Fn(&RawValue, Unit) -> Listing<T>,
    ) -> Result<Listing<T>, Error> {
        // Some servers have nothing to say of an item whose document was closed.
        let _open = self.keep_open(document)?;
        let unit = self.capabilities.unit();

        let reply = self.ask_at(direction.prepare_method(), document, offset, json!({})).await?;
        let prepared = parse_prepared_items(&reply, unit);

        let mut found = Listing { items: Vec::new(), malformed: prepared.malformed };
        for item in prepared.items {
            let reply = self.ask(direction.step_method(), &json!({"item": item})).await?;
            found.append(parse(&reply, unit));
        }
        Ok(found)
    }
}

/// The items stay JSON, because the server wants each back as it sent it.
fn parse_prepared_items(reply: &RawValue, unit: Unit) -> Listing<Value> {
    parse_items::<Value>(reply).convert(|item| {
        LspLocation::deserialize(&item).ok()?.into_location(unit)?;
        Some(item)
    })
}

/// A `CallHierarchyIncomingCall` or a `CallHierarchyOutgoingCall`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LspCall {
    #[serde(rename = "from", alias = "to")]
    function: LspLocation,
    from_ranges: Vec<Range>,
}

struct Call {
    /// The caller of an incoming call, or the callee of an outgoing one.
    function: Location,
    /// Where the call is, in the caller's file.
    site: Range,
}

fn parse_calls(reply: &RawValue, unit: Unit) -> Listing<Call> {
    let reported = parse_items::<LspCall>(reply);

    let mut calls = Listing { items: Vec::new(), malformed: reported.malformed };
    for call in reported.items {
        match call.function.into_location(unit) {
            Some(function) if !call.from_ranges.is_empty() => {
                for site in call.from_ranges {
                    calls.items.push(Call { function: function.clone(), site });
                }
            }
            _ => calls.malformed += 1,
        }
    }
    calls
}

fn parse_incoming_calls(reply: &RawValue, unit: Unit) -> Listing<Location> {
    parse_calls(reply, unit).convert(|call| {
        Some(Location { resource: call.function.resource, extent: call.site.extent(unit) })
    })
}

fn parse_outgoing_calls(reply: &RawValue, unit: Unit, caller: &Text) -> Listing<(u32, Location)> {
    parse_calls(reply, unit).convert(|call| {
        let site = call.site.extent(unit).span(caller);
        Some((site.start, call.function))
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        Resource,
        testing::{file_uri, location, path, range, raw},
    };

    #[test]
    fn a_call_with_no_site_or_no_function_is_counted() {
        let reply = json!([
            {"from": location("a", 0), "fromRanges": [range(1), range(2)]},
            {"from": location("b", 0), "fromRanges": []},
            {"from": {"uri": file_uri("c")}, "fromRanges": [range(1)]},
            {"fromRanges": [range(1)]},
        ]);

        let calls = parse_incoming_calls(&raw(reply), Unit::Utf16);
        let starts: Vec<_> =
            calls.items.iter().map(|call| call.extent.approximate_start()).collect();
        assert_eq!(starts, [(2, 1), (3, 1)]);
        assert_eq!(calls.malformed, 3);
    }

    #[test]
    fn an_outgoing_call_has_its_site_in_the_caller() {
        let reply = json!([{"to": location("b", 7), "fromRanges": [range(1)]}]);
        let caller = Text::from("ab\ncd".to_owned());

        let calls = parse_outgoing_calls(&raw(reply), Unit::Utf16, &caller);
        let (site, callee) = &calls.items[0];
        assert_eq!(*site, 3);
        assert_eq!(callee.resource, Resource::File(path("b")));
    }
}
