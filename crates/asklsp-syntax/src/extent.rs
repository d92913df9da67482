//! Where a declaration, its comments and its signature begin and end.

use std::iter::successors;

use asklsp_text::Span;

use crate::{
    prose::trim_end,
    query::{Declaration, Role, Roles, Tagged},
    syntax::any_contains,
    tree::NodeId,
};

/// Punctuation between a header and its body, which belongs to neither.
const SEPARATORS: [&str; 3] = [":", ";", "="];

pub(crate) struct Extent {
    pub span: Span,
    pub doc_start: u32,
    /// From after the decorators to before the body.
    pub header: Span,
    /// The roles of the declaration, its wrappers and the decorators before it.
    pub roles: Roles,
}

/// Measures the declarations of one file.
pub(crate) struct Ruler<'a> {
    tree: &'a Tagged<'a>,
    comments: Vec<Span>,
    line_ends: Vec<u32>,
}

/// `id`, then each wrapper around it.
pub(crate) fn with_wrappers(tree: &Tagged, id: NodeId) -> impl Iterator<Item = NodeId> {
    successors(Some(id), |&id| tree.parent(id).filter(|&parent| tree.is(parent, Role::Wrapper)))
}

impl<'a> Ruler<'a> {
    pub fn new(tree: &'a Tagged<'a>) -> Self {
        Ruler {
            tree,
            comments: tree
                .all(Role::Comment)
                .map(|id| trim_end(tree.text, tree[id].span))
                .collect(),
            line_ends: tree.text.match_indices('\n').map(|(at, _)| at as u32).collect(),
        }
    }

    pub fn measure(&self, declaration: &Declaration) -> Extent {
        let tree = self.tree;
        let mut roles = Roles::default();
        let (mut outer, mut start) = (declaration.node, u32::MAX);
        for id in with_wrappers(tree, declaration.node) {
            outer = id;
            let decorators = successors(tree.previous_sibling(id), |&id| tree.previous_sibling(id))
                .filter(|&id| !tree[id].is_extra)
                .take_while(|&id| tree.is(id, Role::Decorator));
            for part in decorators.chain([id]) {
                roles |= tree.roles(part);
                start = start.min(tree[part].span.start);
            }
        }
        let span = trim_end(tree.text, Span { start, end: tree[outer].span.end });
        let header_start = self.header_start(outer).min(span.end);
        let header_end = self
            .header_end(outer, declaration.body.map(|body| body.first))
            .clamp(header_start, span.end);
        let header = Span { start: header_start, end: header_end };
        Extent { span, doc_start: self.doc_start(start), header, roles }
    }

    /// The first line of `span`, and the second too if the name is there, as is common in C.
    pub fn first_line(&self, span: Span, name: Span) -> Span {
        let line_of = |offset| self.line_ends.partition_point(|&end| end < offset);
        let first = line_of(span.start);
        let line = first + usize::from(line_of(name.start) == first + 1);
        let end = self.line_ends.get(line).map_or(span.end, |&end| end.clamp(span.start, span.end));
        trim_end(self.tree.text, Span { start: span.start, end })
    }

    fn header_start(&self, outer: NodeId) -> u32 {
        let tree = self.tree;
        let mut id = outer;
        while id < tree[outer].subtree_end {
            let start = tree[id].span.start;
            if tree.is(id, Role::Decorator) || tree[id].is_extra {
                id = tree[id].subtree_end;
            } else if tree.first_child(id).is_some_and(|child| tree[child].span.start == start) {
                id += 1;
            } else {
                return start;
            }
        }
        tree[outer].span.start
    }

    fn header_end(&self, outer: NodeId, body: Option<NodeId>) -> u32 {
        let tree = self.tree;
        // The body's ancestors come before it too, but do not end before it.
        let (before, limit) = match body {
            Some(body) => (body, tree[body].span.start),
            None => (tree[outer].subtree_end, tree[outer].span.end),
        };
        let in_comment = |id: NodeId| any_contains(&self.comments, tree[id].span.start);
        let is_header = |&id: &NodeId| {
            let text = tree.text_of(id).trim();
            tree.first_child(id).is_none()
                && tree[id].span.end <= limit
                && !(text.is_empty() || SEPARATORS.contains(&text) || in_comment(id))
        };
        (outer..before).rev().find(is_header).map_or(limit, |id| tree[id].span.end)
    }

    fn doc_start(&self, mut start: u32) -> u32 {
        let text = self.tree.text;
        let before = self.comments.partition_point(|comment| comment.end <= start);
        for comment in self.comments[..before].iter().rev() {
            let gap = text.get(comment.end as usize..start as usize).unwrap_or_default();
            let touches = gap.trim_end().is_empty() && gap.matches('\n').count() <= 1;
            let starts_line = || {
                let head = text.get(..comment.start as usize).unwrap_or_default();
                let head = head.trim_end_matches([' ', '\t']);
                head.is_empty() || head.ends_with('\n')
            };
            if !touches || !starts_line() {
                break;
            }
            start = comment.start;
        }
        start
    }
}
