//! `callers`.

use std::collections::HashSet;

use crate::{
    analysis::{
        Scope,
        calls::{
            Callers, Direction, callers_of, can_be_called_as_a_value, describe_other_uses, grow,
            other_uses,
        },
        resolve::{Purpose, resolve},
        unspelled::implicit_call,
    },
    api::{Findings, Found, Gap, GapKind, Gaps, Item, Mentions, Query, Result},
    files::Site,
    language::unspelled::ImplicitCall,
};

pub(super) async fn run(scope: &Scope<'_>, query: &Query) -> Result<Found<Findings>> {
    let mut gaps = Gaps::new();
    let subject = resolve(scope, &query.target(), Purpose::Ask).await?.take(&mut gaps);
    let callers = callers_of(scope, &subject).await?.take(&mut gaps);
    note_other_uses(scope, &callers);

    let Callers { uses, nodes } = callers;
    if nodes.is_empty() {
        gaps.extend(started_from_outside(&uses.symbol));
    }
    let further_levels = query.depth.unwrap_or(1) - 1;
    let tree =
        grow(scope, Direction::Callers, &uses.symbol, nodes, further_levels).await?.take(&mut gaps);

    let mentions = Mentions { other_files: uses.in_other_code, ..Mentions::default() };
    let findings = Findings::about(uses.symbol.declaration_item(), tree);
    Ok(gaps.with(Findings { mentions: Some(mentions), ..findings }))
}

/// In a tree these are where the calls start. Asked about alone, they must not pass for dead code.
fn started_from_outside(function: &Site) -> Option<Gap> {
    let is_test = function.symbol()?.is_test && function.source.is_test(function.span.start);
    let starter = match implicit_call(function) {
        Some(ImplicitCall::Entry) => "The program starts at",
        _ if is_test => "The test runner calls",
        _ => return None,
    };
    let gap = Gap::new(GapKind::Unresolved, format!("{starter} `{}`.", function.name()));
    Some(gap.path(&function.file().name).remedy("It is not dead code."))
}

/// With no callers at all, these uses are a gap already.
fn note_other_uses(scope: &Scope<'_>, Callers { uses, nodes }: &Callers) {
    let listed: HashSet<_> =
        nodes.iter().flat_map(|node| &node.item.call_sites).map(Item::target).collect();
    let mut others = other_uses(uses);
    others.retain(|other| !listed.contains(&other.target()));

    let is_a_gap = nodes.is_empty() && can_be_called_as_a_value(&uses.symbol);
    if !others.is_empty() && !is_a_gap {
        scope.notes.add(describe_other_uses(uses.symbol.name(), &others));
    }
}
