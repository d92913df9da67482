//! Tries a rename's patch: no problem may be new, and no name may change its meaning.

use std::{
    collections::{BTreeMap, HashSet},
    sync::Arc,
};

use asklsp_text::{Span, words};

use super::Rename;
use crate::{
    analysis::{
        Scope,
        edits::Edits,
        imports::ImportGraph,
        places,
        proof::{PatchedProblems, Trial, breaks, new_problems},
        unspelled::has_a_library_name,
        uses::Uses,
    },
    api::{Found, Gap, GapKind, Gaps, Item, Result, if_supported},
    files::{File, Site, SiteKey},
    history::History,
    language::Conformance,
    servers::{Request, pipeline},
};

#[derive(Default)]
pub(super) struct Flaws {
    pub problems: Vec<Item>,
    /// Uses that would mean something else.
    hidden: Vec<Item>,
    /// Other names that would mean the symbol.
    captured: Vec<Item>,
}

/// A name, in the present text and in the patched one.
struct Place {
    old: Site,
    new: Site,
}

impl Flaws {
    pub fn is_empty(&self) -> bool {
        self.problems.is_empty() && self.hidden.is_empty() && self.captured.is_empty()
    }

    pub fn report(self, rename: &Rename<'_>, gaps: &mut Gaps) {
        let (old, new) = (rename.old_name(), rename.new_name);
        let gap = |message| Gap::new(GapKind::Breaks, message).remedy("Choose another name.");

        let captures = format!("With the patch, another `{new}` would mean this symbol.");
        gaps.add_unresolved(gap(captures), self.captured);
        let hides = format!("With the patch, a use of `{old}` would no longer mean this symbol.");
        gaps.add_unresolved(gap(hides), self.hidden);
        breaks(gaps, self.problems);
    }
}

#[tracing::instrument(name = "prove the rename", level = "debug", skip_all)]
pub(super) async fn flaws_of(
    scope: &Scope<'_>,
    history: &dyn History,
    rename: &Rename<'_>,
    uses: &Uses,
    edits: &Edits,
) -> Result<Found<Flaws>> {
    let mut gaps = Gaps::new();
    let mut rivals = rivals_of(scope, rename, uses).await?.take(&mut gaps);
    let files = files_at_risk(scope, rename, uses, edits, &rivals).await?.take(&mut gaps);
    let names: HashSet<_> = files.iter().map(|file| &file.name).collect();
    rivals.retain(|site| names.contains(&site.file().name));

    let trial = Trial::of(scope, history, edits).await?;
    let patched = trial.scope(scope);
    let problems = PatchedProblems::of(scope, &trial, edits, &files).await?;
    let problems =
        problems.excuse(scope.notes, |gap| is_of_bystanders(gap, edits, &rivals)).take(&mut gaps);

    // A compiler has then seen to every name, and only a rival could take one unnoticed.
    let mut strays = Vec::new();
    let mut flaws = Flaws::default();
    if !trial.is_on_disk() || !rivals.is_empty() {
        let renamed = renamed_places(&patched, rename, edits).await?;
        let rivals = places_after(&patched, edits, rivals).await?;
        let meanings = Meanings::of(&patched, rename, edits, &renamed).await?.take(&mut gaps);

        let captured = meanings.keep(&patched, rivals, true).await?.take(&mut gaps);
        flaws.captured = captured.iter().map(Site::reference_item).collect();
        strays = meanings.keep(&patched, renamed, false).await?.take(&mut gaps);
    }
    trial.end().take(&mut gaps);

    flaws.hidden = that_the_server_knew(scope, strays, edits).await?.take(&mut gaps);
    flaws.problems = problems.that_are_new(scope).await?.take(&mut gaps);
    note_style_warnings(scope, rename, &mut flaws.problems);
    if !flaws.problems.is_empty() && edits.moves.is_empty() {
        flaws.problems = seen_again(scope, history, edits, flaws.problems).await?.take(&mut gaps);
    }
    if rename.symbol.is_optional() && !uses.namesakes.is_empty() {
        let lost = lost_values(scope, history, rename, edits, &files).await?.take(&mut gaps);
        flaws.problems.extend(lost);
    }
    Ok(gaps.with(flaws))
}

