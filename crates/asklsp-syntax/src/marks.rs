//! Gathers imports, calls and writes, and with the outline and the prose makes a [`Syntax`].

use asklsp_text::Span;

use crate::{
    Alias, Grammar, Syntax, extent, names, outline, prose,
    query::{Role, Tagged},
};

pub(crate) fn syntax(tree: &Tagged, grammar: &Grammar) -> Syntax {
    let names_of = |role| tree.all(role).flat_map(|id| names::last(tree, id));
    let starts = |role| {
        let mut starts: Vec<_> = names_of(role).map(|name| name.start).collect();
        starts.sort_unstable();
        starts.dedup();
        compact(starts)
    };
    let imports = imports(tree);
    let mut syntax = Syntax::with_symbols(compact(outline::symbols(tree, grammar, &imports)));
    syntax.prose = compact(prose::spans(tree));
    syntax.imports = compact(imports);
    syntax.aliases = compact(aliases(tree));
    syntax.default_imports = compact(names_of(Role::DefaultImport).collect());
    syntax.default_export = names_of(Role::DefaultExport).next();
    syntax.calls = starts(Role::Call);
    syntax.writes = starts(Role::Write);
    syntax.shorthands = starts(Role::Shorthand);
    syntax.truncated = tree.truncated;
    syntax
}

fn imports(tree: &Tagged) -> Vec<Span> {
    let statement = |id| extent::with_wrappers(tree, id).last().unwrap_or(id);
    let mut spans: Vec<_> = (tree.all(Role::Import))
        .map(|id| prose::trim_end(tree.text, tree[statement(id)].span))
        .collect();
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

fn aliases(tree: &Tagged) -> Vec<Alias> {
    let name = |id| names::last(tree, id).next();
    (tree.aliases.iter())
        .filter_map(|&(original, local)| {
            Some(Alias { original: name(original)?, local: name(local)? })
        })
        .collect()
}

/// Callers keep thousands of results, so spare capacity adds up.
fn compact<T>(mut items: Vec<T>) -> Vec<T> {
    items.shrink_to_fit();
    items
}
