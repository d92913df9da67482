//! The names that could be written at a position.

use asklsp_text::words;
use serde::Deserialize;
use serde_json::{json, value::RawValue};

use crate::{Client, Document, Error, Listing, Method, listing::parse_items};

/// LSP's `CompletionItemKind`s that are no names.
const KEYWORD_AND_SNIPPET: [u32; 2] = [14, 15];

#[derive(Deserialize)]
struct CompletionList<'a> {
    #[serde(borrow)]
    items: &'a RawValue,
}

#[derive(Deserialize)]
struct CompletionItem {
    label: String,
    kind: Option<u32>,
}

impl Client {
    /// The names that the server offers at an offset.
    pub async fn completions(
        &self,
        document: &Document,
        offset: u32,
    ) -> Result<Listing<String>, Error> {
        let invoked = json!({"context": {"triggerKind": 1}});
        let reply = self.ask_at(Method::Completion, document, offset, invoked).await?;
        Ok(parse_names(&reply))
    }
}

fn parse_names(reply: &RawValue) -> Listing<String> {
    let list = serde_json::from_str::<CompletionList<'_>>(reply.get());
    let is_a_list = reply.get().starts_with('{');
    let items = list.ok().filter(|_| is_a_list).map_or(reply, |list| list.items);

    let mut listing = parse_items::<CompletionItem>(items);
    listing.items.retain(|item| item.kind.is_none_or(|kind| !KEYWORD_AND_SNIPPET.contains(&kind)));

    // A label may go on, as in `json!(…)`.
    let is_in_name = |letter| letter == '$' || words::is_word_char(letter);
    listing.convert(|item| item.label.split(|letter| !is_in_name(letter)).next().map(Into::into))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::raw;

    #[test]
    fn names_are_read_from_either_form_of_reply() {
        let items = json!([{"label": "json!(…)", "kind": 3}, {"label": "self", "kind": 14}]);
        for reply in [json!({"isIncomplete": true, "items": items}), items] {
            assert_eq!(parse_names(&raw(reply)).items, ["json"]);
        }
    }
}
