//! The references that are calls, by the function that they are in.

use std::collections::BTreeMap;

use asklsp_text::Kind;

use super::{Direction, Node};
use crate::{
    analysis::{
        Scope,
        definitions::definitions,
        inheritance::{Member, overridden},
        outlines::outlined,
        places,
        resolve::Subject,
        uses::{UseFilter, Uses, uses_of},
    },
    api::{Found, Gap, GapKind, Gaps, Item, Result, if_supported},
    files::{Site, by_file},
    servers::{Request, pipeline},
};

/// Without a grammar, any match may be a call.
const CALLS: UseFilter = UseFilter {
    must_be_checked: |site| site.is_call() || site.file().grammar.is_none(),
    ..UseFilter::ALL
};
const ANY_USE: UseFilter = UseFilter {
    must_be_checked: |site| !site.is_declaration() && !site.is_import(),
    ..UseFilter::ALL
};

pub(crate) struct Callers {
    pub uses: Uses,
    pub nodes: Vec<Node>,
}

pub(crate) async fn callers_of(
    scope: &Scope<'_>,
    subject: &Subject,
    direction: Direction,
) -> Result<Found<Callers>> {
    let mut gaps = Gaps::new();
    let site = &subject.site;
    let any_use_counts = direction == Direction::Users || site.file().grammar.is_none();

    // A name that is neither declared nor called here may turn out to be a property's.
    let only_calls =
        !any_use_counts && !is_property(site) && (site.is_declaration() || site.is_call());
    let uses =
        uses_of(scope, subject, if only_calls { CALLS } else { ANY_USE }).await?.take(&mut gaps);

    let mut calls: Vec<_> = uses.references.iter().filter(|site| site.is_call()).cloned().collect();
    if any_use_counts || is_property(&uses.symbol) {
        calls.extend(uses.real_uses().cloned());
    }
    if direction == Direction::Callers && uses.symbol.file().grammar.is_none() {
        calls = calls_by_server(scope, &uses, &mut gaps).await?.unwrap_or(calls);
    }

    let has_callers = !calls.is_empty();
    calls.extend(calls_through_base(scope, &uses.symbol, has_callers, &mut gaps).await?);
    if is_in_trait_impl(&uses.symbol) {
        calls = not_bound_elsewhere(scope, calls, &uses.symbol, &mut gaps).await?;
    }
    if let Some(class) = constructed_type(&uses.symbol) {
        calls.extend(calls_of(scope, class, &mut gaps).await?);
    }

    let nodes = by_caller(scope, calls).await?.take(&mut gaps);
    Ok(gaps.with(Callers { uses, nodes }))
}

/// Reading a property runs it.
fn is_property(site: &Site) -> bool {
    site.declares(|kind| kind == Kind::Property)
}

async fn calls_of(scope: &Scope<'_>, declaration: Site, gaps: &mut Gaps) -> Result<Vec<Site>> {
    let mut references = uses_of(scope, &declaration.into(), CALLS).await?.take(gaps).references;
    references.retain(Site::is_call);
    Ok(references)
}

/// Without a grammar only the server can tell a call from another use. `None` if it cannot.
async fn calls_by_server(
    scope: &Scope<'_>,
    uses: &Uses,
    gaps: &mut Gaps,
) -> Result<Option<Vec<Site>>> {
    let Some(server) = &uses.server else { return Ok(None) };
    let reply = places::request(scope, &**server, Request::IncomingCalls, &uses.symbol).await;
    let Some(Some(places)) = gaps.recover(if_supported(reply))? else {
        scope.notes.add(format!("{} cannot tell calls from other uses.", server.name()));
        return Ok(None);
    };

    let mut calls = places.take(gaps).sites;
    calls.retain(|call| !call.file().external && scope.filter.keeps(call));
    Ok(Some(calls))
}

