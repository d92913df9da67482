//! The uses of a function that do not spell its name.

mod constructors;
mod decorators;
mod operators;
mod subclasses;

use asklsp_text::{Kind, Span};

pub(crate) use self::{
    constructors::constructed_type,
    decorators::{decorator_name, registering_decorators},
    operators::called_in,
    subclasses::taken_by_a_base,
};
use super::Scope;
use crate::{
    api::{Found, Gaps, Result},
    files::Site,
    language::unspelled::{Function, ImplicitCall},
};

/// The calls that the language makes by itself, or makes under the name of a type.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) async fn unspelled_calls(
    scope: &Scope<'_>,
    function: &Site,
) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let mut calls = if let Some(class) = constructed_type(function) {
        constructors::calls(scope, function, &class).await?.take(&mut gaps)
    } else if let Some(ImplicitCall::At(tokens)) = implicit_call(function) {
        operators::calls(scope, function, tokens).await?.take(&mut gaps)
    } else {
        Vec::new()
    };

    calls.retain(|call| scope.filter.keeps(call));
    Ok(gaps.with(calls))
}

/// How the language calls a function by itself, if it does. A constructor is called by its type.
pub(crate) fn implicit_call(function: &Site) -> Option<ImplicitCall> {
    let language = function.file().language();
    let symbol = function.symbol().filter(|own| !language.is_constructor(own) && !own.is_local)?;
    if !function.is_function() || function.file().external {
        return None;
    }

    // The grammar leaves out an attribute that comes first on its line.
    let text = &function.source.text;
    let start = text.line_span(text.line_of(symbol.span.start)).start;
    let header = Span { start, end: symbol.signature.end };

    let block = function.enclosing().find(|(_, outer)| outer.kind == Kind::Impl);
    let of_trait = block.and_then(|(_, block)| block.bases.first());
    language.unspelled.implicit_call(&Function {
        name: &symbol.name,
        header: function.source.text.slice(header),
        is_method: function.is_type_member(),
        of_trait: of_trait.map(|&name| function.source.text.slice(name)),
    })
}

/// Whether the standard library may use a member, knowing nothing of its type but this name.
pub(crate) fn has_a_library_name(member: &Site) -> bool {
    let names = member.file().language().unspelled.library_names;
    member.is_type_member() && names.contains(&member.name())
}
