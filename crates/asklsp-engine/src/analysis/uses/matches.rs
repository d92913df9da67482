//! Searches for a name, and sorts the files that hold it by whether they can use the symbol.

use std::collections::BTreeMap;

use crate::{
    analysis::Scope,
    api::{Found, Gaps, Result},
    files::{File, Site},
    language,
};

pub(super) struct Matches {
    /// In the symbol's own family of languages.
    pub own: Vec<Site>,
    /// In code that can use the symbol but that its server cannot read, such as a component.
    pub foreign: Vec<Site>,
    /// In any other kind of file, counted by file.
    pub elsewhere: BTreeMap<String, usize>,
}

/// The matches of `name`, for a symbol in the language of `like`.
pub(super) async fn matches_of(
    scope: &Scope<'_>,
    name: &str,
    like: &Site,
) -> Result<Found<Matches>> {
    let mut gaps = Gaps::new();
    let family = like.file().family(scope.config);

    let usable = if like.file().is_source(scope.config) {
        scope.files.search_code(name, |file| can_use(file, family, scope)).await?
    } else {
        scope.files.search_data(name, |file| can_use(file, family, scope)).await?
    };
    let (own, mut foreign): (Vec<_>, Vec<_>) =
        usable.take(&mut gaps).into_iter().partition(|hit| hit.file.family(scope.config) == family);

    let mut elsewhere = BTreeMap::new();
    let language = like.file().language();
    for hit in scope.files.search_rest(name, |file| can_use(file, family, scope)).await {
        if family.is_some_and(|family| language.runs_script(family, hit.text.as_str())) {
            foreign.push(hit);
        } else if !language::is_lock_file(hit.file.file_name()) {
            elsewhere.insert(hit.file.name.to_string(), hit.spans.len());
        }
    }

    let own = scope.files.sites(own).await;
    let foreign = scope.files.sites(foreign).await;
    Ok(gaps.with(Matches { own, foreign, elsewhere }))
}

fn can_use(file: &File, family: Option<&str>, scope: &Scope<'_>) -> bool {
    let mut refers_to = file.linkage(scope.config).refers_to.iter();
    file.family(scope.config) == family || refers_to.any(|other| Some(other.as_str()) == family)
}
