//! `item`.

use crate::{
    analysis::{
        Scope,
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

    let item = function.declaration_item();
    let further = subject.overloads().into_iter().skip(1).map(|site| site.declaration_item());
    Ok(gaps.with(Findings::about(item.clone(), std::iter::once(item).chain(further).collect())))
}
