//! The steps that lead out of a function. A gap is any call after which other code may run.

use std::collections::{HashMap, HashSet};

use asklsp_text::{Kind, Span};

use super::step::{AS_A_VALUE, Step, through};
use crate::{
    analysis::{
        Scope,
        calls::{Node, callees_of, not_bound_elsewhere, with_body},
        definitions::declarations_named,
        inheritance::{Wanted, member_of, overrides},
        overloads::whole_function,
        places,
    },
    api::{Found, Gap, GapKind, Gaps, Item, QualifiedName, Result, if_supported},
    files::{Site, SiteKey},
    servers::{Request, pipeline},
};

pub(super) struct Finder<'a> {
    scope: &'a Scope<'a>,
    /// The last function of the path, which no filter leaves out.
    goal: Site,
    overrides: HashMap<SiteKey, Vec<Site>>,
    /// The calls of methods that no server could follow, each after the function that makes it.
    pub blind_calls: Vec<(Site, Site)>,
}

impl<'a> Finder<'a> {
    pub fn new(scope: &'a Scope<'a>, goal: Site) -> Finder<'a> {
        Finder { scope, goal, overrides: HashMap::new(), blind_calls: Vec::new() }
    }

    pub async fn steps_from(&mut self, function: &Site) -> Result<Found<Vec<Step>>> {
        let mut gaps = Gaps::new();
        if function.is_prototype() {
            let bodies = self.overrides_of(function).await?.take(&mut gaps);
            if bodies.is_empty() {
                gaps.add(may_lead_anywhere().path(&function.file().name));
            }
            let step = |body| Step::new(function, body, function).possible(through(function));
            return Ok(gaps.with(bodies.iter().map(step).collect()));
        }

        if calls_an_expression(function) {
            gaps.add(may_lead_anywhere().path(&function.file().name));
        }

        let mut steps = Vec::new();
        if has_code(function) {
            let found = callees_of(self.scope, function).await?;
            let blind = found.unresolved().iter().filter_map(|call| site_of(function, call));
            self.blind_calls
                .extend(blind.filter(Site::is_member).map(|call| (function.clone(), call)));

            for callee in found.take(&mut gaps) {
                steps.extend(self.steps_of_a_call(function, callee).await?.take(&mut gaps));
            }
        }
        steps.extend(values_used_by(self.scope, function).await?.take(&mut gaps));
        steps.retain(|step| self.scope.filter.keeps(&step.to) || step.to.is_at(&self.goal));
        Ok(gaps.with(steps))
    }

    async fn steps_of_a_call(&mut self, caller: &Site, node: Node) -> Result<Found<Vec<Step>>> {
        let mut gaps = Gaps::new();
        let is_known = node
            .declaration
            .as_ref()
            .is_some_and(|callee| has_code(callee) && !callee.file().external);
        if !is_known {
            gaps.add(may_lead_anywhere().path(&caller.file().name));
        }

        let calls: Vec<_> =
            node.item.call_sites.iter().filter_map(|call| site_of(caller, call)).collect();
        let Some(call) = calls.first() else { return Ok(gaps.with(Vec::new())) };
        let of_an_object =
            if is_known { None } else { call_method_of(self.scope, call).await?.take(&mut gaps) };
        let Some(callee) = of_an_object.or(node.declaration) else {
            return Ok(gaps.with(Vec::new()));
        };

        let is_declared_ahead = callee.is_overload_stub()
            || callee.is_prototype() && !callee.is_type_member()
            || callee.is_prototype() && callee.file().linkage(self.scope.config).has_headers();
        let body = if is_declared_ahead && is_known {
            with_body(self.scope, &callee, &mut gaps).await?
        } else {
            callee.clone()
        };

        let run = [body].into_iter().chain(callee.constructors());
        let mut steps: Vec<_> = run.map(|function| Step::new(caller, &function, call)).collect();
        for other in self.overrides_of(&callee).await?.take(&mut gaps) {
            let reaching =
                not_bound_elsewhere(self.scope, calls.clone(), &other).await?.take(&mut gaps);
            steps.extend(
                reaching
                    .first()
                    .map(|call| Step::new(caller, &other, call).possible(through(&callee))),
            );
        }
        Ok(gaps.with(steps))
    }

    async fn overrides_of(&mut self, method: &Site) -> Result<Found<Vec<Site>>> {
        let mut gaps = Gaps::new();
        if !method.is_type_member() || method.file().external {
            return Ok(gaps.with(Vec::new()));
        }
        if let Some(known) = self.overrides.get(&method.key()) {
            return Ok(gaps.with(known.clone()));
        }

        // Most methods have no namesake, which is far quicker to find out.
        let namesakes = declarations_named(self.scope, method).await?.take(&mut gaps);
        let mut found = Vec::new();
        if namesakes.iter().any(|other| !other.is_at(method)) {
            found = overrides(self.scope, method).await?.take(&mut gaps);
            found.retain(|other| !other.file().external && other.is_declaration());
        }
        self.overrides.insert(method.key(), found.clone());
        Ok(gaps.with(found))
    }
}

