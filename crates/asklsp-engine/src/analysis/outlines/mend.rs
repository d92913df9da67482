//! Mends the grammar's outline with the server's, where the grammar's is in doubt.
//!
//! Elsewhere the grammar's stands: it has bases and signatures, and sees inactive code too.

use std::{collections::HashMap, sync::Arc};

use asklsp_client::ServerSymbol;
use asklsp_syntax::{Form, Symbol};
use asklsp_text::{Kind, Span};

use super::reported::{nested, symbol};
use crate::{api::QualifiedName, config::Config, files::Source};

pub(super) fn mend(source: &Source, reported: Vec<ServerSymbol>, config: &Config) -> Source {
    let has_prototypes = source.file.linkage(config).has_headers();
    // clangd lists what a macro declares under an entry for the macro itself.
    let declared = reported.iter().filter(|each| each.kind != Kind::Macro);
    let spelled = declared.filter_map(|each| spelled_symbol(source, each, has_prototypes));
    let mut theirs: HashMap<_, _> = spelled
        .filter(|symbol| is_in_doubt(source, symbol))
        .map(|symbol| (symbol.name_span.start, symbol))
        .collect();
    let known_extents: Vec<_> = theirs.values().map(own_extent).collect();

    let mut symbols = Vec::new();
    for ours in &source.syntax.symbols {
        match theirs.remove(&ours.name_span.start) {
            Some(same) => symbols.push(corrected(ours, same)),
            None if is_misread(source, ours, &known_extents) => {}
            None => symbols.push(ours.clone()),
        }
    }

    let is_local_variable = |symbol: &Symbol| {
        let start = symbol.span.start;
        let is_around = |outer: &Symbol| outer.body.is_some_and(|body| body.contains(start));
        !symbol.kind.is_callable()
            && !symbol.kind.is_type()
            && symbols.iter().any(|outer| outer.kind.is_callable() && is_around(outer))
    };
    let added: Vec<_> = theirs.into_values().filter(|symbol| !is_local_variable(symbol)).collect();
    symbols.extend(added);

    let mut syntax = source.syntax.as_ref().clone().with_symbols(nested(symbols, holds));
    syntax.damaged.clear();
    Source { syntax: Arc::new(syntax), ..source.clone() }
}

/// `None` for a name that a macro or the server made up. No search of the text would find it.
fn spelled_symbol(
    source: &Source,
    reported: &ServerSymbol,
    has_prototypes: bool,
) -> Option<Symbol> {
    let parsed = QualifiedName::parse(&reported.name);
    let mut symbol = symbol(&source.text, reported, parsed.name);

    // Of `~Gate` and `operator+`, a server may select only the first token.
    let selected = reported.selection.span(&source.text).start;
    let full_name = [parsed.name, parsed.operator.unwrap_or_default()].concat();
    if source.text.as_str()[selected as usize..].starts_with(&full_name) {
        symbol.name_span = Span::from(0..full_name.len()).shifted(selected);
        symbol.name = full_name.into();
    } else if source.text.slice(symbol.name_span) != parsed.name {
        return None;
    }

    let Span { start, end } = symbol.span;
    let after_name = Span { start: symbol.name_span.end, end };
    let brace = source.text.slice(after_name).find('{').map(|at| after_name.start + at as u32);
    let header = source.text.slice(Span { start, end: brace.unwrap_or(end) });
    symbol.signature = Span::from(0..header.trim_end().len()).shifted(start);
    symbol.body = match brace {
        Some(brace) => Some(Span { start: brace, end }),
        None => (!has_prototypes).then_some(after_name),
    };

    let qualifiers = parsed.qualifiers.join(".");
    symbol.owner = (!qualifiers.is_empty()).then(|| qualifiers.into());
    Some(symbol)
}

fn is_in_doubt(source: &Source, symbol: &Symbol) -> bool {
    let syntax = &source.syntax;
    // A type that the grammar closed too early is in doubt, though its name is not.
    syntax.is_damaged(symbol.span) || syntax.is_macro_argument(symbol.name_span.start)
}

/// The part of a declaration in which no other, that is not local, can stand.
fn own_extent(symbol: &Symbol) -> Span {
    if symbol.holds_members() { symbol.signature } else { symbol.span }
}

/// The grammar's symbol, with the server's word on what it is and where it ends.
fn corrected(ours: &Symbol, theirs: Symbol) -> Symbol {
    // A server has fewer kinds, and calls much a variable.
    let is_like_ours =
        theirs.kind == Kind::Variable || theirs.kind.is_type() && ours.kind.is_type();
    let is_another_thing = theirs.holds_members() != ours.holds_members() && !is_like_ours;
    if is_another_thing {
        return Symbol { doc_start: ours.doc_start.min(theirs.span.start), ..theirs };
    }

    let end = theirs.span.end.max(ours.name_span.end);
    let body = ours.body.or(theirs.body.filter(|_| ours.kind.is_callable()));
    let is_member_after_all = ours.kind == Kind::Function && theirs.kind.is_callable();
    Symbol {
        kind: if is_member_after_all { theirs.kind } else { ours.kind },
        span: Span { end, ..ours.span },
        signature: Span { end: ours.signature.end.min(end), ..ours.signature },
        body: body.map(|body| Span { start: body.start.min(end), end }),
        is_local: false,
        ..ours.clone()
    }
}

/// Whether the grammar found it where the server sees a part of something else.
fn is_misread(source: &Source, ours: &Symbol, known_extents: &[Span]) -> bool {
    source.syntax.is_damaged(ours.name_span)
        && ours.kind != Kind::Macro
        && ours.form != Form::Title
        && !ours.is_local
        && known_extents.iter().any(|extent| extent.covers(ours.name_span))
}

/// A `typedef` covers the struct that it names, but does not hold it.
fn holds(outer: &Symbol, inner: &Symbol) -> bool {
    outer.body.is_some_and(|body| body.covers(inner.name_span))
        || inner.kind == Kind::Field && outer.holds_members() && outer.kind != Kind::Type
}
