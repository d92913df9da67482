//! Which symbols differ between two versions of a file.

use std::collections::HashMap;

use asklsp_syntax::Symbol;
use asklsp_text::{Kind, Span, Text};

use crate::files::Source;

pub(crate) struct SymbolChange {
    /// The index among the old version's symbols.
    pub old: Option<usize>,
    /// The index among the new version's symbols.
    pub new: Option<usize>,
    /// Whether code that uses the symbol could stop compiling: its header changed, or it
    /// is not a function.
    pub is_visible: bool,
}

/// What makes a symbol the same one in two versions.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Identity {
    qualified_name: String,
    is_impl: bool,
    /// How many namesakes come before it.
    rank: usize,
}

/// A symbol's own text, without its members.
struct OwnText<'a> {
    index: usize,
    is_function: bool,
    lines: Vec<&'a str>,
    header_words: Vec<&'a str>,
}

/// In the order of the new text, and then the removed ones.
pub(crate) fn symbol_changes(old: Option<&Source>, new: Option<&Source>) -> Vec<SymbolChange> {
    let mut unmatched = old.map(own_texts).unwrap_or_default();

    let mut changes = Vec::new();
    for (identity, after) in new.map(own_texts).unwrap_or_default() {
        let new = Some(after.index);
        match unmatched.remove(&identity) {
            None => changes.push(SymbolChange { old: None, new, is_visible: true }),
            Some(before) if before.lines == after.lines => {}
            Some(before) => {
                let is_visible = !after.is_function || before.header_words != after.header_words;
                changes.push(SymbolChange { old: Some(before.index), new, is_visible });
            }
        }
    }
    for removed in unmatched.values() {
        changes.push(SymbolChange { old: Some(removed.index), new: None, is_visible: true });
    }

    changes.sort_by_key(|change| (change.new.is_none(), change.new, change.old));
    changes
}

fn own_texts(source: &Source) -> HashMap<Identity, OwnText<'_>> {
    let compared: Vec<_> =
        source.symbols().filter(|(_, symbol)| is_compared(symbol, source)).collect();

    let mut members = vec![Vec::new(); source.syntax.symbols.len()];
    for (_, symbol) in &compared {
        if let Some(parent) = symbol.parent {
            members[parent as usize].push(Span { start: symbol.doc_start, end: symbol.span.end });
        }
    }

    let mut texts = HashMap::new();
    let mut namesakes = HashMap::<Identity, usize>::new();
    for (index, symbol) in compared {
        let qualified_name = source.syntax.qualified(index);
        let first = Identity { qualified_name, is_impl: symbol.kind == Kind::Impl, rank: 0 };
        let rank = *namesakes.entry(first.clone()).and_modify(|rank| *rank += 1).or_default();

        let own = OwnText {
            index,
            is_function: symbol.kind.is_callable() && symbol.kind != Kind::Macro,
            lines: lines_outside(&source.text, symbol.span, &members[index]).collect(),
            header_words: source.text.slice(header_of(symbol)).split_whitespace().collect(),
        };
        texts.insert(Identity { rank, ..first }, own);
    }
    texts
}

/// A test that is a block, not a declaration, is local and is named by a string.
fn is_compared(symbol: &Symbol, source: &Source) -> bool {
    !symbol.is_local || symbol.is_test && source.syntax.is_prose(symbol.name_span.start)
}

/// With its decorators, which the signature leaves out.
fn header_of(symbol: &Symbol) -> Span {
    let end = symbol.body.map_or(symbol.span.end, |body| body.start.min(symbol.signature.end));
    Span { start: symbol.span.start, end }
}

/// The lines of `whole` that are not blank, less the `parts`, which are in order.
pub(crate) fn lines_outside<'a>(
    text: &'a Text,
    whole: Span,
    parts: &[Span],
) -> impl Iterator<Item = &'a str> + use<'a> {
    let mut between = Vec::new();
    let mut start = whole.start;
    for part in parts {
        between.push(Span { start, end: part.start.max(start) });
        start = start.max(part.end);
    }
    between.push(Span { start, end: whole.end.max(start) });

    let lines = between.into_iter().flat_map(|span| text.slice(span).lines());
    lines.map(str::trim_end).filter(|line| !line.is_empty())
}
