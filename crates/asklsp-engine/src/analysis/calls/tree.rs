//! Grows trees of callers or callees, a level at a time.

use std::collections::HashSet;

use tokio::time::Instant;

use super::{callees_of, callers_of};
use crate::{
    analysis::Scope,
    api::{
        Found, Gap, GapKind, Gaps, Item, Result,
        limits::{MAX_DEPTH, MAX_TREE_NODES},
    },
    files::{Site, Source},
};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Direction {
    Callers,
    Callees,
}

/// An item of a tree, and the declaration from which the tree goes on.
pub(crate) struct Node {
    pub item: Item,
    pub declaration: Option<Site>,
}

impl Node {
    pub fn of_symbol(source: &Source, index: usize) -> Node {
        Node { item: source.symbol_item(index), declaration: Some(source.symbol_site(index)) }
    }

    pub fn of_site(declaration: Site) -> Node {
        Node { item: declaration.declaration_item(), declaration: Some(declaration) }
    }
}

/// A node, and its place in the tree. The nodes are listed a level at a time.
pub(crate) struct Placed {
    pub node: Node,
    pub parent: Option<usize>,
    pub level: usize,
}

/// Gives `top` further levels. A function is looked up once, so a cycle ends where
/// it meets itself. `root` has been looked up already.
pub(crate) async fn grow(
    scope: &Scope<'_>,
    direction: Direction,
    root: &Site,
    top: Vec<Node>,
    levels: usize,
) -> Result<Found<Vec<Item>>> {
    let mut gaps = Gaps::new();
    let mut looked_up = HashSet::from([root.key()]);
    let mut nodes: Vec<_> =
        top.into_iter().map(|node| Placed { node, parent: None, level: 0 }).collect();
    let mut skipped = Vec::new();

    for index in 0.. {
        let Some(Placed { node, level, .. }) = nodes.get(index) else { break };
        if *level >= levels {
            break;
        }
        let is_leaf = node.item.external;
        let Some(site) =
            node.declaration.clone().filter(|site| !is_leaf && !looked_up.contains(&site.key()))
        else {
            continue;
        };
        if looked_up.len() > MAX_TREE_NODES || Instant::now() >= scope.deadline {
            skipped.push(site);
            continue;
        }

        looked_up.insert(site.key());
        let level = level + 1;
        let children = gaps.recover_found(children_of(scope, site, direction).await)?;
        nodes.extend(children.into_iter().flatten().map(|node| Placed {
            node,
            parent: Some(index),
            level,
        }));
    }

    gaps.extend(stops_short(&skipped, scope));
    Ok(gaps.with(nest(nodes)))
}

async fn children_of(
    scope: &Scope<'_>,
    site: Site,
    direction: Direction,
) -> Result<Found<Vec<Node>>> {
    if direction == Direction::Callees {
        return callees_of(scope, &site).await;
    }
    Ok(callers_of(scope, &site.into()).await?.map(|callers| callers.nodes))
}

pub(crate) fn stops_short(skipped: &[Site], scope: &Scope<'_>) -> Option<Gap> {
    let (kind, cause) = if Instant::now() >= scope.deadline {
        (GapKind::Timeout, "time ran out".into())
    } else {
        (
            GapKind::Limit,
            format!("it has reached its limit of {MAX_TREE_NODES} or of {MAX_DEPTH} levels"),
        )
    };
    let message = format!("The tree stops short at {} functions, since {cause}.", skipped.len());
    let gap = Gap::new(kind, message).remedy("Ask from one of its leaves.");
    (!skipped.is_empty()).then(|| gap.paths(skipped.iter().map(|site| &site.file().name)))
}

/// Works from the last node back, so that each is whole before it joins its parent.
pub(crate) fn nest(mut nodes: Vec<Placed>) -> Vec<Item> {
    let mut top = Vec::new();
    while let Some(Placed { node: Node { mut item, .. }, parent, .. }) = nodes.pop() {
        item.children.reverse();
        match parent {
            Some(parent) => nodes[parent].node.item.children.push(item),
            None => top.push(item),
        }
    }
    top.reverse();
    top
}
