//! `def`.

use asklsp_syntax::Form;

use crate::{
    analysis::{
        Scope,
        definitions::{
            Definitions, declarations_named, definitions, nothing_at, unresolved_matches,
        },
        overloads,
        resolve::{Purpose, resolve},
    },
    api::{Findings, Found, Gap, GapKind, Gaps, Item, Query, Result},
    files::Site,
};

pub(super) async fn run(scope: &Scope<'_>, query: &Query) -> Result<Found<Findings>> {
    let mut gaps = Gaps::new();
    let subject = resolve(scope, &query.target(), Purpose::Ask).await?.take(&mut gaps);
    let site = &subject.site;

    let mut results = Vec::new();
    for site in &subject.definitions() {
        let items = match gaps.recover_found(definitions(scope, site).await)? {
            Some(found) => by_server(scope, site, found, &mut gaps).await?,
            None => by_syntax(scope, site, &mut gaps).await?,
        };
        let is_new =
            |item: &Item| !results.iter().any(|known: &Item| known.place() == item.place());
        results.extend(items.into_iter().filter(is_new).collect::<Vec<_>>());
    }

    let symbol = match results.as_slice() {
        [only] if only.name.is_some() => only.clone(),
        _ => site.declaration_item(),
    };
    Ok(gaps.with(Findings::about(symbol, results)))
}

async fn by_server(
    scope: &Scope<'_>,
    site: &Site,
    found: Definitions,
    gaps: &mut Gaps,
) -> Result<Vec<Item>> {
    let Definitions { server, mut places } = found;
    // Asked at a function itself, some servers give each of its signatures too.
    if site.is_implementation() && !site.has_form(Form::Assigned) {
        places.sites.retain(|found| !found.is_overload_stub() && !found.is_prototype());
    } else if site.is_call() && places.sites.iter().any(Site::is_overload_stub) {
        let description = gaps.recover(server.hover(site).await)?.unwrap_or_default();
        overloads::keep_described(&mut places.sites, &description);
    }

    for import in places.sites.iter().filter(|found| found.is_import() && !found.is_declaration()) {
        let gap =
            Gap::new(GapKind::Unresolved, format!("{} cannot follow this import.", server.name()));
        gaps.add(gap.path(&import.file().name).remedy("Is its module installed?"));
    }

    if places.is_empty() {
        gaps.add(nothing_at(&*server, site, "no definition"));
        let namesakes = declarations_named(scope, site).await?.take(gaps);
        gaps.add_unresolved(unresolved_matches(), namesakes.iter().map(Site::declaration_item));
    }
    Ok(places.declaration_items())
}

/// With no server, the declarations of that name, those in the same file first.
async fn by_syntax(scope: &Scope<'_>, site: &Site, gaps: &mut Gaps) -> Result<Vec<Item>> {
    if site.is_declaration() {
        return Ok(vec![site.declaration_item()]);
    }

    let mut namesakes = declarations_named(scope, site).await?.take(gaps);
    namesakes.sort_by_key(|namesake| !namesake.is_in_file_of(site));
    if !namesakes.is_empty() {
        scope.notes.add("These only share its name.");
    }
    Ok(namesakes.iter().map(Site::declaration_item).collect())
}
