//! `rename`.

use std::collections::BTreeMap;

use crate::{
    analysis::{
        Scope,
        patch::{Patch, patch_of},
        rename::{check_new_name, rename_edits},
        resolve::{Purpose, resolve},
        uses::{UseFilter, Uses, uses_of},
    },
    api::{Content, Error, Findings, Found, Gaps, Mentions, Query, Result},
};

pub(super) async fn run(
    scope: &Scope<'_>,
    _: &dyn crate::history::History,
    query: &Query,
) -> Result<Found<Findings>> {
    if !query.within.is_empty() || query.no_tests {
        return Err(Error::Invalid("a rename cannot be narrowed: it would break the rest".into()));
    }
    let new_name = query.argument(1);

    let mut gaps = Gaps::new();
    let subject = resolve(scope, &query.target(), Purpose::Ask).await?.take(&mut gaps);
    if !subject.site.file().language().is_identifier(new_name) {
        return Err(Error::Invalid(format!("`{new_name}` is not an identifier")));
    }
    let uses = uses_of(scope, &subject, UseFilter::ALL).await?.take(&mut gaps);
    check_new_name(&uses.symbol, new_name)?;

    let mut patch = None;
    if let Some(server) = &uses.server
        && let Some(edits) =
            gaps.recover_found(rename_edits(scope, &**server, &uses, new_name).await)?
    {
        patch = Some(patch_of(scope, &edits)?.take(&mut gaps));
    }

    Ok(gaps.with(findings(scope, uses, patch, new_name)))
}

fn findings(scope: &Scope<'_>, uses: Uses, patch: Option<Patch>, new_name: &str) -> Findings {
    if let Some(file) = uses.in_other_code.keys().next() {
        scope.notes.add(format!(
            "Code in another language has this name too, such as {file}; a binding there would break."
        ));
    }
    if patch.is_none() {
        scope
            .notes
            .add("No patch was made, since the text alone cannot tell which matches to change.");
    }

    let (bytes, places) = patch.map(|patch| (patch.bytes, patch.places)).unzip();
    Findings {
        content: bytes.map(Content::Patch),
        new_name: Some(new_name.into()),
        mentions: Some(Mentions { other_symbols: BTreeMap::new(), ..uses.mentions }),
        ..Findings::about(uses.symbol.declaration_item(), places.unwrap_or_default())
    }
}
