//! Declarations of one name that stand in for one another, each under its own condition.

use asklsp_syntax::Form;

use super::table::MatchTable;
use crate::{
    analysis::{overloads::can_be_overloaded, signatures::Signature},
    files::Site,
    language::Overloads,
};

/// The symbol's other declarations in the same scope, such as those under another `cfg` or build
/// tag.
pub(super) fn of(table: &MatchTable) -> Vec<Site> {
    let symbol = &table.symbol;
    let twins = table.matches.iter().filter(|other| is_twin(other, symbol));
    twins.cloned().collect()
}

fn is_twin(other: &Site, site: &Site) -> bool {
    let Some((twin, own)) = other.symbol().zip(site.symbol()) else { return false };
    let language = site.file().language();

    // Syntax does not tell one block, or one table, from another in the same function.
    let is_in_plain_scope = !own.is_local && own.form == Form::Declared && twin.form == own.form;
    let is_in_same_package = language.methods_stand_apart
        && other.file().name.folder() == site.file().name.folder()
        && package_of(other) == package_of(site);

    let is_overload = can_be_overloaded(site) && Signature::of(other) != Signature::of(site);
    let is_specialisation = language.overloads == Overloads::Distinct
        && [site, other].iter().any(|site| site.text_after().starts_with('<'));

    is_in_plain_scope
        && !is_overload
        && !is_specialisation
        && (other.is_in_file_of(site) || is_in_same_package)
        && twin.kind == own.kind
        && other.qualified_name() == site.qualified_name()
        && other.is_static_member() == site.is_static_member()
        && header_around(other) == header_around(site)
}

fn package_of(site: &Site) -> Option<&str> {
    Some(site.source.text.slice(site.source.syntax.package?))
}

/// Two `impl` blocks of one type hold other methods, unless they are of the same trait.
fn header_around(site: &Site) -> Option<&str> {
    let parent = site.source.symbol(site.symbol()?.parent? as usize);
    Some(site.source.text.slice(parent.signature))
}
