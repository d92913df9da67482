//! `refs`.

use asklsp_text::Kind;

use crate::{
    analysis::{
        Scope,
        inheritance::overridden,
        overloads,
        resolve::{Purpose, Subject, resolve},
        unspelled::{registering_decorators, taken_by_a_base, unspelled_calls},
        uses::{UseFilter, Uses, mentions_of, uses_of},
    },
    api::{Error, Findings, Found, Gap, GapKind, Gaps, Item, Query, Result, Role, Target},
    files::Site,
};

pub(super) async fn run(scope: &Scope<'_>, query: &Query) -> Result<Found<Findings>> {
    let mut gaps = Gaps::new();
    let subject = subject_of(scope, query).await?.take(&mut gaps);
    let mut uses = uses_of(scope, &subject, UseFilter::of_role(query.role)).await?.take(&mut gaps);
    if query.role.is_some() && uses.symbol.file().grammar.is_none() {
        let gap =
            Gap::new(GapKind::Unsupported, "With no grammar, a reference's role is not known.");
        gaps.add(gap.path(&uses.symbol.file().name).remedy("Ask with no role."));
    }
    add_unspelled(scope, &mut uses).await?.take(&mut gaps);

    // The base is only for a note, and the references are whole without it.
    let base = overridden(scope, &uses.symbol).await?.excuse(scope.notes, |_| true);
    if let Some(base) = base.take(&mut gaps).into_sites().first() {
        let name = base.qualified_name().unwrap_or_default();
        let place = base.declaration_item().target();
        scope.notes.add(format!("It overrides {name} at {place}, whose uses may reach it too."));
    }

    let further =
        if query.mentions { mentions_of(scope, &uses).await?.take(&mut gaps) } else { Vec::new() };

    let mut sites = std::mem::take(&mut uses.references);
    sites.retain(|site| {
        !site.is_closing_tag() && query.role.is_none_or(|role| uses.has_role(site, role))
    });
    let mut labels = overloads::labels(scope, &subject, &sites).await?.take(&mut gaps);
    let results = sites.iter().map(|site| Item {
        overload: labels.remove(&site.key()),
        role: query.role.or(Some(uses.role_of(site))).filter(|&role| role != Role::Read),
        ..site.reference_item()
    });

    let findings = Findings::about(uses.symbol.declaration_item(), results.collect());

    // Neither has a role.
    if query.role.is_some() {
        uses.mentions.other_files.clear();
        uses.mentions.comments_and_strings.clear();
    }
    Ok(gaps.with(Findings { mentions: Some(uses.mentions), further, ..findings }))
}

/// Of a field and a method that share a name, only the field can be written.
async fn subject_of(scope: &Scope<'_>, query: &Query) -> Result<Found<Subject>> {
    let outcome = resolve(scope, &query.target(), Purpose::Ask).await;
    let (Err(Error::Ambiguous(candidates)), Some(Role::Write)) = (&outcome, query.role) else {
        return outcome;
    };

    let values: Vec<_> =
        candidates.iter().filter(|item| !item.kind.is_some_and(Kind::is_callable)).collect();
    let [only] = values[..] else { return outcome };
    let path = scope.files.root.join(&only.path);
    resolve(scope, &Target::position(path, only.line, only.column), Purpose::Ask).await
}

/// Adds the calls that do not spell a function's name, and the decorators and bases that it is
/// handed to.
async fn add_unspelled(scope: &Scope<'_>, uses: &mut Uses) -> Result<Found<()>> {
    let mut gaps = Gaps::new();
    let symbol = &uses.symbol;
    if symbol.is_function() && uses.server.is_some() {
        uses.references.extend(unspelled_calls(scope, symbol).await?.take(&mut gaps));
    }
    if scope.filter.keeps(symbol) && !symbol.file().external {
        uses.references.extend(registering_decorators(symbol));
    }
    if uses.server.is_some() && !symbol.file().external {
        let taken = taken_by_a_base(scope, symbol).await?.take(&mut gaps);
        uses.references.extend(taken.into_iter().filter(|site| scope.filter.keeps(site)));
    }

    uses.references.sort_by_key(Site::key);
    uses.references.dedup_by(|a, b| a.is_at(b));
    Ok(gaps.with(()))
}
