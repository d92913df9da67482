//! A syntax tree as one array in pre-order.
//!
//! Tree-sitter finds a node's parent or sibling by descending from the root, which makes
//! analysis quadratic in deep or wide files. Here each is one index away.

use std::{
    iter::successors,
    num::NonZeroU16,
    ops::{Index, Range},
};

use asklsp_text::Span;

/// A node's position in pre-order.
pub(crate) type NodeId = u32;

/// The node above the parsed pieces of a file.
pub(crate) const ROOT: NodeId = 0;

#[derive(Default)]
pub(crate) struct Node {
    pub kind: u16,
    pub field: Option<NonZeroU16>,
    pub is_named: bool,
    /// A comment, or something else that may stand anywhere.
    pub is_extra: bool,
    /// Whether it is or holds a syntax error.
    pub has_error: bool,
    pub span: Span,
    /// The first node after this one's descendants.
    pub subtree_end: NodeId,
    /// The root is its own parent.
    parent: NodeId,
    /// It is [`ROOT`] for a first child, since the root is nobody's sibling.
    previous: NodeId,
}

impl Node {
    pub fn is_error(&self) -> bool {
        self.kind == u16::MAX
    }
}

pub(crate) struct Tree<'a> {
    pub text: &'a str,
    /// Whether parsing ran out of time.
    pub truncated: bool,
    nodes: Vec<Node>,
    /// The kind of the token `}` in its grammar.
    closing_brace: u16,
}

impl<'a> Tree<'a> {
    /// A tree with only a root, to which parsed pieces of `text` are then added.
    pub fn new(text: &'a str) -> Self {
        let root = Node { span: (0..text.len()).into(), subtree_end: 1, ..Node::default() };
        Tree { text, truncated: false, nodes: vec![root], closing_brace: 0 }
    }

    /// Adds `piece`, parsed from the text at `offset`, as the root's last child.
    pub fn append(&mut self, piece: &tree_sitter::Tree, offset: usize) {
        self.closing_brace = piece.language().id_for_node_kind("}", false);

        let nodes = &mut self.nodes;
        nodes.reserve(piece.root_node().descendant_count());

        let mut cursor = piece.walk();
        let mut parent = ROOT;
        let mut previous = ROOT;
        loop {
            let id = nodes.len() as NodeId;
            let node = cursor.node();
            nodes.push(Node {
                kind: node.kind_id(),
                field: cursor.field_id(),
                is_named: node.is_named(),
                is_extra: node.is_extra(),
                has_error: node.has_error(),
                span: (offset + node.start_byte()..offset + node.end_byte()).into(),
                subtree_end: id + 1,
                parent,
                previous,
            });

            if cursor.goto_first_child() {
                parent = id;
                previous = ROOT;
                continue;
            }

            // Climb to the next sibling, and close each subtree on the way.
            previous = id;
            while !cursor.goto_next_sibling() {
                nodes[parent as usize].subtree_end = nodes.len() as NodeId;
                if !cursor.goto_parent() {
                    return;
                }
                previous = parent;
                parent = nodes[parent as usize].parent;
            }
        }
    }

    pub fn ids(&self) -> Range<NodeId> {
        0..self.nodes.len() as NodeId
    }

    pub fn text_of(&self, id: NodeId) -> &'a str {
        self.text.get(self[id].span.range()).unwrap_or_default()
    }

    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        (id != ROOT).then(|| self[id].parent)
    }

    pub fn is_leaf(&self, id: NodeId) -> bool {
        self.first_child(id).is_none()
    }

    /// Whether it is a `}` that the parser made up, to close what the text leaves open.
    pub fn is_invented_brace(&self, id: NodeId) -> bool {
        self[id].kind == self.closing_brace && self[id].has_error
    }

    pub fn has_error(&self) -> bool {
        self.children(ROOT).any(|piece| self[piece].has_error)
    }

    pub fn first_child(&self, id: NodeId) -> Option<NodeId> {
        (id + 1 < self[id].subtree_end).then_some(id + 1)
    }

    pub fn next_sibling(&self, id: NodeId) -> Option<NodeId> {
        let node = &self[id];
        (node.subtree_end < self[node.parent].subtree_end).then_some(node.subtree_end)
    }

    pub fn previous_sibling(&self, id: NodeId) -> Option<NodeId> {
        let previous = self[id].previous;
        (previous != ROOT).then_some(previous)
    }

    /// `first` and the siblings after it.
    pub fn siblings_from(&self, first: Option<NodeId>) -> impl Iterator<Item = NodeId> {
        successors(first, |&id| self.next_sibling(id))
    }

    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        self.siblings_from(self.first_child(id))
    }
}

impl Index<NodeId> for Tree<'_> {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }
}
