//! Follows a symbol under the other names that imports give it.

use std::collections::HashSet;

use super::{default_exports, leftovers, matches::matches_of, table::MatchTable};
use crate::{
    analysis::{Scope, imports::ImportGraph},
    api::{Gap, GapKind, Gaps, Result},
    files::{Site, SiteKey, by_file},
};

const MAX_ALIASES: usize = 500;

/// In `exports.a = a`, both matches are references, and the uses of the first are among the rest.
pub(super) fn add_those_of_the_same_name(table: &mut MatchTable) {
    let aliases = table.references().filter_map(alias_at);
    let aliases: Vec<_> = aliases
        .filter(|alias| alias.name() == table.symbol.name() && !table.is_reference(alias))
        .collect();
    table.add_unlisted(aliases);
}

/// Each round finds the uses of the aliases that the one before it found.
pub(super) async fn follow(
    scope: &Scope<'_>,
    table: &mut MatchTable,
    gaps: &mut Gaps,
) -> Result<()> {
    let mut followed = HashSet::<SiteKey>::new();
    let mut checked: HashSet<_> =
        table.matches.iter().filter(|site| site.is_import()).map(Site::key).collect();

    loop {
        let own_references = || table.references().filter(|site| !site.file().external);
        let mut aliases: Vec<_> = own_references().filter_map(alias_at).collect();
        let mut exports: Vec<_> =
            own_references().filter(|site| is_default_export(site)).cloned().collect();
        aliases.retain(|alias| followed.insert(alias.key()));
        exports.retain(|export| followed.insert(export.key()));

        if followed.len() > MAX_ALIASES {
            let gap = Gap::new(
                GapKind::Limit,
                format!("Only {MAX_ALIASES} of its aliases were followed."),
            );
            let files = aliases.iter().chain(&exports).map(|site| &site.file().name);
            gaps.add(gap.paths(files).remedy("Ask about an alias by its position."));
            return Ok(());
        }

        let mut found = Vec::new();
        for export in &exports {
            let graph = ImportGraph::of(scope, export.file()).await?.take(gaps);
            found.extend(default_exports::imports_of(scope, &graph, export, table, gaps).await?);
        }
        table.add(aliases.iter().cloned());
        aliases.sort_by(|a, b| a.name().cmp(b.name()));
        for namesakes in aliases.chunk_by(|a, b| a.name() == b.name()) {
            found.extend(uses_of_alias(scope, namesakes, table, gaps).await?);
        }

        // The matches of the symbol's own name have had their turn.
        found.retain(|site| site.name() != table.symbol.name() && !site.is_prose());
        found.retain(|site| checked.insert(site.key()));
        if found.is_empty() {
            return Ok(());
        }

        leftovers::check_further(scope, &found, table, gaps).await?;
    }
}

/// The matches of an alias where it is made, and in the files that could import it from there.
async fn uses_of_alias(
    scope: &Scope<'_>,
    aliases: &[Site],
    table: &mut MatchTable,
    gaps: &mut Gaps,
) -> Result<Vec<Site>> {
    let mut matches = matches_of(scope, aliases[0].name(), &aliases[0]).await?.take(gaps);
    let modules: HashSet<_> = aliases.iter().map(|alias| alias.file().module_name()).collect();

    matches.foreign.retain(|site| modules.iter().any(|module| site.source.mentions(module)));
    table.add_unresolved(matches.foreign);

    let files: HashSet<_> = aliases.iter().map(|alias| &alias.file().name).collect();
    let in_reach = by_file(&matches.own).filter(|in_file| {
        files.contains(&in_file[0].file().name) || could_import(in_file, &modules)
    });
    Ok(in_reach.flatten().cloned().collect())
}

/// Whether the matches in one file could be of a name from one of these modules.
fn could_import(in_file: &[Site], modules: &HashSet<&str>) -> bool {
    let source = &in_file[0].source;
    let mut own_aliases = source.syntax.aliases.iter();
    if own_aliases.any(|alias| source.text.slice(alias.local) == in_file[0].name()) {
        return false;
    }

    in_file.iter().any(|site| site.is_import() || site.text_before().ends_with("::"))
        || source.has_wildcard_import()
        || in_file.iter().any(Site::is_member)
            && modules.iter().any(|module| source.mentions(module))
}

/// The new name that an import gives to the reference.
fn alias_at(reference: &Site) -> Option<Site> {
    let Site { source, span } = reference;
    let mut aliases = source.syntax.aliases.iter();
    match aliases.find(|alias| alias.original == *span || alias.local == *span) {
        Some(alias) => Some(source.site(alias.local)),
        None => source.syntax.default_imports.contains(span).then(|| reference.clone()),
    }
}

fn is_default_export(reference: &Site) -> bool {
    reference.source.syntax.default_export == Some(reference.span)
}
