//! A syntax tree as one array in pre-order.
//!
//! Tree-sitter finds a node's parent or sibling by descending from the root, which makes
//! analysis quadratic in deep or wide files. Here each is one index away.

use std::{
    cell::Cell,
    iter::successors,
    num::NonZeroU16,
    ops::{ControlFlow, Index, Range},
    time::{Duration, Instant},
};

use asklsp_text::Span;
use tree_sitter::{Language, ParseOptions, ParseState, Parser};

/// How long the parser may take to finish once its input has been cut short.
const WIND_DOWN: Duration = Duration::from_secs(1);
/// How much text the parser is given at a time, and so how far it reads past a cut.
const CHUNK_BYTES: usize = 4096;

/// A node's position in pre-order.
pub(crate) type NodeId = u32;

pub(crate) struct Node {
    pub kind: u16,
    pub field: Option<NonZeroU16>,
    pub is_named: bool,
    /// A comment, or something else that may stand anywhere.
    pub is_extra: bool,
    pub span: Span,
    /// The first node after this one's descendants.
    pub subtree_end: NodeId,
    /// The root is its own parent.
    parent: NodeId,
    /// Zero for a first child: the root is nobody's sibling.
    previous: NodeId,
}

pub(crate) struct Tree<'a> {
    pub text: &'a str,
    pub truncated: bool,
    nodes: Vec<Node>,
}

impl<'a> Tree<'a> {
    /// Parses as much of `text` as `limit` allows.
    pub fn parse(language: &Language, text: &'a str, limit: Duration) -> Self {
        let mut parser = Parser::new();
        parser.set_language(language).expect("built-in grammars fit the tree-sitter library");

        // Cancelling yields no tree at all, so first pretend that the file ends here.
        let end = Cell::new(text.floor_char_boundary(u32::MAX as usize));
        let started = Instant::now();
        let mut on_progress = |state: &ParseState| {
            let elapsed = started.elapsed();
            if elapsed >= limit {
                let cut = text.floor_char_boundary(state.current_byte_offset() + CHUNK_BYTES);
                end.set(end.get().min(cut));
            }
            if elapsed < limit + WIND_DOWN {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        };
        let mut read = |at: usize, _| {
            let chunk_end = text.floor_char_boundary(at + CHUNK_BYTES).min(end.get());
            text.as_bytes().get(at..chunk_end).unwrap_or_default()
        };
        let options = ParseOptions::new().progress_callback(&mut on_progress);
        let tree = parser.parse_with_options(&mut read, None, Some(options));
        Tree {
            text,
            truncated: tree.is_none() || end.get() < text.len(),
            nodes: tree.as_ref().map(flatten).unwrap_or_default(),
        }
    }

    pub fn ids(&self) -> Range<NodeId> {
        0..self.nodes.len() as NodeId
    }

    pub fn text_of(&self, id: NodeId) -> &'a str {
        self.text.get(self[id].span.range()).unwrap_or_default()
    }

    pub fn parent(&self, id: NodeId) -> Option<NodeId> {
        (id != 0).then(|| self[id].parent)
    }

    pub fn first_child(&self, id: NodeId) -> Option<NodeId> {
        (id + 1 < self[id].subtree_end).then_some(id + 1)
    }

    pub fn next_sibling(&self, id: NodeId) -> Option<NodeId> {
        let node = &self[id];
        (node.subtree_end < self[node.parent].subtree_end).then_some(node.subtree_end)
    }

    pub fn previous_sibling(&self, id: NodeId) -> Option<NodeId> {
        Some(self[id].previous).filter(|&previous| previous != 0)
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

fn flatten(tree: &tree_sitter::Tree) -> Vec<Node> {
    let mut nodes = Vec::with_capacity(tree.root_node().descendant_count());
    let mut cursor = tree.walk();
    let (mut parent, mut previous) = (0, 0);
    loop {
        let (id, node) = (nodes.len() as NodeId, cursor.node());
        nodes.push(Node {
            kind: node.kind_id(),
            field: cursor.field_id(),
            is_named: node.is_named(),
            is_extra: node.is_extra(),
            span: node.byte_range().into(),
            subtree_end: id + 1,
            parent,
            previous,
        });
        if cursor.goto_first_child() {
            (parent, previous) = (id, 0);
            continue;
        }
        previous = id;
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return nodes;
            }
            nodes[parent as usize].subtree_end = nodes.len() as NodeId;
            (parent, previous) = (nodes[parent as usize].parent, parent);
        }
    }
}
