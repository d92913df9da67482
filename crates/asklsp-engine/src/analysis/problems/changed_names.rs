//! The names that a change could break the users of.

use std::collections::BTreeSet;

use asklsp_text::Kind;

use crate::{
    analysis::Scope,
    api::Result,
    history::{Difference, symbol_changes},
};

/// Those that were there, and those of the types that have gained a member.
pub(super) async fn changed_names(
    scope: &Scope<'_>,
    difference: &Difference,
) -> Result<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    let (Some(old), new) = difference.sources(scope.files).await? else { return Ok(names) };

    let changes = symbol_changes(Some(&old), new.as_ref());
    for change in changes.iter().filter(|change| change.is_visible) {
        let symbol = match (change.old, new.as_ref().zip(change.new)) {
            (Some(index), _) => Some(old.symbol(index)),
            (None, Some((new, index))) => {
                let owner = new.ancestors(index).next().map(|(_, owner)| owner);
                owner.filter(|owner| owner.kind.is_type())
            }
            (None, None) => None,
        };
        let named = symbol.filter(|symbol| symbol.kind != Kind::Impl);
        names.extend(named.map(|symbol| symbol.name.to_string()));
    }
    Ok(names)
}
