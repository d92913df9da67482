//! Patterns, and matching one at a node. Recursion follows the pattern, never the tree.

use std::num::NonZeroU16;

use regex::bytes::Regex;

use super::capture::Capture;
use crate::tree::{Node, NodeId, Tree};

pub(super) type Captures = Vec<(Capture, NodeId)>;

/// A node, and any siblings that must follow it directly.
pub(super) struct Pattern {
    pub steps: Vec<Step>,
}

/// What one node must look like.
#[derive(Default)]
pub(super) struct Step {
    pub shape: Shape,
    pub field: Option<NonZeroU16>,
    pub children: Vec<Step>,
    pub absent_fields: Vec<NonZeroU16>,
    /// The names of the captures, by which predicates refer to this step.
    pub labels: Vec<String>,
    pub captures: Vec<Capture>,
    pub predicates: Vec<Predicate>,
    pub is_optional: bool,
    pub repeats: bool,
    /// After a `.`: it directly follows the step before, or is the first named child.
    pub is_anchored: bool,
    /// Before a closing `.`: it is the last named child.
    pub is_last: bool,
}

#[derive(Default)]
pub(super) enum Shape {
    #[default]
    Any,
    AnyNamed,
    Named(u16),
    Token(u16),
    OneOf(Vec<Step>),
}

/// A condition on one node, such as `#match?`.
#[derive(Clone)]
pub(super) enum Predicate {
    AnyOf(Vec<String>),
    Match(Regex),
    NotMatch(Regex),
    ChildOf(u16),
}

impl Pattern {
    /// The kinds of node at which the pattern can start.
    pub fn first_kinds(&self) -> Result<Vec<u16>, String> {
        let mut kinds = Vec::new();
        let mut pending: Vec<_> = self.steps.first().into_iter().collect();
        while let Some(step) = pending.pop() {
            match &step.shape {
                Shape::Named(kind) | Shape::Token(kind) => kinds.push(*kind),
                Shape::OneOf(steps) => pending.extend(steps),
                Shape::Any | Shape::AnyNamed => return Err("a pattern starts with `_`".into()),
            }
        }

        kinds.sort_unstable();
        kinds.dedup();
        Ok(kinds)
    }

    pub fn matches(&self, tree: &Tree, first: NodeId, captures: &mut Captures) -> bool {
        let siblings = tree.siblings_from(Some(first));
        let mut siblings = siblings.filter(|&id| id == first || !tree[id].is_extra);
        self.steps
            .iter()
            .all(|step| siblings.next().is_some_and(|id| step.matches(tree, id, captures)))
    }
}

impl Step {
    /// Adds to `captures` only if the node matches.
    fn matches(&self, tree: &Tree, id: NodeId, captures: &mut Captures) -> bool {
        let captured_before = captures.len();
        let matches = self.node_matches(tree, id, captures)
            && self.children_match(tree, id, captures)
            && self.predicates.iter().all(|predicate| predicate.holds(tree, id));

        if matches {
            captures.extend(self.captures.iter().map(|&capture| (capture, id)));
        } else {
            captures.truncate(captured_before);
        }
        matches
    }

    /// Whether the node has the right field, shape and position.
    fn node_matches(&self, tree: &Tree, id: NodeId, captures: &mut Captures) -> bool {
        if self.field.is_some() && self.field != tree[id].field {
            return false;
        }
        if !self.shape.matches(tree, id, captures) {
            return false;
        }
        if self.is_last && !is_last_named(tree, id) {
            return false;
        }
        !self.absent_fields.iter().any(|&field| has_field(tree, id, field))
    }

    /// Each step takes the first child that fits after those already taken, or all that do.
    fn children_match(&self, tree: &Tree, parent: NodeId, captures: &mut Captures) -> bool {
        let mut rest = tree.first_child(parent);
        for (index, step) in self.children.iter().enumerate() {
            let skips_tokens = index == 0 && !matches!(step.shape, Shape::Token(_));
            let mut found = false;
            for id in tree.siblings_from(rest) {
                // An anchor looks past comments, and past tokens before the first named child.
                if step.is_anchored && is_skipped(&tree[id], skips_tokens) {
                    continue;
                }
                if step.matches(tree, id, captures) {
                    found = true;
                    rest = tree.next_sibling(id);
                }
                let is_satisfied = found && !step.repeats;
                if step.is_anchored || is_satisfied {
                    break;
                }
            }

            if !found && !step.is_optional {
                return false;
            }
        }
        true
    }
}

impl Shape {
    fn matches(&self, tree: &Tree, id: NodeId, captures: &mut Captures) -> bool {
        let node = &tree[id];
        match self {
            Shape::Any => !node.is_extra,
            Shape::AnyNamed => node.is_named && !node.is_extra,
            Shape::Named(kind) | Shape::Token(kind) => node.kind == *kind,
            Shape::OneOf(steps) => steps.iter().any(|step| step.matches(tree, id, captures)),
        }
    }
}

impl Predicate {
    fn holds(&self, tree: &Tree, id: NodeId) -> bool {
        let text = tree.text_of(id);
        match self {
            Predicate::AnyOf(words) => words.iter().any(|word| word == text),
            Predicate::Match(regex) => regex.is_match(text.as_bytes()),
            Predicate::NotMatch(regex) => !regex.is_match(text.as_bytes()),
            Predicate::ChildOf(kind) => {
                tree.parent(id).is_some_and(|parent| tree[parent].kind == *kind)
            }
        }
    }
}

fn is_skipped(node: &Node, skips_tokens: bool) -> bool {
    node.is_extra || (skips_tokens && !node.is_named)
}

fn is_last_named(tree: &Tree, id: NodeId) -> bool {
    tree.siblings_from(tree.next_sibling(id)).all(|id| !tree[id].is_named || tree[id].is_extra)
}

fn has_field(tree: &Tree, id: NodeId, field: NonZeroU16) -> bool {
    tree.children(id).any(|child| tree[child].field == Some(field))
}
