//! Which symbols differ between two versions of a file.

use std::collections::HashMap;

use asklsp_syntax::Symbol;
use asklsp_text::{Kind, Span};

use crate::source::Source;

/// Indices into each version's symbols.
pub(crate) struct SymbolChange {
    pub old: Option<usize>,
    pub new: Option<usize>,
    /// Whether code that uses the symbol could stop compiling: its header changed, or it
    /// is not a function.
    pub is_visible: bool,
}

/// A symbol's own words: all of it but its members, and its header alone.
struct Digest<'a> {
    index: usize,
    whole: Vec<&'a str>,
    header: Vec<&'a str>,
}

/// By qualified name, and by rank among namesakes.
fn digests(source: &Source) -> HashMap<(String, usize), Digest<'_>> {
    let (symbols, text) = (&source.syntax.symbols, &source.text);
    let mut members = vec![Vec::new(); symbols.len()];
    // A test that is a block, not a declaration, is named by a string.
    let counts =
        |it: &Symbol| !it.is_local || it.is_test && source.syntax.is_prose(it.name_span.start);
    for symbol in symbols.iter().filter(|symbol| counts(symbol)) {
        if let Some(parent) = symbol.parent {
            members[parent as usize].push(Span { start: symbol.doc_start, end: symbol.span.end });
        }
    }
    let (mut digests, mut ranks) = (HashMap::new(), HashMap::<String, usize>::new());
    for (index, symbol) in symbols.iter().enumerate().filter(|(_, symbol)| counts(symbol)) {
        let (mut whole, mut start) = (Vec::new(), symbol.span.start);
        for member in members[index].iter().chain([&Span { start: symbol.span.end, end: 0 }]) {
            let lines = text.slice(Span { start, end: member.start.max(start) }).lines();
            whole.extend(lines.map(str::trim_end).filter(|line| !line.is_empty()));
            start = start.max(member.end);
        }
        let end = symbol.body.map_or(symbol.span.end, |body| body.start.min(symbol.signature.end));
        let header =
            text.slice(Span { start: symbol.span.start, end }).split_whitespace().collect();
        let name = format!("{} {}", symbol.kind == Kind::Impl, source.syntax.qualified(index));
        let rank = ranks.entry(name.clone()).and_modify(|rank| *rank += 1).or_default();
        digests.insert((name, *rank), Digest { index, whole, header });
    }
    digests
}

/// In the order of the new text, and then the removed ones.
pub(crate) fn symbol_changes(old: Option<&Source>, new: Option<&Source>) -> Vec<SymbolChange> {
    let (mut before, mut changes) = (old.map(digests).unwrap_or_default(), Vec::new());
    for (key, after) in new.map(digests).unwrap_or_default() {
        let earlier = before.remove(&key);
        if earlier.as_ref().is_none_or(|earlier| earlier.whole != after.whole) {
            let has_body = |source: &Source| {
                matches!(
                    source.syntax.symbols[after.index].kind,
                    Kind::Function | Kind::Method | Kind::Constructor | Kind::Property
                )
            };
            let is_visible = earlier.as_ref().is_none_or(|it| it.header != after.header)
                || !new.is_some_and(has_body);
            changes.push(SymbolChange {
                old: earlier.map(|it| it.index),
                new: Some(after.index),
                is_visible,
            });
        }
    }
    changes.extend(before.values().map(|it| SymbolChange {
        old: Some(it.index),
        new: None,
        is_visible: true,
    }));
    changes.sort_by_key(|change| (change.new.is_none(), change.new, change.old));
    changes
}
