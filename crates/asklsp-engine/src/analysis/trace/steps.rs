//! The steps that lead out of one function, or into it.

use std::collections::{HashMap, HashSet};

use asklsp_text::{Kind, Span, Unit};

use crate::{
    analysis::{
        Scope,
        calls::{
            Callers, Node, all_ways_into, by_caller, callees_of, not_bound_elsewhere, with_body,
        },
        definitions::{declarations_named, definitions},
        inheritance::overrides,
        places,
        resolve::Subject,
    },
    api::{Found, Gap, GapKind, Gaps, Item, Result, if_supported},
    files::{Site, SiteKey},
    servers::{Request, pipeline},
};

const AS_A_VALUE: &str = "it is used as a value";

#[derive(Clone)]
pub(crate) struct Step {
    pub from: Site,
    pub to: Site,
    /// The call, or the use.
    pub at: Site,
    /// Why it is only possible.
    pub doubt: Option<String>,
}

impl Step {
    pub(super) fn new(from: &Site, to: &Site, at: &Site) -> Step {
        Step { from: from.clone(), to: to.clone(), at: at.clone(), doubt: None }
    }

    pub(super) fn possible(self, why: impl Into<String>) -> Step {
        Step { doubt: Some(why.into()), ..self }
    }
}

pub(super) struct Finder<'a> {
    scope: &'a Scope<'a>,
    /// The last function of the path as it was asked for, and its declaration.
    goal: (Subject, Site),
    overrides: HashMap<SiteKey, Vec<Site>>,
    /// The calls of methods that no server could follow, each after the function that makes it.
    pub blind_calls: Vec<(Site, Site)>,
}

impl<'a> Finder<'a> {
    pub fn new(scope: &'a Scope<'a>, goal: Subject, declaration: Site) -> Finder<'a> {
        Finder {
            scope,
            goal: (goal, declaration),
            overrides: HashMap::new(),
            blind_calls: Vec::new(),
        }
    }

    /// A gap is any call after which code may run that no step leads to.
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
        steps.retain(|step| self.scope.filter.keeps(&step.to) || step.to.is_at(&self.goal.1));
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
        let (Some(callee), Some(call)) = (node.declaration, calls.first()) else {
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

    /// A gap is any way in which it may be run by code that no step comes from.
    pub async fn steps_to(&self, function: &Site) -> Result<Found<Vec<Step>>> {
        let mut gaps = Gaps::new();
        let (goal, declaration) = &self.goal;
        let subject =
            if function.is_at(declaration) { goal.clone() } else { function.clone().into() };
        let Callers { uses, nodes } = all_ways_into(self.scope, &subject).await?.take(&mut gaps);

        let as_values = uses
            .real_uses()
            .filter(|site| !uses.is_call(site) && !function.declares(Kind::is_type));
        let users = by_caller(self.scope, as_values.cloned().collect(), &HashMap::new()).await?;

        let mut steps = Vec::new();
        for (node, is_call) in nodes
            .iter()
            .map(|node| (node, true))
            .chain(users.take(&mut gaps).iter().map(|node| (node, false)))
        {
            for place in &node.item.call_sites {
                let Some(file) = self.scope.files.named(&place.path) else { continue };
                let source = self.scope.files.source(&file).await?;
                let at = source.name_at(source.text.offset(
                    place.line - 1,
                    place.column - 1,
                    Unit::Scalar,
                ));
                if is_in_a_closure(&at, node.declaration.as_ref()) {
                    let likelihood = -i8::from(at.source.is_test(at.span.start));
                    gaps.add_unresolved(
                        closure_may_be_kept(),
                        [Item { likelihood, ..place.clone() }],
                    );
                }

                let step = node.declaration.as_ref().map(|caller| Step::new(caller, function, &at));
                steps.extend(
                    step.map(|step| if is_call { step } else { step.possible(AS_A_VALUE) }),
                );
            }
        }
        Ok(gaps.with(steps))
    }
}

/// A call that was found from its callee's end may name another type's method.
pub(super) async fn mark_if_dispatched(scope: &Scope<'_>, step: &mut Step) -> Result<Found<()>> {
    let mut gaps = Gaps::new();
    if step.doubt.is_some() || !step.to.is_type_member() || step.at.name() != step.to.name() {
        return Ok(gaps.with(()));
    }

    let named = definitions(scope, &step.at).await?.take(&mut gaps).places.sites;
    let is_own = |site: &Site| site.is_at(&step.to) || site.holder_name() == step.to.holder_name();
    if !named.iter().any(is_own) {
        step.doubt = named.first().map(through);
    }
    Ok(gaps.with(()))
}

pub(super) fn through(method: &Site) -> String {
    format!("through {}", method.qualified_name().unwrap_or_else(|| method.name().into()))
}

fn may_lead_anywhere() -> Gap {
    let message = "Some calls go to a dependency or through a value, and so may lead to any function that is handed on.";
    Gap::new(GapKind::Unresolved, message).remedy("`callees` lists them.")
}

fn closure_may_be_kept() -> Gap {
    let message = "A call on the way is in a closure, which other code may run.";
    Gap::new(GapKind::Unresolved, message).remedy("Read the unresolved lines to be sure.")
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
    let source = &function.source;
    (source.file.name.as_str() == place.path)
        .then(|| source.name_at(source.text.offset(place.line - 1, place.column - 1, Unit::Scalar)))
}

/// Whether a function with no name stands between a call and the one that it counts for.
fn is_in_a_closure(call: &Site, caller: Option<&Site>) -> bool {
    let body =
        caller.filter(|caller| caller.is_function()).and_then(|caller| caller.symbol()?.body);
    let mut around =
        call.source.syntax.closures.iter().filter(|closure| closure.contains(call.span.start));
    around.any(|closure| body.is_none_or(|body| body.covers(*closure)))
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

    let server = scope.servers.server_for(user.file()).await?;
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
