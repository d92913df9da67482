//! `outline`.

use asklsp_text::Span;

use crate::{
    analysis::{Scope, outlines::outlined, ranking::most_used_symbols},
    api::{Findings, Found, Gaps, Item, Query, Result},
    files::Source,
};

/// Deeper symbols are listed beside their parents, which keeps the JSON readable by any parser.
const MAX_NESTING: usize = 24;

pub(super) async fn run(scope: &Scope<'_>, query: &Query) -> Result<Found<Findings>> {
    let mut gaps = Gaps::new();
    let path = scope.boundary.locate(query.argument(0))?;
    if path.is_dir() {
        let files = scope.boundary.sources_in(&path)?.take(&mut gaps);
        let symbols = most_used_symbols(scope, files, query.kind).await?.take(&mut gaps);
        return Ok(gaps.with(Findings::map(symbols)));
    }

    let source = scope.files.source(&scope.boundary.regular_file(&path)?).await?;
    let source = outlined(scope, source).await?.take(&mut gaps);
    Ok(gaps.with(Findings::list(tree(&source, query))))
}

fn tree(source: &Source, query: &Query) -> Vec<Item> {
    let mut tree = TreeBuilder::default();
    for (index, symbol) in source.symbols() {
        let is_wanted = query.kind.is_none_or(|kind| kind == symbol.kind)
            && !(query.no_tests && symbol.is_test);
        if is_wanted {
            tree.add(symbol.span, source.symbol_item(index));
        }
    }
    tree.finish()
}

/// Takes symbols parents first, and keeps a stack of those that may still get children.
#[derive(Default)]
struct TreeBuilder {
    top: Vec<Item>,
    open: Vec<(Span, Item)>,
}

impl TreeBuilder {
    fn add(&mut self, span: Span, item: Item) {
        while self.open.len() >= MAX_NESTING
            || self.open.last().is_some_and(|(outer, _)| !outer.covers(span) || *outer == span)
        {
            self.close_last();
        }
        self.open.push((span, item));
    }

    fn close_last(&mut self) {
        let Some((_, item)) = self.open.pop() else { return };
        match self.open.last_mut() {
            Some((_, parent)) => parent.children.push(item),
            None => self.top.push(item),
        }
    }

    fn finish(mut self) -> Vec<Item> {
        while !self.open.is_empty() {
            self.close_last();
        }
        self.top
    }
}
