//! Lists the matches of a name that an answer otherwise only counts.

use std::collections::HashSet;

use super::Uses;
use crate::{
    analysis::Scope,
    api::{Found, Gaps, Item, Result},
    files::{Site, SiteKey, bare_item},
};

/// Those in comments and strings, and then those in other kinds of file.
pub(crate) async fn mentions_of(scope: &Scope<'_>, uses: &Uses) -> Result<Found<Vec<Item>>> {
    let mut gaps = Gaps::new();
    let hits = scope.files.search_everywhere(uses.symbol.name(), |_| false).await?.take(&mut gaps);
    let listed: HashSet<_> =
        uses.references.iter().chain(&uses.unresolved).map(Site::key).collect();

    let mut in_prose = Vec::new();
    let mut in_other_files = Vec::new();
    for mut hit in hits {
        let name = hit.file.name.clone();
        hit.spans
            .retain(|span| !listed.contains(&SiteKey { file: name.clone(), offset: span.start }));

        if uses.mentions.other_files.contains_key(name.as_str()) {
            in_other_files
                .extend(hit.spans.iter().map(|span| bare_item(&hit.file, &hit.text, span.start)));
        } else if uses.mentions.comments_and_strings.contains_key(name.as_str()) {
            let sites = scope.files.sites(vec![hit]).await.into_iter();
            let wanted = sites.filter(|site| site.is_prose() && scope.filter.keeps(site));
            in_prose.extend(wanted.map(|site| site.reference_item()));
        }
    }
    Ok(gaps.with([in_prose, in_other_files].concat()))
}
