//! One step of a path, and why it may be only possible.

use asklsp_text::Span;

use crate::{
    analysis::{Scope, definitions::definitions},
    api::{Found, Gaps, Result},
    files::Site,
};

pub(super) const AS_A_VALUE: &str = "it is used as a value";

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
        let doubt = why_it_may_not_run(at, from);
        Step { from: from.clone(), to: to.clone(), at: at.clone(), doubt }
    }

    pub(super) fn possible(self, why: impl Into<String>) -> Step {
        Step { doubt: Some(why.into()), ..self }
    }
}

pub(super) fn through(method: &Site) -> String {
    format!("through {}", method.qualified_name().unwrap_or_else(|| method.name().into()))
}

/// A function may declare code, or store it, and not run it. One that is an argument is taken to run.
fn why_it_may_not_run(call: &Site, caller: &Site) -> Option<String> {
    let own = caller.symbol().filter(|_| caller.is_function() && call.is_in_file_of(caller))?;
    let mut nested = call
        .enclosing()
        .take_while(|(_, outer)| outer.span != own.span && own.span.covers(outer.span));
    if let Some((_, inner)) = nested.find(|(_, outer)| outer.kind.is_callable()) {
        return Some(format!("it is inside {}", inner.name));
    }

    let is_stored = |closure: Span| {
        let before = call.source.text.as_str()[..closure.start as usize].trim_end();
        before.ends_with(['=', ':']) || before.ends_with("return")
    };
    closures_around(call, Some(caller))
        .any(is_stored)
        .then(|| "it is in a closure that is kept".into())
}

/// The functions with no name that stand between a call and the one that it counts for.
pub(super) fn closures_around(call: &Site, caller: Option<&Site>) -> impl Iterator<Item = Span> {
    let body =
        caller.filter(|caller| caller.is_function()).and_then(|caller| caller.symbol()?.body);
    let closures = call.source.syntax.closures.iter().copied();
    closures.filter(move |closure| {
        closure.contains(call.span.start) && body.is_none_or(|body| body.covers(*closure))
    })
}

/// A call that was found from its callee's end may name another type's method.
pub(super) async fn mark_if_dispatched(scope: &Scope<'_>, step: &mut Step) -> Result<Found<()>> {
    let mut gaps = Gaps::new();
    if step.doubt.is_some() || !step.to.is_type_member() || step.at.name() != step.to.name() {
        return Ok(gaps.with(()));
    }

    let named = definitions(scope, &step.at).await?.take(&mut gaps).places.sites;
    let is_own = |site: &Site| site.is_at(&step.to) || site.is_beside(&step.to, scope.config);
    if !named.iter().any(is_own) {
        step.doubt = named.first().map(through);
    }
    Ok(gaps.with(()))
}
