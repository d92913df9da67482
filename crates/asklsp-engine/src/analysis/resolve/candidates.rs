//! The files that hold a name, with the outlines of those that may declare it.

use std::collections::HashMap;

use asklsp_text::{Span, words};

use crate::{
    analysis::{
        Scope,
        outlines::{mend_all, outlined},
    },
    api::{Found, Gap, GapKind, Gaps, QualifiedName, Result},
    files::{Hit, Source, WorkspacePath},
};

const MAX_OUTLINED_FILES: usize = 50;

/// Where a name is looked for.
pub(super) enum Within {
    Workspace,
    File(Source),
}

pub(super) struct Candidates {
    pub declaring: Vec<Source>,
    /// Where each of those may declare it.
    matches: HashMap<WorkspacePath, Vec<Span>>,
    /// These are parsed only if no declaration is found.
    using: Vec<Hit>,
}

/// Whether a file has to be parsed to know that it does not declare the name.
pub(crate) fn may_declare(hit: &Hit) -> bool {
    let Some(grammar) = hit.file.grammar else { return true };
    hit.spans.iter().any(|&span| grammar.may_declare(hit.text.as_str(), span))
}

impl Candidates {
    pub async fn of(
        scope: &Scope<'_>,
        within: &Within,
        wanted: &QualifiedName<'_>,
    ) -> Result<Found<Candidates>> {
        let mut gaps = Gaps::new();
        let word = wanted.word();
        let (parsed, using) = match within {
            Within::Workspace => {
                let hits = scope.files.search_code(word, |_| true).await?.take(&mut gaps);
                let (declaring, using) = hits.into_iter().partition(may_declare);
                (scope.files.parse(declaring).await, using)
            }
            Within::File(source) => {
                let spans = words::occurrences(source.text.as_str(), word).collect();
                (vec![(source.clone(), spans)], Vec::new())
            }
        };

        let mut sources = Vec::new();
        let mut matches = HashMap::new();
        for (source, mut spans) in parsed {
            spans.retain(|&span| is_in_doubt(&source, span));
            matches.insert(source.file.name.clone(), spans);
            sources.push(source);
        }
        if matches!(within, Within::Workspace) {
            sources = outline_without_grammar(scope, sources, wanted.text).await?.take(&mut gaps);
        }

        let mut candidates = Candidates { declaring: sources, matches, using };
        let is_damaged = |source: &Source, span| source.syntax.is_damaged(span);
        candidates.mend_where(scope, is_damaged).await?.take(&mut gaps);
        Ok(gaps.with(candidates))
    }

    /// Adds what macros declare under the name.
    pub async fn expand_macros(&mut self, scope: &Scope<'_>) -> Result<Found<()>> {
        self.mend_where(scope, |source, span| source.syntax.is_macro_argument(span.start)).await
    }

    async fn mend_where(
        &mut self,
        scope: &Scope<'_>,
        is_doubt: impl Fn(&Source, Span) -> bool,
    ) -> Result<Found<()>> {
        let doubts_in = |source: &Source| {
            let spans = self.matches[&source.file.name].iter().copied();
            spans.filter(|&span| is_doubt(source, span)).collect()
        };
        let mended = mend_all(scope, std::mem::take(&mut self.declaring), doubts_in).await?;
        Ok(mended.map(|mended| self.declaring = mended))
    }

    pub async fn into_all(mut self, scope: &Scope<'_>) -> Vec<Source> {
        self.declaring.extend(scope.files.sources(self.using).await);
        self.declaring
    }
}

/// Whether the word may be declared there, unknown to the grammar.
fn is_in_doubt(source: &Source, word: Span) -> bool {
    let syntax = &source.syntax;
    (syntax.is_damaged(word) || syntax.is_macro_argument(word.start))
        && !syntax.is_prose(word.start)
        && source
            .file
            .grammar
            .is_some_and(|grammar| grammar.may_declare(source.text.as_str(), word))
}

/// A file with no grammar that cannot be outlined may declare the name too.
async fn outline_without_grammar(
    scope: &Scope<'_>,
    sources: Vec<Source>,
    target: &str,
) -> Result<Found<Vec<Source>>> {
    let mut gaps = Gaps::new();
    let mut outlines = Vec::new();
    let mut without_grammar = 0;

    for source in sources {
        if source.file.grammar.is_some() {
            outlines.push(source);
            continue;
        }

        without_grammar += 1;
        let outline = if without_grammar > MAX_OUTLINED_FILES {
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
                outlines.push(source);
            }
        }
    }
    Ok(gaps.with(outlines))
}
