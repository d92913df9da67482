//! The edits of a rename: the server's own, and the references that it overlooked.

use super::{
    Scope,
    edits::{Edits, proposals},
    uses::Uses,
};
use crate::{
    api::{Error, Found, Gaps, Result, if_supported},
    files::Site,
    servers::Server,
};

/// Refuses a rename that is sure to do harm, or to do nothing.
pub(crate) fn check_new_name(symbol: &Site, new_name: &str) -> Result<()> {
    let old_name = symbol.name();
    let place = symbol.declaration_item().target();

    let objection = if old_name == new_name {
        format!("`{old_name}` at {place} has that name already")
    } else if symbol.file().external {
        format!("`{old_name}` at {place} is not the workspace's own")
    } else if symbol.is_nameless_export() {
        format!("the export at {place} has no name; each file that imports it gives it one")
    } else if let Some(sibling) = sibling_named(symbol, new_name) {
        format!(
            "`{new_name}` is already declared beside it, at {}",
            sibling.declaration_item().target()
        )
    } else {
        return Ok(());
    };
    Err(Error::Invalid(objection))
}

fn sibling_named(site: &Site, name: &str) -> Option<Site> {
    let own = site.symbol()?;
    let mut symbols = site.source.symbols();
    let (index, _) = symbols.find(|(_, other)| {
        *other.name == *name && other.parent == own.parent && other.owner == own.owner
    })?;
    Some(site.source.symbol_site(index))
}

pub(crate) async fn rename_edits(
    scope: &Scope<'_>,
    server: &dyn Server,
    uses: &Uses,
    new_name: &str,
) -> Result<Found<Edits>> {
    let mut gaps = Gaps::new();
    let mut edits = Edits::default();

    let proposed = if_supported(server.rename(&uses.symbol, new_name).await)?.unwrap_or_default();
    for edit in proposals(scope, server, proposed.edits).await?.take(&mut gaps) {
        gaps.extend(edits.replace(&edit.source, edit.span, edit.text));
    }
    for site in uses.references.iter().filter(|site| site.name() == uses.symbol.name()) {
        if !edits.touches(site.file(), site.span) {
            gaps.extend(edits.replace(&site.source, site.span, new_name));
        }
    }
    Ok(gaps.with(edits))
}
