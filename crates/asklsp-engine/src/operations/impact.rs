//! `impact`: from a diff to the symbols that it changes, and up to the tests that reach them.

use super::{
    callers::by_caller,
    tree::{self, Branch, Direction},
};
use crate::{
    Answer, Item,
    context::Context,
    fault::Outcome,
    history::{Difference, SymbolChange, symbol_changes},
    limits::{MAX_DEPTH, MAX_FRUITLESS_CHECKS},
    pipeline,
    source::{Site, Source},
};

pub(super) async fn run(context: &Context, answer: &mut Answer) -> Outcome<()> {
    let revision = context.query.arguments.first().map(String::as_str);
    let (base, differences) = context.differences(revision).await?;
    answer.note(format!("Compared with {}.", base.title));
    let (mut changed, mut removed, mut unread) = (Vec::new(), Vec::new(), Vec::new());
    for difference in differences.iter().filter(|it| context.filter.keeps_file(&it.name)) {
        let (Difference { name, old, new }, file) = (difference, difference.file());
        if file.grammar.is_none() {
            unread.extend(context.config.is_code(file.file_name()).then_some(&**name));
            continue;
        }
        let new = match new {
            Some(file) => Some(context.source(file.clone()).await?),
            None => None,
        };
        for change in symbol_changes(old.as_ref(), new.as_ref()) {
            match (change, old, &new) {
                (SymbolChange { new: Some(index), .. }, _, Some(new)) => {
                    changed.push(Branch {
                        item: new.symbol_item(index),
                        next: Some(new.symbol_site(index)),
                    });
                }
                (SymbolChange { old: Some(index), .. }, Some(old), _) => removed.push((old, index)),
                _ => {}
            }
        }
    }
    if let Some(first) = unread.first() {
        answer.doubt(format!(
            "{} changed files have no grammar and were not read, such as {first}.",
            unread.len()
        ));
    }
    changed.sort_by_key(|branch| branch.item.test);
    let depth = context.query.depth.unwrap_or(MAX_DEPTH);
    let mut gone = Vec::new();
    for (old, index) in removed {
        let users = by_caller(context, dangling_uses(context, old, index, answer).await?).await?;
        let children =
            tree::grow(context, Direction::Users, None, users, depth - 1, answer).await?;
        gone.push(Item { removed: true, children, ..old.symbol_item(index) });
    }
    answer.results = tree::grow(context, Direction::Users, None, changed, depth, answer).await?;
    answer.results.extend(gone);
    Ok(())
}

/// The uses of a removed symbol's name that now lead nowhere.
async fn dangling_uses(
    context: &Context,
    old: &Source,
    index: usize,
    answer: &mut Answer,
) -> Outcome<Vec<Site>> {
    let (name, family) = (&old.syntax.symbols[index].name, context.config.family(&old.file));
    let mut hits = context.code_with(name).await?;
    hits.retain(|hit| context.config.family(&hit.file) == family);
    let mut uses = context.sites(hits).await;
    uses.retain(|it| !it.is_prose() && it.declared().is_none() && context.filter.keeps(it));
    if uses.len() > MAX_FRUITLESS_CHECKS {
        answer.doubt(format!(
            "Only {MAX_FRUITLESS_CHECKS} matches of the removed `{name}` were checked."
        ));
        uses.truncate(MAX_FRUITLESS_CHECKS);
    }
    let answers = pipeline(uses.iter().map(|site| context.definitions(site)).collect()).await;
    let mut dangling = Vec::new();
    for (site, definitions) in uses.into_iter().zip(answers) {
        let leads_nowhere = answer.attempt(definitions)?.is_none_or(|(server, found)| {
            answer.source = server.name().into();
            // A C compiler takes a call of an unknown function to declare it.
            let is_use = |it: &Site| it.is_import() || it.is_call() && it.declared().is_none();
            found.opaque.is_empty() && found.sites.iter().all(is_use)
        });
        dangling.extend(leads_nowhere.then_some(site));
    }
    Ok(dangling)
}
