//! Targets that are names.

use std::collections::BTreeMap;

use asklsp_text::{Kind, Span};

use super::{Subject, near_names, sites_of};
use crate::{
    accounting::stubs,
    context::Context,
    fault::{Fault, Outcome},
    files::Hit,
    pipeline,
    source::{Site, Source},
    target::split_name,
};

/// How many uses of a name that is declared nowhere are looked up, to see if they agree.
const MAX_SAMPLED_USES: usize = 24;
const MAX_OUTLINED_FILES: usize = 50;

impl Context {
    pub(super) async fn named_anywhere(&self, target: &str) -> Outcome<Subject> {
        if target.contains('/') || self.files.named(target).is_some() {
            self.locate(target)?;
            return Err(Fault::Invalid(format!(
                "{target} is a path; add the symbol, as in {target}:NAME or {target}:LINE:COLUMN"
            )));
        }
        let (qualifiers, name) = split_name(target);
        let hits = self.code_with(name).await?;
        let (declaring, using): (Vec<_>, Vec<_>) = hits.into_iter().partition(may_declare);
        let (mut sources, mut unlisted) = (Vec::new(), 0);
        for (source, _) in self.parse(declaring).await {
            unlisted += usize::from(source.file.grammar.is_none());
            let beyond_limit = source.file.grammar.is_none() && unlisted > MAX_OUTLINED_FILES;
            sources.push(if beyond_limit {
                source
            } else {
                self.outlined_if_possible(source).await?
            });
        }
        if unlisted > MAX_OUTLINED_FILES {
            self.advise(format!(
                "Only {MAX_OUTLINED_FILES} files with no grammar were searched for declarations."
            ));
        }
        if let Some(subject) = self.declared_in(&sources, &qualifiers, name)? {
            return Ok(subject);
        }
        if let Some(owner) = qualifiers.last() {
            let hits = self.code_with(owner).await?.into_iter().filter(may_declare).collect();
            let owners: Vec<_> = self.parse(hits).await.into_iter().map(|it| it.0).collect();
            if let Some(member) = self.member_of(&owners, &qualifiers, name).await? {
                return Ok(member);
            }
        }
        sources.extend(self.parse(using).await.into_iter().map(|(source, _)| source));
        let uses = sources
            .iter()
            .filter_map(|source| uses_in(source, &qualifiers, name).into_iter().next());
        let uses: Vec<_> = uses.collect();
        if uses.is_empty() {
            let near = near_names(self, name).await;
            return Err(Fault::Invalid(format!("no symbol is named `{target}`.{near}")));
        }
        self.one_symbol_among(uses).await
    }

    pub(super) async fn named_in(&self, source: Source, target: &str) -> Outcome<Subject> {
        let (qualifiers, name) = split_name(target);
        if let Some(subject) = self.declared_in(std::slice::from_ref(&source), &qualifiers, name)? {
            return Ok(subject);
        }
        if let Some(member) =
            self.member_of(std::slice::from_ref(&source), &qualifiers, name).await?
        {
            return Ok(member);
        }
        let uses = uses_in(&source, &qualifiers, name);
        if uses.is_empty() {
            let file = &source.file.name;
            return Err(Fault::Invalid(format!(
                "`{target}` is not in the code of {file}; `outline {file}` lists what is, and \
                 `find {name}` looks everywhere"
            )));
        }
        self.one_symbol_among(uses).await
    }

    /// A member that the type in `sources` has without declaring it.
    async fn member_of(
        &self,
        sources: &[Source],
        qualifiers: &[&str],
        name: &str,
    ) -> Outcome<Option<Subject>> {
        let owner =
            qualifiers.split_last().map(|(owner, outer)| self.declared_in(sources, outer, owner));
        match owner {
            Some(Ok(Some(owner))) => self.inherited(owner.site, name).await,
            _ => Ok(None),
        }
    }

