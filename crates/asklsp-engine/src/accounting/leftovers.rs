//! Asks where each leftover match is defined.

use std::{
    collections::{BTreeMap, HashSet},
    path::{Path, PathBuf},
    sync::Arc,
};

use asklsp_client::{Location, Method};
use asklsp_text::words;

use super::{
    ledger::{Ledger, Verdict},
    scope, stubs,
};
use crate::{
    check::installed_copy,
    config::Knows,
    context::{Context, snap},
    fault::{Fault, Outcome},
    files::{File, module_name},
    limits::{MAX_FRUITLESS_CHECKS, MAX_FRUITLESS_FILES},
    pipeline,
    source::{Key, Site},
};

/// How many servers one query may start to check other roots of the repository.
const MAX_ROOTS: usize = 6;

/// Where a definition led.
enum Lead {
    /// To a place that could be the symbol, or an import of it.
    To(Key),
    /// To a file outside the workspace, or to none.
    Elsewhere(Option<Arc<str>>),
    /// To build output, which may well have been made from the symbol.
    Generated,
}

impl Context {
    pub(super) async fn check_leftovers(&self, ledger: &mut Ledger) -> Outcome<()> {
        let leftovers = ledger.leftovers(self);
        if leftovers.is_empty() {
            return Ok(());
        }
        let mut leads = Vec::new();
        let (mut outcome, mut refusal) = (Ok(()), None);
        'roots: for files in self.by_root(leftovers, ledger).await.into_iter().take(MAX_ROOTS) {
            let mut queue = files.into_iter().flatten().peekable();
            while queue.peek().is_some() {
                let batch = next_batch(&mut queue);
                let answers = pipeline(
                    batch.iter().map(|site| self.leads_from(site, ledger.site.file())).collect(),
                )
                .await;
                for (site, answer) in batch.into_iter().zip(answers) {
                    match answer {
                        Ok(found) => leads.push((site, found)),
                        Err(Fault::Unsupported(why) | Fault::Refused(why)) => {
                            refusal.get_or_insert(why);
                            leads.push((site, Vec::new()));
                        }
                        Err(fault) => outcome = Err(fault),
                    }
                }
                let fruitful = confirm(ledger, &mut leads);
                match &outcome {
                    Err(Fault::Disturbed(_)) => break 'roots,
                    Ok(()) if fruitful => {}
                    _ => break,
                }
            }
        }
        self.judge(ledger, leads);
        ledger.doubts.extend(refusal);
        outcome
    }

    /// The leftovers of each root by file, with those most likely to be references first.
    async fn by_root(&self, leftovers: Vec<Site>, ledger: &Ledger) -> Vec<Vec<Vec<Site>>> {
        let declaration = &ledger.site;
        let owner = declaration.declared().and_then(|it| declaration.source.syntax.container(it));
        let clue = owner.as_deref().unwrap_or_else(|| module_name(&declaration.file().name));
        let own_root = self.root_of(declaration.file()).await;
        let mut roots = BTreeMap::<(bool, Option<PathBuf>), Vec<Vec<Site>>>::new();
        for sites in leftovers.chunk_by(|a, b| Arc::ptr_eq(a.file(), b.file())) {
            let root = self.root_of(sites[0].file()).await;
            roots.entry((root != own_root, root)).or_default().push(sites.into());
        }
        let lacks_clue = |sites: &Vec<Site>| {
            words::occurrences(sites[0].source.text.as_str(), clue).next().is_none()
        };
        roots.values_mut().for_each(|files| files.sort_by_cached_key(lacks_clue));
        roots.into_values().collect()
    }

    pub(super) async fn root_of(&self, file: &File) -> Option<PathBuf> {
        Some(self.first_plan(file).await.ok()?.root.clone())
    }

    async fn leads_from(&self, site: &Site, own: &File) -> Outcome<Vec<Lead>> {
        // A file with no server of its own is no reason to stop.
        self.first_plan(site.file())
            .await
            .map_err(|it| it.into_doubt().map_or_else(|it| it, Fault::Refused))?;
        let server = self.server(site.file()).await?;
        let mut locations = server.locations(Method::Definition, site).await?;
        if server.row.knows == Knows::OpenFiles && !locations.is_empty() {
            // In code that it skipped, clangd guesses a definition from the spelling, but
            // has no hover.
            let document = server.document(&site.source);
            if server.ask(server.client.hover(&document, site.span.start)).await?.is_empty() {
                return Ok(Vec::new());
            }
            locations.extend(server.locations(Method::Declaration, site).await?);
        }
        locations.into_iter().map(|location| self.lead(location, site.name(), own)).collect()
    }

    fn lead(
        &self,
        Location { resource, extent }: Location,
        name: &str,
        own: &File,
    ) -> Outcome<Lead> {
        let path = crate::bridge::path_of(&resource);
        let Some(file) = self.files.at(&path) else { return Ok(Lead::Elsewhere(None)) };
        let is_installed = |path: &Path| {
            path.iter().any(|folder| folder == "node_modules" || folder == "site-packages")
        };
        let is_own =
            || crate::git::work_tree_of(&file.path).is_none_or(|it| it == self.shared.checkout);
        if file.external
            && file.path.starts_with(&self.files.root)
            && !is_installed(&file.path)
            && is_own()
        {
            return Ok(Lead::Generated);
        }
        if file.external && file.name != own.name {
            return Ok(Lead::Elsewhere(Some(file.name.clone())));
        }
        match self.text(&file) {
            Ok(text) => {
                Ok(Lead::To((file.name.clone(), snap(&text, extent.span(&text), name).start)))
            }
            Err(Fault::Invalid(_)) => Ok(Lead::Elsewhere(None)),
            Err(fault) => Err(fault),
        }
    }
}

