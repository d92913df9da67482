//! Which calls of the methods that are related to one can reach the method itself.
//!
//! Servers list the calls of a whole family of methods as references of each. The compiler has
//! often bound a call to one of them, though, and it is then no caller of the others.

use asklsp_text::Kind;

use crate::{
    analysis::{
        Scope,
        definitions::definitions,
        inheritance::{Ancestry, Depth, ancestry, inside_its_type, is_shape, subtypes},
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

pub(crate) async fn not_bound_elsewhere(
    scope: &Scope<'_>,
    calls: Vec<Site>,
    method: &Site,
) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let Some(owner) = Owner::of(scope, method).await?.take(&mut gaps) else {
        return Ok(gaps.with(calls));
    };

    let replies = pipeline(calls.iter().map(|call| definitions(scope, call))).await;
    let mut kept = Vec::new();
    let mut super_calls = Vec::new();
    for (call, reply) in calls.into_iter().zip(replies) {
        let callees = gaps.recover_found(reply)?.map(|found| found.places.sites);
        let reaches = callees.iter().flatten().map(|callee| reach(&call, callee, method, &owner));
        match reaches.max().unwrap_or(Reach::Maybe) {
            Reach::Maybe => kept.push(call),
            Reach::ThroughMixin => super_calls.push(call),
            Reach::Never => {}
        }
    }

    if let Some(class) = &owner.class
        && !super_calls.is_empty()
        && is_mixed_in(scope, class).await?.take(&mut gaps)
    {
        kept.append(&mut super_calls);
    }
    Ok(gaps.with(kept))
}

/// The type that the method belongs to.
struct Owner {
    /// `None` where a method is declared apart from its type, which then inherits nothing.
    class: Option<Site>,
    ancestry: Ancestry,
}

impl Owner {
    /// `None` for a method of an object that has no class, and so may be of any type.
    async fn of(scope: &Scope<'_>, method: &Site) -> Result<Found<Option<Owner>>> {
        let mut gaps = Gaps::new();
        if is_in_trait_impl(method) || method.file().language().methods_stand_apart {
            let ancestry = Ancestry { is_whole: true, ..Ancestry::default() };
            return Ok(gaps.with(Some(Owner { class: None, ancestry })));
        }

        let class = inside_its_type(scope, method).await?.take(&mut gaps).parent();
        let Some(class) = class.filter(|class| class.declares(Kind::is_type)) else {
            return Ok(gaps.with(None));
        };
        let ancestry = ancestry(scope, &class).await?.take(&mut gaps);
        Ok(gaps.with(Some(Owner { class: Some(class), ancestry })))
    }
}

/// `callee` is the declaration that the call names.
fn reach(call: &Site, callee: &Site, method: &Site, owner: &Owner) -> Reach {
    let Some(holder) = callee.holder_name().filter(|_| callee.is_function()) else {
        return Reach::Maybe;
    };
    // Two of Rust's `impl` blocks for one type are two, though their names are one.
    let is_itself =
        callee.is_at(method) || Some(holder) == method.holder_name() && !is_in_trait_impl(method);
    let is_abstract =
        callee.parent().is_some_and(|holder| holder.is_interface() || is_shape(&holder));
    if is_itself || is_abstract {
        return Reach::Maybe;
    }
    if owner.ancestry.names.contains(holder) {
        return reach_from_ancestor(call, holder);
    }

    // A dependency's `impl` for `&T` or `Box<T>` passes the call on, out of our sight.
    if callee.file().external || !owner.ancestry.is_whole { Reach::Maybe } else { Reach::Never }
}

/// A call of an ancestor's method reaches an override, unless it names that ancestor.
fn reach_from_ancestor(call: &Site, ancestor: &str) -> Reach {
    let language = call.file().language();
    let before = call.text_before();
    let is_super_call = language.super_prefixes.iter().any(|prefix| before.ends_with(prefix));
    if !language.super_follows_mixins {
        return if is_super_call { Reach::Never } else { Reach::Maybe };
    }

    // Such a language also has `Base.method(self)`.
    let is_unbound =
        before.ends_with(&format!(" {ancestor}.")) && call.text_after().starts_with("(self");
    if is_super_call {
        Reach::ThroughMixin
    } else if is_unbound {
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
