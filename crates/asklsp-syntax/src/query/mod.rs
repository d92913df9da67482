//! Runs a language's query file over a tree.
//!
//! The files are in tree-sitter's query syntax, but not run by its engine. That one analyses the
//! whole parse table before the first match, which for the larger grammars costs more than
//! parsing dozens of files, and it tracks every partial match, which is not linear. Here a
//! pattern matches a node at most once and never backtracks.

mod capture;
mod pattern;
mod reader;

use std::ops::Deref;

use asklsp_text::Kind;
use tree_sitter::Language;

pub(crate) use self::capture::{Role, Roles};
use self::{
    capture::Capture,
    pattern::{Captures, Pattern},
};
use crate::tree::{NodeId, Tree};

pub(crate) struct Query {
    patterns: Vec<Pattern>,
    /// For each kind of node, the patterns that can start at it, in the file's order.
    by_kind: Vec<Vec<usize>>,
}

/// A tree with what a query found in it.
pub(crate) struct Tagged<'a> {
    tree: Tree<'a>,
    roles: Vec<Roles>,
    /// In pre-order, one for a node at most.
    pub declarations: Vec<Declaration>,
    /// The original and the local name.
    pub aliases: Vec<(NodeId, NodeId)>,
}

/// The captures of a pattern that declares something.
#[derive(Clone)]
pub(crate) struct Declaration {
    pub node: NodeId,
    pub kind: Kind,
    pub names: Vec<NodeId>,
    pub bases: Vec<NodeId>,
    pub aliased: Option<NodeId>,
    pub title: Option<NodeId>,
    pub body: Option<Body>,
    pub owner: Option<NodeId>,
}

/// One node, or in grammars that have none for it, a node and the rest of its parent.
#[derive(Clone, Copy)]
pub(crate) struct Body {
    pub first: NodeId,
    pub ends_with: NodeId,
}

impl Query {
    pub fn new(language: &Language, source: &str) -> Result<Self, String> {
        let patterns = reader::read(language, source)?;

        let mut by_kind = vec![Vec::new(); language.node_kind_count()];
        for (index, pattern) in patterns.iter().enumerate() {
            for kind in pattern.first_kinds()? {
                let Some(candidates) = by_kind.get_mut(usize::from(kind)) else {
                    return Err("a pattern starts with ERROR".into());
                };
                candidates.push(index);
            }
        }
        Ok(Query { patterns, by_kind })
    }

    pub fn run<'a>(&self, tree: Tree<'a>) -> Tagged<'a> {
        let roles = vec![Roles::default(); tree.ids().len()];
        let mut tagged = Tagged { tree, roles, declarations: Vec::new(), aliases: Vec::new() };

        let mut captures = Vec::new();
        for id in tagged.ids() {
            // The kind of an error node is outside the table.
            let Some(candidates) = self.by_kind.get(usize::from(tagged[id].kind)) else { continue };
            for &index in candidates {
                captures.clear();
                if self.patterns[index].matches(&tagged.tree, id, &mut captures) {
                    tagged.record(&captures);
                }
            }
        }

        // The sort is stable, so the first pattern to declare a node wins.
        tagged.declarations.sort_by_key(|declaration| declaration.node);
        tagged.declarations.dedup_by_key(|declaration| declaration.node);
        tagged
    }
}

impl Tagged<'_> {
    pub fn roles(&self, id: NodeId) -> Roles {
        self.roles[id as usize]
    }

    pub fn is(&self, id: NodeId, role: Role) -> bool {
        self.roles(id).has(role)
    }

    /// The nodes that have `role`, in pre-order.
    pub fn all(&self, role: Role) -> impl Iterator<Item = NodeId> {
        self.ids().filter(move |&id| self.is(id, role))
    }

    /// Takes in the captures of one match.
    fn record(&mut self, captures: &Captures) {
        for &(capture, node) in captures {
            match capture {
                Capture::Role(role) => self.roles[node as usize] |= role.into(),
                Capture::Declares(kind) => self.declarations.push(Declaration {
                    node,
                    kind,
                    names: captured(captures, Capture::Name).collect(),
                    bases: captured(captures, Capture::Base).collect(),
                    aliased: captured(captures, Capture::Aliased).next(),
                    title: captured(captures, Capture::Title).next(),
                    body: captured_body(&self.tree, captures),
                    owner: captured(captures, Capture::Owner).next(),
                }),
                _ => {}
            }
        }

        let originals = captured(captures, Capture::Original);
        let locals = captured(captures, Capture::Local);
        self.aliases.extend(originals.zip(locals));
    }
}

/// The nodes that a match captured as `wanted`.
fn captured(captures: &Captures, wanted: Capture) -> impl Iterator<Item = NodeId> {
    captures.iter().filter(move |&&(capture, _)| capture == wanted).map(|&(_, node)| node)
}

fn captured_body(tree: &Tree, captures: &Captures) -> Option<Body> {
    if let Some(node) = captured(captures, Capture::Body).next() {
        return Some(Body { first: node, ends_with: node });
    }
    let first = captured(captures, Capture::BodyStart).next()?;
    Some(Body { first, ends_with: tree.parent(first).unwrap_or(first) })
}

impl<'a> Deref for Tagged<'a> {
    type Target = Tree<'a>;

    fn deref(&self) -> &Tree<'a> {
        &self.tree
    }
}
