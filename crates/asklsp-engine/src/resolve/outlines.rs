//! An outline from the server, for a language with no grammar.

use std::sync::Arc;

use asklsp_client::ServerSymbol;
use asklsp_syntax::{Symbol, Syntax};
use asklsp_text::{Span, Text, words};

use crate::{
    context::{Context, snap},
    fault::Outcome,
    source::Source,
};

impl Context {
    /// The source with its symbols, wherever they have to come from.
    pub async fn outlined(&self, source: Source) -> Outcome<Source> {
        if source.file.grammar.is_some() || !source.syntax.symbols.is_empty() {
            return Ok(source);
        }
        self.outlined_by_server(&source).await
    }

    pub async fn outlined_by_server(&self, source: &Source) -> Outcome<Source> {
        let server = self.server(&source.file).await?;
        let symbols =
            server.ask(server.client.document_symbols(&server.document(source))).await?.items;
        Ok(Source { syntax: Arc::new(outline(&source.text, symbols)), ..source.clone() })
    }

    pub async fn outlined_if_possible(&self, source: Source) -> Outcome<Source> {
        self.outlined(source.clone()).await.or_else(|fault| fault.into_doubt().map(|_| source))
    }
}

/// Nests by position, since many servers give a flat list.
pub(crate) fn outline(text: &Text, reported: Vec<ServerSymbol>) -> Syntax {
    let mut symbols: Vec<_> = reported.into_iter().map(|it| symbol(text, it)).collect();
    symbols.sort_by_key(|symbol| (symbol.span.start, std::cmp::Reverse(symbol.span.end)));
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
    Syntax::with_symbols(symbols)
}

fn symbol(text: &Text, reported: ServerSymbol) -> Symbol {
    let bare = reported.name.split(['(', '<']).next().unwrap_or_default().trim();
    let is_phrase = bare.contains(' ');
    let name = words::all(bare).last().filter(|_| !is_phrase).map_or(bare, |it| &bare[it.range()]);
    let (span, selection) = (reported.location.extent.span(text), reported.selection.span(text));
    let named = words::occurrences(text.slice(selection), name).next();
    let shift =
        |it: Span| Span { start: selection.start + it.start, end: selection.start + it.end };
    let name_span = named.map_or_else(|| snap(text, selection, name), shift);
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
        is_static: false,
        is_test: false,
        infers_type: true,
    }
}