/// What runs if the name is that of an object which can be called.
async fn call_method_of(scope: &Scope<'_>, call: &Site) -> Result<Found<Option<Site>>> {
    let mut gaps = Gaps::new();
    let Some(name) = call.file().language().unspelled.call_method else {
        return Ok(gaps.with(None));
    };

    let server = scope.server_at(call).await?;
    let types =
        gaps.recover_found(places::request(scope, &*server, Request::TypeDefinition, call).await)?;
    let mut types = types.unwrap_or_default().sites.into_iter();
    let Some(class) = types.find(|site| site.declares(Kind::is_type) && !site.file().external)
    else {
        return Ok(gaps.with(None));
    };

    let method = member_of(scope, class, &Wanted::Spelled(&QualifiedName::parse(name))).await?;
    let method = method.take(&mut gaps).into_sites().into_iter().next();
    Ok(gaps.with(method.map(|method| whole_function(method).site)))
}

fn may_lead_anywhere() -> Gap {
    let message = "Some calls go to a dependency or through a value, and so may lead to any function that is handed on.";
    Gap::new(GapKind::Unresolved, message).remedy("`callees` lists them.")
}

fn has_code(declaration: &Site) -> bool {
    declaration.symbol().is_some_and(|symbol| {
        symbol.kind.is_callable()
            || symbol.kind.is_type()
            || symbol.kind == Kind::Property
            || symbol.holds_function
    })
}

/// The place of an item that is in the file of `function`.
fn site_of(function: &Site, place: &Item) -> Option<Site> {
    (function.file().name.as_str() == place.path).then(|| function.source.name_of(place))
}

/// Whether it calls what an expression gives, as in `handlers[key]()`, so that no name is called.
fn calls_an_expression(function: &Site) -> bool {
    let Some(body) = function.symbol().and_then(|symbol| symbol.body) else { return false };
    let text = function.source.text.slice(body);
    let brackets =
        text.match_indices("](").chain(text.match_indices(")(")).chain(text.match_indices("?.("));
    brackets
        .map(|(at, _)| body.start + at as u32)
        .any(|offset| !function.source.syntax.is_prose(offset))
}

/// The functions that a declaration names and does not call, and the tables that may hold some.
async fn values_used_by(scope: &Scope<'_>, user: &Site) -> Result<Found<Vec<Step>>> {
    let mut gaps = Gaps::new();
    let Some(symbol) = user.symbol().filter(|symbol| !symbol.holds_members()) else {
        return Ok(gaps.with(Vec::new()));
    };

    let mut seen = HashSet::new();
    let words = user.source.identifiers(Span { start: symbol.name_span.end, ..symbol.span });
    let mut names: Vec<_> = words.map(|word| user.source.site(word)).collect();
    names.retain(|site| {
        let receiver = site.receiver().map(str::to_owned);
        !site.is_call() && !site.is_declaration() && seen.insert((receiver, site.name().to_owned()))
    });

    let server = scope.server_at(user).await?;
    let requests =
        names.iter().map(|name| places::request(scope, &*server, Request::Definition, name));

    let mut steps = Vec::new();
    for (name, reply) in names.iter().zip(pipeline(requests).await) {
        // A server may refuse a keyword.
        let Some(Some(found)) = gaps.recover(if_supported(reply))? else { continue };
        for target in found.take(&mut gaps).sites {
            let Some(used) =
                target.symbol().filter(|_| !target.file().external && !target.is_at(user))
            else {
                continue;
            };
            let step = Step::new(user, &target, name);
            if used.kind == Kind::Property && target.has_body() {
                steps.push(step);
            } else if target.is_function() || used.holds_function || may_be_a_table(&target) {
                steps.push(step.possible(AS_A_VALUE));
            }
        }
    }
    Ok(gaps.with(steps))
}

/// Whether it is a variable whose value lists some names.
fn may_be_a_table(variable: &Site) -> bool {
    let Some(symbol) = variable.symbol().filter(|symbol| !symbol.is_local) else { return false };
    let is_variable = matches!(symbol.kind, Kind::Variable | Kind::Constant | Kind::Field);
    is_variable
        && symbol.body.is_some_and(|value| {
            variable
                .source
                .identifiers(value)
                .any(|word| !variable.source.syntax.is_call(word.start))
        })
}
