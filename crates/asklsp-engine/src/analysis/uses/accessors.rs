//! Follows a field under the names of the methods that a tool derives from it.

use std::collections::BTreeSet;

use asklsp_text::Span;

use super::{leftovers, matches::matches_of, table::MatchTable};
use crate::{
    analysis::Scope,
    api::{Gaps, Result},
    files::Site,
};

/// What those methods would be called if the `field` had this name.
pub(crate) fn accessor_names(field: &Site, name: &str) -> Vec<String> {
    let is_a_field = field.is_type_member() && !field.is_function();
    let derive = field.file().language().accessor_names.filter(|_| is_a_field);
    derive.map(|derive| derive(name, field.source.text.as_str())).unwrap_or_default()
}

/// A derived method, such as a builder's, may lead to the annotation that asks for it. `word` is
/// where in the field's file the site led.
pub(super) fn leads_to_an_annotation(site: &Site, field: &Site, word: Span) -> bool {
    let found = field.source.site(word);
    found.text_before().ends_with('@')
        && found.name() != site.name()
        && !accessor_names(field, field.name()).is_empty()
}

/// If it has, such an annotation may be for the other.
pub(super) fn has_no_namesake(field: &Site) -> bool {
    let members = field.source.symbols().filter(|(_, member)| !member.is_local);
    members.filter(|(_, member)| *member.name == *field.name()).count() == 1
}

pub(super) async fn follow(
    scope: &Scope<'_>,
    table: &mut MatchTable,
    gaps: &mut Gaps,
) -> Result<()> {
    let field = table.symbol.clone();
    for name in BTreeSet::from_iter(accessor_names(&field, field.name())) {
        let mut matches = matches_of(scope, &name, &field).await?.take(gaps);
        matches.own.retain(|site| !site.is_prose() && !site.is_declaration());
        table.add_unresolved(matches.foreign);
        leftovers::check_further(scope, &matches.own, table, gaps).await?;
    }
    Ok(())
}
