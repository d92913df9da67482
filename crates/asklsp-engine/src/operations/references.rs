//! `refs`.

use crate::{
    analysis::{
        Scope,
        inheritance::overridden,
        overloads,
        resolve::{Purpose, resolve},
        unspelled::{registering_decorators, taken_by_a_base, unspelled_calls},
        uses::{UseFilter, Uses, uses_of},
    },
    api::{Findings, Found, Gaps, Item, Query, Result, Role},
    files::Site,
};

pub(super) async fn run(scope: &Scope<'_>, query: &Query) -> Result<Found<Findings>> {
    let mut gaps = Gaps::new();
    let subject = resolve(scope, &query.target(), Purpose::Ask).await?.take(&mut gaps);
    let mut uses = uses_of(scope, &subject, UseFilter::ALL).await?.take(&mut gaps);
    add_unspelled(scope, &mut uses).await?.take(&mut gaps);

    // The base is only for a note, and the references are whole without it.
    let base = overridden(scope, &uses.symbol).await?.excuse(scope.notes, |_| true);
    if let Some(base) = base.take(&mut gaps).into_sites().first() {
        let name = base.qualified_name().unwrap_or_default();
        let place = base.declaration_item().target();
        scope.notes.add(format!("It overrides {name} at {place}, whose uses may reach it too."));
    }

    let mut labels = overloads::labels(scope, &subject, &uses.references).await?.take(&mut gaps);
    let labelled = |site: &Site| Item { overload: labels.remove(&site.key()), ..item(site, &uses) };
    let results =
        uses.references.iter().filter(|site| !site.is_closing_tag()).map(labelled).collect();
    let findings = Findings::about(uses.symbol.declaration_item(), results);
    Ok(gaps.with(Findings { mentions: Some(uses.mentions), ..findings }))
}

/// Adds the calls that do not spell a function's name, and the decorators and bases that it is
/// handed to.
async fn add_unspelled(scope: &Scope<'_>, uses: &mut Uses) -> Result<Found<()>> {
    let mut gaps = Gaps::new();
    let symbol = &uses.symbol;
    if symbol.is_function() && uses.server.is_some() {
        uses.references.extend(unspelled_calls(scope, symbol).await?.take(&mut gaps));
    }
    if scope.filter.keeps(symbol) && !symbol.file().external {
        uses.references.extend(registering_decorators(symbol));
    }
    if uses.server.is_some() && !symbol.file().external {
        let taken = taken_by_a_base(scope, symbol).await?.take(&mut gaps);
        uses.references.extend(taken.into_iter().filter(|site| scope.filter.keeps(site)));
    }

    uses.references.sort_by_key(Site::key);
    uses.references.dedup_by(|a, b| a.is_at(b));
    Ok(gaps.with(()))
}

fn item(site: &Site, uses: &Uses) -> Item {
    let mut item = site.reference_item();
    // Syntax does not list parameters and local variables, so only the server knows of those.
    if uses.declaration_is_known && site.is_at(&uses.symbol) {
        item.role = Some(Role::Declaration);
    }
    item
}
