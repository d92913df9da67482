//! `callees`.

use crate::{
    analysis::{
        Scope,
        calls::{Direction, callees_of_all, grow},
        definitions::{Declaration, callable_declaration_of},
        resolve::{Purpose, resolve},
    },
    api::{Findings, Found, Gaps, Query, Result},
};

pub(super) async fn run(scope: &Scope<'_>, query: &Query) -> Result<Found<Findings>> {
    let mut gaps = Gaps::new();
    let subject = resolve(scope, &query.target(), Purpose::Ask).await?.take(&mut gaps);
    let function = match callable_declaration_of(scope, &subject.site).await?.take(&mut gaps) {
        Declaration::At(site) => site,
        Declaration::Unknown(place) => return Ok(gaps.with(Findings::about(place, Vec::new()))),
    };

    let mut bodies = subject.definitions();
    bodies[0] = function.clone();
    let callees =
        callees_of_all(scope, &bodies, subject.overloads().len() > 1).await?.take(&mut gaps);

    let further_levels = query.depth.unwrap_or(1) - 1;
    let tree =
        grow(scope, Direction::Callees, &function, callees, further_levels).await?.take(&mut gaps);

    Ok(gaps.with(Findings::about(function.declaration_item(), tree)))
}