/// No compiler complains when a value stops setting an optional member. It does if the type
/// forbids the old name, so the patch is tried with that too.
async fn lost_values(
    scope: &Scope<'_>,
    history: &dyn History,
    rename: &Rename<'_>,
    edits: &Edits,
    files: &[Arc<File>],
) -> Result<Found<Vec<Item>>> {
    let mut gaps = Gaps::new();
    let symbol = &rename.symbol;
    let Some(absence) = &symbol.file().language().absence else { return Ok(gaps.with(Vec::new())) };

    let mut edits = edits.clone();
    let start = symbol.symbol().map_or(symbol.span.start, |own| own.span.start);
    let forbidding = (absence.declaration)(rename.old_name());
    gaps.extend(edits.replace(&symbol.source, Span { start, end: start }, forbidding));

    let mut problems = new_problems(scope, history, &edits, files).await?.take(&mut gaps);
    problems.retain(|problem| problem.message.as_deref().is_some_and(absence.is_violated));
    for problem in &mut problems {
        let cause =
            format!("A value here has `{}`, and would no longer set it. ", rename.old_name());
        problem.message.get_or_insert_default().insert_str(0, &cause);
    }
    Ok(gaps.with(problems))
}

/// What TypeScript says of a file that is in no project depends on which others are open, and so
/// can differ between two checks that a patch has no part in.
async fn seen_again(
    scope: &Scope<'_>,
    history: &dyn History,
    edits: &Edits,
    mut problems: Vec<Item>,
) -> Result<Found<Vec<Item>>> {
    let mut gaps = Gaps::new();
    let mut files: Vec<_> =
        problems.iter().filter_map(|each| scope.files.named(&each.path)).collect();
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files.dedup_by(|a, b| a.name == b.name);

    let again = new_problems(scope, history, edits, &files).await?.take(&mut gaps);
    problems.retain(|problem| again.iter().any(|other| other.place() == problem.place()));
    Ok(gaps.with(problems))
}

/// A file that is in no build here has no verdict. That is no loss if it has neither name.
fn is_of_bystanders(gap: &Gap, edits: &Edits, rivals: &[Site]) -> bool {
    let is_bystander = |path: &String| {
        !edits.files.contains_key(path.as_str())
            && rivals.iter().all(|site| site.file().name.as_str() != path)
    };
    matches!(gap.kind, GapKind::Unchecked | GapKind::ServerError)
        && !gap.paths.is_empty()
        && gap.paths.iter().all(is_bystander)
}

/// The places in code that have the new name already, and do not mean the symbol.
async fn rivals_of(
    scope: &Scope<'_>,
    rename: &Rename<'_>,
    uses: &Uses,
) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let family = rename.symbol.file().family(scope.config);
    let search =
        scope.files.search_code(rename.new_name, |file| file.family(scope.config) == family);

    let mut rivals = scope.files.sites(search.await?.take(&mut gaps)).await;
    let aliases: HashSet<_> = uses.references.iter().map(Site::key).collect();
    rivals.retain(|site| !site.is_prose() && !aliases.contains(&site.key()));
    Ok(gaps.with(rivals))
}

