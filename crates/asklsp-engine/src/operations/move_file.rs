//! `move`.

use crate::{
    analysis::Scope,
    api::{Error, Findings, Found, Query, Result},
    history::History,
};

/// The findings have the old path in `symbol`, and the new one in `new_name`.
pub(super) async fn run(_: &Scope<'_>, _: &dyn History, _: &Query) -> Result<Found<Findings>> {
    Err(Error::Invalid("`move` is not built yet".into()))
}
