//! `find`.

use asklsp_syntax::Form;
use asklsp_text::Kind;

use crate::{
    analysis::{
        Scope,
        name_match::{Fit, fit},
        ranking::most_used_symbols,
        resolve::{is_named, is_within},
        symbols::{assigned_fields, is_listed, near_names, sources_declaring},
    },
    api::{Findings, Found, Gaps, Item, QualifiedName, Query, Result},
    files::Source,
};

/// Results are sorted by these, in this order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// A title or a forward declaration, which is given only if there is nothing else.
    is_last_resort: bool,
    is_local: bool,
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
        let map = most_used_symbols(scope, files, query).await?.take(&mut gaps);
        return Ok(gaps.with(map));
    }

    let mut ranked = Vec::new();
    for source in sources_declaring(scope, wanted.word()).await?.take(&mut gaps) {
        ranked.extend(fitting_symbols(scope, &source, &wanted, query.kind));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    if ranked.first().is_some_and(|(best, _)| !best.is_last_resort) {
        ranked.retain(|(rank, _)| !rank.is_last_resort);
    }

    let mut items = Vec::new();
    let has_exact_fit = ranked.iter().any(|(rank, _)| rank.fit == Fit::Exact);
    if !has_exact_fit && query.kind.is_none_or(|kind| kind == Kind::Field) {
        items = assigned_fields(scope, &wanted).await?.take(&mut gaps);
    }
    items.extend(ranked.into_iter().map(|(_, item)| item));

    if items.is_empty() {
        scope.notes.add_all(near_names(scope, wanted.name).await?.take(&mut gaps));
    }
    Ok(gaps.with(Findings::list(items)))
}

fn fitting_symbols(
    scope: &Scope<'_>,
    source: &Source,
    wanted: &QualifiedName<'_>,
    kind: Option<Kind>,
) -> Vec<(Rank, Item)> {
    let mut fitting = Vec::new();
    for (index, symbol) in source.symbols().filter(|(_, symbol)| symbol.kind != Kind::Impl) {
        let is_exact = is_named(source, symbol, wanted) || *symbol.name == *wanted.text;
        let may_fit_in_part = is_listed(symbol) && wanted.operator.is_none();
        let in_part = || fit(wanted.name, &symbol.name).filter(|_| may_fit_in_part);
        let Some(fit) = is_exact.then_some(Fit::Exact).or_else(in_part) else { continue };

        let is_wanted = kind.is_none_or(|kind| kind == symbol.kind)
            && (*symbol.name == *wanted.text || is_within(source, index, &wanted.qualifiers))
            && scope.filter.keeps(&source.symbol_site(index));
        if !is_wanted {
            continue;
        }

        let item = source.symbol_item(index);
        let rank = Rank {
            is_last_resort: matches!(symbol.form, Form::Title | Form::Forward),
            is_local: symbol.is_local && !symbol.escapes,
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
