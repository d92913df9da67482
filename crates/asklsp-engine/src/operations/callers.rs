//! `callers`.

use std::collections::HashSet;

use asklsp_text::Kind;

use crate::{
    analysis::{
        Scope,
        calls::{Callers, Direction, Levels, callers_of, grow},
        resolve::{Purpose, resolve},
    },
    api::{Findings, Found, Gap, GapKind, Gaps, Item, Mentions, Query, Result, clip, count},
};

const PLACES_CHARS: usize = 300;

pub(super) async fn run(scope: &Scope<'_>, query: &Query) -> Result<Found<Findings>> {
    let mut gaps = Gaps::new();
    let subject = resolve(scope, &query.target(), Purpose::Ask).await?.take(&mut gaps);
    let callers = callers_of(scope, &subject, Direction::Callers).await?.take(&mut gaps);
    report_other_uses(scope, &callers, &mut gaps);

    let Callers { uses, nodes } = callers;
    let further_levels = Levels::Asked(query.depth.unwrap_or(1) - 1);
    let tree = grow(scope, Direction::Callers, Some(&uses.symbol), nodes, further_levels)
        .await?
        .take(&mut gaps);

    let mentions = Mentions { other_files: uses.in_other_code, ..Mentions::default() };
    let findings = Findings::about(uses.symbol.declaration_item(), tree);
    Ok(gaps.with(Findings { mentions: Some(mentions), ..findings }))
}

/// A function that is only handed around is not dead.
fn report_other_uses(scope: &Scope<'_>, Callers { uses, nodes }: &Callers, gaps: &mut Gaps) {
    let listed: HashSet<_> =
        nodes.iter().flat_map(|node| &node.item.call_sites).map(Item::target).collect();
    let mut others: Vec<_> =
        uses.real_uses().filter(|site| !site.is_call()).map(|site| site.reference_item()).collect();
    others.retain(|other| !listed.contains(&other.target()));
    if others.is_empty() {
        return;
    }

    let places: Vec<_> = others.iter().map(Item::target).collect();
    let message = format!(
        "`{}` also has {} other than a call: {}",
        uses.symbol.name(),
        count(others.len(), "use"),
        clip(&places.join(" "), PLACES_CHARS)
    );
    if nodes.is_empty() && uses.symbol.declares(Kind::is_callable) {
        let gap = Gap::new(
            GapKind::Unresolved,
            format!("{message}. It may be called through one of those."),
        );
        gaps.add(gap.paths(others.iter().map(|other| &other.path)).remedy("Read them to be sure."));
    } else {
        scope.notes.add(message);
    }
}
