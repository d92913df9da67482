//! Finds symbols by name, across the workspace.

use std::{
    collections::{BTreeSet, HashMap},
    sync::Arc,
};

use asklsp_client::{Resource, ServerSymbol};
use asklsp_syntax::Symbol;
use asklsp_text::{Kind, Text, words};
use camino::Utf8PathBuf;

use super::{
    Scope,
    name_match::{self, Misspelling},
    outlines::{outlined, with_symbols},
};
use crate::{
    api::{Found, Gap, GapKind, Gaps, Result, if_supported},
    files::{File, Source},
    servers::Server,
};

/// For more files with no grammar than this, the server's own search is used.
pub(super) const MAX_OUTLINED_FILES: usize = 100;
const MAX_SUGGESTIONS: usize = 5;

/// Whether `find` and maps show the symbol.
pub(crate) fn is_listed(symbol: &Symbol) -> bool {
    (!symbol.is_local || symbol.escapes) && symbol.kind != Kind::Impl
}

/// The files that may declare a symbol whose name fits `typed`, each with its outline.
#[tracing::instrument(level = "debug", skip(scope))]
pub(crate) async fn sources_declaring(
    scope: &Scope<'_>,
    typed: &str,
) -> Result<Found<Vec<Source>>> {
    let mut gaps = Gaps::new();
    let owned = typed.to_owned();
    let candidates = candidate_sources(scope, move |word| name_match::fit(&owned, word).is_some());
    let (mut sources, without_grammar): (Vec<_>, Vec<_>) = candidates
        .await?
        .take(&mut gaps)
        .into_iter()
        .partition(|source| source.file.grammar.is_some());

    sources.extend(outline_with_servers(scope, without_grammar, typed).await?.take(&mut gaps));
    Ok(gaps.with(sources))
}

/// A sentence that suggests names close to one that was not found.
pub(crate) async fn near_names(scope: &Scope<'_>, name: &str) -> Result<Found<Option<String>>> {
    let misspelling = Misspelling::of(name);
    let is_near = misspelling.clone();
    let sources = candidate_sources(scope, move |word| is_near.distance(word).is_some()).await?;

    Ok(sources.map(|sources| {
        let mut near = BTreeSet::new();
        for source in &sources {
            for (index, symbol) in source.symbols().filter(|(_, symbol)| is_listed(symbol)) {
                let Some(distance) = misspelling.distance(&symbol.name) else { continue };
                // If the name is right, it was the qualifier that was wrong.
                let is_same = *symbol.name == *name;
                let shown =
                    if is_same { source.syntax.qualified(index) } else { symbol.name.to_string() };
                near.insert((distance, shown));
            }
        }

        let nearest: Vec<_> =
            near.into_iter().take(MAX_SUGGESTIONS).map(|(_, name)| name).collect();
        (!nearest.is_empty()).then(|| format!("Near names: {}.", nearest.join(", ")))
    }))
}

/// Parses only the files in which a word that `fits` looks like a declaration.
async fn candidate_sources(
    scope: &Scope<'_>,
    fits: impl Fn(&str) -> bool + Send + Sync + 'static,
) -> Result<Found<Vec<Source>>> {
    let filter = scope.filter.clone();
    let selected = scope.files.select_sources(scope.files.all(), move |file, config| {
        if file.external || !file.is_source(config) || !filter.keeps_file(file) {
            return Ok(None);
        }
        text_if_it_may_declare(file, &fits)
    });

    let mut gaps = Gaps::new();
    gaps.extend(scope.files.listing_gaps("", scope.config));
    let sources = selected.await?.take(&mut gaps);
    Ok(gaps.with(sources))
}

fn text_if_it_may_declare(file: &File, fits: impl Fn(&str) -> bool) -> Result<Option<Arc<Text>>> {
    if let Some(syntax) = file.grammar.and(file.parsed()) {
        let declares = syntax.symbols.iter().any(|symbol| is_listed(symbol) && fits(&symbol.name));
        return declares.then(|| file.text()).transpose();
    }

    let text = file.text()?;
    let may_declare = words::all(text.as_str()).any(|word| {
        fits(text.slice(word))
            && file.grammar.is_none_or(|grammar| grammar.may_declare(text.as_str(), word))
    });
    Ok(may_declare.then_some(text))
}

async fn outline_with_servers(
    scope: &Scope<'_>,
    sources: Vec<Source>,
    typed: &str,
) -> Result<Found<Vec<Source>>> {
    let mut gaps = Gaps::new();
    let are_few = sources.len() <= MAX_OUTLINED_FILES;
    let mut searches = HashMap::<(String, Utf8PathBuf), Vec<ServerSymbol>>::new();
    let mut done = Vec::new();

    for source in sources {
        let Some(server) = gaps.recover(scope.servers.server_for(&source.file).await)? else {
            continue;
        };
        if are_few
            && let Some(Some(found)) =
                gaps.recover(if_supported(outlined(scope, source.clone()).await))?
        {
            done.push(found.take(&mut gaps));
            continue;
        }

        gaps.add(may_be_capped(&*server).path(&source.file.name));
        let project = (server.name().to_owned(), server.project().root.clone());
        if !searches.contains_key(&project) {
            let found = gaps.recover_found(server.workspace_symbols(typed).await)?;
            searches.insert(project.clone(), found.unwrap_or_default());
        }
        let this_file = Resource::File(source.file.path.clone());
        let own = searches[&project].iter().filter(|symbol| symbol.location.resource == this_file);
        done.push(with_symbols(&source, own.cloned().collect()));
    }
    Ok(gaps.with(done))
}

fn may_be_capped(server: &dyn Server) -> Gap {
    let message =
        format!("Some results are from {}'s own search, which may be capped.", server.name());
    Gap::new(GapKind::Limit, message).remedy("Give more of the name, or narrow the query by path.")
}
