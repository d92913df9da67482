//! Which calls of a method's kin can reach the method itself.
//!
//! Servers list the calls of a whole family of methods as references of each. The compiler has
//! often bound a call to one of them, though, and it is then no caller of the others.

use std::collections::HashSet;

use asklsp_text::Kind;

use crate::{
    analysis::{
        Scope,
        definitions::definitions,
        inheritance::{Depth, ancestor_names, inside_its_type, subtypes},
    },
    api::{Found, Gaps, Result},
    files::Site,
    servers::pipeline,
};

/// Whether a call can run the method.
#[derive(PartialEq, PartialOrd, Eq, Ord)]
enum Reach {
    Never,
    /// Only if some class has both the caller's and the method's among its bases.
    ThroughMixin,
    Maybe,
}

pub(super) async fn not_bound_elsewhere(
    scope: &Scope<'_>,
    calls: Vec<Site>,
    method: &Site,
) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let class = inside_its_type(scope, method).await?.take(&mut gaps).parent();
    let class = class.filter(|class| class.declares(Kind::is_type));
    let ancestors = match &class {
        Some(class) => ancestor_names(scope, class).await?.take(&mut gaps),
        None => HashSet::new(),
    };

    let replies = pipeline(calls.iter().map(|call| definitions(scope, call))).await;
    let mut judged = Vec::new();
    for (call, reply) in calls.into_iter().zip(replies) {
        let callees = gaps.recover_found(reply)?.map(|found| found.places.sites);
        let reaches =
            callees.iter().flatten().map(|callee| reach(&call, callee, method, &ancestors));
        judged.push((reaches.max().unwrap_or(Reach::Maybe), call));
    }

    let mut least = Reach::Maybe;
    if let Some(class) =
        class.filter(|_| judged.iter().any(|(reach, _)| *reach == Reach::ThroughMixin))
        && is_mixed_in(scope, &class).await?.take(&mut gaps)
    {
        least = Reach::ThroughMixin;
    }
    let kept = judged.into_iter().filter(|(reach, _)| *reach >= least);
    Ok(gaps.with(kept.map(|(_, call)| call).collect()))
}

/// `callee` is the declaration that the call names, and `ancestors` are those of the method's type.
fn reach(call: &Site, callee: &Site, method: &Site, ancestors: &HashSet<String>) -> Reach {
    // Two of Rust's `impl` blocks for one type are two, though their names are one.
    let is_itself = callee.is_at(method)
        || callee.qualified_name() == method.qualified_name() && !is_in_trait_impl(method);
    let is_abstract = callee.parent().is_some_and(|holder| holder.is_interface());
    let Some(holder) = callee.holder_name().filter(|_| callee.is_function()) else {
        return Reach::Maybe;
    };
    if is_itself || is_abstract {
        return Reach::Maybe;
    }

    // A dependency's `impl` for `&T` or `Box<T>` passes the call on, out of our sight.
    if !ancestors.contains(holder) {
        return if callee.file().external { Reach::Maybe } else { Reach::Never };
    }

    let language = call.file().language();
    let before = call.text_before();
    let is_super_call = language.super_prefixes.iter().any(|prefix| before.ends_with(prefix));
    if is_super_call && language.super_follows_mixins {
        Reach::ThroughMixin
    } else if is_super_call || before.ends_with(&format!(" {holder}.")) {
        Reach::Never
    } else {
        Reach::Maybe
    }
}

pub(super) fn is_in_trait_impl(method: &Site) -> bool {
    let block = method.symbol_index().and_then(|index| method.source.ancestors(index).next());
    block.is_some_and(|(_, block)| block.kind == Kind::Impl && !block.bases.is_empty())
}

/// Whether some class has it as one of several bases, directly or not.
async fn is_mixed_in(scope: &Scope<'_>, class: &Site) -> Result<Found<bool>> {
    Ok(subtypes(scope, class, Depth::Any).await?.map(|subtypes| {
        let mut symbols = subtypes.iter().filter_map(|subtype| subtype.site.symbol());
        symbols.any(|symbol| symbol.bases.len() > 1)
    }))
}
