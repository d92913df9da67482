//! How likely a match that no server could attribute is to be the symbol.

use std::collections::HashSet;

use asklsp_text::words;

use super::Uses;
use crate::{
    api::Item,
    files::{Site, by_file},
};

const RECEIVER_IS_NAMED_SO: i8 = 4;
const FILE_NAMES_THE_OWNER: i8 = 2;
const FILE_HAS_A_REFERENCE: i8 = 1;
const RECEIVER_IS_NAMED_FOR_ANOTHER: i8 = -3;
const IS_A_TEST: i8 = -1;

pub(super) fn unresolved_items(uses: &Uses) -> Vec<Item> {
    let symbol = &uses.symbol;
    let owner = symbol.holder_name().unwrap_or(symbol.file().module_name());
    let other_owners: HashSet<_> = uses.namesakes.iter().filter_map(Site::holder_name).collect();
    let referring: HashSet<_> = uses.references.iter().map(|site| &site.file().name).collect();

    let mut items = Vec::new();
    for in_file in by_file(&uses.unresolved) {
        let source = &in_file[0].source;
        let names_the_owner = source.mentions(owner);
        for site in in_file {
            let receiver = site.receiver();
            let is_named_for = |name: &str| receiver.is_some_and(|own| is_named_for(own, name));
            let signs = [
                (is_named_for(owner), RECEIVER_IS_NAMED_SO),
                (names_the_owner, FILE_NAMES_THE_OWNER),
                (referring.contains(&source.file.name), FILE_HAS_A_REFERENCE),
                (
                    other_owners.iter().any(|other| is_named_for(other)),
                    RECEIVER_IS_NAMED_FOR_ANOTHER,
                ),
                (source.file.is_test(), IS_A_TEST),
            ];
            items.push(Item {
                name: Some(symbol.name().into()),
                receiver: receiver.map(Into::into),
                likelihood: signs.iter().filter(|(holds, _)| *holds).map(|(_, worth)| worth).sum(),
                ..site.reference_item()
            });
        }
    }
    items
}

/// As `self.db_conn` is for a `Connection`, and `qs` for a `QuerySet`.
fn is_named_for(receiver: &str, type_name: &str) -> bool {
    const MIN_ABBREVIATION: usize = 3;
    let Some(last_word) = words::all(receiver).last() else { return false };
    let Some(own) = words::parts(&receiver[last_word.range()]).last().map(str::to_lowercase) else {
        return false;
    };

    let parts: Vec<_> = words::parts(type_name).map(str::to_lowercase).collect();
    let initials: String = parts.iter().filter_map(|part| part.chars().next()).collect();
    own == initials
        || own == parts.concat()
        || own.len() >= MIN_ABBREVIATION && parts.last().is_some_and(|last| last.starts_with(&own))
}
