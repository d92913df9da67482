//! What a dependency's module offers: the names that its server would complete an import with.

use asklsp_text::words;

use super::{
    Scope,
    dependencies::{Declared, Probe},
    places,
    symbols::is_listed,
};
use crate::{
    api::{Found, Gap, GapKind, Gaps, Item, Result},
    files::{Site, Source},
    language::packages::{Exports, Lookup},
    servers::{Request, pipeline},
};

/// Each costs a request, and some servers list no more.
const MAX_EXPORTS: usize = 1000;

/// Each is at its declaration, under the name that it is imported by.
pub(crate) async fn exports_of(
    scope: &Scope<'_>,
    module: &str,
    declared: &Declared,
) -> Result<Found<Vec<Item>>> {
    let mut gaps = Gaps::new();
    let sources: Vec<_> = declared.sites.iter().map(|site| &site.source).collect();
    let Some(rules) = &declared.host.language().exports else {
        return Ok(gaps.with(sources.into_iter().flat_map(own_exports).collect()));
    };

    let names = offered_names(scope, module, declared, rules).await?.take(&mut gaps);
    let wanted = names.iter().map(String::as_str).chain(rules.unoffered.iter().copied());
    let code = wanted.enumerate().map(|(number, name)| (rules.import)(module, name, number));
    let lookup = Lookup::of_code(code.collect(), rules.extension);

    let Probe { server, marks, .. } = &Probe::show(scope, &declared.host, &lookup).await?;
    let requests =
        marks.iter().map(|mark| places::request(scope, &**server, Request::Definition, mark));

    let mut exports = Vec::new();
    let mut unplaced = Vec::new();
    for (mark, reply) in marks.iter().zip(pipeline(requests).await) {
        let Some(mut found) = gaps.recover_found(reply)? else { continue };
        found.sites.retain(|site| !site.is_in_file_of(mark));
        found.sites.sort_by_key(|site| !site.is_declaration());

        // For a name that it did not offer, a server may give the module itself.
        let name = mark.name();
        found.sites.retain(|site| site.is_declaration() || !rules.unoffered.contains(&name));
        match found.sites.first() {
            Some(site) if sources.iter().any(|source| only_uses(source, name, site)) => {}
            Some(site) => exports.push(Item { name: Some(name.into()), ..site.declaration_item() }),
            None if rules.unoffered.contains(&name) => {}
            None => unplaced.push(name),
        }
    }

    if !unplaced.is_empty() {
        scope.notes.add(format!("It also has, with no source: {}.", unplaced.join(", ")));
    }
    exports.sort_by(|a, b| a.place().cmp(&b.place()));
    Ok(gaps.with(exports))
}

async fn offered_names(
    scope: &Scope<'_>,
    module: &str,
    declared: &Declared,
    rules: &Exports,
) -> Result<Found<Vec<String>>> {
    let mut gaps = Gaps::new();
    let lookup = Lookup::of_code((rules.unfinished_import)(module), rules.extension);
    let probe = Probe::show(scope, &declared.host, &lookup).await?;
    let mut names = probe.server.completions(&probe.marks[0]).await?.take(&mut gaps);

    if names.len() >= MAX_EXPORTS {
        let gap = Gap::new(GapKind::Limit, format!("Only {MAX_EXPORTS} names are listed."));
        gaps.add(gap.remedy("Outline one of its modules."));
    }
    names.retain(|name| !name.starts_with('_') && declared.host.language().is_identifier(name));
    names.sort();
    names.dedup();
    names.truncate(MAX_EXPORTS);
    Ok(gaps.with(names))
}

/// Whether a module has a name only since it imports that from another package, for its own use.
fn only_uses(module: &Source, name: &str, declaration: &Site) -> bool {
    let Some(marker) = module.file.language().package_marker else { return false };
    let stem = marker.split('.').next().unwrap_or(marker);
    let folder = module.file.path.parent().filter(|_| module.file.file_name().starts_with(stem));
    let is_own = folder.is_some_and(|folder| declaration.file().path.starts_with(folder));

    let sites: Vec<_> =
        words::occurrences(module.text.as_str(), name).map(|span| module.site(span)).collect();
    let is_passed_on =
        |site: &Site| site.ends_a_string() || site.text_after().starts_with(&format!("as {name}"));
    !is_own && sites.iter().any(Site::is_import) && !sites.iter().any(is_passed_on)
}

/// Where no name can be passed on, syntax tells them all.
fn own_exports(source: &Source) -> Vec<Item> {
    let by_capital = source.file.language().exports_by_capital;
    let exports = source.symbols().filter(|(_, symbol)| {
        let is_top_level = symbol.parent.is_none() && symbol.owner.is_none();
        let is_public = !by_capital || symbol.name.starts_with(char::is_uppercase);
        is_listed(symbol) && is_top_level && is_public && !symbol.is_test
    });
    exports.map(|(index, _)| source.symbol_item(index)).collect()
}
