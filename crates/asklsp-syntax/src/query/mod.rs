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
use self::{capture::Capture, pattern::Pattern};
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
pub(crate) struct Declaration {
    pub node: NodeId,
    pub kind: Kind,
    pub names: Vec<NodeId>,
    pub bases: Vec<NodeId>,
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
                by_kind
                    .get_mut(usize::from(kind))
                    .ok_or("a pattern starts with ERROR")?
                    .push(index);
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
            for &index in self.by_kind.get(usize::from(tagged[id].kind)).into_iter().flatten() {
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

    fn record(&mut self, captures: &[(Capture, NodeId)]) {
        let all =
            |wanted| captures.iter().filter(move |found| found.0 == wanted).map(|found| found.1);
        for &(capture, node) in captures {
            match capture {
                Capture::Role(role) => self.roles[node as usize] |= role.into(),
                Capture::Declares(kind) => self.declarations.push(Declaration {
                    node,
                    kind,
                    names: all(Capture::Name).collect(),
                    bases: all(Capture::Base).collect(),
                    title: all(Capture::Title).next(),
                    body: (all(Capture::Body).map(|node| Body { first: node, ends_with: node }))
                        .chain(all(Capture::BodyStart).map(|first| Body {
                            first,
                            ends_with: self.tree.parent(first).unwrap_or(first),
                        }))
                        .next(),
                    owner: all(Capture::Owner).next(),
                }),
                _ => {}
            }
        }
        self.aliases.extend(all(Capture::Original).zip(all(Capture::Local)));
    }
}

impl<'a> Deref for Tagged<'a> {
    type Target = Tree<'a>;

    fn deref(&self) -> &Tree<'a> {
        &self.tree
    }
}
