//! Targets that are names.

use std::{collections::BTreeMap, slice};

use asklsp_text::Span;

use super::{
    Subject,
    by_place::sites_of,
    declarations::{declared_in, may_declare},
    packages::in_package,
};
use crate::{
    analysis::{
        Scope,
        definitions::definitions,
        inheritance::{self, Member},
        outlines::outlined,
        symbols::near_names,
    },
    api::{Error, Found, Gap, GapKind, Gaps, QualifiedName, Result},
    files::{Site, Source},
    servers::pipeline,
};

/// How many uses of a name that is declared nowhere are looked up, to see if they agree.
const MAX_SAMPLED_USES: usize = 24;
const MAX_OUTLINED_FILES: usize = 50;

/// A file of an unrelated language that went unread may hold a namesake, but the answer is whole
/// for the symbol that it names.
pub(super) async fn in_workspace(scope: &Scope<'_>, target: &str) -> Result<Found<Subject>> {
    refuse_a_bare_path(scope, target)?;
    let mut gaps = Gaps::new();
    let subject = search_workspace(scope, target).await?.take(&mut gaps);

    let family = subject.site.file().family(scope.config);
    let is_unrelated = |path: &String| {
        scope.files.named(path).is_some_and(|file| !file.can_use(family, scope.config))
    };
    let found = gaps.with(subject.clone());
    Ok(found.excuse(scope.notes, |gap| !gap.paths.is_empty() && gap.paths.iter().all(is_unrelated)))
}

/// A declaration, else an inherited member, else a name that is only used.
async fn search_workspace(scope: &Scope<'_>, target: &str) -> Result<Found<Subject>> {
    let wanted = QualifiedName::parse(target);
    let mut gaps = Gaps::new();

    let hits = scope.files.search_code(wanted.name, |_| true).await?.take(&mut gaps);
    let (declaring, using): (Vec<_>, Vec<_>) = hits.into_iter().partition(may_declare);
    let mut sources = scope.files.sources(declaring).await;

    let outlines = outline_all(scope, &sources, target).await?.take(&mut gaps);
    if let Some(subject) = declared_in(&outlines, &wanted, scope.config)? {
        return Ok(gaps.with(subject));
    }

    if let Some((package, qualifiers)) = wanted.qualifiers.split_first() {
        let inside = in_package(scope, &outlines, package)?.take(&mut gaps);
        let rest = QualifiedName { qualifiers: qualifiers.to_vec(), ..wanted.clone() };
        if let Some(subject) = declared_in(&inside, &rest, scope.config)? {
            return Ok(gaps.with(subject));
        }
    }

    if let Some(owner) = wanted.owner() {
        let mut hits = scope.files.search_code(owner.name, |_| true).await?.take(&mut gaps);
        hits.retain(may_declare);
        let owners = scope.files.sources(hits).await;
        if let Some(member) = inherited_in(scope, &owners, &wanted).await?.take(&mut gaps) {
            return Ok(gaps.with(member.into()));
        }
    }

    sources.extend(scope.files.sources(using).await);
    let uses: Vec<_> =
        sources.iter().filter_map(|source| uses_in(source, &wanted).into_iter().next()).collect();
    if uses.is_empty() {
        let near = near_names(scope, wanted.name).await?.take(&mut gaps);
        let near = near.map(|near| format!(" {near}")).unwrap_or_default();
        return Err(gaps.into_refusal(format!("no symbol is named `{target}`.{near}")));
    }
    let subject = one_symbol_among(scope, uses).await?.take(&mut gaps);
    Ok(gaps.with(subject))
}

pub(super) async fn in_file(
    scope: &Scope<'_>,
    source: Source,
    target: &str,
) -> Result<Found<Subject>> {
    let wanted = QualifiedName::parse(target);
    let mut gaps = Gaps::new();

    if let Some(subject) = declared_in(slice::from_ref(&source), &wanted, scope.config)? {
        return Ok(gaps.with(subject));
    }
    if let Some(member) =
        inherited_in(scope, slice::from_ref(&source), &wanted).await?.take(&mut gaps)
    {
        return Ok(gaps.with(member.into()));
    }

    let uses = uses_in(&source, &wanted);
    if uses.is_empty() {
        let file = &source.file.name;
        return Err(gaps.into_refusal(format!(
            "`{target}` is not in the code of {file}; `outline {file}` lists what is, and \
             `find {}` looks everywhere.",
            wanted.name
        )));
    }
    let subject = one_symbol_among(scope, uses).await?.take(&mut gaps);
    Ok(gaps.with(subject))
}

