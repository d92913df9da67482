//! `impact`: from a diff to the symbols that it changes, and up to the tests that reach them.

use crate::{
    analysis::{
        Scope,
        calls::{Direction, Levels, Node, grow, users_of_removed},
    },
    api::{Findings, Found, Gap, GapKind, Gaps, Item, Query, Result, count, limits::MAX_DEPTH},
    files::{Site, Source},
    history::{Difference, History, symbol_changes},
};

#[derive(Default)]
struct ChangedSymbols {
    /// Those that were edited or added.
    present: Vec<Node>,
    /// Each with its name in the old text.
    removed: Vec<(Item, Site)>,
}

pub(super) async fn run(
    scope: &Scope<'_>,
    history: &dyn History,
    query: &Query,
) -> Result<Found<Findings>> {
    let mut gaps = Gaps::new();
    let changes =
        history.changes(query.arguments.first().map(String::as_str)).await?.take(&mut gaps);
    scope.notes.add(format!("Compared with {}.", changes.base_title));
    let mut symbols = changed_symbols(scope, &changes.differences).await?.take(&mut gaps);

    let levels_below = |level: usize| match query.depth {
        Some(depth) => Levels::Asked(depth - level),
        None => Levels::Limit(MAX_DEPTH - level),
    };
    let mut removed = Vec::new();
    for (item, site) in symbols.removed {
        let users = users_of_removed(scope, &site).await?.take(&mut gaps);
        let children =
            grow(scope, Direction::Users, None, users, levels_below(1)).await?.take(&mut gaps);
        removed.push(Item { removed: true, children, ..item });
    }

    symbols.present.sort_by_key(|node| node.item.test);
    let mut results = grow(scope, Direction::Users, None, symbols.present, levels_below(0))
        .await?
        .take(&mut gaps);
    results.extend(removed);
    Ok(gaps.with(Findings::list(results)))
}

async fn changed_symbols(
    scope: &Scope<'_>,
    differences: &[Difference],
) -> Result<Found<ChangedSymbols>> {
    let mut gaps = Gaps::new();
    let mut symbols = ChangedSymbols::default();
    let mut without_grammar = Vec::new();

    for difference in
        differences.iter().filter(|difference| scope.filter.keeps_file(difference.file()))
    {
        if difference.file().grammar.is_some() {
            if let Some((old, new)) = gaps.recover(difference.sources(scope.files).await)? {
                symbols.add(old.as_ref(), new.as_ref());
            }
        } else if difference.file().is_source(scope.config) {
            without_grammar.push(&difference.name);
        }
    }

    if let Some(first) = without_grammar.first() {
        let files = count(without_grammar.len(), "changed file");
        let gap = Gap::new(
            GapKind::Unreadable,
            format!("{files} with no grammar went unread, such as {first}."),
        );
        gaps.add(gap.paths(without_grammar).remedy("Ask for the `callers` of what changed there."));
    }
    Ok(gaps.with(symbols))
}

impl ChangedSymbols {
    fn add(&mut self, old: Option<&Source>, new: Option<&Source>) {
        for change in symbol_changes(old, new) {
            if let Some((source, index)) = new.zip(change.new) {
                self.present.push(Node::of_symbol(source, index));
            } else if let Some((source, index)) = old.zip(change.old) {
                self.removed.push((source.symbol_item(index), source.symbol_site(index)));
            }
        }
    }
}
