//! Matches in code that the build leaves out, such as another platform's.
//!
//! No server can say what they are. But if nothing else has the name, and they stand as the
//! symbol's own uses do, a rename that takes them along leaves every build as it was.

use super::table::{MatchTable, Verdict};
use crate::{files::Site, language::strings::last_name};

/// Makes references of those that can mean nothing else.
pub(super) fn adopt(table: &mut MatchTable) {
    if !table.symbol.file().language().has_inactive_code {
        return;
    }
    let has_namesake = table.matches.iter().any(|site| {
        let is_other = site.is_declaration() || table.verdict(site) == Some(Verdict::OtherSymbol);
        is_other && !site.is_prose() && !table.is_reference(site)
    });

    let unknown = table.matches.iter().filter(|site| table.verdict(site) == Some(Verdict::Nowhere));
    let adopted = unknown.filter(|site| {
        is_through_own_type(site, &table.symbol) || !has_namesake && stands_like_a_use(site, table)
    });
    let adopted: Vec<_> = adopted.cloned().collect();
    table.add_unlisted(adopted);
}

/// Such as `Cart::add`, or `self.add` in a method of `Cart`.
fn is_through_own_type(site: &Site, symbol: &Site) -> bool {
    let Some(holder) = symbol.holder_name().filter(|_| symbol.is_type_member()) else {
        return false;
    };
    let is_in_holder = site.enclosing().any(|(_, outer)| *outer.name == *holder);
    let is_of_same_form = site.is_call() == symbol.is_function() || !site.is_member();
    match receiver_of(site) {
        Some("self" | "Self" | "this") => is_in_holder && is_of_same_form,
        receiver => receiver == Some(holder),
    }
}

/// A bare name can only be of a symbol that is used so in the same file, or that a header shares.
/// A member must be of something that has the symbol elsewhere.
fn stands_like_a_use(site: &Site, table: &MatchTable) -> bool {
    let symbol = &table.symbol;
    let is_shared = symbol.file().language().default_linkage.has_headers()
        && !symbol.is_type_member()
        && symbol.is_declaration();

    let mut references = table.references().filter(|known| !known.is_prose());
    match receiver_of(site) {
        Some("") => false,
        Some(receiver) => references.any(|known| receiver_of(known) == Some(receiver)),
        None => {
            is_shared
                || references.any(|known| {
                    known.is_in_file_of(site) && (known.is_import() || receiver_of(known).is_none())
                })
        }
    }
}

/// The name before its `.`, `->` or `::`. It is empty if something else stands there.
fn receiver_of(site: &Site) -> Option<&str> {
    let before = site.text_before();
    let operators = ["->", "::", "."].into_iter().filter(|_| !before.ends_with(".."));
    let before = operators.filter_map(|operator| before.strip_suffix(operator)).next()?;
    Some(&before[last_name(before)])
}