/// The files that the patch could break: those that it changes, and those of their dependents
/// that spell the new name, or that can rely on a type's shape without spelling any.
async fn files_at_risk(
    scope: &Scope<'_>,
    rename: &Rename<'_>,
    uses: &Uses,
    edits: &Edits,
    rivals: &[Site],
) -> Result<Found<Vec<Arc<File>>>> {
    let mut gaps = Gaps::new();
    let symbol = &rename.symbol;
    let changed = edits.changed_files();

    // A macro can make a use that spells no name at all.
    let mut files = changed.clone();
    files.extend(uses.references.iter().map(|site| site.file().clone()));

    let is_local = !symbol.is_declaration() && !symbol.is_type_member() || symbol.is_local();
    let is_confined = is_local && changed.len() == 1;
    let has_rival_elsewhere =
        rivals.iter().any(|site| !edits.files.contains_key(&site.file().name));
    let is_part_of_a_shape = match symbol.file().language().conformance {
        Conformance::OfAny => true,
        Conformance::KnownToServer => symbol.is_type_member(),
        Conformance::OfNone | Conformance::OfMarked(_) => has_a_library_name(symbol),
    };

    if !is_confined && (has_rival_elsewhere || is_part_of_a_shape) {
        let graph = ImportGraph::of(scope, symbol.file()).await?.take(&mut gaps);
        let dependents = graph.dependents(&changed);
        let names: HashSet<_> = dependents.iter().map(|file| &file.name).collect();

        let with_rivals = rivals.iter().map(|site| site.file());
        files.extend(
            with_rivals.filter(|file| !graph.is_known() || names.contains(&file.name)).cloned(),
        );
        let has_namesake = uses.namesakes.iter().any(|site| site.is_type_member() || site.is_key());
        if is_part_of_a_shape && symbol.is_type_member() && has_namesake
            || has_a_library_name(symbol)
        {
            files.extend_from_slice(&dependents);
        } else if is_part_of_a_shape && symbol.is_type_member() {
            files.extend(graph.importers(symbol.file()));
        } else {
            let importers = graph.importers(symbol.file());
            files.extend(with_wildcard_imports(scope, importers).await?.take(&mut gaps));
        }
    }

    let family = symbol.file().family(scope.config);
    let distinct: BTreeMap<_, _> =
        files.into_iter().map(|file| (file.name.clone(), file)).collect();
    let files = distinct.into_values().filter(|file| file.family(scope.config) == family);
    Ok(gaps.with(files.collect()))
}

/// Such a file can pass a whole module on, with all of its names.
async fn with_wildcard_imports(
    scope: &Scope<'_>,
    files: Vec<Arc<File>>,
) -> Result<Found<Vec<Arc<File>>>> {
    let sources = scope.files.select_sources(files.into(), |file, _| file.text().map(Some)).await?;
    Ok(sources.map(|sources| {
        let wanted = sources.into_iter().filter(|source| source.has_wildcard_import());
        wanted.map(|source| source.file).collect()
    }))
}

/// Each place in code where the patch writes the new name.
async fn renamed_places(
    patched: &Scope<'_>,
    rename: &Rename<'_>,
    edits: &Edits,
) -> Result<Vec<Place>> {
    let mut places = Vec::new();
    for (name, in_file) in &edits.files {
        let Some(file) = patched.files.named(edits.new_name(name).as_str()) else { continue };
        let source = patched.files.source(&file).await?;

        for (replacement, span) in in_file.placed() {
            let old_text = in_file.source.text.slice(replacement.span);
            let olds = words::occurrences(old_text, rename.old_name()).chain([Span::default()]);
            let news = words::occurrences(&replacement.text, rename.new_name);
            places.extend(news.zip(olds).map(|(new, old)| Place {
                old: in_file.source.name_at(replacement.span.start + old.start),
                new: source.site(new.shifted(span.start)),
            }));
        }
    }
    Ok(places)
}

async fn places_after(patched: &Scope<'_>, edits: &Edits, sites: Vec<Site>) -> Result<Vec<Place>> {
    let mut places = Vec::new();
    for old in sites {
        let key = edits.new_place(&old.key());
        let Some(file) = patched.files.named(key.file.as_str()) else { continue };
        let new = patched.files.source(&file).await?.name_at(key.offset);
        places.push(Place { old, new });
    }
    Ok(places)
}

