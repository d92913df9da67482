//! `hover`.

use asklsp_text::Span;

use crate::{
    analysis::{
        Scope,
        definitions::{declarations_named, is_a_dependencys_module, nothing_at},
        resolve::{Purpose, resolve},
    },
    api::{Content, Findings, Found, Gaps, Query, Result},
    files::{Site, Source},
};

pub(super) async fn run(scope: &Scope<'_>, query: &Query) -> Result<Found<Findings>> {
    let mut gaps = Gaps::new();
    let subject = resolve(scope, &query.target(), Purpose::Ask).await?.take(&mut gaps);

    let mut descriptions = Vec::new();
    let mut results = Vec::new();
    for site in subject.overloads() {
        let description = match gaps.recover_found(by_server(scope, &site).await)? {
            Some(description) => description,
            None => by_syntax(scope, &site).await?.take(&mut gaps),
        };
        results.extend(description.is_some().then(|| site.declaration_item()));
        descriptions.extend(description);
    }

    let content = (!descriptions.is_empty()).then(|| Content::Text(descriptions.join("\n\n")));
    Ok(gaps.with(Findings { content, ..Findings::about(subject.site.declaration_item(), results) }))
}

async fn by_server(scope: &Scope<'_>, site: &Site) -> Result<Found<Option<String>>> {
    let mut gaps = Gaps::new();
    if is_a_dependencys_module(site) {
        return Ok(gaps.with(Some(introduction(&site.source))));
    }
    let server = scope.server_at(site).await?;

    let description = Some(server.hover(site).await?).filter(|text| !text.is_empty());
    if description.is_none() {
        gaps.add(nothing_at(&*server, site, "no description"));
    }
    Ok(gaps.with(description))
}

/// The comments or the docstring that a module starts with.
fn introduction(source: &Source) -> String {
    let is_prose = |&line: &u32| source.identifiers(source.text.line_span(line)).next().is_none();
    let lines = (0..source.text.line_count()).take_while(is_prose);
    let lines: Vec<_> = lines.map(|line| source.text.slice(source.text.line_span(line))).collect();
    format!("module {}\n\n{}", source.file.module_name(), lines.join("\n").trim()).trim_end().into()
}

/// With no server, the header of the only declaration that the name can have.
async fn by_syntax(scope: &Scope<'_>, site: &Site) -> Result<Found<Option<String>>> {
    if site.is_declaration() {
        return Ok(Gaps::new().with(header(site)));
    }
    let namesakes = declarations_named(scope, site).await?;
    Ok(namesakes.map(|namesakes| match namesakes.as_slice() {
        [only] => header(only),
        _ => None,
    }))
}

/// The comments and the signature of a declaration.
fn header(site: &Site) -> Option<String> {
    let symbol = site.symbol()?;
    Some(site.source.text.slice(Span { start: symbol.doc_start, end: symbol.signature.end }).into())
}
