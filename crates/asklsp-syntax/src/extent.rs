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
pub(crate) struct Extents<'a> {
    tree: &'a Tagged<'a>,
    comments: Vec<Span>,
    line_ends: Vec<u32>,
    /// The macros that the parser did not see, in order.
    hidden: &'a [Span],
}

/// `id`, then each wrapper around it.
pub(crate) fn with_wrappers(tree: &Tagged, id: NodeId) -> impl Iterator<Item = NodeId> {
    successors(Some(id), |&id| tree.parent(id).filter(|&parent| tree.is(parent, Role::Wrapper)))
}

impl<'a> Extents<'a> {
    pub fn new(tree: &'a Tagged<'a>, hidden: &'a [Span]) -> Self {
        let text = tree.text;
        let comments = tree.all(Role::Comment).map(|id| trim_end(text, tree[id].span)).collect();
        let line_ends = text.match_indices('\n').map(|(offset, _)| offset as u32).collect();
        Extents { tree, comments, line_ends, hidden }
    }

    pub fn measure(&self, declaration: &Declaration) -> Extent {
        let tree = self.tree;
        let mut roles = Roles::default();
        let mut outer = declaration.node;
        let mut start = u32::MAX;
        for id in with_wrappers(tree, declaration.node) {
            outer = id;
            for part in decorators_before(tree, id).chain([id]) {
                roles |= tree.roles(part);
                start = start.min(tree[part].span.start);
            }
        }
        if roles.has(Role::Loose) {
            return self.measure_loose(declaration, roles);
        }
        let start = self.before_macros(start);
        let span = trim_end(tree.text, Span { start, end: tree[outer].span.end });

        let body = declaration.body.map(|body| body.first);
        let header_start = self.before_macros(self.header_start(outer)).min(span.end);
        let header_end = self.header_end(outer, body).clamp(header_start, span.end);
        let header = Span { start: header_start, end: header_end };

        Extent { span, doc_start: self.doc_start(start), header, roles }
    }

    /// Among a macro's tokens, a declaration runs from the start of its line to the end of its body.
    fn measure_loose(&self, declaration: &Declaration, roles: Roles) -> Extent {
        let tree = self.tree;
        let name = tree[declaration.node].span;
        let last = loose_end(tree, declaration.node).map_or(name, |last| tree[last].span);

        let line = self.line_of(name.start);
        let before = successors(Some(declaration.node), |&id| tree.previous_sibling(id));
        let words = before.take_while(|&id| {
            self.line_of(tree[id].span.start) == line
                && !tree.text_of(id).ends_with(['(', '{', '}', ';'])
        });
        let start = words.last().map_or(name.start, |first| tree[first].span.start);

        let header = trim_end(tree.text, Span { start, end: last.start.max(name.end) });
        let span = Span { start, end: last.end };
        Extent { span, doc_start: self.doc_start(start), header, roles }
    }

    /// Moves `start` back over the hidden macros that lead up to it, such as one that exports it.
    /// One that is followed by a blank line, or ends a statement, stands by itself.
    fn before_macros(&self, mut start: u32) -> u32 {
        let text = self.tree.text;
        let before = self.hidden.partition_point(|hidden| hidden.end <= start);
        for hidden in self.hidden[..before].iter().rev() {
            let gap = &text[hidden.end as usize..start as usize];
            let is_bare_word = !text[hidden.range()].ends_with(['(', ')', ';', '{', '}']);
            let max_line_breaks = usize::from(is_bare_word);
            let is_adjacent =
                gap.trim_end().is_empty() && gap.matches('\n').count() <= max_line_breaks;
            let stands_alone = text[hidden.range()].ends_with([';', '}'])
                || text[hidden.range()].trim_start().starts_with('#');
            if !is_adjacent || stands_alone {
                break;
            }
            start = hidden.start;
        }
        start
    }

    /// The first line of `span`, and the second too if the name is there, as is common in C.
    pub fn first_line(&self, span: Span, name: Span) -> Span {
        let mut line = self.line_of(span.start);
        if self.line_of(name.start) == line + 1 {
            line += 1;
        }

        let line_end = self.line_ends.get(line).copied().unwrap_or(span.end);
        let end = line_end.clamp(span.start, span.end);
        trim_end(self.tree.text, Span { start: span.start, end })
    }

    fn line_of(&self, offset: u32) -> usize {
        self.line_ends.partition_point(|&end| end < offset)
    }

    /// Where the first token of `outer` starts, not counting decorators and comments.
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

    /// Where the last token before the body ends, not counting separators and comments.
    fn header_end(&self, outer: NodeId, body: Option<NodeId>) -> u32 {
        let tree = self.tree;
        let candidates = outer..body.unwrap_or(tree[outer].subtree_end);
        let limit = body.map_or(tree[outer].span.end, |body| tree[body].span.start);

        let last_token =
            candidates.rev().find(|&id| tree[id].span.end <= limit && self.can_end_header(id));
        last_token.map_or(limit, |id| tree[id].span.end)
    }

    fn can_end_header(&self, id: NodeId) -> bool {
        let tree = self.tree;
        if !tree.is_leaf(id) {
            return false;
        }
        let token = tree.text_of(id).trim();
        let is_filler = token.is_empty() || SEPARATORS.contains(&token);
        !is_filler && !any_contains(&self.comments, tree[id].span.start)
    }

    /// Moves `start` up over the comments that stand on their own lines directly above it.
    fn doc_start(&self, mut start: u32) -> u32 {
        let text = self.tree.text;
        let before = self.comments.partition_point(|comment| comment.end <= start);
        for comment in self.comments[..before].iter().rev() {
            let gap = text.get(comment.end as usize..start as usize).unwrap_or_default();
            let is_adjacent = gap.trim_end().is_empty() && gap.matches('\n').count() <= 1;
            if !is_adjacent || !is_first_on_line(text, comment.start) {
                break;
            }
            start = comment.start;
        }
        start
    }
}

/// The braces or the semicolon that end the declaration of `name` among a macro's tokens.
pub(crate) fn loose_end(tree: &Tagged, name: NodeId) -> Option<NodeId> {
    const MAX_HEADER_TOKENS: usize = 200;
    let mut after = tree.siblings_from(Some(name)).take(MAX_HEADER_TOKENS);
    after.find(|&id| tree.text_of(id).starts_with(['{', ';']))
}

/// The decorators that directly precede `id` as its siblings, nearest first.
fn decorators_before(tree: &Tagged, id: NodeId) -> impl Iterator<Item = NodeId> {
    successors(tree.previous_sibling(id), |&id| tree.previous_sibling(id))
        .filter(|&id| !tree[id].is_extra)
        .take_while(|&id| tree.is(id, Role::Decorator))
}

fn is_first_on_line(text: &str, offset: u32) -> bool {
    let before = text.get(..offset as usize).unwrap_or_default();
    let before = before.trim_end_matches([' ', '\t']);
    before.is_empty() || before.ends_with('\n')
}
