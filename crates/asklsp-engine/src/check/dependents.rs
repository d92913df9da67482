//! Which files a set of changes could have broken.
//!
//! Following imports would reach most of a large project from anywhere. Names go less far:
//! a file can break only if it spells something that changed, or something whose own type
//! rests on that.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet, VecDeque},
    sync::Arc,
};

use asklsp_text::{Kind, Span, words};

use crate::{
    context::Context,
    fault::Outcome,
    files::{File, module_name},
    history::{Difference, symbol_changes},
    limits::MAX_DEPENDENTS,
    source::{Site, Source},
};

/// In a language with no more files than this, all are checked.
const SMALL_PROJECT_FILES: usize = 40;
const MAX_FOLLOWED_NAMES: usize = 2000;

/// The changes that bear on each family of languages.
pub(super) fn by_family<'a>(
    context: &'a Context,
    all: &'a [Difference],
) -> BTreeMap<&'a str, Vec<&'a Difference>> {
    let (config, mut families) = (&context.config, BTreeMap::<_, Vec<_>>::new());
    for difference in all {
        let Some(file) = difference.new.as_ref().or(difference.old.as_ref().map(|it| &it.file))
        else {
            continue;
        };
        let mut affected =
            BTreeSet::from_iter(config.family(file).filter(|_| config.is_code(file.file_name())));
        let rows: Vec<_> = config
            .rows
            .iter()
            .filter(|it| !it.auxiliary && it.is_manifest(file.file_name()))
            .collect();
        if !rows.is_empty() {
            let folder = difference.name.rsplit_once('/').map_or("", |(folder, _)| folder);
            let governed = context.files.below(folder).into_iter();
            let governed = governed
                .filter(|it| rows.iter().any(|row| row.language_id(it.file_name()).is_some()));
            affected.extend(governed.filter_map(|file| config.family(&file)));
        }
        affected
            .into_iter()
            .for_each(|family| families.entry(family).or_default().push(difference));
    }
    families
}

/// The changed files and their dependents, and whether the dependents were cut off.
pub(super) async fn affected(
    context: &Context,
    family: &str,
    changes: &[&Difference],
) -> Outcome<(Vec<Arc<File>>, bool)> {
    let is_kin = |file: &File| !file.external && context.config.family(file) == Some(family);
    let all = context.files.all();
    let kin = || all.iter().filter(|file| is_kin(file));
    if kin().nth(SMALL_PROJECT_FILES).is_none() {
        return Ok((kin().cloned().collect(), false));
    }
    let mut files: Vec<_> =
        changes.iter().filter_map(|it| it.new.clone()).filter(|it| is_kin(it)).collect();
    let limit = files.len() + MAX_DEPENDENTS;
    let mut taken: HashSet<_> = files.iter().map(|file| file.name.clone()).collect();
    let (mut queue, mut whole_folders) = (VecDeque::new(), Vec::new());
    for change in changes {
        let new = match change.new.clone().filter(|file| !file.is_too_large()) {
            Some(file) => Some(context.source(file).await?),
            None => None,
        };
        match new.as_ref().or(change.old.as_ref()).map(|source| &source.file) {
            Some(file) if is_kin(file) && file.grammar.is_some() => {
                let infers =
                    context.first_plan(file).await.is_ok_and(|plan| plan.row.infers_returns);
                queue.extend(
                    changed_names(change, new.as_ref(), infers)
                        .into_iter()
                        .map(|name| (name, infers)),
                );
            }
            Some(file) if is_kin(file) => whole_folders.push(""),
            _ => whole_folders.push(change.name.rsplit_once('/').map_or("", |(folder, _)| folder)),
        }
    }
    let mut followed = HashSet::new();
    while let Some((name, infers)) = queue.pop_front() {
        if !followed.insert(name.clone()) {
            continue;
        }
        if followed.len() > MAX_FOLLOWED_NAMES || files.len() > limit {
            break;
        }
        let hits = context.files.search(&name, is_kin).await.hits;
        for (source, spans) in context.parse(hits).await {
            // A module's name stands in a string in some imports, and a type's in some annotations.
            let quoted = |site: &Site| site.rest().starts_with(['"', '\'']);
            let sites = spans.into_iter().map(|span| source.site(span));
            let uses: Vec<_> =
                sites.filter(|it| !it.is_prose() || it.is_import() || quoted(it)).collect();
            if !uses.is_empty() && taken.insert(source.file.name.clone()) {
                files.push(source.file.clone());
            }
            queue.extend(
                uses.iter().flat_map(|site| carriers(site, infers)).map(|name| (name, infers)),
            );
        }
    }
    let governed = |file: &&Arc<File>| {
        whole_folders.iter().any(|it| std::path::Path::new(&*file.name).starts_with(it))
    };
    files.extend(kin().filter(governed).filter(|file| !taken.contains(&file.name)).cloned());
    let cut_off = files.len() > limit || followed.len() > MAX_FOLLOWED_NAMES;
    files.truncate(limit);
    Ok((files, cut_off))
}

