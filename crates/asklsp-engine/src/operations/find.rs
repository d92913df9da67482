//! `find`.

use asklsp_text::Kind;

use crate::{
    analysis::{
        Scope,
        name_match::{Fit, fit},
        ranking::most_used_symbols,
        resolve::is_within,
        symbols::{is_listed, near_names, sources_declaring},
    },
    api::{Findings, Found, Gaps, Item, QualifiedName, Query, Result},
    files::Source,
};

/// Results are sorted by these, in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    fit: Fit,
    is_test: bool,
    is_data: bool,
    name_length: usize,
    is_member: bool,
}

pub(super) async fn run(scope: &Scope<'_>, query: &Query) -> Result<Found<Findings>> {
    let mut gaps = Gaps::new();
    let wanted = QualifiedName::parse(query.argument(0).trim());
    if wanted.name.is_empty() {
        let files = scope.boundary.sources_in(&scope.files.root)?.take(&mut gaps);
        let symbols = most_used_symbols(scope, files, query.kind).await?.take(&mut gaps);
        return Ok(gaps.with(Findings::map(symbols)));
    }

    let mut ranked = Vec::new();
    for source in sources_declaring(scope, wanted.name).await?.take(&mut gaps) {
        ranked.extend(fitting_symbols(scope, &source, &wanted, query.kind));
    }
    ranked.sort_by_key(|(rank, _)| *rank);

    if ranked.is_empty() {
        scope.notes.add_all(near_names(scope, wanted.name).await?.take(&mut gaps));
    }
    Ok(gaps.with(Findings::list(ranked.into_iter().map(|(_, item)| item).collect())))
}

fn fitting_symbols(
    scope: &Scope<'_>,
    source: &Source,
    wanted: &QualifiedName<'_>,
    kind: Option<Kind>,
) -> Vec<(Rank, Item)> {
    let mut fitting = Vec::new();
    for (index, symbol) in source.symbols().filter(|(_, symbol)| is_listed(symbol)) {
        let Some(fit) = fit(wanted.name, &symbol.name) else { continue };
        let is_wanted = kind.is_none_or(|kind| kind == symbol.kind)
            && is_within(source, index, &wanted.qualifiers)
            && scope.filter.keeps(&source.symbol_site(index));
        if !is_wanted {
            continue;
        }

        let item = source.symbol_item(index);
        let rank = Rank {
            fit,
            is_test: item.test,
            is_data: !symbol.kind.is_type() && !symbol.kind.is_callable(),
            name_length: symbol.name.len(),
            is_member: symbol.parent.is_some(),
        };
        fitting.push((rank, item));
    }
    fitting
}
