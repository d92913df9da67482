//! Patterns, and matching one at a node. Recursion follows the pattern, never the tree.

use std::num::NonZeroU16;

use regex::bytes::Regex;

use super::capture::Capture;
use crate::tree::{NodeId, Tree};

type Captures = Vec<(Capture, NodeId)>;

/// A node, and any siblings that must follow it directly.
pub(super) struct Pattern(pub Vec<Step>);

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
    pub tests: Vec<Test>,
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

/// A predicate on one node.
#[derive(Clone)]
pub(super) enum Test {
    AnyOf(Vec<String>),
    Matches(Regex),
    Avoids(Regex),
    ChildOf(u16),
}

impl Pattern {
    pub fn first_kinds(&self) -> Result<Vec<u16>, String> {
        let mut kinds = Vec::new();
        let mut pending: Vec<_> = self.0.first().into_iter().collect();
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

    pub fn matches(&self, tree: &Tree, id: NodeId, captures: &mut Captures) -> bool {
        let mut siblings =
            tree.siblings_from(Some(id)).filter(|&at| at == id || !tree[at].is_extra);
        self.0.iter().all(|step| siblings.next().is_some_and(|at| step.matches(tree, at, captures)))
    }
}

impl Step {
    /// Adds to `captures` only if the node matches.
    fn matches(&self, tree: &Tree, id: NodeId, captures: &mut Captures) -> bool {
        let (node, captured) = (&tree[id], captures.len());
        let matches = (self.field.is_none() || self.field == node.field)
            && match &self.shape {
                Shape::Any => !node.is_extra,
                Shape::AnyNamed => node.is_named && !node.is_extra,
                Shape::Named(kind) | Shape::Token(kind) => node.kind == *kind,
                Shape::OneOf(steps) => steps.iter().any(|step| step.matches(tree, id, captures)),
            }
            && (!self.is_last || is_last_named(tree, id))
            && self.absent_fields.iter().all(|&field| !has_field(tree, id, field))
            && self.children_match(tree, id, captures)
            && self.tests.iter().all(|test| test.passes(tree, id));
        if matches {
            captures.extend(self.captures.iter().map(|&capture| (capture, id)));
        } else {
            captures.truncate(captured);
        }
        matches
    }

    /// Each step takes the first child that fits after those already taken, or all that do.
    fn children_match(&self, tree: &Tree, parent: NodeId, captures: &mut Captures) -> bool {
        let mut rest = tree.first_child(parent);
        self.children.iter().enumerate().all(|(index, step)| {
            let skips_tokens = index == 0 && !matches!(step.shape, Shape::Token(_));
            let mut found = false;
            for id in tree.siblings_from(rest) {
                if step.is_anchored && (tree[id].is_extra || skips_tokens && !tree[id].is_named) {
                    continue;
                }
                if step.matches(tree, id, captures) {
                    (found, rest) = (true, tree.next_sibling(id));
                }
                if step.is_anchored || found && !step.repeats {
                    break;
                }
            }
            found || step.is_optional
        })
    }
}

impl Test {
    fn passes(&self, tree: &Tree, id: NodeId) -> bool {
        let text = tree.text_of(id);
        match self {
            Test::AnyOf(words) => words.iter().any(|word| word == text),
            Test::Matches(regex) => regex.is_match(text.as_bytes()),
            Test::Avoids(regex) => !regex.is_match(text.as_bytes()),
            Test::ChildOf(kind) => tree.parent(id).is_some_and(|parent| tree[parent].kind == *kind),
        }
    }
}

fn is_last_named(tree: &Tree, id: NodeId) -> bool {
    tree.siblings_from(tree.next_sibling(id)).all(|id| !tree[id].is_named || tree[id].is_extra)
}

fn has_field(tree: &Tree, id: NodeId, field: NonZeroU16) -> bool {
    tree.children(id).any(|child| tree[child].field == Some(field))
}
