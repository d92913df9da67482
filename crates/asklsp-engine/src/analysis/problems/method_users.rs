//! Rules out dependents when all that has changed is the methods of concrete classes.
//!
//! The search for dependents goes by the names of types, since a value's type need not be spelled
//! where it is used. But in some languages only code that spells such a method's name can notice it,
//! or a subclass, which may implement an interface with it.

use std::{collections::HashSet, sync::Arc};

use super::surface::spellings;
use crate::{
    analysis::Scope,
    api::{Found, Gaps, Result},
    files::{File, Site, Source},
    history::{Difference, symbol_changes},
};

/// `types` are the names that rest on the changes.
pub(super) async fn narrow(
    scope: &Scope<'_>,
    differences: &[&Difference],
    types: &HashSet<&str>,
    mut files: Vec<Arc<File>>,
) -> Result<Found<Vec<Arc<File>>>> {
    let mut gaps = Gaps::new();
    let mut methods = HashSet::new();
    for difference in differences {
        // What cannot be read is a gap of the search.
        let (Some(old), Some(new)) = difference.sources(scope.files).await.unwrap_or_default()
        else {
            return Ok(gaps.with(files));
        };
        let Some(own) = changed_methods(&old, &new) else { return Ok(gaps.with(files)) };
        methods.extend(own);
    }

    let reading = scope.files.select_sources(files.clone().into(), |file, _| file.text().map(Some));
    let sources = reading.await?.take(&mut gaps);
    let can_notice = |source: &Source| {
        let mut bases = source.symbols().flat_map(|(_, symbol)| &symbol.bases);
        source.file.language().surface.is_only_named.is_none()
            || !source.syntax.damaged.is_empty()
            || bases.any(|base| types.contains(source.text.slice(*base)))
            || methods.iter().any(|name| !spellings(source, name).is_empty())
    };

    let unaffected: HashSet<_> = sources
        .iter()
        .filter(|source| !can_notice(source))
        .map(|source| &source.file.name)
        .collect();
    let is_changed = |file: &File| differences.iter().any(|each| each.name == file.name);
    files.retain(|file| is_changed(file) || !unaffected.contains(&file.name));
    Ok(gaps.with(files))
}

/// `None` if other files could tell anything else.
fn changed_methods(old: &Source, new: &Source) -> Option<Vec<String>> {
    let is_only_named = new.file.language().surface.is_only_named?;
    let can_be_told_by_name = |method: &Site| {
        let class = method.parent().and_then(|class| Some(class.symbol()?.signature));
        let is_a_method = method.is_function()
            && !method.symbol().is_some_and(|own| new.file.language().is_constructor(own));
        is_a_method
            && class.is_some_and(|header| {
                is_only_named(method.name(), method.source.text.slice(header))
            })
    };
    // A tool may derive others from a method, as Lombok does a builder.
    let derive = new.file.language().accessor_names?;
    if [old, new].iter().any(|source| !derive("any", source.text.as_str()).is_empty()) {
        return None;
    }

    // An import that goes can give a name in any header another meaning.
    if !old.imports().all(|import| new.imports().any(|same| same == import))
        || shadows_a_name(old, new)
    {
        return None;
    }

    let mut names = Vec::new();
    for change in symbol_changes(Some(old), Some(new)).iter().filter(|change| change.is_visible) {
        let before = change.old.map(|index| old.symbol_site(index));
        let after = change.new.map(|index| new.symbol_site(index));
        for method in before.iter().chain(&after) {
            can_be_told_by_name(method).then(|| names.push(method.name().to_owned()))?;
        }
    }
    Some(names)
}

/// Whether a new import brings in a name that the file had a use for already.
fn shadows_a_name(old: &Source, new: &Source) -> bool {
    let added = new.imports().filter(|import| old.imports().all(|same| same != *import));
    let mut last_words =
        added.map(|import| import.trim_end_matches(';').rsplit('.').next().unwrap_or_default());
    last_words.any(|word| word == "*" || old.mentions(word.trim()))
}
