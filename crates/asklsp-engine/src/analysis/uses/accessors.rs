//! Follows a field under the names of the methods that a tool derives from it.

use std::collections::BTreeSet;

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

        // They are entered first, so that they count as unchecked if time runs out.
        let first = table.matches.len();
        table.matches.extend_from_slice(&matches.own);
        leftovers::check(scope, &matches.own, table, gaps).await?;
        table.forget_other_symbols(first);
    }
    Ok(())
}
