//! A map of many files: their top-level symbols, the most used first.

use std::{cmp::Reverse, sync::Arc};

use asklsp_syntax::Syntax;
use asklsp_text::{Kind, Span, words};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{
    Filter, Scope,
    outlines::{mend_all, outlined, words_in},
    symbols::{MAX_OUTLINED_FILES, is_listed},
};
use crate::{
    api::{Found, Gap, GapKind, Gaps, Item, Result},
    files::{File, Source, blocking},
};

/// Public types and functions say more about a project than its variables and helpers do.
const MAIN_WEIGHT: u32 = 100;
const MINOR_WEIGHT: u32 = 20;

/// With a `kind`, the symbols of that kind at any depth.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) async fn most_used_symbols(
    scope: &Scope<'_>,
    mut files: Vec<Arc<File>>,
    kind: Option<Kind>,
) -> Result<Found<Vec<Item>>> {
    files.retain(|file| scope.filter.keeps_file(file));
    let mut gaps = Gaps::new();
    let sources = outlined_sources(scope, files).await?.take(&mut gaps);

    let all = scope.files.all();
    let filter = scope.filter.clone();
    let items = blocking(move || rank(&sources, &all, kind, &filter)).await;
    Ok(gaps.with(items))
}

async fn outlined_sources(scope: &Scope<'_>, files: Vec<Arc<File>>) -> Result<Found<Vec<Source>>> {
    let mut gaps = Gaps::new();
    let read = scope.files.select_sources(files.into(), |file, _| file.text().map(Some));

    let mut sources = Vec::new();
    let mut without_grammar = 0;
    for source in read.await?.take(&mut gaps) {
        without_grammar += usize::from(source.file.grammar.is_none());
        if source.file.grammar.is_none() && without_grammar > MAX_OUTLINED_FILES {
            let message = format!("Only {MAX_OUTLINED_FILES} files with no grammar were read.");
            let gap = Gap::new(GapKind::Limit, message).remedy("Outline a smaller folder.");
            gaps.add(gap.path(&source.file.name));
        } else if source.file.grammar.is_none() {
            sources.extend(gaps.recover_found(outlined(scope, source).await)?);
        } else {
            sources.push(source);
        }
    }

    let doubts_in = |source: &Source| words_in(source, &source.syntax.damaged, |_| true);
    let sources = mend_all(scope, sources, doubts_in).await?.take(&mut gaps);
    Ok(gaps.with(sources))
}

fn rank(sources: &[Source], all: &[Arc<File>], kind: Option<Kind>, filter: &Filter) -> Vec<Item> {
    let mut namesakes = HashMap::<&str, u32>::default();
    let mut shown = Vec::new();
    for source in sources {
        for (index, symbol) in source.symbols().filter(|(_, symbol)| is_listed(symbol)) {
            *namesakes.entry(&symbol.name).or_default() += 1;
            let is_wanted =
                kind.map_or_else(|| is_top_level(source, index), |kind| kind == symbol.kind);
            if is_wanted && filter.keeps(&source.symbol_site(index)) {
                shown.push((source, index));
            }
        }
    }

    let names = shown.iter().map(|(source, index)| &*source.symbol(*index).name).collect();
    let users = count_users(all, &names);
    let scored = shown.into_par_iter().map(|(source, index)| {
        let symbol = source.symbol(index);
        let is_main =
            (symbol.kind.is_type() || symbol.kind.is_callable()) && !symbol.name.starts_with('_');
        let weight = if is_main { MAIN_WEIGHT } else { MINOR_WEIGHT };
        let other_files = users.get(&*symbol.name).unwrap_or(&0).saturating_sub(1);
        // Namesakes share the credit, since syntax cannot tell whose it is.
        (other_files * weight / namesakes[&*symbol.name], source.symbol_item(index))
    });

    let mut scored: Vec<_> = scored.collect();
    scored.dedup_by(|(_, a), (_, b)| are_overloads(a, b));
    scored.sort_by_key(|(score, item)| (item.test, Reverse(*score)));
    scored.into_iter().map(|(_, item)| item).collect()
}

fn is_top_level(source: &Source, index: usize) -> bool {
    source.symbol(index).owner.is_none()
        && source.ancestors(index).all(|(_, ancestor)| ancestor.kind == Kind::Module)
}

fn are_overloads(a: &Item, b: &Item) -> bool {
    a.path == b.path && a.name == b.name && a.container == b.container
}

/// In how many files each name is used.
fn count_users<'a>(files: &[Arc<File>], names: &HashSet<&'a str>) -> HashMap<&'a str, u32> {
    let code = files
        .par_iter()
        .filter(|file| file.grammar.is_some() && !file.external && !file.is_minified());
    let used: Vec<_> = code.flat_map_iter(|file| names_used_in(file, names)).collect();

    let mut users = HashMap::default();
    for name in used {
        *users.entry(name).or_default() += 1;
    }
    users
}

fn names_used_in<'a>(file: &File, names: &HashSet<&'a str>) -> HashSet<&'a str> {
    let mut used = HashSet::default();
    // The counts decide only the order, so a file that cannot be read takes nothing from the map.
    let Ok(text) = file.text() else { return used };

    let mut syntax = None;
    for word in words::all(text.as_str()) {
        if let Some(&name) = names.get(text.slice(word))
            && is_use(text.as_str(), word, syntax.get_or_insert_with(|| file.syntax(&text)))
        {
            used.insert(name);
        }
    }
    used
}

/// Whether the word is imported, called, or used as a type or constant.
fn is_use(text: &str, word: Span, syntax: &Syntax) -> bool {
    let after = &text[word.end as usize..];
    let counts = if syntax.is_import(word.start) {
        let is_module_on_the_way = after.starts_with(['.', ':']) || after.starts_with(" import");
        !is_module_on_the_way
    } else if text[word.range()].starts_with(char::is_uppercase) {
        syntax.declared_at(word.start).is_none()
    } else {
        syntax.is_call(word.start) && !text[..word.start as usize].ends_with('.')
    };
    counts && !syntax.is_prose(word.start)
}
