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
    config::Row,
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
pub(super) async fn by_family<'a>(
    context: &'a Context,
    all: &'a [Difference],
) -> Outcome<BTreeMap<&'a str, Vec<&'a Difference>>> {
    let (config, mut families) = (&context.config, BTreeMap::<_, Vec<_>>::new());
    for difference in all {
        let (file, rows) = (difference.file(), governing_rows(context, difference));
        let mut affected = Vec::from_iter(config.is_code(file.file_name()).then(|| file.clone()));
        if !rows.is_empty() {
            let is_governed =
                |it: &Arc<File>| rows.iter().any(|row| row.language_id(it.file_name()).is_some());
            affected
                .extend(context.files.below(folder_of(difference)).into_iter().filter(is_governed));
        } else if affected.is_empty() {
            // Data matters to the code that imports or embeds it.
            affected
                .extend(context.code_with(file.file_name()).await?.into_iter().map(|hit| hit.file));
        }
        for family in
            affected.iter().filter_map(|file| config.family(file)).collect::<BTreeSet<_>>()
        {
            families.entry(family).or_default().push(difference);
        }
    }
    Ok(families)
}

fn folder_of(difference: &Difference) -> &str {
    difference.name.rsplit_once('/').map_or("", |(folder, _)| folder)
}

/// The servers for which the changed file says how code is compiled.
fn governing_rows<'a>(context: &'a Context, difference: &Difference) -> Vec<&'a Arc<Row>> {
    let name = difference.file().file_name();
    let rows = context.config.rows.iter().filter(|_| context.config.is_manifest(name));
    rows.filter(|row| !row.auxiliary && !row.diagnostics_only && row.is_manifest(name)).collect()
}

/// A name whose users may have broken, and how many more steps its breakage can travel.
type Clue = (String, u32);
const ANY_DISTANCE: u32 = u32::MAX;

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
    let (mut queue, mut whole_folders, mut infers) = (VecDeque::<Clue>::new(), Vec::new(), false);
    for change in changes {
        let file = change.file();
        if is_kin(file) && file.grammar.is_some() && !file.is_too_large() {
            let new = match &change.new {
                Some(file) => Some(context.source(file.clone()).await?),
                None => None,
            };
            infers |= context.first_plan(file).await.is_ok_and(|plan| plan.row.infers_returns);
            queue.extend(changed_names(change, new.as_ref(), infers));
        } else if is_kin(file) {
            whole_folders.push("");
        } else if governing_rows(context, change).is_empty() {
            queue.push_back((file.file_name().into(), 1));
        } else {
            whole_folders.push(folder_of(change));
        }
    }
    // The surest clues first, in case the limit cuts the search off.
    queue.make_contiguous().sort_by_key(|(_, distance)| std::cmp::Reverse(*distance));
    let mut followed = HashSet::new();
    while let Some((name, distance)) = queue.pop_front() {
        if !followed.insert(name.clone()) {
            continue;
        }
        if followed.len() > MAX_FOLLOWED_NAMES || files.len() > limit {
            break;
        }
        let hits = context.files.search(&name, is_kin).await.hits;
        for site in context.sites(hits).await {
            // A file's name stands in a string, and so does a type's in some annotations.
            let is_quoted = site.rest().starts_with(['"', '\'']) || name.contains('.');
            if site.is_prose() && !site.is_import() && !is_quoted {
                continue;
            }
            if !taken.contains(&site.file().name) {
                taken.insert(site.file().name.clone());
                files.push(site.file().clone());
            }
            if let Some(further) = distance.checked_sub(1) {
                queue.extend(carriers(&site, infers).into_iter().map(|name| (name, further)));
            }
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
fn changed_names(change: &Difference, new: Option<&Source>, infers: bool) -> Vec<Clue> {
    let (old, module) = (change.old.as_ref(), module_name(&change.name));
    let mut clues = Vec::new();
    // An import that was only added takes nothing away from anyone.
    let [before, after] = [old, new].map(|side| side.map(outside_symbols));
    if before.zip(after).is_none_or(|(before, after)| !before.is_subset(&after)) {
        clues.push((module, ANY_DISTANCE));
    }
    for symbol_change in symbol_changes(old, new) {
        for (source, index) in
            [old.zip(symbol_change.old), new.zip(symbol_change.new)].into_iter().flatten()
        {
            let symbol = &source.syntax.symbols[index];
            if symbol.is_local || !(symbol_change.is_visible || infers && symbol.infers_type) {
                continue;
            }
            let parent = symbol.parent.map(|parent| &*source.syntax.symbols[parent as usize].name);
            let owner = parent.or(symbol.owner.as_deref());
            let is_default = source
                .syntax
                .default_export
                .is_some_and(|it| *source.text.slice(it) == *symbol.name);
            // Users of a constructor, an operator, `__all__` or a default export do not spell it.
            let is_unspelled = symbol.kind == Kind::Constructor || symbol.name.ends_with("__");
            let distance = if old.and(new).is_some() { ANY_DISTANCE } else { 0 };
            clues.extend((!is_unspelled).then_some((&*symbol.name, distance)));
            if is_unspelled || is_default {
                clues.push((owner.unwrap_or(module), ANY_DISTANCE));
            } else if symbol_change.is_visible {
                // What builds its type, or passes it for an interface, does not spell it either.
                clues.extend(owner.map(|owner| (owner, distance.min(1))));
            }
        }
    }
    let [before, after] = [old, new].map(|side| side.map(assigned_members).unwrap_or_default());
    clues.extend(before.symmetric_difference(&after).map(|name| (*name, 0)));
    clues.into_iter().map(|(name, distance)| (name.to_owned(), distance)).collect()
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