/// A call of the method that this one overrides may reach it.
async fn calls_through_base(
    scope: &Scope<'_>,
    method: &Site,
    has_callers: bool,
    gaps: &mut Gaps,
) -> Result<Vec<Site>> {
    let name = method.name();
    let gap = match overridden(scope, method).await?.take(gaps) {
        Member::Absent => None,
        Member::At(base) if !base.file().external => {
            let base_name = base.qualified_name().unwrap_or_default();
            let note =
                format!("Calls of {base_name}, which may reach this `{name}`, are included.");
            scope.notes.add(note);
            return calls_of(scope, base, gaps).await;
        }
        Member::At(base) => {
            let base_name = base.qualified_name().unwrap_or_default();
            let message = format!("A dependency may call `{name}`, as its own {base_name}.");
            let gap = Gap::new(GapKind::Unresolved, message).path(&base.file().name);
            Some(gap.remedy("Read that declaration to be sure."))
        }
        Member::MaybeIn(base) => {
            let message = format!(
                "A dependency may call `{name}`, if the base `{}` declares it.",
                base.name()
            );
            let gap = Gap::new(GapKind::Unresolved, message).path(&base.file().name);
            Some(gap.remedy("Its source could not be read, so see its documentation."))
        }
    };
    gaps.extend(gap.filter(|_| !has_callers));
    Ok(Vec::new())
}

fn is_in_trait_impl(method: &Site) -> bool {
    let block = method.symbol_index().and_then(|index| method.source.ancestors(index).next());
    block.is_some_and(|(_, block)| block.kind == Kind::Impl && !block.bases.is_empty())
}

/// A trait's references include the calls that the compiler binds to another type's `impl`.
async fn not_bound_elsewhere(
    scope: &Scope<'_>,
    calls: Vec<Site>,
    method: &Site,
    gaps: &mut Gaps,
) -> Result<Vec<Site>> {
    let replies = pipeline(calls.iter().map(|call| definitions(scope, call))).await;

    let mut kept = Vec::new();
    for (call, reply) in calls.into_iter().zip(replies) {
        let callees =
            gaps.recover_found(reply)?.map(|found| found.places.sites).unwrap_or_default();
        let is_another = |callee: &Site| {
            is_in_trait_impl(callee) && !callee.is_at(method) && !may_forward(callee)
        };
        if callees.is_empty() || !callees.iter().all(is_another) {
            kept.push(call);
        }
    }
    Ok(kept)
}

/// A dependency's `impl` for `&T` or `Box<T>` passes the call on, out of our sight.
fn may_forward(callee: &Site) -> bool {
    callee.file().external
}

/// For a constructor whose callers spell its type's name instead of its own.
fn constructed_type(site: &Site) -> Option<Site> {
    let is_constructor = site.file().language().is_constructor(site.symbol()?);
    site.parent().filter(|class| is_constructor && class.name() != site.name())
}

/// A node for each function that holds some of the calls, with those as its call sites.
pub(super) async fn by_caller(scope: &Scope<'_>, mut calls: Vec<Site>) -> Result<Found<Vec<Node>>> {
    calls.sort_by_key(Site::key);
    calls.dedup_by(|a, b| a.is_at(b));

    let mut gaps = Gaps::new();
    let mut nodes = Vec::new();
    for in_file in by_file(&calls) {
        let bare = &in_file[0].source;
        let source = gaps
            .recover_found(outlined(scope, bare.clone()).await)?
            .unwrap_or_else(|| bare.clone());

        let mut by_function = BTreeMap::new();
        for call in in_file.iter().map(|call| source.site(call.span)) {
            let mut around = call.enclosing();
            let function =
                around.find(|(_, symbol)| !matches!(symbol.kind, Kind::Module | Kind::Impl));
            let index = function.map(|(index, _)| index);
            let node = by_function.entry(index).or_insert_with(|| match index {
                Some(index) => Node::of_symbol(&source, index),
                None => module_node(&call),
            });
            node.item.call_sites.push(call.reference_item());
        }
        nodes.extend(by_function.into_values());
    }
    Ok(gaps.with(nodes))
}

/// A call outside any function is made by its module.
fn module_node(call: &Site) -> Node {
    let item = Item {
        name: Some(call.file().module_name().into()),
        kind: Some(Kind::Module),
        test: call.source.is_test(call.span.start),
        ..call.source.item_at(call.span.start)
    };
    Node { item, declaration: None }
}