    /// The one symbol of that name that `sources` declare, if they declare any.
    fn declared_in(
        &self,
        sources: &[Source],
        qualifiers: &[&str],
        name: &str,
    ) -> Outcome<Option<Subject>> {
        let mut found = Vec::new();
        for source in sources {
            for (index, symbol) in source.syntax.symbols.iter().enumerate() {
                if *symbol.name == *name
                    && symbol.kind != Kind::Impl
                    && is_within(source, index, qualifiers)
                {
                    found.push((source, index, symbol));
                }
            }
        }
        if found.iter().any(|(.., symbol)| !symbol.is_local) {
            found.retain(|(.., symbol)| !symbol.is_local);
        }
        if found.iter().any(|(.., symbol)| symbol.kind.is_type()) {
            found.retain(|(.., symbol)| symbol.kind != Kind::Constructor);
        }
        let mut groups = BTreeMap::<_, Vec<Site>>::new();
        for (source, index, symbol) in found {
            let mut rows = self.config.rows_for(source.file.file_name());
            let is_shared = !symbol.is_static && rows.any(|row| !row.headers.is_empty());
            let scope = (!is_shared).then(|| (source.file.name.clone(), symbol.parent));
            let key = (scope, source.syntax.qualified(index));
            groups.entry(key).or_default().push(source.symbol_site(index));
        }
        let mut subjects: Vec<_> = groups.into_values().flat_map(symbols_of).collect();
        // Accounting finds a stub from what it declares.
        let sites: Vec<_> = subjects.iter().map(|subject| subject.site.clone()).collect();
        subjects.retain(|Subject { site, .. }| {
            let mut rows = self
                .config
                .rows_for(site.file().file_name())
                .filter(|row| stubs::is_stub(row, site));
            !rows.any(|row| sites.iter().any(|other| stubs::are_twins(row, site, other)))
        });
        if subjects.len() > 1 {
            let mut candidates: Vec<_> = subjects.iter().map(|it| it.site.declaration()).collect();
            candidates.sort_by(|a, b| (a.test, a.place()).cmp(&(b.test, b.place())));
            return Err(Fault::Ambiguous(candidates));
        }
        Ok(subjects.pop())
    }

    /// The first of these uses, if they all lead to the same declaration.
    pub(super) async fn one_symbol_among(&self, mut uses: Vec<Site>) -> Outcome<Subject> {
        if uses.len() == 1 {
            return Ok(uses.swap_remove(0).into());
        }
        uses.sort_by_key(|site| !site.is_import());
        let step = uses.len().div_ceil(MAX_SAMPLED_USES);
        let sample: Vec<_> = uses.iter().step_by(step).collect();
        let answers = pipeline(sample.iter().map(|site| self.definitions(site)).collect()).await;
        let mut meanings = BTreeMap::new();
        for (site, answer) in sample.into_iter().zip(answers) {
            match answer {
                Ok((_, pointed)) => {
                    if let Some(declaration) = pointed.sites.first() {
                        // Overloads share a file and a qualified name.
                        let name = declaration.qualified_name().ok_or(declaration.span.start);
                        meanings.entry((declaration.file().name.clone(), name)).or_insert(site);
                    }
                }
                Err(fault) => _ = fault.into_doubt()?,
            }
        }
        let mut distinct: Vec<_> = meanings.into_values().cloned().collect();
        if distinct.len() > 1 {
            return Err(Fault::Ambiguous(distinct.iter().map(Site::declaration).collect()));
        }
        Ok(distinct.pop().unwrap_or_else(|| uses.swap_remove(0)).into())
    }
}

/// Whether a file has to be parsed to know that it does not declare the name.
pub(super) fn may_declare(hit: &Hit) -> bool {
    let possible = |grammar: &asklsp_syntax::Grammar| {
        hit.spans.iter().any(|&span| grammar.may_declare(hit.text.as_str(), span))
    };
    hit.file.grammar.is_none_or(possible)
}

/// Declarations of one name in one scope are one symbol, unless several files define it.
fn symbols_of(mut declarations: Vec<Site>) -> Vec<Subject> {
    let has_body = |site: &Site| site.symbol().is_some_and(|symbol| symbol.body.is_some());
    declarations.sort_by_key(|site| !has_body(site));
    let mut definitions: Vec<_> = declarations.iter().filter(|it| has_body(it)).cloned().collect();
    definitions.dedup_by_key(|site| site.file().name.clone());
    if definitions.len() > 1 {
        return definitions.into_iter().map(Subject::from).collect();
    }
    vec![Subject { site: declarations.remove(0), twins: declarations }]
}

/// Whether the qualifiers name the symbol's nearest containers, or else its file and folders.
pub(crate) fn is_within(source: &Source, index: usize, qualifiers: &[&str]) -> bool {
    if qualifiers.is_empty() {
        return true;
    }
    let container = source.syntax.container(index).unwrap_or_default();
    let mut wanted = qualifiers.iter().rev().filter(|it| **it != "crate").peekable();
    for name in container.rsplit('.').filter(|name| !name.is_empty()) {
        if wanted.next().is_some_and(|qualifier| *qualifier != name) {
            return false;
        }
    }
    let mut places = source.file.name.rsplit('/').filter_map(|part| part.split('.').next());
    wanted.all(|qualifier| places.any(|place| place.replace('-', "_") == *qualifier))
}

/// The uses of a name in code; for `a.name`, those that follow `a`.
fn uses_in(source: &Source, qualifiers: &[&str], name: &str) -> Vec<Site> {
    let text = source.text.as_str();
    let mut uses = sites_of(source, Span::from(0..text.len()), name);
    uses.retain(|site| {
        let before = site.text_before().trim_end_matches(['.', ':']);
        !site.is_prose() && qualifiers.last().is_none_or(|qualifier| before.ends_with(qualifier))
    });
    uses
}
