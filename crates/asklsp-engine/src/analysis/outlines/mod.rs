//! A file's symbols from its server, where there is no grammar or the grammar falls short.

mod mend;
mod reported;
#[cfg(test)]
mod tests;

use std::collections::HashSet;

use asklsp_client::{Resource, ServerSymbol};
use asklsp_text::Span;

pub(super) use self::reported::with_symbols;
use super::Scope;
use crate::{
    api::{Found, Gap, GapKind, Gaps, Result},
    files::{Site, Source},
    servers::pipeline,
};

/// How many files that have a grammar one step may ask about. Each can cost a compiler's run.
const MAX_MENDED_FILES: usize = 24;
/// How many names in one file's macros a server's search may be asked for.
const MAX_SEARCHED_NAMES: usize = 32;

/// The source with all its symbols, wherever they have to come from.
pub(crate) async fn outlined(scope: &Scope<'_>, source: Source) -> Result<Found<Source>> {
    let mut doubts = source.syntax.damaged.clone();
    if !source.syntax.macro_arguments.is_empty() && outline_expands_macros(scope, &source).await {
        let declared: HashSet<_> = source.symbols().map(|(_, symbol)| &*symbol.name).collect();
        let is_new = |word: &str| !declared.contains(word);
        doubts.extend(words_in(&source, &source.syntax.macro_arguments, is_new));
    }
    outlined_where(scope, source, doubts).await
}

/// The source with the symbols that bear on these spans.
pub(crate) async fn outlined_at(
    scope: &Scope<'_>,
    source: Source,
    spans: impl IntoIterator<Item = Span>,
) -> Result<Found<Source>> {
    let doubts = spans.into_iter().filter(|&span| source.syntax.is_damaged(span)).collect();
    outlined_where(scope, source, doubts).await
}

/// The declaration, with the end that the server gives it if the grammar lost its way inside.
pub(crate) async fn with_whole_extent(scope: &Scope<'_>, site: Site) -> Result<Found<Site>> {
    let extent = site.symbol().map(|symbol| symbol.span);
    let outlined = outlined_at(scope, site.source, extent).await?;
    Ok(outlined.map(|source| source.site(site.span)))
}

/// For a caller to whom an outline is only a short cut. In a bare source every name counts as a
/// use, and the server is asked where it is declared.
pub(crate) async fn outlined_or_bare(
    scope: &Scope<'_>,
    source: Source,
    span: Span,
) -> Result<Source> {
    match outlined_at(scope, source.clone(), [span]).await.and_then(Found::whole) {
        Ok(outlined) => Ok(outlined),
        Err(error) => error.into_gap().map(|_| source),
    }
}

/// Asks about each source that has a grammar and that `doubts_in` gives any span of.
pub(crate) async fn mend_all(
    scope: &Scope<'_>,
    sources: Vec<Source>,
    doubts_in: impl Fn(&Source) -> Vec<Span>,
) -> Result<Found<Vec<Source>>> {
    let mut gaps = Gaps::new();
    let mut all = Vec::new();
    let mut asked = Vec::new();

    for source in sources {
        let doubts = doubts_in(&source);
        if !doubts.is_empty() && asked.len() < MAX_MENDED_FILES {
            asked.push((all.len(), outlined_where(scope, source.clone(), doubts)));
        } else if !doubts.is_empty() {
            let message = format!(
                "A server was asked about only {MAX_MENDED_FILES} of the files that do not parse."
            );
            let gap = Gap::new(GapKind::Limit, message).path(&source.file.name);
            gaps.add(gap.remedy("Narrow the query by path, or `outline` the others."));
        }
        all.push(source);
    }

    let (indices, requests): (Vec<_>, Vec<_>) = asked.into_iter().unzip();
    for (index, mended) in indices.into_iter().zip(pipeline(requests).await) {
        all[index] = mended?.take(&mut gaps);
    }
    Ok(gaps.with(all))
}

