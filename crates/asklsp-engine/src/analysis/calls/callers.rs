//! The calls that can reach a function.

use asklsp_syntax::Form;
use asklsp_text::Kind;

use super::{
    Node,
    binding::{is_in_trait_impl, not_bound_elsewhere},
    enclosing::{by_caller, distinct, passed_on_by},
};
use crate::{
    analysis::{
        Scope,
        inheritance::{Family, Member, family_above, overridden},
        overloads, places,
        resolve::Subject,
        unspelled::{
            constructed_type, decorator_name, has_a_library_name, implicit_call,
            registering_decorators, unspelled_calls,
        },
        uses::{UseFilter, Uses, uses_of},
    },
    api::{Found, Gap, GapKind, Gaps, Item, Result, clip, count, if_supported},
    files::Site,
    language::unspelled::ImplicitCall,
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

pub(crate) async fn callers_of(scope: &Scope<'_>, subject: &Subject) -> Result<Found<Callers>> {
    find(scope, subject, Doubts::IfNoneIsFound).await
}

/// The same, with a gap for each other way in which it may be run.
pub(crate) async fn all_ways_into(scope: &Scope<'_>, subject: &Subject) -> Result<Found<Callers>> {
    find(scope, subject, Doubts::Always).await
}

/// When it is a gap that a function is handed on, or may be called by a dependency.
#[derive(Clone, Copy, PartialEq)]
enum Doubts {
    /// It must not pass for dead code.
    IfNoneIsFound,
    Always,
}

async fn find(scope: &Scope<'_>, subject: &Subject, doubts: Doubts) -> Result<Found<Callers>> {
    let mut gaps = Gaps::new();
    let always_doubts = doubts == Doubts::Always;
    let site = &subject.site;
    let any_use_counts = site.file().grammar.is_none();

    // A name that is neither declared nor called here may turn out to be a property's.
    let only_calls = !always_doubts
        && !any_use_counts
        && !runs_when_used(site)
        && (site.is_declaration() || site.is_call());
    let uses =
        uses_of(scope, subject, if only_calls { CALLS } else { ANY_USE }).await?.take(&mut gaps);

    let mut calls = uses.references.clone();
    calls.retain(|site| uses.is_call(site));
    if any_use_counts || runs_when_used(&uses.symbol) {
        calls.extend(uses.real_uses().cloned());
    }
    if uses.symbol.file().grammar.is_none() {
        calls = calls_by_server(scope, &uses, &mut gaps).await?.unwrap_or(calls);
    }

    let mut bases = Vec::new();
    let mut joined = Vec::new();
    let methods =
        if site.is_declaration() { subject.overloads() } else { vec![uses.symbol.clone()] };
    for method in &methods {
        let family =
            base_methods(scope, method, calls.is_empty() || always_doubts, &mut gaps).await?;
        bases.extend(family.inherited.into_iter().chain(family.by_shape));
        joined.extend(family.joined);
    }
    for base in &bases {
        calls.extend(calls_of(scope, base.clone(), &mut gaps).await?);
    }
    if !bases.is_empty() || lists_relatives(&uses) {
        calls = not_bound_elsewhere(scope, distinct(calls), &uses.symbol).await?.take(&mut gaps);
    }

    for other_name in joint_names(&uses.symbol).into_iter().chain(joined) {
        calls.extend(calls_of(scope, other_name, &mut gaps).await?);
    }
    calls.extend(unspelled_calls(scope, &uses.symbol).await?.take(&mut gaps));

    let labels = overloads::labels(scope, subject, &calls).await?.take(&mut gaps);
    let passer = passed_on_by(&uses.symbol, &calls);
    let mut nodes = by_caller(scope, calls, &labels).await?.take(&mut gaps);
    nodes.extend(passer);
    if nodes.is_empty() || always_doubts {
        may_run_all_the_same(&uses, &mut gaps);
        if let Some(class) = constructed_type(&uses.symbol) {
            let of_class = uses_of(scope, &class.into(), ANY_USE).await?.take(&mut gaps);
            may_run_all_the_same(&of_class, &mut gaps);
        } else if bases.is_empty() {
            handed_to_other_types(scope, &uses).await?.take(&mut gaps);
        }
    }
    Ok(gaps.with(Callers { uses, nodes }))
}

/// A function that nothing calls by its name is not dead if it is handed around, nor if only a
/// macro knows its name, nor if it is an operator that a library may use.
fn may_run_all_the_same(uses: &Uses, gaps: &mut Gaps) {
    let function = &uses.symbol;
    let Some(symbol) = function.symbol() else { return };
    let name = &symbol.name;
    let gap = |message: String, remedy: &str| {
        Gap::new(GapKind::Unresolved, message).path(&function.file().name).remedy(remedy)
    };

    if symbol.form == Form::Title && !symbol.is_test {
        let message = format!("A macro makes a function of `{name}`, under a name of its own.");
        gaps.add(gap(message, "Read the macro, and search for that name."));
    }
    if implicit_call(function) == Some(ImplicitCall::Listed) || has_a_library_name(function) {
        let message = format!("A library may use `{name}` on any value that it is given.");
        gaps.add(gap(message, "`refs` of its type shows where its values go."));
    }
    for decorator in registering_decorators(function).iter().filter(|_| !symbol.is_test) {
        let message = format!("`{name}` is handed to `{}`.", decorator_name(decorator));
        gaps.add(gap(message, "That may call it, so read it to be sure."));
    }

    let others = other_uses(uses);
    if can_be_called_as_a_value(function) {
        let described = describe_other_uses(name, &others);
        let message = format!("{described}. It may be called through one of those.");
        let gap = Gap::new(GapKind::Unresolved, message).remedy("Read them to be sure.");
        gaps.add_unresolved(gap, others);
    }
}

/// Where any type can stand in for another, an object that is handed on may get the calls that
/// name some other type's method.
async fn handed_to_other_types(scope: &Scope<'_>, uses: &Uses) -> Result<Found<()>> {
    let mut gaps = Gaps::new();
    let method = &uses.symbol;
    let can_stand_in = method.file().language().unspelled.inherits_constructors
        && method.is_function()
        && uses.namesakes.iter().any(Site::is_call);
    let class = method.parent().filter(|class| can_stand_in && class.declares(Kind::is_type));
    let Some(class) = class.filter(|class| class.bases().next().is_none()) else {
        return Ok(gaps.with(()));
    };

    let mut handed = calls_of(scope, class, &mut gaps).await?;
    handed.retain(|call| {
        call.text_before().trim_end_matches("new ").trim_end().ends_with(['(', ','])
    });
    let message =
        format!("Its object is handed on, perhaps as another type that has a `{}`.", method.name());
    let gap = Gap::new(GapKind::Unresolved, message).remedy("Read those calls to be sure.");
    gaps.add_unresolved(gap, handed.iter().map(Site::reference_item));
    Ok(gaps.with(()))
}

/// Where constructors are inherited, a class is a value too.
pub(crate) fn can_be_called_as_a_value(site: &Site) -> bool {
    let classes_are_values = site.file().language().unspelled.inherits_constructors;
    site.symbol().is_some_and(|symbol| {
        symbol.kind.is_callable()
            || symbol.holds_function
            || symbol.kind == Kind::Class && classes_are_values
    })
}

pub(crate) fn other_uses(uses: &Uses) -> Vec<Item> {
    uses.real_uses().filter(|site| !uses.is_call(site)).map(Site::reference_item).collect()
}

pub(crate) fn describe_other_uses(name: &str, uses: &[Item]) -> String {
    const PLACES_CHARS: usize = 300;
    let places: Vec<_> = uses.iter().map(Item::target).collect();
    let places = clip(&places.join(" "), PLACES_CHARS);
    format!("`{name}` also has {} other than a call: {places}", count(uses.len(), "use"))
}

/// The other names of one function, as in `a = b = function c() {}`.
pub(crate) fn joint_names(function: &Site) -> Vec<Site> {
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
    let uses = uses_of(scope, &declaration.into(), CALLS).await?.take(gaps);
    Ok(uses.references.iter().filter(|site| uses.is_call(site)).cloned().collect())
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

/// The workspace's methods that this one overrides or implements, whose calls may reach it.
async fn base_methods(
    scope: &Scope<'_>,
    method: &Site,
    doubts_dependencies: bool,
    gaps: &mut Gaps,
) -> Result<Family> {
    let mut family = family_above(scope, method).await?.take(gaps);
    family.inherited.retain(|base| !base.is_beside(method, scope.config));
    let only_hides = !method.file().language().virtual_markers.is_empty()
        && matches!(overridden(scope, method).await?.take(gaps), Member::Absent);
    if only_hides || !method.declares(Kind::is_callable) {
        return Ok(Family::default());
    }

    let name = method.name();
    let (outside, own): (Vec<_>, Vec<_>) =
        family.members().cloned().partition(|base| base.file().external);
    for base_name in own.iter().filter_map(Site::qualified_name) {
        scope
            .notes
            .add(format!("Calls of {base_name}, which may reach this `{name}`, are included."));
    }

    gaps.extend(family.dispatcher_of(method).map(|base| found_by_name(base, name)));
    gaps.extend(family.missing_bases.iter().map(|base| may_be_declared_by(base, name)));
    if doubts_dependencies {
        gaps.extend(family.unreadable_bases.iter().map(|base| may_be_declared_by(base, name)));
        gaps.extend(outside.first().map(|base| called_by_a_dependency(base, name)));
    }

    for members in [&mut family.inherited, &mut family.by_shape, &mut family.joined] {
        members.retain(|base| !base.file().external);
    }
    Ok(family)
}

fn may_be_declared_by(base: &Site, name: &str) -> Gap {
    let message =
        format!("A dependency may call `{name}`, if the base `{}` declares it.", base.name());
    let gap = Gap::new(GapKind::Unresolved, message).path(&base.file().name);
    gap.remedy("Its source could not be read, so see its documentation.")
}

pub(crate) fn found_by_name(base: &Site, name: &str) -> Gap {
    let message = format!("The base `{}` may find `{name}` by its name.", base.name());
    let gap = Gap::new(GapKind::Unresolved, message).path(&base.file().name);
    gap.remedy("See its documentation.")
}

fn called_by_a_dependency(base: &Site, name: &str) -> Gap {
    let base_name = base.qualified_name().unwrap_or_else(|| base.name().into());
    let message = format!("A dependency may call `{name}`, as its own {base_name}.");
    let gap = Gap::new(GapKind::Unresolved, message).path(&base.file().name);
    gap.remedy("Read that declaration to be sure.")
}