fn refuse_a_bare_path(scope: &Scope<'_>, target: &str) -> Result<()> {
    let has_folder =
        target.contains('/') && !QualifiedName::parse(target).name.starts_with("operator/");
    if !has_folder && scope.files.named(target).is_none() {
        return Ok(());
    }
    scope.boundary.locate(target)?;
    Err(Error::Invalid(format!(
        "{target} is a path; add the symbol, as in {target}:NAME or {target}:LINE:COLUMN"
    )))
}

/// A file with no grammar that cannot be outlined may declare the name too.
async fn outline_all(
    scope: &Scope<'_>,
    sources: &[Source],
    target: &str,
) -> Result<Found<Vec<Source>>> {
    let mut gaps = Gaps::new();
    let mut outlines = Vec::new();
    let mut without_grammar = 0;

    for source in sources {
        without_grammar += usize::from(source.file.grammar.is_none());
        let outline = if source.file.grammar.is_none() && without_grammar > MAX_OUTLINED_FILES {
            let message = format!("Only {MAX_OUTLINED_FILES} files with no grammar were searched.");
            Err(Gap::new(GapKind::Limit, message).into())
        } else {
            outlined(scope, source.clone()).await
        };

        match outline {
            Ok(outline) => outlines.push(outline.take(&mut gaps)),
            Err(error) => {
                let gap =
                    error.into_gap()?.context(format!("`{target}` may name another symbol too."));
                gaps.add(gap.path(&source.file.name).remedy("Give the target as path:name."));
            }
        }
    }
    Ok(gaps.with(outlines))
}

/// A member that a type in `sources` has without declaring it.
async fn inherited_in(
    scope: &Scope<'_>,
    sources: &[Source],
    wanted: &QualifiedName<'_>,
) -> Result<Found<Option<Site>>> {
    match wanted.owner().map(|owner| declared_in(sources, &owner, scope.config)) {
        Some(Ok(Some(owner))) => {
            let found = inheritance::member_of(scope, owner.site, wanted.name).await?;
            Ok(found.map(Member::into_site))
        }
        // Where the qualifier fits several symbols it may be a variable, which its uses show.
        _ => Ok(Gaps::new().with(None)),
    }
}

/// The first of these uses, if they all lead to the same declaration. There is at least one.
pub(super) async fn one_symbol_among(
    scope: &Scope<'_>,
    mut uses: Vec<Site>,
) -> Result<Found<Subject>> {
    let mut gaps = Gaps::new();
    if uses.len() == 1 {
        return Ok(gaps.with(uses.swap_remove(0).into()));
    }

    uses.sort_by_key(|site| !site.is_import());
    let sample: Vec<_> = uses.iter().step_by(uses.len().div_ceil(MAX_SAMPLED_USES)).collect();
    if sample.len() < uses.len() {
        // The answer names its symbol, and is whole for that one.
        scope.notes.add(format!(
            "`{}` was taken from {} of its {} uses; give a path to ask about another.",
            uses[0].name(),
            sample.len(),
            uses.len()
        ));
    }

    let replies = pipeline(sample.iter().map(|site| definitions(scope, site))).await;
    let mut by_meaning = BTreeMap::new();
    for (site, reply) in sample.into_iter().zip(replies) {
        let Some(found) = gaps.recover_found(reply)? else { continue };
        if let Some(meaning) = found.places.sites.first().map(meaning_of) {
            by_meaning.entry(meaning).or_insert(site);
        } else if let Some(opaque) = found.places.opaque.first() {
            by_meaning.entry((opaque.path.clone(), site.name().into())).or_insert(site);
        }
    }

    if by_meaning.len() > 1 {
        return Err(Error::Ambiguous(
            by_meaning.into_values().map(Site::declaration_item).collect(),
        ));
    }
    let site = by_meaning.into_values().next().unwrap_or(&uses[0]);
    Ok(gaps.with(site.clone().into()))
}

/// Overloads share a file and a qualified name. A local has only its position.
fn meaning_of(declaration: &Site) -> (String, String) {
    let name =
        declaration.qualified_name().unwrap_or_else(|| format!("@{:010}", declaration.span.start));
    (declaration.file().name.to_string(), name)
}

/// The uses of a name in code; for `a.name`, those that follow `a`.
fn uses_in(source: &Source, wanted: &QualifiedName<'_>) -> Vec<Site> {
    // A use does not show which trait's method it is.
    if wanted.of_trait.is_some() {
        return Vec::new();
    }

    let mut uses = sites_of(source, Span::from(0..source.text.as_str().len()), wanted.name);
    uses.retain(|site| {
        let before = site.text_before().trim_end_matches(['.', ':']);
        !site.is_prose()
            && wanted.qualifiers.last().is_none_or(|qualifier| before.ends_with(qualifier))
    });
    uses
}
