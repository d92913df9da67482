//! `find`.

use std::{collections::HashMap, path::PathBuf, sync::Arc};

use super::map;
use crate::{
    Answer,
    context::Context,
    fault::{Fault, Outcome, if_supported},
    files::File,
    resolve::{hunt, is_listed, is_within, near_names, outline, rank},
    source::Source,
    target::split_name,
};

/// For more files with no grammar than this, the server's own search is used.
pub(super) const MAX_OUTLINED_FILES: usize = 100;

pub(super) async fn run(context: &Context, answer: &mut Answer) -> Outcome<()> {
    let (qualifiers, name) = split_name(context.query.argument(0).trim());
    if name.is_empty() {
        return map::run(
            context,
            &context.files_in(&context.files.root).unwrap_or_default(),
            answer,
        )
        .await;
    }
    let wanted = name.to_owned();
    let mut hunt = hunt(context, move |word| rank(&wanted, word).is_some()).await;
    report_failures(context, hunt.failures, answer)?;
    for source in from_servers(context, hunt.unparsed, name, answer).await? {
        let symbols = source.syntax.symbols.iter().enumerate();
        let listed =
            symbols.filter(|(_, symbol)| is_listed(symbol)).map(|(index, _)| index).collect();
        hunt.found.push((source, listed));
    }
    let mut ranked = Vec::new();
    for (source, indices) in &hunt.found {
        for &index in indices {
            let symbol = &source.syntax.symbols[index];
            if let Some(rank) = rank(name, &symbol.name)
                && context.query.kind.is_none_or(|kind| kind == symbol.kind)
                && is_within(source, index, &qualifiers)
                && context.filter.keeps(&source.symbol_site(index))
            {
                let item = source.symbol_item(index);
                let is_minor = !symbol.kind.is_type() && !symbol.kind.is_callable();
                ranked.push((
                    (rank, item.test, is_minor, symbol.name.len(), symbol.parent.is_some()),
                    item,
                ));
            }
        }
    }
    ranked.sort_by_key(|(order, _)| *order);
    answer.results = ranked.into_iter().map(|(_, item)| item).collect();
    if answer.results.is_empty() {
        let near = near_names(context, name).await;
        answer.notes.extend((!near.is_empty()).then(|| near.trim().to_owned()));
    }
    Ok(())
}

pub(super) fn report_failures(
    context: &Context,
    failures: Vec<(Arc<File>, Fault)>,
    answer: &mut Answer,
) -> Outcome<()> {
    context.files.unlisted().into_iter().for_each(|note| answer.doubt(note));
    for (file, fault) in failures.into_iter().take(5) {
        let Fault::Invalid(why) = fault else {
            context.rely_on(&file);
            return Err(fault);
        };
        answer.doubt(format!("Not searched: {why}."));
    }
    Ok(())
}

/// Outlines for the files that have no grammar.
async fn from_servers(
    context: &Context,
    sources: Vec<Source>,
    name: &str,
    answer: &mut Answer,
) -> Outcome<Vec<Source>> {
    let (few, mut outlined) = (sources.len() <= MAX_OUTLINED_FILES, Vec::new());
    let mut searches = HashMap::<(String, PathBuf), Vec<_>>::new();
    for source in sources {
        let Some(server) = answer.attempt(context.server(&source.file).await)? else { continue };
        answer.source = server.name().into();
        if few
            && let Some(found) =
                answer.attempt(if_supported(context.outlined(source.clone()).await))?.flatten()
        {
            outlined.push(found);
            continue;
        }
        let key = (server.name().to_owned(), server.plan().root.clone());
        if !searches.contains_key(&key) {
            answer.doubt(format!(
                "Some results are from {}'s own search, which may be capped.",
                key.0
            ));
            let found = answer.attempt(server.ask(server.client.workspace_symbols(name)).await)?;
            searches.insert(key.clone(), found.map(|found| found.items).unwrap_or_default());
        }
        let own = searches[&key]
            .iter()
            .filter(|symbol| crate::bridge::path_of(&symbol.location.resource) == source.file.path);
        outlined.push(Source {
            syntax: outline(&source.text, own.cloned().collect()).into(),
            ..source
        });
    }
    Ok(outlined)
}
