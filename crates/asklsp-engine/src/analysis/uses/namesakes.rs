//! Rules out many leftovers at once, by asking for the references of the symbol that they are.
//!
//! A member such as `save` can have thousands of matches that are another type's. One request then
//! does the work of as many look-ups.

use std::collections::HashSet;

use super::{
    leftovers::{Destination, Lookup, look_up},
    references::Origin,
    table::{MatchTable, Verdict},
    verdicts,
};
use crate::{
    analysis::Scope,
    api::{Found, Result},
    config::IndexScope,
    files::Site,
};

/// Fewer are looked up one by one in less time.
const MANY_LEFTOVERS: usize = 150;
/// A try is in vain if it rules out fewer than this.
const WORTHWHILE: usize = 30;
const MAX_VAIN_TRIES: usize = 3;

/// Says whether it ruled out any. The server may have loaded more of the workspace for that, so it
/// must then be asked for the symbol's own references again: a member of a union is in both lists.
#[tracing::instrument(name = "rule out namesakes", level = "debug", skip_all)]
pub(super) async fn rule_out(
    scope: &Scope<'_>,
    origin: &Origin,
    table: &mut MatchTable,
) -> Result<bool> {
    if origin.server.index_scope() == IndexScope::OpenFiles {
        return Ok(false);
    }
    // Any other match may be two symbols at once, as an import or a shorthand is.
    let mut members = table.leftovers(scope.filter);
    members.retain(|site| site.is_member() && !site.is_declaration() && !site.is_renamed());

    let mut has_ruled_out = false;
    let mut vain_tries = 0;
    while members.len() >= MANY_LEFTOVERS && vain_tries < MAX_VAIN_TRIES {
        // The commonest namesake is the likeliest to be drawn.
        let sample = &members[members.len() * (vain_tries + 1) / (MAX_VAIN_TRIES + 1)];
        let others = match uses_of_namesake(scope, sample, origin, table).await {
            Ok(others) => others,
            // The matches are then looked up one by one, which meets the cause again.
            Err(error) => error.into_gap().map(|_| Vec::new())?,
        };

        let others: HashSet<_> = others.iter().map(Site::key).collect();
        let ruled_out: Vec<_> =
            members.extract_if(.., |site| others.contains(&site.key())).collect();
        table.set_verdict(ruled_out.iter().map(Site::key), Verdict::OtherSymbol);

        has_ruled_out |= !ruled_out.is_empty();
        vain_tries += usize::from(ruled_out.len() < WORTHWHILE);
    }
    Ok(has_ruled_out)
}

/// None unless the sample is of one other declaration, which has no use in common with the symbol.
async fn uses_of_namesake(
    scope: &Scope<'_>,
    sample: &Site,
    origin: &Origin,
    table: &MatchTable,
) -> Result<Vec<Site>> {
    let destinations = look_up(scope, sample, &table.symbol).await.and_then(Found::whole)?;
    let lookup = Lookup { site: sample.clone(), destinations, refusal: None };
    if !verdicts::is_another_symbol(scope, table, &lookup) {
        return Ok(Vec::new());
    }

    // A dependency's symbol would have the server search every other dependency too.
    let [Destination::Site(key)] = &lookup.destinations[..] else { return Ok(Vec::new()) };
    let declared = table.matches.iter().find(|site| site.key() == *key && site.is_declaration());
    let Some(declared) = declared.filter(|declared| !table.is_reference(declared)) else {
        return Ok(Vec::new());
    };
    if scope.root_of(declared.file()).await.as_ref() != Some(&origin.server.project().root) {
        return Ok(Vec::new());
    }

    let namesake = Origin { server: origin.server.clone(), site: declared.clone() };
    let uses = namesake.references(scope).await.and_then(Found::whole)?;
    let are_related = uses.iter().any(|site| table.is_reference(site));
    Ok(if are_related { Vec::new() } else { uses })
}
