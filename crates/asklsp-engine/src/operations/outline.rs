//! `outline`.

use asklsp_text::{Kind, Span};

use crate::{
    analysis::{
        Scope,
        dependencies::{self, Expected},
        exports::exports_of,
        outlines::outlined,
        ranking::most_used_symbols,
        resolve::looks_like_a_file,
    },
    api::{Error, Findings, Found, Gaps, Item, Query, Result},
    files::{Site, Source},
};

/// Deeper symbols are listed beside their parents, which keeps the JSON readable by any parser.
const MAX_NESTING: usize = 24;

pub(super) async fn run(scope: &Scope<'_>, query: &Query) -> Result<Found<Findings>> {
    let mut gaps = Gaps::new();
    let path = match scope.boundary.locate(query.argument(0)) {
        Ok(path) => path,
        Err(no_path) => return of_a_dependency(scope, query, no_path).await,
    };
    if path.is_dir() {
        let files = scope.boundary.sources_in(&path)?.take(&mut gaps);
        let map = most_used_symbols(scope, files, query).await?.take(&mut gaps);
        return Ok(gaps.with(map));
    }

    let source = scope.files.source(&scope.boundary.regular_file(&path)?).await?;
    let source = outlined(scope, source).await?.take(&mut gaps);
    Ok(gaps.with(Findings::list(tree(&source, query))))
}

/// The exports of a module, or the members of a type.
async fn of_a_dependency(
    scope: &Scope<'_>,
    query: &Query,
    no_path: Error,
) -> Result<Found<Findings>> {
    let mut gaps = Gaps::new();
    let name = query.argument(0);
    if looks_like_a_file(scope, name) {
        return Err(no_path);
    }
    let found = dependencies::declarations_of(scope, name, Expected::Package).await?;
    let Some(declared) = found.take(&mut gaps) else {
        let Error::Invalid(no_path) = no_path else { return Err(no_path) };
        let hint = dependencies::hint_for(scope, name).await;
        let hint = hint.unwrap_or_else(|| "No installed package has that name either.".into());
        return Err(gaps.into_refusal(format!("{}. {hint}", no_path.trim_end_matches('.'))));
    };

    let mut items = match &declared.sites[0] {
        owner if owner.declares(|kind| kind != Kind::Module) => {
            members_of(owner).iter().map(Site::declaration_item).collect()
        }
        _ => exports_of(scope, name, &declared).await?.take(&mut gaps),
    };
    items.retain(|item| query.kind.is_none() || item.kind == query.kind);
    Ok(gaps.with(Findings::map(items)))
}

/// Itself, and what its file declares in it or for it.
fn members_of(owner: &Site) -> Vec<Site> {
    let sites = owner.source.symbols().map(|(index, _)| owner.source.symbol_site(index));
    let members = sites.filter(|site| !site.is_local() && site.holder_name() == Some(owner.name()));
    std::iter::once(owner.clone()).chain(members).collect()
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
