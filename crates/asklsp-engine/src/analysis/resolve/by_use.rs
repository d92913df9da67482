//! Names that are used but declared nowhere in the workspace.

use std::collections::BTreeMap;

use super::Subject;
use crate::{
    analysis::{Scope, definitions::definitions},
    api::{Error, Found, Gaps, Result},
    files::Site,
    servers::pipeline,
};

/// How many uses are looked up, to see if they agree.
const MAX_SAMPLED_USES: usize = 24;

/// The first of these uses, if they all lead to the same declaration. There is at least one.
pub(super) async fn one_symbol_among(
    scope: &Scope<'_>,
    mut uses: Vec<Site>,
) -> Result<Found<Subject>> {
    let mut gaps = Gaps::new();
    if uses.len() == 1 {
        return Ok(gaps.with(uses.swap_remove(0).into()));
    }

    uses.sort_by_key(|site| !site.is_import());
    let sample: Vec<_> = uses.iter().step_by(uses.len().div_ceil(MAX_SAMPLED_USES)).collect();
    if sample.len() < uses.len() {
        // The answer names its symbol, and is whole for that one.
        scope.notes.add(format!(
            "`{}` was taken from {} of its {} uses; give a path to ask about another.",
            uses[0].name(),
            sample.len(),
            uses.len()
        ));
    }

    let replies = pipeline(sample.iter().map(|site| definitions(scope, site))).await;
    let mut by_meaning = BTreeMap::new();
    for (site, reply) in sample.into_iter().zip(replies) {
        let Some(found) = gaps.recover_found(reply)? else { continue };
        if let Some(meaning) = found.places.sites.first().map(meaning_of) {
            by_meaning.entry(meaning).or_insert(site);
        } else if let Some(opaque) = found.places.opaque.first() {
            by_meaning.entry((opaque.path.clone(), site.name().into())).or_insert(site);
        }
    }

    if by_meaning.len() > 1 {
        return Err(Error::Ambiguous(
            by_meaning.into_values().map(Site::declaration_item).collect(),
        ));
    }
    let site = by_meaning.into_values().next().unwrap_or(&uses[0]);
    Ok(gaps.with(site.clone().into()))
}

/// The only name on a line, or the only one that it declares. Syntax does not list a local
/// variable, but that is the name whose definition is itself.
pub(super) async fn only_or_declared(
    scope: &Scope<'_>,
    mut names: Vec<Site>,
) -> Result<Found<Site>> {
    let mut gaps = Gaps::new();
    if names.len() == 1 {
        return Ok(gaps.with(names.swap_remove(0)));
    }

    let mut declared = Vec::new();
    if names.len() <= MAX_SAMPLED_USES && !names.iter().any(Site::is_declaration) {
        let replies = pipeline(names.iter().map(|site| definitions(scope, site))).await;
        for (site, reply) in names.iter().zip(replies) {
            let found = gaps.recover_found(reply)?.map(|found| found.places.sites);
            declared.extend(found.into_iter().flatten().find(|found| found.is_at(site)));
        }
    }

    match declared.pop().filter(|_| declared.is_empty()) {
        Some(only) => Ok(gaps.with(only)),
        None => Err(Error::Ambiguous(names.iter().map(Site::declaration_item).collect())),
    }
}

/// Overloads share a file and a qualified name. A local has only its position.
fn meaning_of(declaration: &Site) -> (String, String) {
    let name =
        declaration.qualified_name().unwrap_or_else(|| format!("@{:010}", declaration.span.start));
    (declaration.file().name.to_string(), name)
}
