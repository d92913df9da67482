//! An outline from the server, for a language with no grammar.

use std::{cmp::Reverse, sync::Arc};

use asklsp_client::ServerSymbol;
use asklsp_syntax::{Symbol, Syntax};
use asklsp_text::{Span, Text, words};

use super::Scope;
use crate::{
    api::{Found, Gaps, Result},
    files::{Source, snap_to_name},
};

/// The source with its symbols, wherever they have to come from.
pub(crate) async fn outlined(scope: &Scope<'_>, source: Source) -> Result<Found<Source>> {
    if source.file.grammar.is_some() || !source.syntax.symbols.is_empty() {
        return Ok(Gaps::new().with(source));
    }
    outlined_by_server(scope, &source).await
}

pub(crate) async fn outlined_by_server(
    scope: &Scope<'_>,
    source: &Source,
) -> Result<Found<Source>> {
    let server = scope.servers.server_for(&source.file).await?;
    let reported = server.document_symbols(source).await?;
    Ok(reported.map(|reported| with_symbols(source, reported)))
}

/// For a caller to whom an outline is only a short cut. In a bare source every name counts as a
/// use, and the server is asked where it is declared.
pub(crate) async fn outlined_or_bare(scope: &Scope<'_>, source: Source) -> Result<Source> {
    match outlined(scope, source.clone()).await.and_then(Found::whole) {
        Ok(outlined) => Ok(outlined),
        Err(error) => error.into_gap().map(|_| source),
    }
}

/// The symbols are nested by position, since many servers give a flat list.
pub(super) fn with_symbols(source: &Source, reported: Vec<ServerSymbol>) -> Source {
    let mut symbols: Vec<_> = reported.into_iter().map(|each| symbol(&source.text, each)).collect();
    symbols.sort_by_key(|symbol| (symbol.span.start, Reverse(symbol.span.end)));

    let mut open: Vec<usize> = Vec::new();
    for index in 0..symbols.len() {
        let span = symbols[index].span;
        while open.pop_if(|last| !symbols[*last].span.covers(span)).is_some() {}
        if let Some(&parent) = open.last() {
            symbols[index].is_local =
                symbols[parent].is_local || symbols[parent].kind.is_callable();
            symbols[index].parent = Some(parent as u32);
            symbols[index].owner = None;
        }
        open.push(index);
    }
    Source { syntax: Arc::new(Syntax::with_symbols(symbols)), ..source.clone() }
}

fn symbol(text: &Text, reported: ServerSymbol) -> Symbol {
    let name = bare_name(&reported.name);
    let span = reported.location.extent.span(text);
    let selection = reported.selection.span(text);
    let name_span = match words::occurrences(text.slice(selection), name).next() {
        Some(found) => found.shifted(selection.start),
        None => snap_to_name(text, selection, name),
    };

    Symbol {
        name: name.into(),
        kind: reported.kind,
        name_span,
        span: Span { start: span.start.min(name_span.start), end: span.end.max(name_span.end) },
        doc_start: span.start,
        signature: text.line_span(text.line_of(name_span.start)),
        body: Some(span),
        parent: None,
        owner: reported.container.map(Into::into),
        bases: Box::default(),
        is_local: false,
        escapes: false,
        is_static: false,
        is_test: false,
        infers_type: true,
    }
}

/// `put` for `Pen.put(String)`. A phrase, such as a heading, stays whole.
fn bare_name(reported: &str) -> &str {
    let name = reported.split(['(', '<']).next().unwrap_or_default().trim();
    match words::all(name).last() {
        Some(last_word) if !name.contains(' ') => &name[last_word.range()],
        _ => name,
    }
}
