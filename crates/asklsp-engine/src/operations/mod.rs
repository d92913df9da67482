//! One file for each kind of question. Each goes from analysis to the findings of an answer.

mod callable;
mod callees;
mod callers;
mod check;
mod definition;
mod explore;
mod find;
mod hierarchy;
mod hover;
mod impact;
mod move_file;
mod outline;
mod references;
mod rename;
mod show;
#[cfg(test)]
mod tests;
mod trace;
mod type_definition;

use futures_util::{FutureExt, future::LocalBoxFuture};

use crate::{
    analysis::{Scope, problems::Past, snippets},
    api::{Error, Findings, Found, Gaps, Operation, Query, Result},
};

/// How much of each candidate an ambiguous target shows. `show` was asked for their source.
const PREVIEW_LINES: u32 = 4;
const SHOWN_PREVIEW_LINES: u32 = 25;
/// Of more candidates than this, only the signatures are given.
const MAX_PREVIEWED: usize = 6;

pub(crate) async fn run(
    scope: &Scope<'_>,
    past: Past<'_>,
    query: &Query,
) -> Result<Found<Findings>> {
    let mut outcome = dispatch(scope, past, query).await;
    if let Err(Error::Ambiguous(candidates)) = &mut outcome
        && candidates.len() <= MAX_PREVIEWED
    {
        let lines =
            if query.operation == Operation::Show { SHOWN_PREVIEW_LINES } else { PREVIEW_LINES };
        snippets::add_previews(scope, candidates, lines).await?;
    }

    let mut gaps = Gaps::new();
    let mut findings = outcome?.take(&mut gaps);
    if let Some(lines) = query.context.map(|lines| lines as u32) {
        let results = &mut findings.results;
        match query.operation {
            Operation::References => snippets::add_context(scope, results, lines).await?,
            Operation::Implementations => snippets::add_previews(scope, results, lines + 1).await?,
            _ => snippets::add_context_to_calls(scope, results, lines).await?,
        }
    }
    Ok(gaps.with(findings))
}

fn dispatch<'a>(
    scope: &'a Scope<'a>,
    past: Past<'a>,
    query: &'a Query,
) -> LocalBoxFuture<'a, Result<Found<Findings>>> {
    match query.operation {
        Operation::Explore => explore::run(scope, query).boxed_local(),
        Operation::Trace => trace::run(scope, query).boxed_local(),
        Operation::Definition => definition::run(scope, query).boxed_local(),
        Operation::TypeDefinition => type_definition::run(scope, query).boxed_local(),
        Operation::Item => callable::run(scope, query).boxed_local(),
        Operation::References => references::run(scope, query).boxed_local(),
        Operation::Hover => hover::run(scope, query).boxed_local(),
        Operation::Show => show::run(scope, query).boxed_local(),
        Operation::Implementations => hierarchy::implementations(scope, query).boxed_local(),
        Operation::Supertypes => hierarchy::supertypes(scope, query).boxed_local(),
        Operation::Subtypes => hierarchy::subtypes(scope, query).boxed_local(),
        Operation::Callers => callers::run(scope, query).boxed_local(),
        Operation::Callees => callees::run(scope, query).boxed_local(),
        Operation::Outline => outline::run(scope, query).boxed_local(),
        Operation::Find => find::run(scope, query).boxed_local(),
        Operation::Check => check::run(scope, past, query).boxed_local(),
        Operation::Rename => rename::run(scope, past.history, query).boxed_local(),
        Operation::Move => move_file::run(scope, past.history, query).boxed_local(),
        Operation::Impact => impact::run(scope, past.history, query).boxed_local(),
    }
}
