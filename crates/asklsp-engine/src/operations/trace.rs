//! `trace`.

use crate::{
    analysis::{
        Scope,
        definitions::{Declaration, callable_declaration_of},
        resolve::{Purpose, resolve},
        trace::{End, Step, shortest_paths},
    },
    api::{Findings, Found, Gaps, Item, Query, Result},
};

pub(super) async fn run(scope: &Scope<'_>, query: &Query) -> Result<Found<Findings>> {
    let mut gaps = Gaps::new();
    let from = end_at(scope, query.argument(0)).await?.take(&mut gaps);
    let to = end_at(scope, query.argument(1)).await?.take(&mut gaps);
    let (Some(from), Some(to)) = (from, to) else { return Ok(gaps.with(Findings::default())) };

    let mut tree = Vec::new();
    for path in shortest_paths(scope, &from, &to).await?.take(&mut gaps) {
        add_path(&mut tree, &path);
    }
    Ok(gaps.with(Findings::about(from.declaration.declaration_item(), tree)))
}

/// `None`, with a gap, if its declaration cannot be found.
async fn end_at(scope: &Scope<'_>, target: &str) -> Result<Found<Option<End>>> {
    let mut gaps = Gaps::new();
    let subject = resolve(scope, &target.into(), Purpose::Ask).await?.take(&mut gaps);
    let end = match callable_declaration_of(scope, &subject.site).await?.take(&mut gaps) {
        Declaration::At(declaration) => Some(End { subject, declaration }),
        Declaration::Unknown(_) => None,
    };
    Ok(gaps.with(end))
}

/// Paths that start alike share those steps.
fn add_path(siblings: &mut Vec<Item>, path: &[Step]) {
    let Some((step, rest)) = path.split_first() else { return };
    let item = Item {
        call_sites: vec![step.at.reference_item()],
        possible: step.doubt.clone(),
        ..step.to.declaration_item()
    };

    let index =
        siblings.iter().position(|known| known.place() == item.place()).unwrap_or_else(|| {
            siblings.push(item);
            siblings.len() - 1
        });
    add_path(&mut siblings[index].children, rest);
}
