//! A map of a folder or of the workspace: its top-level symbols, the most used first.

use std::sync::Arc;

use asklsp_text::{Span, words};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::find::{MAX_OUTLINED_FILES, report_failures};
use crate::{
    Answer, blocking, context::Context, fault::Outcome, files::File, resolve::is_listed,
    source::Source,
};

pub(super) async fn run(
    context: &Context,
    files: &[Arc<File>],
    answer: &mut Answer,
) -> Outcome<()> {
    let files: Vec<_> =
        files.iter().filter(|it| context.filter.keeps_file(&it.name)).cloned().collect();
    let read = |file: Arc<File>| match file.text() {
        Ok(text) => Ok(Source::new(file, text)),
        Err(fault) => Err((file, fault)),
    };
    let outcomes: Vec<_> = blocking(move || files.into_par_iter().map(read).collect()).await;
    let (mut sources, mut failures, mut outlined) = (Vec::new(), Vec::new(), 0);
    for outcome in outcomes {
        match outcome {
            Ok(source) if source.file.grammar.is_some() => sources.push(source),
            Ok(source) if outlined < MAX_OUTLINED_FILES => {
                outlined += 1;
                sources.extend(answer.attempt(context.outlined(source).await)?);
            }
            Ok(_) => {
                answer.doubt(format!("Only {MAX_OUTLINED_FILES} files with no grammar were read."))
            }
            Err(failure) => failures.push(failure),
        }
    }
    report_failures(context, failures, answer)?;
    answer.is_map = true;

    let (all, filter, kind) = (context.files.all(), context.filter.clone(), context.query.kind);
    answer.results = blocking(move || {
        let mut namesakes = HashMap::<&str, u32>::default();
        let mut listed = Vec::new();
        for source in &sources {
            for (index, symbol) in
                source.syntax.symbols.iter().enumerate().filter(|it| is_listed(it.1))
            {
                *namesakes.entry(&symbol.name).or_default() += 1;
                let is_top = source
                    .lineage(Some(index))
                    .skip(1)
                    .all(|(_, it)| it.kind == asklsp_text::Kind::Module);
                if kind.map_or(is_top && symbol.owner.is_none(), |kind| kind == symbol.kind)
                    && filter.keeps(&source.symbol_site(index))
                {
                    listed.push((source, index, &*symbol.name));
                }
            }
        }
        let users = count_users(&all, &listed.iter().map(|(.., name)| *name).collect());
        // Namesakes share the credit, since syntax cannot tell whose it is.
        let mut items: Vec<_> = listed
            .into_par_iter()
            .map(|(source, index, name)| {
                let item = source.symbol_item(index);
                let is_main = item.kind.is_some_and(|it| it.is_type() || it.is_callable())
                    && !name.starts_with('_');
                let users = users.get(name).unwrap_or(&0).saturating_sub(1);
                (users * if is_main { 100 } else { 20 } / namesakes[name], item)
            })
            .collect();
        items.dedup_by(|(_, a), (_, b)| {
            (&a.path, &a.name, &a.container) == (&b.path, &b.name, &b.container)
        });
        items.sort_by_key(|(score, item)| (item.test, std::cmp::Reverse(*score)));
        items.into_iter().map(|(_, item)| item).collect()
    })
    .await;
    Ok(())
}

/// In how many files each name is imported, called, or used as a type or constant.
fn count_users<'a>(files: &[Arc<File>], names: &HashSet<&'a str>) -> HashMap<&'a str, u32> {
    let used_in = |file: &Arc<File>| -> Option<HashSet<&'a str>> {
        let text = file.text().ok()?;
        let mut syntax = None;
        let used = words::all(text.as_str()).filter_map(|word: Span| {
            let name = *names.get(text.slice(word))?;
            let syntax = syntax.get_or_insert_with(|| file.syntax(&text));
            let (before, after) =
                (&text.as_str()[..word.start as usize], &text.as_str()[word.end as usize..]);
            let counts = if syntax.is_import(word.start) {
                // Not the modules on the way to it.
                !after.starts_with(['.', ':']) && !after.starts_with(" import")
            } else if name.starts_with(char::is_uppercase) {
                syntax.declared_at(word.start).is_none()
            } else {
                syntax.is_call(word.start) && !before.ends_with('.')
            };
            (counts && !syntax.is_prose(word.start)).then_some(name)
        });
        Some(used.collect())
    };
    let code = files.par_iter().filter(|file| file.grammar.is_some() && !file.external);
    let mut users = HashMap::default();
    for name in code.filter_map(used_in).flatten_iter().collect::<Vec<_>>() {
        *users.entry(name).or_default() += 1;
    }
    users
}
