//! Grows trees of callers or callees, a level at a time.

use std::collections::HashSet;

use super::{callees, callers};
use crate::{Answer, Item, context::Context, fault::Outcome, limits::MAX_TREE_NODES, source::Site};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Direction {
    Callers,
    Callees,
    /// Every use, stopping at tests.
    Users,
}

/// An item of a tree, and the declaration from which the tree goes on.
pub(super) struct Branch {
    pub item: Item,
    pub next: Option<Site>,
}

/// Gives `first` up to `levels` further levels. A function is looked up once, so a cycle
/// ends where it meets itself; `seen` has been looked up already.
pub(super) async fn grow(
    context: &Context,
    direction: Direction,
    seen: Option<&Site>,
    first: Vec<Branch>,
    levels: usize,
    answer: &mut Answer,
) -> Outcome<Vec<Item>> {
    let mut seen: HashSet<_> = seen.map(Site::key).into_iter().collect();
    let mut nodes: Vec<(Branch, Option<usize>, usize)> =
        first.into_iter().map(|it| (it, None, 0)).collect();
    let (mut next, mut skipped) = (0, 0);
    while let Some((branch, _, level)) = nodes.get_mut(next) {
        let (level, parent) = (*level + 1, next);
        next += 1;
        let is_end = branch.item.external || direction == Direction::Users && branch.item.test;
        let Some(site) = branch.next.take().filter(|_| level <= levels && !is_end) else {
            continue;
        };
        if seen.contains(&site.key()) {
            continue;
        }
        if seen.len() > MAX_TREE_NODES || tokio::time::Instant::now() >= context.deadline {
            skipped += 1;
            continue;
        }
        seen.insert(site.key());
        let branches = match direction {
            Direction::Callees => callees::of(context, &site, answer).await,
            _ => callers::of(context, &site.into(), direction, answer).await.map(|it| it.1),
        };
        let branches = answer.attempt(branches)?.unwrap_or_default();
        nodes.extend(branches.into_iter().map(|branch| (branch, Some(parent), level)));
    }
    if skipped > 0 {
        answer.doubt(format!(
            "The tree stops short at {skipped} functions, for its limit of {MAX_TREE_NODES} or for \
             time; ask from one of its leaves."
        ));
    }
    answer.unresolved.sort_by(|a, b| a.place().cmp(&b.place()));
    answer.unresolved.dedup();
    let mut roots = Vec::new();
    while let Some((Branch { mut item, .. }, parent, _)) = nodes.pop() {
        item.children.reverse();
        parent.map_or(&mut roots, |parent| &mut nodes[parent].0.item.children).push(item);
    }
    roots.reverse();
    Ok(roots)
}