/// The names through which a changed file can break another.
fn changed_names(change: &Difference, new: Option<&Source>, infers: bool) -> BTreeSet<String> {
    let (old, mut names) = (change.old.as_ref(), BTreeSet::new());
    for symbol_change in symbol_changes(old, new) {
        let sides = [old.zip(symbol_change.old), new.zip(symbol_change.new)];
        for (source, index) in sides.into_iter().flatten() {
            let symbol = &source.syntax.symbols[index];
            if symbol.is_local || !symbol_change.is_visible && !(infers && symbol.infers_type) {
                continue;
            }
            // A constructor is spelled as its type, and a member can break what extends or builds one.
            let parent = symbol.parent.map(|parent| &source.syntax.symbols[parent as usize]);
            let is_special = symbol.kind == Kind::Constructor || symbol.name.starts_with("__");
            let is_structural = symbol_change.old.is_none()
                || symbol_change.new.is_none()
                || is_special
                || !symbol.kind.is_callable();
            let owner = parent.map(|it| &it.name).or(symbol.owner.as_ref());
            names.extend(
                owner
                    .filter(|_| symbol_change.is_visible && is_structural)
                    .map(|it| it.to_string()),
            );
            if !is_special || owner.is_none() {
                names.insert(symbol.name.to_string());
            }
        }
    }
    let [before, after] = [old, new].map(|side| side.map(assigned_members).unwrap_or_default());
    names.extend(before.symmetric_difference(&after).map(|name| name.to_string()));
    // An import that was only added takes nothing away from anyone.
    let [before, after] = [old, new].map(|side| side.map(outside_symbols));
    if before.zip(after).is_none_or(|(before, after)| !before.is_subset(&after)) {
        names.insert(module_name(&change.name).into());
    }
    names
}

/// The members that methods make by assigning to them.
fn assigned_members(source: &Source) -> BTreeSet<&str> {
    let text = source.text.as_str();
    let writes = source.syntax.writes.iter().filter_map(|&at| words::at(text, at));
    let members = writes.filter(|word| {
        ["self.", "this."].iter().any(|it| text[..word.start as usize].ends_with(it))
    });
    members.map(|word| source.text.slice(word)).collect()
}

/// The lines that belong to no symbol, such as imports and re-exports.
fn outside_symbols(source: &Source) -> BTreeSet<&str> {
    let (mut lines, mut start) = (BTreeSet::new(), 0);
    let tops = source
        .syntax
        .symbols
        .iter()
        .filter(|it| it.parent.is_none())
        .map(|it| (it.doc_start, it.span.end));
    for (from, to) in tops.chain([(source.text.as_str().len() as u32, 0)]) {
        let between = source.text.slice(Span { start, end: from.max(start) });
        lines.extend(between.lines().map(str::trim).filter(|line| !line.is_empty()));
        start = start.max(to);
    }
    lines
}

/// The names whose types rest on a use: an alias of it, or a symbol with it in its header.
fn carriers(site: &Site, infers: bool) -> Vec<String> {
    let source = &site.source;
    let alias = source.syntax.aliases.iter().find(|alias| alias.original == site.span);
    let mut names = Vec::from_iter(alias.map(|alias| source.text.slice(alias.local).to_owned()));
    let mut around = site.surroundings().filter(|(_, symbol)| !symbol.is_local);
    if let Some((_, symbol)) =
        around.next().filter(|_| site.declared().is_none() && !source.is_test(site.span.start))
    {
        let in_header = symbol.signature.covers(site.span)
            || symbol.kind == Kind::Type
            || symbol.kind == Kind::Macro;
        let is_inferred = symbol.infers_type && (infers || !symbol.kind.is_callable());
        names.extend((in_header || is_inferred).then(|| symbol.name.to_string()));
    }
    names
}
