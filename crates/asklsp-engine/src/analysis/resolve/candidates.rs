//! The files that hold a name, with the outlines of those that may declare it.

use std::collections::HashMap;

use asklsp_syntax::Grammar;
use asklsp_text::{Kind, Span, words};

use crate::{
    analysis::{
        Scope,
        outlines::{may_be_declared, mend_all, outlined},
    },
    api::{Found, Gap, GapKind, Gaps, QualifiedName, Result},
    files::{Hit, Site, Source, WorkspacePath},
};

const MAX_OUTLINED_FILES: usize = 50;

/// Where a name is looked for.
pub(super) enum Within {
    Workspace,
    File(Source),
}

pub(super) struct Candidates {
    pub declaring: Vec<Source>,
    /// Where each of those may declare it, unknown to its grammar.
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

        let mut candidates = Candidates { declaring: Vec::new(), matches: HashMap::new(), using };
        candidates.add(parsed);
        if matches!(within, Within::Workspace) {
            // With no grammar a file costs a server, which is in vain if it lacks the type's name.
            candidates.declaring.retain(|source| {
                let has = |qualifier: &&str| {
                    source.mentions(qualifier) || source.file.name.as_str().contains(qualifier)
                };
                source.file.grammar.is_some() || wanted.qualifiers.last().is_none_or(has)
            });
            let outlined =
                outline_without_grammar(scope, candidates.declaring, wanted.text).await?;
            candidates.declaring = outlined.take(&mut gaps);
        }

        let is_damaged = |source: &Source, span| source.syntax.is_damaged(span);
        candidates.mend_where(scope, is_damaged).await?.take(&mut gaps);
        Ok(gaps.with(candidates))
    }

    /// Adds what macros declare under the name.
    pub async fn expand_macros(&mut self, scope: &Scope<'_>) -> Result<Found<()>> {
        let has_macros = |hit: &mut Hit| hit.file.grammar.is_some_and(Grammar::has_macros);
        let further = self.using.extract_if(.., has_macros).collect();
        self.add(scope.files.parse(further).await);

        self.mend_where(scope, |source, span| source.syntax.is_macro_argument(span.start)).await
    }

    /// Whether a macro in this method's class is given its name, and so may declare an overload.
    pub fn has_macro_beside(&self, method: &Site) -> bool {
        let class =
            method.parent().filter(|class| method.is_function() && class.declares(Kind::is_type));
        let Some(extent) = class.and_then(|class| Some(class.symbol()?.span)) else { return false };
        self.matches[&method.file().name]
            .iter()
            .any(|&word| extent.covers(word) && method.source.syntax.is_macro_argument(word.start))
    }

    fn add(&mut self, parsed: Vec<(Source, Vec<Span>)>) {
        for (source, mut spans) in parsed {
            spans.retain(|&span| may_be_declared(&source, span));
            self.matches.insert(source.file.name.clone(), spans);
            self.declaring.push(source);
        }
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

    /// The files that may give something the name in an import.
    pub async fn into_renaming(mut self, scope: &Scope<'_>) -> Vec<Source> {
        self.using.retain(|hit| {
            hit.spans.iter().any(|span| hit.text.as_str()[..span.start as usize].ends_with(" as "))
        });
        self.into_all(scope).await
    }

    pub async fn into_all(mut self, scope: &Scope<'_>) -> Vec<Source> {
        self.declaring.extend(scope.files.sources(self.using).await);
        self.declaring
    }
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
