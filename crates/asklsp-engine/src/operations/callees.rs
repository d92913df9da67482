//! `callees`: where each call in a function leads.

use std::collections::HashMap;

use super::{
    definition::expect_callable,
    tree::{self, Branch, Direction},
};
use crate::{
    Answer, Item,
    config::Knows,
    context::{Context, Pointed},
    fault::Outcome,
    pipeline,
    source::Site,
};

const MAX_CALLS: usize = 5000;

pub(super) async fn run(context: &Context, answer: &mut Answer) -> Outcome<()> {
    let subject = context.subject().await?;
    let Some(site) = context.declared(&subject, answer).await? else { return Ok(()) };
    expect_callable(&site)?;
    let first = of(context, &site, answer).await?;
    let levels = context.query.depth.unwrap_or(1) - 1;
    answer.results =
        tree::grow(context, Direction::Callees, Some(&site), first, levels, answer).await?;
    Ok(())
}

/// The workspace's own first, by file.
pub(super) async fn of(
    context: &Context,
    function: &Site,
    answer: &mut Answer,
) -> Outcome<Vec<Branch>> {
    let (mut branches, mut position_of) = (Vec::<Branch>::new(), HashMap::new());
    for (call, pointed) in calls_in(context, function, answer).await? {
        let named = pointed.sites.iter().find(|site| site.name() == call.name());
        let next = named
            .or(pointed.sites.first())
            .filter(|site| !site.is_import() || site.declared().is_some());
        let opaque =
            || Some(Item { name: Some(call.name().into()), ..pointed.opaque.first()?.clone() });
        let Some(item) = next.map(Site::declaration).or_else(opaque) else {
            answer.doubt("An unresolved call leads somewhere unknown (untyped or inactive code).");
            answer.unresolved.push(call.reference());
            continue;
        };
        if next.is_none_or(|site| context.filter.keeps(site)) {
            let position = *position_of.entry(item.target()).or_insert_with(|| {
                branches.push(Branch {
                    item,
                    next: next.filter(|it| it.declared().is_some()).cloned(),
                });
                branches.len() - 1
            });
            branches[position].item.call_sites.push(call.reference());
        }
    }
    branches.sort_by_cached_key(|it| (it.item.external, it.item.path.clone()));
    Ok(branches)
}

async fn calls_in(
    context: &Context,
    function: &Site,
    answer: &mut Answer,
) -> Outcome<Vec<(Site, Pointed)>> {
    let (source, mut found) = (&function.source, Vec::new());
    let server = answer.attempt(context.server(&source.file).await)?;
    if let Some(server) = &server {
        answer.source = server.name().into();
    }
    if let Some(server) = server.filter(|_| source.file.grammar.is_none()) {
        let document = server.document(source);
        for (at, callee) in
            server.ask(server.client.outgoing_calls(&document, function.span.start)).await?.items
        {
            let call = source.name_at(at);
            found.push((call.clone(), context.pointed(vec![callee], call.name()).await?));
        }
        return Ok(found);
    }
    let mut function = function.clone();
    if function.symbol().is_some_and(|symbol| symbol.body.is_none() && symbol.kind.is_callable()) {
        let defined = answer.attempt(context.definitions(&function).await)?.map(|it| it.1.sites);
        let has_body = |site: &Site| site.symbol().is_some_and(|symbol| symbol.body.is_some());
        match defined.into_iter().flatten().find(has_body) {
            Some(definition) => function = definition,
            None => answer.doubt(format!("`{}` has no body here; see `impls`.", function.name())),
        }
    }
    let Some(span) = function.symbol().map(|symbol| symbol.span) else { return Ok(found) };
    let (source, all) = (&function.source, &function.source.syntax.calls);
    let inside =
        &all[all.partition_point(|&at| at < span.start)..all.partition_point(|&at| at < span.end)];
    if inside.len() > MAX_CALLS {
        answer.doubt(format!("Only the first {MAX_CALLS} calls were followed."));
    }
    let calls: Vec<_> = inside.iter().take(MAX_CALLS).map(|&at| source.name_at(at)).collect();
    let answers = pipeline(calls.iter().map(|call| context.definitions(call)).collect()).await;
    for (call, definitions) in calls.into_iter().zip(answers) {
        let pointed = answer.attempt(definitions)?.map(|(server, mut pointed)| {
            // Where it could not parse a call, clangd gives the one around it.
            pointed
                .sites
                .retain(|it| server.row.knows != Knows::OpenFiles || it.name() == call.name());
            pointed
        });
        found.push((call, pointed.unwrap_or_default()));
    }
    Ok(found)
}
