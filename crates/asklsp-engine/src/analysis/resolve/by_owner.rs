//! Names such as `Square.area`, where the type has the member without declaring it.

use super::{
    Subject,
    candidates::{Candidates, Within},
    declarations::{declarations_of, is_in},
    identity::into_symbols,
    packages::in_package,
};
use crate::{
    analysis::{
        Scope,
        definitions::definitions,
        inheritance::{self, Wanted},
    },
    api::{Gaps, QualifiedName, Result},
    files::{Site, Source},
    servers::pipeline,
};

/// The declarations of the member. `namesakes` are the files that declare its name.
pub(super) async fn inherited(
    scope: &Scope<'_>,
    within: &Within,
    namesakes: &[Source],
    wanted: &QualifiedName<'_>,
    gaps: &mut Gaps,
) -> Result<Vec<Site>> {
    let Some(owner) = wanted.owner() else { return Ok(Vec::new()) };
    let candidates = Candidates::of(scope, within, &owner).await?.take(gaps);
    let mut found = declarations_of(&candidates.declaring, &owner);
    if found.is_empty() {
        found = in_package(scope, &candidates.declaring, &owner)?.take(gaps);
    }
    if found.is_empty() {
        found = renamed_to(scope, candidates, &owner, gaps).await?;
    }

    // Where the qualifier fits several symbols it may be a variable, which its uses show.
    let mut owners = into_symbols(found, &owner, scope.config);
    if owners.iter().any(|owner| !owner.is_local()) {
        owners.retain(|owner| !owner.is_local());
    }
    let Ok([owner]) = <[Subject; 1]>::try_from(owners) else { return Ok(Vec::new()) };

    let members = inheritance::member_of(scope, owner.site, &Wanted::Spelled(wanted)).await?;
    let mut members = members.take(gaps).into_sites();

    // A class may only have the prototypes.
    if let Some(member) = members.first().filter(|first| first.is_prototype())
        && member.file().linkage(scope.config).has_headers()
        && let Some(name) = member.qualified_name()
    {
        let defined = declarations_of(namesakes, &QualifiedName::parse(&name));
        members.extend(
            defined
                .into_iter()
                .filter(|site| site.symbol().is_some_and(|symbol| symbol.owner.is_some())),
        );
    }
    Ok(members)
}

/// The workspace's declarations that an import or an export gives this name.
async fn renamed_to(
    scope: &Scope<'_>,
    candidates: Candidates,
    wanted: &QualifiedName<'_>,
    gaps: &mut Gaps,
) -> Result<Vec<Site>> {
    let mut aliases = Vec::new();
    for source in candidates.into_renaming(scope).await {
        let in_source = source.syntax.aliases.iter().filter(|alias| {
            source.text.slice(alias.local) == wanted.name && is_in(&source, &wanted.qualifiers)
        });
        aliases.extend(in_source.map(|alias| source.site(alias.original)));
    }
    aliases.sort_by(|a, b| a.name().cmp(b.name()));
    aliases.dedup_by(|a, b| a.name() == b.name());

    let mut found = Vec::new();
    for reply in pipeline(aliases.iter().map(|alias| definitions(scope, alias))).await {
        found.extend(gaps.recover_found(reply)?.into_iter().flat_map(|found| found.places.sites));
    }
    found.retain(|site| site.is_declaration() && !site.file().external);
    Ok(found)
}
