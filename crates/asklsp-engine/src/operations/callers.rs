//! `callers`.

use std::collections::HashSet;

use crate::{
    analysis::{
        Scope,
        calls::{Callers, Direction, Levels, callers_of, describe_other_uses, grow},
        resolve::{Purpose, resolve},
    },
    api::{Findings, Found, Gaps, Item, Mentions, Query, Result},
};

pub(super) async fn run(scope: &Scope<'_>, query: &Query) -> Result<Found<Findings>> {
    let mut gaps = Gaps::new();
    let subject = resolve(scope, &query.target(), Purpose::Ask).await?.take(&mut gaps);
    let callers = callers_of(scope, &subject, Direction::Callers).await?.take(&mut gaps);
    note_other_uses(scope, &callers);

    let Callers { uses, nodes } = callers;
    let further_levels = Levels::Asked(query.depth.unwrap_or(1) - 1);
    let tree = grow(scope, Direction::Callers, Some(&uses.symbol), nodes, further_levels)
        .await?
        .take(&mut gaps);

    let mentions = Mentions { other_files: uses.in_other_code, ..Mentions::default() };
    let findings = Findings::about(uses.symbol.declaration_item(), tree);
    Ok(gaps.with(Findings { mentions: Some(mentions), ..findings }))
}

/// With no callers at all, these uses are a gap already.
fn note_other_uses(scope: &Scope<'_>, Callers { uses, nodes }: &Callers) {
    let listed: HashSet<_> =
        nodes.iter().flat_map(|node| &node.item.call_sites).map(Item::target).collect();
    let mut others: Vec<_> =
        uses.real_uses().filter(|site| !site.is_call()).map(|site| site.reference_item()).collect();
    others.retain(|other| !listed.contains(&other.target()));

    let can_run =
        uses.symbol.symbol().is_some_and(|own| own.kind.is_callable() || own.holds_function);
    let is_a_gap = nodes.is_empty() && can_run;
    if !others.is_empty() && !is_a_gap {
        scope.notes.add(describe_other_uses(uses.symbol.name(), &others));
    }
}
