//! Which files a set of changes could have broken.
//!
//! Following imports would reach most of a large project from anywhere. Names go less far:
//! a file can break only if it spells something that changed, or something whose own type
//! rests on that.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet, VecDeque},
    sync::Arc,
};

use asklsp_text::words;

use super::clues::{self, Clue};

use crate::{
    config::Row,
    context::Context,
    fault::Outcome,
    files::File,
    history::Difference,
    limits::{MAX_DEPENDENTS, MAX_UNASKED_CHANGES},
    source::Site,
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
    let (mut changes, total) = (changes.to_vec(), changes.len());
    if context.query.unasked {
        changes.sort_by_key(|it| {
            std::cmp::Reverse(it.new.as_ref().map_or(i64::MAX, |new| new.stamp.changed))
        });
        changes.truncate(MAX_UNASKED_CHANGES);
    }
    let mut files: Vec<_> =
        changes.iter().filter_map(|it| it.new.clone()).filter(|it| is_kin(it)).collect();
    let limit = files.len() + MAX_DEPENDENTS;
    let mut taken: HashSet<_> = files.iter().map(|file| file.name.clone()).collect();
    let row = kin().next().and_then(|file| context.config.rows_for(file.file_name()).next());
    let (mut queue, mut whole_folders, mut infers) = (VecDeque::new(), Vec::new(), false);
    for change in &changes {
        let file = change.file();
        if is_kin(file) && file.grammar.is_some() && !file.is_too_large() {
            let new = match &change.new {
                Some(file) => Some(context.source(file.clone()).await?),
                None => None,
            };
            infers |= context.first_plan(file).await.is_ok_and(|plan| plan.row.infers_returns);
            queue.extend(clues::of_change(change, new.as_ref(), infers));
        } else if is_kin(file) {
            whole_folders.push("");
        } else if governing_rows(context, change).is_empty() {
            queue.push_back(Clue::word(file.file_name(), 1));
        } else {
            whole_folders.push(folder_of(change));
        }
    }
    // The surest clues first, in case the limit cuts the search off.
    queue.make_contiguous().sort_by_key(|clue| std::cmp::Reverse(clue.distance));
    let mut followed = HashSet::new();
    while let Some(clue) = queue.pop_front() {
        if !followed.insert((clue.name.clone(), clue.origin.clone(), clue.member.clone())) {
            continue;
        }
        if followed.len() > MAX_FOLLOWED_NAMES || files.len() > limit {
            break;
        }
        let mut sites = context.sites(context.files.search(&clue.name, is_kin).await.hits).await;
        // A file's name stands in a string, and so does a type's in some annotations.
        let is_quoted =
            |site: &Site| site.rest().starts_with(['"', '\'']) || clue.name.contains('.');
        sites.retain(|site| !site.is_prose() || site.is_import() || is_quoted(site));
        for sites in sites.chunk_by(|a, b| Arc::ptr_eq(a.file(), b.file())) {
            let source = &sites[0].source;
            if row.is_some_and(|row| row.imports_names) && !clue.could_reach(sites) {
                continue;
            }
            let spells =
                |member: &String| words::occurrences(source.text.as_str(), member).next().is_some();
            if clue.member.as_ref().is_none_or(spells) && taken.insert(source.file.name.clone()) {
                files.push(source.file.clone());
            }
            if let Some(further) = clue.distance.checked_sub(1) {
                let carriers =
                    sites.iter().filter_map(|site| clues::carrier(site, further, infers));
                queue.extend(
                    carriers.map(|it| Clue { member: clue.member.clone().or(it.member), ..it }),
                );
            }
        }
    }
    let governed = |file: &&Arc<File>| {
        whole_folders.iter().any(|it| std::path::Path::new(&*file.name).starts_with(it))
    };
    files.extend(kin().filter(governed).filter(|file| !taken.contains(&file.name)).cloned());
    let cut_off =
        changes.len() < total || files.len() > limit || followed.len() > MAX_FOLLOWED_NAMES;
    files.truncate(limit);
    Ok((files, cut_off))
}
