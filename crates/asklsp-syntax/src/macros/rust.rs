//! Macros that only wrap declarations, as Rust's `thread_local! { static A: u8 = 0; }` does.

use asklsp_text::Span;

use super::Hidden;
use crate::{
    names,
    query::{Role, Tagged},
    tree::NodeId,
};

/// Hides the name and the brackets of each macro whose arguments are code by themselves.
/// False if there is none.
pub(crate) fn unwrap_items(
    tree: &Tagged,
    hidden: &mut Hidden,
    is_code: impl Fn(&str) -> bool,
) -> bool {
    let hidden_before = hidden.spans.len();
    for arguments in tree.all(Role::MacroItems).filter(|&id| tree.is(id, Role::MacroArguments)) {
        let Some((invocation, inside)) = parts(tree, arguments) else { continue };
        if !is_code(&tree.text[inside.range()]) {
            continue;
        }

        let whole = tree[invocation].span;
        hidden.spans.push(Span { start: whole.start, end: inside.start });
        hidden.spans.push(Span { start: inside.end, end: whole.end });

        let name = tree.first_child(invocation).into_iter().flat_map(|id| names::last(tree, id));
        hidden.calls.extend(name.map(|name| name.start));
    }
    hidden.spans.len() > hidden_before
}

/// The invocation that these arguments belong to, and the text between their brackets.
fn parts(tree: &Tagged, arguments: NodeId) -> Option<(NodeId, Span)> {
    let open = tree.first_child(arguments)?;
    let close = tree.children(arguments).last().filter(|_| !tree[arguments].has_error)?;
    Some((
        tree.parent(arguments)?,
        Span { start: tree[open].span.end, end: tree[close].span.start },
    ))
}
