//! The calls that can reach a function.

use asklsp_syntax::Form;
use asklsp_text::Kind;

use super::{
    Direction, Node,
    binding::{is_in_trait_impl, not_bound_elsewhere},
    enclosing::{by_caller, distinct, passed_on_by},
};
use crate::{
    analysis::{
        Scope,
        inheritance::{Member, overridden},
        overloads, places,
        resolve::Subject,
        uses::{UseFilter, Uses, uses_of},
    },
    api::{Found, Gap, GapKind, Gaps, Item, Result, clip, count, if_supported},
    files::Site,
    servers::Request,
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
        !any_use_counts && !runs_when_used(site) && (site.is_declaration() || site.is_call());
    let uses =
        uses_of(scope, subject, if only_calls { CALLS } else { ANY_USE }).await?.take(&mut gaps);

    let mut calls: Vec<_> = uses.references.iter().filter(|site| site.is_call()).cloned().collect();
    if any_use_counts || runs_when_used(&uses.symbol) {
        calls.extend(uses.real_uses().cloned());
    }
    if direction == Direction::Callers && uses.symbol.file().grammar.is_none() {
        calls = calls_by_server(scope, &uses, &mut gaps).await?.unwrap_or(calls);
    }

    let mut bases = Vec::new();
    let methods =
        if site.is_declaration() { subject.overloads() } else { vec![uses.symbol.clone()] };
    for method in &methods {
        bases.extend(base_method(scope, method, !calls.is_empty(), &mut gaps).await?);
    }
    for base in &bases {
        calls.extend(calls_of(scope, base.clone(), &mut gaps).await?);
    }
    if !bases.is_empty() || lists_relatives(&uses) {
        calls = not_bound_elsewhere(scope, distinct(calls), &uses.symbol).await?.take(&mut gaps);
    }

    let class = constructed_type(&uses.symbol)
        .filter(|_| direction == Direction::Callers || uses.symbol.is_function());
    for other_name in joint_names(&uses.symbol).into_iter().chain(class) {
        calls.extend(calls_of(scope, other_name, &mut gaps).await?);
    }

    let labels = overloads::labels(scope, subject, &calls).await?.take(&mut gaps);
    let passer = passed_on_by(&uses.symbol, direction, &calls);
    let mut nodes = by_caller(scope, calls, &labels).await?.take(&mut gaps);
    nodes.extend(passer);
    if direction == Direction::Callers && nodes.is_empty() {
        gaps.extend(may_run_all_the_same(&uses));
    }
    Ok(gaps.with(Callers { uses, nodes }))
}

/// A function that nothing calls by its name is not dead if it is handed around, nor if only a
/// macro knows its name.
fn may_run_all_the_same(uses: &Uses) -> Option<Gap> {
    let symbol = uses.symbol.symbol()?;
    let name = &symbol.name;
    if symbol.form == Form::Title && !symbol.is_test {
        let message = format!("A macro makes a function of `{name}`, under a name of its own.");
        let gap = Gap::new(GapKind::Unresolved, message).path(&uses.symbol.file().name);
        return Some(gap.remedy("Read the macro, and search for that name."));
    }

    let others: Vec<_> =
        uses.real_uses().filter(|site| !site.is_call()).map(Site::reference_item).collect();
    if others.is_empty() || !symbol.kind.is_callable() && !symbol.holds_function {
        return None;
    }
    let message =
        format!("{}. It may be called through one of those.", describe_other_uses(name, &others));
    let gap = Gap::new(GapKind::Unresolved, message).remedy("Read them to be sure.");
    Some(gap.paths(others.iter().map(|other| &other.path)))
}

pub(crate) fn describe_other_uses(name: &str, uses: &[Item]) -> String {
    const PLACES_CHARS: usize = 300;
    let places: Vec<_> = uses.iter().map(Item::target).collect();
    let places = clip(&places.join(" "), PLACES_CHARS);
    format!("`{name}` also has {} other than a call: {places}", count(uses.len(), "use"))
}

/// The other names of one function, as in `a = b = function c() {}`.
fn joint_names(function: &Site) -> Vec<Site> {
    let Some(own) = function.symbol().filter(|_| function.is_function() && function.has_body())
    else {
        return Vec::new();
    };
    let others = function
        .source
        .symbols()
        .filter(|(_, other)| other.body == own.body && other.name_span != own.name_span);
    others.map(|(index, _)| function.source.symbol_site(index)).collect()
}

/// Whether the server's references may be those of other types' methods too.
fn lists_relatives(uses: &Uses) -> bool {
    let own_name = uses.symbol.qualified_name();
    let is_relative = |site: &Site| site.is_function() && site.qualified_name() != own_name;
    uses.symbol.declares(|kind| kind == Kind::Method)
        && !uses.symbol.parent().is_some_and(|holder| holder.is_interface())
        && (is_in_trait_impl(&uses.symbol) || uses.references.iter().any(is_relative))
}

/// Reading a property runs it. C++ makes an object with no sign of a call, as in `Pen pen{1}`.
fn runs_when_used(site: &Site) -> bool {
    let is_constructor = site.declares(|kind| kind == Kind::Constructor);
    site.declares(|kind| kind == Kind::Property)
        || is_constructor && site.file().language().constructs_without_call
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

/// The workspace's method that this one overrides, a call of which may reach it.
async fn base_method(
    scope: &Scope<'_>,
    method: &Site,
    has_callers: bool,
    gaps: &mut Gaps,
) -> Result<Option<Site>> {
    let name = method.name();
    let gap = match overridden(scope, method).await?.take(gaps) {
        Member::Absent => None,
        Member::At(base, _) if !base.file().external => {
            let base_name = base.qualified_name().unwrap_or_default();
            let note =
                format!("Calls of {base_name}, which may reach this `{name}`, are included.");
            scope.notes.add(note);
            return Ok(Some(base));
        }
        Member::At(base, _) => {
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
    Ok(None)
}

/// For a constructor whose callers spell its type's name instead of its own. Making an object
/// runs its fields' initialisers too.
fn constructed_type(site: &Site) -> Option<Site> {
    let symbol = site.symbol()?;
    let is_initialised = symbol.kind == Kind::Field
        && symbol.body.is_some()
        && !symbol.holds_function
        && !site.is_static_member();
    let runs_then = is_initialised || site.file().language().is_constructor(symbol);
    site.parent()
        .filter(|class| runs_then && class.declares(Kind::is_type) && class.name() != site.name())
}
