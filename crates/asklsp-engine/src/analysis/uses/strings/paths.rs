//! Dotted paths, such as `shop.hooks.Audit` or `shop.cli:main`, by which programs load code.

use asklsp_text::{Span, words};

use super::{Outcome, holders_at, in_holder, in_module};
use crate::{
    analysis::{Scope, imports::module_files, uses::table::MatchTable},
    api::{Found, Gaps, Result},
    files::{Site, Source},
};

/// The names before a match in its path, if the path is all of a string or of a setting's value.
pub(in crate::analysis::uses) fn before(text: &str, word: Span) -> Option<Vec<&str>> {
    let in_path = |letter| matches!(letter, '.' | ':') || words::is_word_char(letter);
    let outside = text[..word.start as usize].trim_end_matches(in_path);
    let path = text[outside.len()..word.start as usize].strip_suffix(['.', ':'])?;

    let names: Vec<_> = path.split(['.', ':']).collect();
    names.iter().all(|name| !name.is_empty()).then_some(names)
}

/// The same for a match in a string, in a language that has such paths.
pub(super) fn around(site: &Site) -> Option<Vec<&str>> {
    let content = super::literal_around(site)?.content;
    let is_a_path = site.file().language().strings.has_dotted_paths && !content.contains(' ');
    before(site.source.text.as_str(), site.span).filter(|_| is_a_path)
}

/// A settings file is in no language, so its paths are in that of the symbol.
pub(super) fn around_for<'a>(site: &'a Site, symbol: &Site) -> Option<Vec<&'a str>> {
    if site.is_prose() {
        return around(site);
    }
    let has_paths = symbol.file().language().strings.has_dotted_paths;
    before(site.source.text.as_str(), site.span).filter(|_| has_paths)
}

pub(super) async fn settle(
    scope: &Scope<'_>,
    site: &Site,
    names: &[&str],
    table: &MatchTable,
) -> Result<Found<Outcome>> {
    let mut gaps = Gaps::new();
    let symbol = &table.symbol;
    let files_of =
        |names: &[&str]| module_files(scope, symbol.file(), site.file(), &names.join("."));

    if symbol.file().language().names_files_after_types {
        let files = files_of(&[names, &[site.name()]].concat());
        let is_its_file = files.iter().any(|file| file.name == symbol.file().name);
        let outcome =
            if is_its_file && symbol.is_top_level() { Outcome::Use } else { Outcome::Mention };
        return Ok(gaps.with(outcome));
    }

    // The longest start that is a module, and then the names inside that.
    for length in (1..=names.len()).rev() {
        let Some(file) = files_of(&names[..length]).into_iter().next() else { continue };
        let module = scope.files.source(&file).await?;
        let outcome = in_path(scope, &module, &names[length..], table).await?.take(&mut gaps);
        return Ok(gaps.with(outcome));
    }
    Ok(gaps.with(by_label(names, symbol)))
}

async fn in_path(
    scope: &Scope<'_>,
    module: &Source,
    names: &[&str],
    table: &MatchTable,
) -> Result<Found<Outcome>> {
    let mut gaps = Gaps::new();
    let symbol = &table.symbol;
    let Some(holder) = names.last() else {
        let may_pass_it_on = module.has_wildcard_import() && symbol.is_top_level();
        let unbound = if may_pass_it_on { Outcome::Unknown } else { Outcome::Mention };
        let outcome = in_module(module, table).filter(|_| symbol.is_top_level());
        return Ok(gaps.with(outcome.unwrap_or(unbound)));
    };

    let mut spellings = words::occurrences(module.text.as_str(), holder);
    let in_code = spellings.find(|span| !module.syntax.is_prose(span.start));
    let mut outcomes = Vec::new();
    if let Some(span) = in_code {
        for holder in holders_at(scope, &module.site(span)).await?.take(&mut gaps) {
            outcomes.extend(in_holder(scope, &holder, table).await?.take(&mut gaps));
        }
    }

    let is_its_holder = symbol.holder_name().unwrap_or(symbol.file().module_name()) == *holder;
    let untold = if is_its_holder { Outcome::Unknown } else { Outcome::Mention };
    let is_use = outcomes.contains(&Outcome::Use);
    Ok(gaps.with(if is_use { Outcome::Use } else { outcomes.pop().unwrap_or(untold) }))
}

/// Frameworks name a class by a label, such as `shop.Cart`, that is one of the folders above it.
fn by_label(names: &[&str], symbol: &Site) -> Outcome {
    let is_above = |name: &&str| symbol.file().name.iter().any(|folder| folder == *name);
    if symbol.is_top_level() && names.iter().all(is_above) {
        Outcome::Unknown
    } else {
        Outcome::Mention
    }
}
