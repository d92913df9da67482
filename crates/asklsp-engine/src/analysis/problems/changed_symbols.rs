//! The symbols that a change could break the users of.

use asklsp_text::Kind;

use crate::{
    analysis::Scope,
    api::Result,
    files::Site,
    history::{Difference, symbol_changes},
};

/// Those that were there, and the types that have gained a member.
pub(super) async fn changed_symbols(
    scope: &Scope<'_>,
    difference: &Difference,
) -> Result<Vec<Site>> {
    let (Some(old), new) = difference.sources(scope.files).await? else { return Ok(Vec::new()) };

    let mut symbols = Vec::new();
    for change in symbol_changes(Some(&old), new.as_ref()).iter().filter(|each| each.is_visible) {
        if let Some(index) = change.old {
            symbols.push(old.symbol_site(index));
        } else if let Some((new, index)) = new.as_ref().zip(change.new) {
            let owner = new.symbol_site(index).parent();
            symbols.extend(owner.filter(|owner| owner.declares(Kind::is_type)));
        }
    }
    symbols.retain(|symbol| !symbol.declares(|kind| kind == Kind::Impl));
    Ok(symbols)
}
