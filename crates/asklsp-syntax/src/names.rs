//! Finds the names that an expression, a pattern or a declarator comes down to.

use std::iter::{from_fn, successors};

use asklsp_text::Span;

use crate::{
    query::{Role, Tagged},
    tree::NodeId,
};

/// A name that a declaration introduces.
pub(crate) struct Declared {
    pub node: NodeId,
    /// Whether its declarator makes it a function, as in C's `int *f(void)`.
    pub is_callable: bool,
    /// What it is qualified with, outermost first, as in C++'s `a::b::f`.
    pub qualifiers: Vec<NodeId>,
}

impl Declared {
    /// A name with no declarator and no qualifiers.
    pub fn plain(node: NodeId) -> Declared {
        Declared { node, is_callable: false, qualifiers: Vec::new() }
    }
}

/// The last name of `root`, or of each of its elements: `c` for `a.b.c`, and both for `(a, b)`.
pub(crate) fn last(tree: &Tagged, root: NodeId) -> impl Iterator<Item = Span> {
    words(tree, root, Role::Member).map(|id| tree[id].span)
}

/// The names that `root` binds. Unlike [`last`], it finds none in `a.b`.
pub(crate) fn declared(tree: &Tagged, root: NodeId) -> Vec<Declared> {
    let nodes: Vec<_> = words(tree, root, Role::Inner).collect();
    let [node] = nodes[..] else {
        // Destructuring has no qualifiers, and a climb from each name would be quadratic.
        return nodes.into_iter().map(Declared::plain).collect();
    };

    let mut path_to_root = successors(Some(node), |&id| tree.parent(id).filter(|_| id != root));
    let is_callable = path_to_root.any(|id| tree.is(id, Role::Callable));
    let qualifiers = words(tree, root, Role::Qualifier).filter(|&id| id != node).collect();
    vec![Declared { node, is_callable, qualifiers }]
}

/// The words that are reached from `root` through inner nodes and those with the role `also`.
fn words(tree: &Tagged, root: NodeId, also: Role) -> impl Iterator<Item = NodeId> {
    let mut next = root;
    from_fn(move || {
        while next < tree[root].subtree_end {
            let id = next;
            let roles = tree.roles(id);
            let is_reached = id == root || roles.has(Role::Inner) || roles.has(also);
            let is_word = is_reached && roles.has(Role::Word);

            let descends = is_reached && !is_word;
            next = if descends { id + 1 } else { tree[id].subtree_end };

            // Error recovery invents empty names.
            if is_word && !tree.text_of(id).is_empty() {
                return Some(id);
            }
        }
        None
    })
}