fn next_batch(queue: &mut std::iter::Peekable<impl Iterator<Item = Site>>) -> Vec<Site> {
    let (mut batch, mut files) = (Vec::new(), HashSet::new());
    while let Some(site) = queue.next_if(|site| {
        files.insert(site.file().name.clone());
        batch.len() < MAX_FRUITLESS_CHECKS && files.len() <= MAX_FRUITLESS_FILES
    }) {
        batch.push(site);
    }
    batch
}

/// Enters each site that leads to a reference, again and again, and says if any did.
fn confirm(ledger: &mut Ledger, leads: &mut Vec<(Site, Vec<Lead>)>) -> bool {
    let before = leads.len();
    loop {
        // `{ name }` also declares a property, which is another symbol.
        let is_ours = |lead: &Lead| matches!(lead, Lead::To(key) if ledger.references.get(key).is_some_and(|it| !it.is_shorthand()));
        let ours: Vec<_> = leads.extract_if(.., |(_, found)| found.iter().any(is_ours)).collect();
        if ours.is_empty() {
            return leads.len() < before;
        }
        ledger.confirm(ours.into_iter().map(|(site, _)| site));
    }
}

impl Context {
    /// A match is another symbol only if it led to a declaration that cannot be ours.
    fn judge(&self, ledger: &mut Ledger, leads: Vec<(Site, Vec<Lead>)>) {
        let own_name = ledger.site.qualified_name();
        let may_describe_ours = |site: &Site| {
            self.config.rows_for(site.file().file_name()).any(|row| stubs::is_stub(row, site))
                && site.declared().is_some()
                && site.qualified_name() == own_name
        };
        let dead_ends = ledger.matches.iter().filter(|it| it.is_import() || may_describe_ours(it));
        let dead_ends: HashSet<_> = dead_ends.map(Site::key).collect();
        let own = ledger.site.clone();
        let mut folders = own.file().name.rmatch_indices('/').map(|(at, _)| at + 1).chain([0]);
        let tail = folders.nth(1).map(|start| &own.file().name[start..]);
        let is_copy = |path: &str| {
            tail.is_some_and(|tail| Path::new(path).ends_with(tail)) && !own.file().external
        };
        let is_injected =
            self.config.rows_for(own.file().file_name()).any(|row| scope::is_injected(&own, row));
        let mut outside = leads.iter().flat_map(|(_, found)| found).filter_map(|lead| match lead {
            Lead::Elsewhere(path) => path.as_deref(),
            _ => None,
        });
        ledger.doubts.extend(outside.find(|path| is_copy(path)).map(installed_copy));
        for (site, found) in leads {
            let may_be_injected = is_injected && !site.is_member() && site.declared().is_none();
            let is_dead_end = |lead: &Lead| match lead {
                Lead::To(key) => dead_ends.contains(key),
                Lead::Elsewhere(path) => path.as_deref().is_some_and(is_copy),
                Lead::Generated => true,
            };
            // A declaration in inactive code may be this symbol on another platform.
            let declares_another = site.declared().is_some() && site.qualified_name() != own_name;
            let is_other = declares_another || !may_be_injected && !found.iter().all(is_dead_end);
            let verdict = if is_other { Verdict::OtherSymbol } else { Verdict::Unresolved };
            ledger.verdicts.insert(site.key(), verdict);
        }
    }
}
