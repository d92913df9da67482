//! Where a syntax error may have hidden or bent a declaration.

use asklsp_text::Span;

use crate::{
    Symbol, Syntax,
    query::{Role, Tagged},
    tree::{NodeId, ROOT},
};

/// The spans in which the outline is in doubt, in any order.
pub(crate) fn spans(tree: &Tagged, syntax: &Syntax) -> Vec<Span> {
    let mut spans: Vec<_> = outside_functions(tree, syntax, Role::Misread).collect();
    for piece in tree.children(ROOT) {
        spans.extend(errors(tree, piece).filter_map(|error| reach(tree, syntax, piece, error)));
    }
    spans
}

/// The nodes with this role, less those that are rightly there, among a function's statements.
pub(crate) fn outside_functions<'a>(
    tree: &'a Tagged,
    syntax: &'a Syntax,
    role: Role,
) -> impl Iterator<Item = Span> + 'a {
    tree.all(role).map(|id| tree[id].span).filter(|&span| {
        let around = syntax.enclosing(span.start).map(|index| &syntax.symbols[index]);
        let around = around.filter(|symbol| !symbol.holds_members());
        !around.is_some_and(|symbol| symbol.body.is_some_and(|body| body.covers(span)))
    })
}

/// The outermost nodes that the parser skipped or had to invent.
fn errors(tree: &Tagged, root: NodeId) -> impl Iterator<Item = NodeId> {
    let mut next = root;
    std::iter::from_fn(move || {
        while next < tree[root].subtree_end {
            let id = next;
            let is_error = tree[id].is_error() || tree[id].has_error && tree.is_leaf(id);
            next = if tree[id].has_error && !is_error { id + 1 } else { tree[id].subtree_end };
            if is_error {
                return Some(id);
            }
        }
        None
    })
}

/// How far an error reaches, unless it stays among the statements of a function.
fn reach(tree: &Tagged, syntax: &Syntax, piece: NodeId, error: NodeId) -> Option<Span> {
    let span = tree[error].span;
    let around = syntax.enclosing(span.start.saturating_sub(1)).map(|index| &syntax.symbols[index]);

    // After a stray or missing brace, nothing is nested as it should be.
    if !has_matching_braces(tree, error) {
        let opened_at = tree.parent(error).filter(|_| span.start == span.end);
        let start = opened_at.map_or(span.start, |block| tree[block].span.start);
        let start = around.map_or(start, |symbol| start.min(symbol.span.start));
        return Some(Span { start, end: tree[piece].span.end });
    }

    let lines = whole_lines(tree.text, span);
    if is_condition(&tree.text[lines.range()]) {
        return None;
    }
    match around.filter(|symbol| !symbol.holds_members()) {
        Some(symbol) if stays_in_body(tree.text, symbol, span) => None,
        Some(symbol) => Some(Span {
            start: lines.start.min(symbol.span.start),
            end: lines.end.max(symbol.span.end),
        }),
        None => Some(lines),
    }
}

/// Whether it is one line of a preprocessor's, which declares nothing.
fn is_condition(lines: &str) -> bool {
    let directive = lines.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
    ["if", "elif", "error"].iter().any(|name| directive.starts_with(name)) && !lines.contains('\n')
}

fn has_matching_braces(tree: &Tagged, error: NodeId) -> bool {
    let tokens = (error..tree[error].subtree_end).filter(|&id| tree.is_leaf(id));
    let mut depth = 0;
    for token in tokens.filter(|&id| !tree[id].is_named || id == error) {
        match tree.text_of(token) {
            "{" | "${" | "#{" => depth += 1,
            "}" => depth -= 1,
            "" if tree.is_invented_brace(token) => return false,
            _ => {}
        }
    }
    depth == 0
}

/// A line that is indented no further than the symbol's own starts the next declaration.
fn stays_in_body(text: &str, symbol: &Symbol, error: Span) -> bool {
    if !symbol.body.is_some_and(|body| body.covers(error)) {
        return false;
    }

    let header = whole_lines(text, Span { end: symbol.span.start, ..symbol.span });
    let own_indent = indent(&text[header.range()]);

    let lines = whole_lines(text, error);
    let lines = text[lines.range()].lines().skip(usize::from(lines.start == header.start));
    lines
        .filter(|line| line.trim_start().starts_with(char::is_alphabetic))
        .all(|line| indent(line) > own_indent)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// `span` out to the ends of its lines, but not far along one that is very long.
fn whole_lines(text: &str, span: Span) -> Span {
    const MAX_REACH: usize = 256;

    let first = text.floor_char_boundary((span.start as usize).saturating_sub(MAX_REACH));
    let last = text.floor_char_boundary(span.end as usize + MAX_REACH);
    let start = text[first..span.start as usize].rfind('\n').map_or(first, |at| first + at + 1);
    let end = text[span.end as usize..last].find('\n').map_or(last, |at| span.end as usize + at);
    Span::from(start..end)
}
