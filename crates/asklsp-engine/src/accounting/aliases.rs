//! Follows a symbol under the other names that imports give it.

use std::{collections::HashSet, sync::Arc};

use asklsp_text::words;

use super::ledger::{Ledger, Verdict};
use crate::{
    context::Context,
    fault::Outcome,
    files::module_name,
    source::{Key, Site},
};

const MAX_ALIASES: usize = 500;

impl Context {
    pub(super) async fn follow_aliases(&self, ledger: &mut Ledger) -> Outcome<()> {
        let (mut followed, mut searched) = (HashSet::<Key>::new(), HashSet::<Key>::new());
        searched.extend(ledger.matches.iter().filter(|it| it.is_import()).map(Site::key));
        loop {
            let mut aliases: Vec<_> = ledger.references.values().filter_map(alias_at).collect();
            let exports: Vec<_> =
                ledger.references.values().filter(|it| is_default_export(it)).cloned().collect();
            aliases.retain(|alias| followed.insert(alias.key()));
            let mut fresh = Vec::new();
            for export in exports.iter().filter(|export| followed.insert(export.key())) {
                fresh.extend(self.default_imports_of(export).await?);
            }
            if followed.len() > MAX_ALIASES {
                ledger.doubts.push(format!("Only {MAX_ALIASES} of its aliases were followed."));
                return Ok(());
            }
            ledger.add(aliases.iter().cloned());
            aliases.sort_by(|a, b| a.name().cmp(b.name()));
            for namesakes in aliases.chunk_by(|a, b| a.name() == b.name()) {
                fresh.extend(self.uses_of_alias(namesakes).await?);
            }
            fresh.retain(|site| site.name() != ledger.site.name() && !site.is_prose());
            fresh.retain(|site| searched.insert(site.key()));
            if fresh.is_empty() {
                return Ok(());
            }
            // Leftovers of the name itself have had their turn.
            let earlier = std::mem::replace(&mut ledger.matches, fresh);
            let outcome = self.check_leftovers(ledger).await;
            let mut fresh = std::mem::replace(&mut ledger.matches, earlier);
            fresh.retain(|site| ledger.verdicts.get(&site.key()) != Some(&Verdict::OtherSymbol));
            ledger.matches.extend(fresh);
            outcome?;
        }
    }

    /// The matches of an alias where it is made, and in the files that could import it from there.
    async fn uses_of_alias(&self, aliases: &[Site]) -> Outcome<Vec<Site>> {
        let sites = self.matches_of(aliases[0].name(), &aliases[0]).await?.sites;
        let files: HashSet<_> = aliases.iter().map(|alias| &*alias.file().name).collect();
        let modules: HashSet<_> = files.iter().map(|file| module_name(file)).collect();
        let could_see = |sites: &&[Site]| {
            let source = &sites[0].source;
            let names_module =
                |module: &&str| words::occurrences(source.text.as_str(), module).next().is_some();
            let renames_another = source
                .syntax
                .aliases
                .iter()
                .any(|it| source.text.slice(it.local) == sites[0].name());
            files.contains(&*source.file.name)
                || !renames_another
                    && (sites
                        .iter()
                        .any(|site| site.is_import() || site.text_before().ends_with("::"))
                        || source.has_wildcard_import()
                        || sites.iter().any(Site::is_member) && modules.iter().any(names_module))
        };
        let by_file = sites.chunk_by(|a, b| Arc::ptr_eq(a.file(), b.file()));
        Ok(by_file.filter(could_see).flatten().cloned().collect())
    }

    /// The names that files give to whatever a module of that name exports by default.
    async fn default_imports_of(&self, export: &Site) -> Outcome<Vec<Site>> {
        let mentions = self.matches_of(module_name(&export.file().name), export).await?.sites;
        let imports = mentions.iter().filter_map(|mention| {
            let (source, at) = (&mention.source, mention.span.start);
            let statement = source.syntax.imports.iter().find(|import| import.contains(at))?;
            let name = source.syntax.default_imports.iter().find(|it| statement.covers(**it))?;
            Some(source.site(*name))
        });
        Ok(imports.collect())
    }
}

/// The new name that an import gives to the reference.
fn alias_at(reference: &Site) -> Option<Site> {
    let (source, span) = (&reference.source, reference.span);
    let renamed = source.syntax.aliases.iter().find(|it| it.original == span || it.local == span);
    let local = renamed.map(|alias| alias.local).or(source
        .syntax
        .default_imports
        .contains(&span)
        .then_some(span))?;
    Some(source.site(local)).filter(|_| !source.file.external)
}

fn is_default_export(reference: &Site) -> bool {
    reference.source.syntax.default_export == Some(reference.span) && !reference.file().external
}
