//! Gathers imports, calls and writes, and with the outline and the prose makes a [`Syntax`].

use asklsp_text::Span;

use crate::{
    Alias, AnonymousBase, Grammar, Syntax, damage, extent,
    macros::Hidden,
    names, order, outline, prose,
    query::{Declaration, Role, Tagged},
    tree::NodeId,
};

pub(crate) fn analyse(tree: &Tagged, grammar: &Grammar, mut hidden: Hidden) -> Syntax {
    let imports = disjoint(tree.all(Role::Import).map(|id| statement_span(tree, id)));

    hidden.spans = disjoint(hidden.spans);
    // A macro can be part of the declaration that follows it, but markup cannot.
    let macros = if grammar.is_of_components() { &[][..] } else { &hidden.spans };
    let mut symbols = outline::symbols(tree, grammar, &imports, macros);
    symbols.extend(grammar.doc_tags().symbols(tree, &symbols));

    let mut syntax = Syntax::default().with_symbols(compact(order::sorted(symbols)));
    syntax.prose = disjoint(prose::spans(tree).into_iter().chain(hidden.prose));
    syntax.imports = imports;
    syntax.aliases = compact(aliases(tree));
    syntax.type_aliases =
        tree.declarations.iter().flat_map(|one| type_aliases(tree, one)).collect();
    syntax.package = spans_with(tree, Role::Package).next();
    syntax.derives = derives(tree);
    syntax.anonymous_bases = compact(anonymous_bases(tree, &syntax));
    syntax.default_imports = compact(names_with(tree, Role::DefaultImport).collect());
    syntax.default_export = names_with(tree, Role::DefaultExport).next();

    let heads = sorted(name_starts(tree, Role::Head));
    let calls = name_starts(tree, Role::Call).filter(|call| heads.binary_search(call).is_err());
    syntax.calls = sorted(calls.chain(hidden.calls));
    syntax.writes = sorted(name_starts(tree, Role::Write).chain(hidden.writes));
    syntax.initialisers = sorted(name_starts(tree, Role::Initialiser));
    syntax.closures = compact(spans_with(tree, Role::Closure).collect());
    syntax.shorthands = sorted(name_starts(tree, Role::Shorthand));

    syntax.markup_names = disjoint(hidden.markup_names);

    syntax.truncated = tree.truncated;
    syntax.damaged = disjoint(damage::spans(tree, &syntax));
    let arguments = damage::outside_functions(tree, &syntax, Role::MacroArguments);
    syntax.macro_arguments = disjoint(arguments.chain(hidden.arguments));
    syntax.macro_input = disjoint(spans_with(tree, Role::MacroInput));
    syntax.may_lack_scopes = hidden.may_open_scope;
    syntax
}

fn spans_with(tree: &Tagged, role: Role) -> impl Iterator<Item = Span> {
    tree.all(role).map(|id| tree[id].span)
}

/// The last name of each node that has `role`.
fn names_with(tree: &Tagged, role: Role) -> impl Iterator<Item = Span> {
    tree.all(role).flat_map(|id| names::last(tree, id))
}

fn name_starts(tree: &Tagged, role: Role) -> impl Iterator<Item = u32> {
    names_with(tree, role).map(|name| name.start)
}

/// Ready for a binary search.
fn sorted(offsets: impl Iterator<Item = u32>) -> Vec<u32> {
    let mut offsets: Vec<_> = offsets.collect();
    offsets.sort_unstable();
    offsets.dedup();
    compact(offsets)
}

/// Sorted, with those that overlap merged.
fn disjoint(spans: impl IntoIterator<Item = Span>) -> Vec<Span> {
    let mut spans = Vec::from_iter(spans);
    spans.sort_unstable();
    spans.dedup_by(|later, earlier| {
        let overlaps = later.start < earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(later.end);
        }
        overlaps
    });
    compact(spans)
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

/// Of `serde::Serialize`, whose words are loose tokens there, only the last.
fn derives(tree: &Tagged) -> Vec<Span> {
    let is_last = |name: &Span| !tree.text[name.end as usize..].starts_with("::");
    spans_with(tree, Role::Derive).filter(is_last).collect()
}

/// A class that takes the name of its variable is a symbol, and has its bases there.
fn anonymous_bases(tree: &Tagged, syntax: &Syntax) -> Vec<AnonymousBase> {
    let is_of_a_symbol = |name: Span| {
        let holder = syntax.enclosing(name.start);
        holder.is_some_and(|index| syntax.symbols[index].bases.contains(&name))
    };

    let mut bases = Vec::new();
    for id in tree.all(Role::AnonymousBase) {
        let class = tree[tree.parent(id).unwrap_or(id)].span;
        let names = names::last(tree, id).filter(|name| !is_of_a_symbol(*name));
        bases.extend(names.map(|name| AnonymousBase { name, class }));
    }
    bases
}

/// Each of the declaration's names, with each type that it stands for.
fn type_aliases(tree: &Tagged, declaration: &Declaration) -> Vec<Alias> {
    let mut aliases = Vec::new();
    for original in declaration.aliased.into_iter().flat_map(|id| names::last(tree, id)) {
        let locals = declaration.names.iter().flat_map(|&id| names::last(tree, id));
        aliases.extend(locals.map(|local| Alias { original, local }));
    }
    aliases
}

/// Callers keep thousands of results, so spare capacity adds up.
fn compact<T>(mut items: Vec<T>) -> Vec<T> {
    items.shrink_to_fit();
    items
}
