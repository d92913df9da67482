//! Notices uses of what changed in code that no server checks: the bodies of templates in headers.
//!
//! A template's body is checked where it is used, and there clangd skips the bodies in headers.

use std::collections::BTreeSet;

use super::changed_symbols::changed_symbols;
use crate::{
    analysis::Scope,
    api::{Found, Gap, GapKind, Gaps, Result},
    files::{File, Site},
    history::Difference,
};

pub(super) async fn check(scope: &Scope<'_>, differences: &[&Difference]) -> Result<Found<()>> {
    let mut gaps = Gaps::new();
    let mut names = BTreeSet::new();
    for difference in differences {
        let file = difference.file();
        if file.language().template_keyword.is_some() && is_header(scope, file) {
            let symbols = gaps.recover(changed_symbols(scope, difference).await)?;
            names.extend(symbols.iter().flatten().map(|symbol| symbol.name().to_owned()));
        }
    }

    for name in names {
        let hits = scope.files.search_code(&name, |file| is_header(scope, file)).await?;
        let mut sites = scope.files.sites(hits.take(&mut gaps)).await;
        sites.retain(|site| !site.is_prose() && site.is_in_a_template() && is_in_a_body(site));

        let message =
            "A template uses what changed, and no server checks where it is instantiated.";
        let gap = Gap::new(GapKind::Unchecked, message).remedy("Run the build to be sure.");
        gaps.add_unresolved(gap, sites.iter().map(Site::reference_item));
    }
    Ok(gaps.with(()))
}

fn is_header(scope: &Scope<'_>, file: &File) -> bool {
    file.linkage(scope.config).is_header(file.file_name())
}

fn is_in_a_body(site: &Site) -> bool {
    site.enclosing().any(|(_, outer)| {
        outer.kind.is_callable() && outer.body.is_some_and(|body| body.covers(site.span))
    })
}
