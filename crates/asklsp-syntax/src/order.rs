//! Sorts and prunes lists of symbols. Parents are indices, so they must follow each move.

use std::cmp::Reverse;

use crate::Symbol;

/// Sorts by span. That differs from the order of the nodes when a decorator holds a declaration.
pub(crate) fn sorted(symbols: Vec<Symbol>) -> Vec<Symbol> {
    if symbols.is_sorted_by_key(sort_key) {
        return symbols;
    }

    let count = symbols.len();
    let mut numbered: Vec<_> = symbols.into_iter().enumerate().collect();
    numbered.sort_by_key(|(_, symbol)| sort_key(symbol));
    renumbered(numbered, count)
}

/// Leaves out those of the `containers` that hold nothing but others of their sort.
pub(crate) fn without_empty(symbols: Vec<Symbol>, containers: &[u32]) -> Vec<Symbol> {
    if containers.is_empty() {
        return symbols;
    }

    let count = symbols.len();
    let mut is_kept = vec![true; count];
    for &container in containers {
        is_kept[container as usize] = false;
    }
    // A parent comes before its children.
    for (index, symbol) in symbols.iter().enumerate().rev() {
        if let Some(parent) = symbol.parent {
            is_kept[parent as usize] |= is_kept[index];
        }
    }

    let kept = symbols.into_iter().enumerate().filter(|(index, _)| is_kept[*index]);
    renumbered(kept.collect(), count)
}

/// Takes each symbol with the index that it had among `count`.
fn renumbered(numbered: Vec<(usize, Symbol)>, count: usize) -> Vec<Symbol> {
    let mut moved_to = vec![0; count];
    for (new, (old, _)) in numbered.iter().enumerate() {
        moved_to[*old] = new as u32;
    }

    let symbols = numbered.into_iter().map(|(_, symbol)| {
        let parent = symbol.parent.map(|old| moved_to[old as usize]);
        Symbol { parent, ..symbol }
    });
    symbols.collect()
}

fn sort_key(symbol: &Symbol) -> (u32, Reverse<u32>) {
    (symbol.span.start, Reverse(symbol.span.end))
}
