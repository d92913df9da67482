//! `impact`: from a diff to the symbols that it changes, and up to the tests that reach them.

use crate::{
    analysis::{
        Scope,
        impact::{Impact, changed_code, impact_of},
    },
    api::{Findings, Found, Gaps, Query, Result},
    history::History,
};

pub(super) async fn run(
    scope: &Scope<'_>,
    history: &dyn History,
    query: &Query,
) -> Result<Found<Findings>> {
    let mut gaps = Gaps::new();
    let revision = query.arguments.first().map(String::as_str);
    let changes = history.changes(revision).await?.take(&mut gaps);
    scope.notes.add(format!("Compared with {}.", changes.base_title));

    let data = changes.data.iter().map(|difference| difference.file().clone()).collect();
    let roots = changed_code(scope, &changes.differences, data).await?.take(&mut gaps);
    let Impact { tree, tests } = impact_of(scope, roots, query.depth).await?.take(&mut gaps);
    Ok(gaps.with(Findings { tests: Some(tests), ..Findings::list(tree) }))
}