/// The words of these spans that `fit`, and could be the names of declarations.
pub(crate) fn words_in(source: &Source, spans: &[Span], fits: impl Fn(&str) -> bool) -> Vec<Span> {
    let identifiers = spans.iter().flat_map(|&span| source.identifiers(span));
    let fitting = identifiers.filter(|&word| fits(source.text.slice(word)));
    fitting.filter(|&word| may_be_declared(source, word)).collect()
}

/// Whether the word may be declared there, unknown to the grammar.
pub(crate) fn may_be_declared(source: &Source, word: Span) -> bool {
    let Some(grammar) = source.file.grammar.filter(|_| !source.syntax.is_prose(word.start)) else {
        return false;
    };
    if !source.syntax.is_macro_argument(word.start) {
        return source.syntax.is_damaged(word) && grammar.may_declare(source.text.as_str(), word);
    }

    // A macro can declare any word that is not part of a path.
    let site = source.site(word);
    let is_qualified = site.is_member() || site.text_before().ends_with("::");
    !is_qualified
        && !site.text_after().starts_with(['.', '!'])
        && !site.text_after().starts_with("::")
}

/// The server's own outline, whatever the grammar says.
pub(crate) async fn outlined_by_server(
    scope: &Scope<'_>,
    source: &Source,
) -> Result<Found<Source>> {
    let server = scope.servers.server_for(&source.file).await?;
    let reported = server.document_symbols(source).await?;
    Ok(reported.map(|reported| with_symbols(source, reported)))
}

/// With a grammar, a server that cannot be had is a gap, and the grammar's symbols stand.
async fn outlined_where(
    scope: &Scope<'_>,
    source: Source,
    doubts: Vec<Span>,
) -> Result<Found<Source>> {
    let mut gaps = Gaps::new();
    if source.file.grammar.is_none() && source.syntax.symbols.is_empty() {
        return outlined_by_server(scope, &source).await;
    }
    let Some(first) = doubts.first() else { return Ok(gaps.with(source)) };

    match reported_for(scope, &source, &doubts).await {
        Ok(reported) => Ok(reported.map(|reported| mend::mend(&source, reported, scope.config))),
        Err(error) => {
            let name = &source.file.name;
            let line = source.text.line_of(first.start) + 1;
            let cause =
                format!("A macro or a syntax error may hide a declaration at {name}:{line}.");
            gaps.add(error.into_gap()?.context(cause).path(name));
            Ok(gaps.with(source))
        }
    }
}

async fn reported_for(
    scope: &Scope<'_>,
    source: &Source,
    doubts: &[Span],
) -> Result<Found<Vec<ServerSymbol>>> {
    let mut gaps = Gaps::new();
    let server = scope.servers.server_for(&source.file).await?;
    let mut reported = server.document_symbols(source).await?.take(&mut gaps);
    if server.project().config.loading.outlines_macros {
        return Ok(gaps.with(reported));
    }

    // Its search knows what macros declare, though its outline does not.
    let words = words_in(source, doubts, |_| true).into_iter();
    let in_macros = words.filter(|word| source.syntax.is_macro_argument(word.start));
    let mut names: Vec<_> = in_macros.map(|word| source.text.slice(word)).collect();
    names.sort_unstable();
    names.dedup();
    if names.len() > MAX_SEARCHED_NAMES {
        let message =
            format!("Only {MAX_SEARCHED_NAMES} of the names in its macros were looked up.");
        let gap = Gap::new(GapKind::Limit, message).path(&source.file.name);
        gaps.add(gap.remedy("Give more of the name."));
        names.truncate(MAX_SEARCHED_NAMES);
    }

    let this_file = Resource::File(source.file.path.clone());
    for found in pipeline(names.into_iter().map(|name| server.workspace_symbols(name))).await {
        let found = found?.take(&mut gaps).into_iter();
        reported.extend(found.filter(|symbol| symbol.location.resource == this_file));
    }
    Ok(gaps.with(reported))
}

/// A file that parses whole needs no server, so the lack of one is no gap.
async fn outline_expands_macros(scope: &Scope<'_>, source: &Source) -> bool {
    let project = scope.servers.project_of(&source.file).await;
    project.is_ok_and(|project| project.config.loading.outlines_macros)
}
