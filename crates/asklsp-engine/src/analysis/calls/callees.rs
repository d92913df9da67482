//! Where each call in a function leads.

use asklsp_syntax::Form;
use asklsp_text::Kind;
use indexmap::IndexMap;

use super::Node;
use crate::{
    analysis::{
        Scope,
        definitions::{Definitions, definitions},
        outlines::with_whole_extent,
        overloads::{label, whole_function},
        places::{Places, places_of},
        unspelled::called_in,
    },
    api::{Found, Gap, GapKind, Gaps, Item, Result},
    config::IndexScope,
    files::Site,
    language::Overloads,
    servers::pipeline,
};

const MAX_CALLS: usize = 5000;

struct Call {
    site: Site,
    /// Empty if it is not known.
    callee: Places,
}

/// The callees of each in turn. If they are overloads, each call says which it is in.
pub(crate) async fn callees_of_all(
    scope: &Scope<'_>,
    functions: &[Site],
    are_overloads: bool,
) -> Result<Found<Vec<Node>>> {
    let mut gaps = Gaps::new();
    let mut by_target = IndexMap::<String, Node>::new();

    for function in functions {
        let overload = are_overloads.then(|| label(function));
        for mut node in gaps.recover_found(callees_of(scope, function).await)?.unwrap_or_default() {
            let calls = std::mem::take(&mut node.item.call_sites).into_iter();
            let calls = calls.map(|call| Item { overload: overload.clone(), ..call });
            by_target.entry(node.item.target()).or_insert(node).item.call_sites.extend(calls);
        }
    }
    Ok(gaps.with(by_target.into_values().collect()))
}

/// The workspace's own come first, by file.
#[tracing::instrument(level = "debug", skip_all, fields(name = function.name()))]
pub(crate) async fn callees_of(scope: &Scope<'_>, function: &Site) -> Result<Found<Vec<Node>>> {
    let mut gaps = Gaps::new();
    let calls = if function.file().grammar.is_some() {
        calls_by_syntax(scope, function, &mut gaps).await?
    } else {
        calls_by_server(scope, function, &mut gaps).await?
    };

    let mut by_target = IndexMap::<String, Node>::new();
    let mut unresolved = Vec::new();
    for call in calls {
        if is_implemented_interface(&call) {
            continue;
        }
        let Some(node) = callee_node(&call) else {
            unresolved.push(call.site.reference_item());
            continue;
        };
        if declaration_among(&call).is_none_or(|callee| scope.filter.keeps(callee)) {
            let node = by_target.entry(node.item.target()).or_insert(node);
            node.item.call_sites.push(call.site.reference_item());
        }
    }

    let message = "An unresolved call leads somewhere unknown (untyped or inactive code).";
    gaps.add_unresolved(
        Gap::new(GapKind::Unresolved, message).remedy("Read it to be sure."),
        unresolved,
    );

    let mut nodes: Vec<_> = by_target.into_values().collect();
    nodes.sort_by(|a, b| (a.item.external, &a.item.path).cmp(&(b.item.external, &b.item.path)));
    Ok(gaps.with(nodes))
}

/// Unlike a base class, it has no constructor to run.
fn is_implemented_interface(call: &Call) -> bool {
    let is_interface = |site: &Site| site.declares(|kind| kind == Kind::Interface);
    let is_base = call.site.enclosing().any(|(_, class)| class.bases.contains(&call.site.span));
    is_base && call.callee.sites.iter().all(is_interface) && !call.callee.sites.is_empty()
}

/// A definition that ends at an import was not followed to its end.
fn declaration_among(call: &Call) -> Option<&Site> {
    let sites = &call.callee.sites;
    let best = sites.iter().find(|site| site.name() == call.site.name()).or(sites.first());
    best.filter(|site| !site.is_import() || site.is_declaration())
}

fn callee_node(call: &Call) -> Option<Node> {
    if let Some(callee) = declaration_among(call) {
        let declaration = callee.is_declaration().then(|| callee.clone());
        return Some(Node { item: callee.declaration_item(), declaration });
    }
    let item = Item { name: Some(call.site.name().into()), ..call.callee.opaque.first()?.clone() };
    Some(Node { item, declaration: None })
}

async fn calls_by_server(scope: &Scope<'_>, function: &Site, gaps: &mut Gaps) -> Result<Vec<Call>> {
    let server = scope.server_at(function).await?;

    let mut calls = Vec::new();
    for (offset, location) in server.outgoing_calls(function).await?.take(gaps) {
        let site = function.source.name_at(offset);
        let callee = places_of(scope, vec![location], site.name()).await?.take(gaps);
        calls.push(Call { site, callee });
    }
    Ok(calls)
}

