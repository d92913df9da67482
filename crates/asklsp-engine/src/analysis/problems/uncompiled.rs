//! Notices when a change is in, or is used by, code that no run compiled: code for another
//! platform, or in a crate that rests on one that fails.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use asklsp_text::{Kind, Span};
use similar::DiffTag;

use super::{
    changed_symbols::changed_symbols,
    find_difference, matching,
    verdict::{CheckResult, has_stopping_error},
};
use crate::{
    analysis::{Scope, resolve::manifest_of},
    api::{Found, Gap, GapKind, Gaps, Result},
    files::{File, Site, Source, WorkspacePath},
    history::Difference,
    servers::{Checker, Job},
};

/// The start of each changed line, and each spelling of a changed name, in languages where a build
/// can leave code out.
pub(super) struct AtRisk<'a> {
    by_file: BTreeMap<WorkspacePath, Vec<Site>>,
    differences: &'a [&'a Difference],
}

impl<'a> AtRisk<'a> {
    pub async fn find(
        scope: &Scope<'_>,
        files: &[Arc<File>],
        differences: &'a [&'a Difference],
    ) -> Result<Found<AtRisk<'a>>> {
        let mut gaps = Gaps::new();
        let mut by_file = BTreeMap::<WorkspacePath, Vec<Site>>::new();
        for site in sites_at_risk(scope, files, differences).await?.take(&mut gaps) {
            by_file.entry(site.file().name.clone()).or_default().push(site);
        }
        Ok(gaps.with(AtRisk { by_file, differences }))
    }

    /// Whether the checker has passed over a file that has changed, or spells a changed name.
    pub fn is_unchecked(&self, job: &Job, verdict: &CheckResult) -> bool {
        let mut unchecked = job.files.iter().filter(|file| !verdict.checked.contains(&file.name));
        unchecked.any(|file| self.is_changed(file) || self.by_file.contains_key(&file.name))
    }

    /// `checker` is the one that has compiled the most of the job's files.
    pub async fn check(
        &self,
        job: &Job,
        checker: &dyn Checker,
        verdict: &CheckResult,
    ) -> Result<Found<()>> {
        let mut gaps = Gaps::new();
        let mut passed_over = Vec::new();
        let mut inactive = Vec::new();

        for file in &job.files {
            let Some(sites) = self.by_file.get(&file.name) else { continue };
            if verdict.checked.contains(&file.name) {
                let found = in_inactive_code(checker, sites.clone()).await;
                inactive.extend(gaps.recover(found)?.unwrap_or_default());
            } else if self.is_changed(file) {
                // It has a gap of its own.
            } else if verdict.outside_the_build.contains(&file.name) {
                if !has_stopping_error(job, file.name.as_str(), &verdict.problems) {
                    inactive.extend_from_slice(sites);
                }
            } else if checker.is_compiler() {
                passed_over.extend(sites);
            }
        }

        if !verdict.checked.is_empty() {
            gaps.add_unresolved(not_reached(), passed_over.into_iter().map(Site::reference_item));
        }
        gaps.add_unresolved(left_out(), inactive.iter().map(Site::reference_item));
        Ok(gaps.with(()))
    }

    pub fn is_changed(&self, file: &File) -> bool {
        find_difference(self.differences, file.name.as_str()).is_some()
    }
}

fn not_reached() -> Gap {
    let message = "A changed name is in files that the compiler did not reach.";
    Gap::new(GapKind::Unchecked, message)
        .remedy("Mend the errors and ask again. If there are none, read those lines.")
}

fn left_out() -> Gap {
    let message = "The change is in, or is named by, code that this build leaves out.";
    Gap::new(GapKind::Unchecked, message).remedy("Read those lines, or run a build that has them.")
}

async fn sites_at_risk(
    scope: &Scope<'_>,
    files: &[Arc<File>],
    differences: &[&Difference],
) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let mut sites = Vec::new();
    let own: HashSet<_> = files.iter().map(|file| &file.name).collect();
    let is_own = |file: &File| own.contains(&file.name);

    let mut by_name = BTreeMap::<String, Vec<Site>>::new();
    for difference in differences {
        let language = difference.file().language();
        if language.conditional_code.is_none() && language.file_conditions.is_none() {
            continue;
        }
        for symbol in gaps.recover(changed_symbols(scope, difference).await)?.unwrap_or_default() {
            by_name.entry(symbol.name().into()).or_default().push(symbol);
        }
        if is_own(difference.file())
            && let Some((old, Some(new))) = gaps.recover(difference.sources(scope.files).await)?
        {
            sites.extend(changed_lines(old.as_ref(), &new));
        }
    }

    for (name, symbols) in by_name {
        let may_use = |file: &File| {
            is_own(file) && symbols.iter().any(|symbol| can_name(scope, file, symbol))
        };
        let hits = scope.files.search_code(&name, may_use).await?.take(&mut gaps);
        sites.extend(scope.files.sites(hits).await);
    }
    sites.retain(|site| !site.is_prose());
    Ok(gaps.with(sites))
}

/// What is not marked as public stays in its crate, which is one of its package's folders.
fn can_name(scope: &Scope<'_>, file: &File, symbol: &Site) -> bool {
    let Some(marker) = symbol.file().language().public_marker else { return true };
    let takes_its_owners = symbol.parent().is_some_and(|owner| {
        owner.is_interface()
            || owner.declares(|kind| kind == Kind::Enum)
            || owner.bases().next().is_some()
    });
    let is_marked = symbol.symbol().is_none_or(|own| {
        own.kind == Kind::Macro || symbol.source.text.slice(own.signature).starts_with(marker)
    });
    if takes_its_owners || is_marked {
        return true;
    }

    let depth = manifest_of(scope, file).map_or(0, |manifest| manifest.name.iter().count());
    file.name.iter().take(depth).eq(symbol.file().name.iter().take(depth))
}

/// The first code of each line that is new. Where lines are gone, that of the line before.
fn changed_lines(old: Option<&Source>, new: &Source) -> Vec<Site> {
    let mut lines = Vec::new();
    match old {
        None => lines.extend(0..new.text.line_count() as usize),
        Some(old) => {
            for change in matching::diff(&old.text, &new.text) {
                let range = change.new_range();
                match change.tag() {
                    DiffTag::Equal => {}
                    DiffTag::Delete => lines.extend(range.start.checked_sub(1)),
                    DiffTag::Insert | DiffTag::Replace => lines.extend(range),
                }
            }
        }
    }

    let spans = lines.into_iter().map(|line| new.text.line_span(line as u32));
    spans.filter_map(|line| new.identifiers(line).next()).map(|word| new.site(word)).collect()
}

/// All the sites are in one file.
async fn in_inactive_code(checker: &dyn Checker, mut sites: Vec<Site>) -> Result<Vec<Site>> {
    let source = sites[0].source.clone();
    let Some(conditional_code) = source.file.language().conditional_code else {
        return Ok(Vec::new());
    };
    let is_among = |site: &Site, spans: &[Span]| spans.iter().any(|span| span.overlaps(site.span));

    // A server may have to parse the file again, so it is asked only where that can matter.
    let conditional = conditional_code(source.text.as_str(), &source.syntax);
    sites.retain(|site| is_among(site, &conditional));
    if sites.is_empty() {
        return Ok(sites);
    }

    let inactive = checker.inactive_code(&source).await?;
    sites.retain(|site| is_among(site, &inactive));
    sites.sort_by_key(|site| site.span);
    sites.dedup_by_key(|site| source.text.line_of(site.span.start));
    Ok(sites)
}
