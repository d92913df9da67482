//! `explore`.

use crate::{
    analysis::{
        Scope,
        explore::{Exploration, explore},
    },
    api::{Findings, Found, Query, Result, limits::TEXT_CHARS},
};

pub(super) async fn run(scope: &Scope<'_>, query: &Query) -> Result<Found<Findings>> {
    let question = query.arguments.join(" ");
    let found = explore(scope, &question, query.max_chars.unwrap_or(TEXT_CHARS)).await?;

    Ok(found.map(|Exploration { pieces, further }| Findings { further, ..Findings::list(pieces) }))
}