async fn calls_by_syntax(scope: &Scope<'_>, function: &Site, gaps: &mut Gaps) -> Result<Vec<Call>> {
    let function = with_body(scope, function, gaps).await?;
    let function = with_whole_extent(scope, function).await?.take(gaps);

    let mut sites = call_sites(&function);
    for constructor in function.constructors().iter().filter(|own| is_defined_elsewhere(own)) {
        sites.extend(call_sites(&with_body(scope, constructor, gaps).await?));
    }
    if sites.len() > MAX_CALLS {
        let gap =
            Gap::new(GapKind::Limit, format!("Only the first {MAX_CALLS} calls were followed."));
        gaps.add(gap.path(&function.file().name).remedy("Ask about a smaller part of it."));
        sites.truncate(MAX_CALLS);
    }

    let replies = pipeline(sites.iter().map(|site| definitions(scope, site))).await;

    let mut calls = Vec::new();
    for (site, reply) in sites.into_iter().zip(replies) {
        let callee =
            gaps.recover_found(reply)?.map(|found| credible(found, &site)).unwrap_or_default();
        calls.push(Call { site, callee });
    }

    for (site, callee) in called_in(scope, &function).await?.take(gaps) {
        calls.push(Call { site, callee: Places::from_iter([callee]) });
    }
    Ok(calls)
}

/// Making an object runs its constructors and its fields' initialisers, but no other method.
fn call_sites(function: &Site) -> Vec<Site> {
    let Some(index) = function.symbol_index() else { return Vec::new() };
    let source = &function.source;
    let symbol = source.symbol(index);

    let all = &source.syntax.calls;
    let first = all.partition_point(|&offset| offset < symbol.span.start);
    let end = all.partition_point(|&offset| offset < symbol.span.end);
    let mut sites: Vec<_> = all[first..end].iter().map(|&offset| source.name_at(offset)).collect();

    // A method that a function gives to its object runs later, and `int a = f(), b` makes no `b` call.
    let is_value = !symbol.kind.is_callable() && !symbol.holds_members();
    sites.retain(|call| {
        let mut inner = call.enclosing().take_while(|(_, outer)| outer.span != symbol.span);
        let is_its_own = !is_value || call.enclosing().any(|(outer, _)| outer == index);
        is_its_own && !inner.any(|(_, member)| member.escapes && member.form == Form::Assigned)
    });

    if symbol.kind.is_type() {
        sites.retain(|call| {
            let mut around = call.enclosing().map(|(_, symbol)| symbol);
            around.find(|member| member.parent == Some(index as u32)).is_none_or(|member| {
                matches!(member.kind, Kind::Field | Kind::Constant)
                    || function.file().language().is_constructor(member)
            })
        });
    }

    // A class with no constructor of its own runs that of a base. Go's embedding runs nothing.
    let can_be_made = matches!(symbol.kind, Kind::Class | Kind::Struct)
        && !function.file().language().methods_stand_apart;
    if can_be_made && function.constructors().is_empty() {
        sites.extend(symbol.bases.iter().map(|&base| source.site(base)));
    }
    sites
}

/// Whether it is a prototype, rather than a signature, or a constructor that the compiler writes.
fn is_defined_elsewhere(constructor: &Site) -> bool {
    let after_parameters = constructor.header_after_name().rsplit(')').next().unwrap_or_default();
    constructor.is_prototype()
        && constructor.file().language().overloads == Overloads::Distinct
        && !after_parameters.contains('=')
}

/// Where it could not parse a call, clangd gives the one around it.
fn credible(Definitions { server, mut places }: Definitions, call: &Site) -> Places {
    if server.index_scope() == IndexScope::OpenFiles {
        places.sites.retain(|site| site.name() == call.name());
    }
    places
}

/// From a prototype or an overload's signature, the definition.
pub(crate) async fn with_body(scope: &Scope<'_>, function: &Site, gaps: &mut Gaps) -> Result<Site> {
    if !function.is_prototype() && !function.is_overload_stub() {
        return Ok(function.clone());
    }
    let whole = whole_function(function.clone()).site;
    if whole.is_implementation() {
        return Ok(whole);
    }

    let found = gaps.recover_found(definitions(scope, function).await)?;
    let definition =
        found.and_then(|found| found.places.sites.into_iter().find(Site::is_implementation));
    if definition.is_none() {
        let gap = Gap::new(GapKind::Unresolved, format!("`{}` has no body here.", function.name()));
        gaps.add(gap.path(&function.file().name).remedy("See `impls`."));
    }
    Ok(definition.unwrap_or_else(|| function.clone()))
}
