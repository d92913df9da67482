//! Renames that are sure to do harm, or to do nothing.

use super::Rename;
use crate::{
    analysis::unspelled::implicit_call,
    api::{Error, Result},
    files::Site,
    language::unspelled::ImplicitCall,
};

pub(crate) fn check_new_name(rename: &Rename<'_>) -> Result<()> {
    let Rename { symbol, new_name, .. } = rename;
    let item = symbol.declaration_item();
    let place = item.target();
    let old_name = item.name.as_deref().unwrap_or_default();

    let objection = if !rename.subject.site.file().language().is_identifier(new_name) {
        format!("`{new_name}` is not an identifier")
    } else if old_name == *new_name {
        format!("`{old_name}` at {place} has that name already")
    } else if symbol.file().external {
        format!("`{old_name}` at {place} is not the workspace's own")
    } else if symbol.is_nameless_export() {
        format!("the export at {place} has no name; each file that imports it gives it one")
    } else if has_a_fixed_name(symbol) {
        format!("the language calls `{old_name}` at {place} by that very name")
    } else if let Some(sibling) = sibling_named(symbol, new_name) {
        already_declared(&sibling)
    } else {
        return Ok(());
    };
    Err(Error::Invalid(objection))
}

pub(super) fn already_declared(other: &Site) -> String {
    let place = other.declaration_item().target();
    format!("`{}` is already declared beside it, at {place}", other.name())
}

/// A constructor that is named after its type is renamed with that.
fn has_a_fixed_name(function: &Site) -> bool {
    let language = function.file().language();
    let is_special = function.symbol().is_some_and(|symbol| {
        language.is_used_implicitly(symbol) && function.holder_name() != Some(function.name())
    });
    let is_called_implicitly = match implicit_call(function) {
        Some(ImplicitCall::Entry) => matches!(function.name(), "main" | "init"),
        Some(ImplicitCall::Listed) => true,
        Some(ImplicitCall::At(_)) => !language.is_identifier(function.name()),
        None => false,
    };
    function.is_function() && (is_special || is_called_implicitly)
}

fn sibling_named(site: &Site, name: &str) -> Option<Site> {
    let own = site.symbol()?;
    let mut symbols = site.source.symbols();
    let (index, _) = symbols.find(|(_, other)| {
        *other.name == *name && other.parent == own.parent && other.owner == own.owner
    })?;
    Some(site.source.symbol_site(index))
}

/// A rename would make it a member that nothing calls.
pub(super) fn overrides_a_dependency(member: &Site, base: &Site) -> Error {
    Error::Invalid(format!(
        "`{}` must keep the name of {}, which it overrides; that is a dependency's, at {}",
        member.name(),
        base.qualified_name().unwrap_or_else(|| base.name().into()),
        base.declaration_item().target()
    ))
}

pub(super) fn names_a_fixture(parameter: &Site) -> Error {
    let place = parameter.reference_item().target();
    let name = parameter.name();
    Error::Invalid(format!("`{name}` at {place} is given a dependency's fixture by that very name"))
}