/// Which places mean the symbol in the patched text.
struct Meanings {
    renamed: HashSet<SiteKey>,
    /// The references that the server lists there.
    listed: HashSet<SiteKey>,
}

impl Meanings {
    async fn of(
        patched: &Scope<'_>,
        rename: &Rename<'_>,
        edits: &Edits,
        renamed: &[Place],
    ) -> Result<Found<Meanings>> {
        let mut gaps = Gaps::new();
        let mut listed = HashSet::new();

        let symbol = edits.new_place(&rename.symbol.key());
        if let Some(Place { new, .. }) = renamed.iter().find(|place| place.new.key() == symbol)
            && !rename.is_alias
        {
            let server = patched.servers.server_for(new.file()).await?;
            let reply = places::request(patched, &*server, Request::References, new).await;
            let found = if_supported(reply)?.map(|found| found.take(&mut gaps)).unwrap_or_default();
            listed.extend(found.sites.iter().map(Site::key));
        }

        let renamed = renamed.iter().map(|place| place.new.key()).collect();
        Ok(gaps.with(Meanings { renamed, listed }))
    }

    /// Keeps the places in code that mean the symbol, or else those that do not.
    async fn keep(
        &self,
        patched: &Scope<'_>,
        mut places: Vec<Place>,
        means_it: bool,
    ) -> Result<Found<Vec<Site>>> {
        let mut gaps = Gaps::new();
        places.retain(|Place { new, .. }| {
            !new.is_prose() && !new.file().external && new.file().is_source(patched.config)
        });
        let (listed, unlisted): (Vec<_>, Vec<_>) =
            places.into_iter().partition(|place| self.listed.contains(&place.new.key()));

        let mut kept = if means_it { listed } else { Vec::new() };
        let replies =
            pipeline(unlisted.iter().map(|place| destinations(patched, &place.new))).await;
        for (place, reply) in unlisted.into_iter().zip(replies) {
            let Some(found) = gaps.recover_found(reply)? else { continue };
            if found.iter().any(|key| self.renamed.contains(key)) == means_it {
                kept.push(place);
            }
        }
        Ok(gaps.with(kept.into_iter().map(|place| place.old).collect()))
    }
}

async fn destinations(scope: &Scope<'_>, site: &Site) -> Result<Found<Vec<SiteKey>>> {
    let server = scope.servers.server_for(site.file()).await?;
    let found = places::request(scope, &*server, Request::Definition, site).await?;
    Ok(found.map(|places| places.sites.iter().map(Site::key).collect()))
}

/// A place that does not lead to the symbol without the patch either, such as one in inactive
/// code, has lost nothing by it.
async fn that_the_server_knew(
    scope: &Scope<'_>,
    sites: Vec<Site>,
    edits: &Edits,
) -> Result<Found<Vec<Item>>> {
    let mut gaps = Gaps::new();
    let is_renamed = |key: &SiteKey| {
        let name = Span { start: key.offset, end: key.offset + 1 };
        scope.files.named(key.file.as_str()).is_some_and(|file| edits.touches(&file, name))
    };

    let mut known = Vec::new();
    let replies = pipeline(sites.iter().map(|site| destinations(scope, site))).await;
    for (site, reply) in sites.iter().zip(replies) {
        if gaps.recover_found(reply)?.is_some_and(|found| found.iter().any(is_renamed)) {
            known.push(site.reference_item());
        }
    }
    Ok(gaps.with(known))
}

/// A warning that is right at a declaration of the new name is about how that is spelled.
fn note_style_warnings(scope: &Scope<'_>, rename: &Rename<'_>, problems: &mut Vec<Item>) {
    let declaration = rename.symbol.reference_item();
    let is_about_style =
        |problem: &mut Item| !problem.is_error() && problem.place() == declaration.place();
    let warnings = problems.extract_if(.., is_about_style);
    scope.notes.add_all(warnings.filter_map(|warning| warning.message));
}
