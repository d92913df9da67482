//! Gathers imports, calls and writes, and with the outline and the prose makes a [`Syntax`].

use asklsp_text::Span;

use crate::{
    Alias, Grammar, Syntax, extent, names, outline, prose,
    query::{Role, Tagged},
    tree::NodeId,
};

pub(crate) fn analyse(tree: &Tagged, grammar: &Grammar) -> Syntax {
    let imports = imports(tree);
    let symbols = outline::symbols(tree, grammar, &imports);

    let mut syntax = Syntax::with_symbols(compact(symbols));
    syntax.prose = compact(prose::spans(tree));
    syntax.imports = compact(imports);
    syntax.aliases = compact(aliases(tree));
    syntax.default_imports = compact(names_with(tree, Role::DefaultImport).collect());
    syntax.default_export = names_with(tree, Role::DefaultExport).next();
    syntax.calls = name_starts(tree, Role::Call);
    syntax.writes = name_starts(tree, Role::Write);
    syntax.shorthands = name_starts(tree, Role::Shorthand);
    syntax.truncated = tree.truncated;
    syntax
}

/// The last name of each node that has `role`.
fn names_with(tree: &Tagged, role: Role) -> impl Iterator<Item = Span> {
    tree.all(role).flat_map(|id| names::last(tree, id))
}

/// Where each of those names starts, sorted for a binary search.
fn name_starts(tree: &Tagged, role: Role) -> Vec<u32> {
    let mut starts: Vec<_> = names_with(tree, role).map(|name| name.start).collect();
    starts.sort_unstable();
    starts.dedup();
    compact(starts)
}

/// The import statements, sorted, with those that overlap merged.
fn imports(tree: &Tagged) -> Vec<Span> {
    let mut spans: Vec<_> = tree.all(Role::Import).map(|id| statement_span(tree, id)).collect();
    spans.sort_unstable();
    spans.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    spans
}

fn statement_span(tree: &Tagged, id: NodeId) -> Span {
    let statement = extent::with_wrappers(tree, id).last().unwrap_or(id);
    prose::trim_end(tree.text, tree[statement].span)
}

fn aliases(tree: &Tagged) -> Vec<Alias> {
    tree.aliases.iter().filter_map(|&(original, local)| alias(tree, original, local)).collect()
}

fn alias(tree: &Tagged, original: NodeId, local: NodeId) -> Option<Alias> {
    let original = names::last(tree, original).next()?;
    let local = names::last(tree, local).next()?;
    Some(Alias { original, local })
}

/// Callers keep thousands of results, so spare capacity adds up.
fn compact<T>(mut items: Vec<T>) -> Vec<T> {
    items.shrink_to_fit();
    items
}
