//! What a type inherits from, what inherits from it, and which members override which.

use std::collections::{HashSet, VecDeque};

use asklsp_text::Kind;

use super::{
    Scope,
    definitions::definitions,
    places::Places,
    uses::{UseFilter, uses_of},
};
use crate::{
    api::{Found, Gap, GapKind, Gaps, Result, limits::MAX_TREE_NODES},
    files::{File, Site},
};

const MAX_ANCESTORS: usize = 50;

/// A type, or an `impl` block, that names another as its supertype.
pub(crate) struct Subtype {
    pub site: Site,
    /// Its index among its file's symbols. The site alone would not find an `impl` block.
    index: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Depth {
    Direct,
    Any,
}

/// What a type has of one name, itself or from an ancestor.
pub(crate) enum Member {
    At(Site),
    /// None was found, but this base could not be followed.
    MaybeIn(Site),
    Absent,
}

impl Member {
    pub fn into_site(self) -> Option<Site> {
        match self {
            Member::At(site) => Some(site),
            Member::MaybeIn(_) | Member::Absent => None,
        }
    }
}

/// The method that this one overrides or implements, through which it can be called.
pub(crate) async fn overridden(scope: &Scope<'_>, method: &Site) -> Result<Found<Member>> {
    let mut gaps = Gaps::new();
    let language = method.file().language();
    let overrider = method.symbol().filter(|symbol| {
        matches!(symbol.kind, Kind::Method | Kind::Property) && !language.is_constructor(symbol)
    });
    let Some(owner) = overrider.and_then(|symbol| symbol.parent) else {
        return Ok(gaps.with(Member::Absent));
    };

    let mut bases = bases_of(scope, method, owner as usize, &mut gaps).await?;
    for base in bases.declarations {
        match member_of(scope, base, method.name()).await?.take(&mut gaps) {
            Member::At(site) if site.is_declaration() => return Ok(gaps.with(Member::At(site))),
            Member::MaybeIn(base) => bases.unknown.push(base),
            _ => {}
        }
    }
    Ok(gaps.with(bases.unknown.pop().map_or(Member::Absent, Member::MaybeIn)))
}

/// The member as the type declares it, or else the first of its ancestors, depth first.
pub(crate) async fn member_of(scope: &Scope<'_>, owner: Site, name: &str) -> Result<Found<Member>> {
    let mut gaps = Gaps::new();
    let mut unvisited = vec![owner];
    let mut visited = HashSet::new();
    let mut unknown = Vec::new();

    while let Some(class) = unvisited.pop() {
        let Some(index) = class.symbol_index() else { continue };
        if !visited.insert(class.key()) {
            continue;
        }
        if visited.len() > MAX_ANCESTORS {
            let message = format!("Only {MAX_ANCESTORS} ancestors were searched for `{name}`.");
            let gap = Gap::new(GapKind::Limit, message).path(&class.file().name);
            gaps.add(gap.remedy(format!("`find {name}` lists every symbol of that name.")));
            break;
        }

        if let Some(member) = own_member(&class, index, name) {
            return Ok(gaps.with(Member::At(member)));
        }
        if let Some(method) = method_beside(scope, &class, name).await?.take(&mut gaps) {
            return Ok(gaps.with(Member::At(method)));
        }
        let bases = bases_of(scope, &class, index, &mut gaps).await?;
        unvisited.extend(bases.declarations.into_iter().rev());
        unknown.extend(bases.unknown);
    }
    Ok(gaps.with(unknown.pop().map_or(Member::Absent, Member::MaybeIn)))
}

fn own_member(class: &Site, index: usize, name: &str) -> Option<Site> {
    let source = &class.source;
    if let Some((member, _)) = source.members(index).find(|(_, member)| *member.name == *name) {
        return Some(source.symbol_site(member));
    }

    // Python and JavaScript make a member by assigning to it.
    let writes = source.syntax.writes.iter().filter(|&&at| source.symbol(index).span.contains(at));
    writes.map(|&at| source.name_at(at)).find(|write| write.name() == name && write.is_own_member())
}

/// A method that is declared outside its type, in any file of the type's folder.
async fn method_beside(scope: &Scope<'_>, class: &Site, name: &str) -> Result<Found<Option<Site>>> {
    let mut gaps = Gaps::new();
    let own_file = class.file();
    if !own_file.language().methods_stand_apart {
        return Ok(gaps.with(None));
    }

    let is_beside = |file: &File| {
        file.name.folder() == own_file.name.folder()
            && file.family(scope.config) == own_file.family(scope.config)
    };
    let hits = scope.files.search_in(name, is_beside).await?.take(&mut gaps);
    let mut sites = scope.files.sites(hits).await.into_iter();
    let method = sites.find(|site| {
        site.symbol().is_some_and(|symbol| symbol.owner.as_deref() == Some(class.name()))
    });
    Ok(gaps.with(method))
}

#[derive(Default)]
struct Bases {
    declarations: Vec<Site>,
    /// Where the header names a base whose declaration is not installed, or cannot be read.
    unknown: Vec<Site>,
}

/// The bases of the symbol at `index`, in the file of `near`.
async fn bases_of(scope: &Scope<'_>, near: &Site, index: usize, gaps: &mut Gaps) -> Result<Bases> {
    let mut bases = Bases::default();
    for base in near.source.symbol(index).bases.iter().map(|&base| near.source.site(base)) {
        let Some(found) = gaps.recover_found(definitions(scope, &base).await)? else { continue };
        match found.places.sites.into_iter().find(|site| !site.is_import()) {
            Some(declaration) => bases.declarations.push(declaration),
            None => bases.unknown.push(base),
        }
    }
    Ok(bases)
}

/// The types and `impl` blocks whose headers name `base`.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) async fn subtypes(
    scope: &Scope<'_>,
    base: &Site,
    depth: Depth,
) -> Result<Found<Vec<Subtype>>> {
    // Without a grammar, any match may be in a header.
    const IN_HEADERS: UseFilter = UseFilter {
        must_be_checked: |site| subtype_at(site).is_some() || site.file().grammar.is_none(),
        request_references: false,
    };

    let mut gaps = Gaps::new();
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    let mut queue = VecDeque::from([base.clone()]);

    for _ in 0..MAX_TREE_NODES {
        let Some(base) = queue.pop_front() else { break };
        let uses = uses_of(scope, &base.into(), IN_HEADERS).await?.take(&mut gaps);
        for subtype in uses.references.iter().filter_map(subtype_at) {
            if !seen.insert(subtype.site.key()) {
                continue;
            }
            if depth == Depth::Any && subtype.site.is_declaration() {
                queue.push_back(subtype.site.clone());
            }
            found.push(subtype);
        }
    }

    if !queue.is_empty() {
        let message = format!("Only {MAX_TREE_NODES} types were searched for further subtypes.");
        let gap = Gap::new(GapKind::Limit, message).remedy("Ask from one of the subtypes.");
        gaps.add(gap.paths(queue.iter().map(|site| &site.file().name)));
    }
    Ok(gaps.with(found))
}

/// The symbol in whose list of supertypes a site stands.
fn subtype_at(site: &Site) -> Option<Subtype> {
    let (index, _) = site.enclosing().find(|(_, symbol)| symbol.bases.contains(&site.span))?;
    Some(Subtype { site: site.source.symbol_site(index), index })
}

/// The members of the same name in every subtype of the member's own type.
pub(crate) async fn overrides(scope: &Scope<'_>, member: &Site) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let mut found = Vec::new();
    if let Some(owner) = member.parent().filter(|owner| owner.declares(Kind::is_type)) {
        for Subtype { site, index } in subtypes(scope, &owner, Depth::Any).await?.take(&mut gaps) {
            let namesakes =
                site.source.members(index).filter(|(_, own)| *own.name == *member.name());
            found.extend(namesakes.map(|(index, _)| site.source.symbol_site(index)));
        }
    }
    Ok(gaps.with(found))
}

/// What a type's header names, and what its `impl` blocks implement.
pub(crate) async fn supertypes(scope: &Scope<'_>, declaration: &Site) -> Result<Found<Places>> {
    let mut gaps = Gaps::new();
    let in_header = declaration.symbol().into_iter().flat_map(|symbol| &symbol.bases);
    let mut bases: Vec<_> = in_header.map(|&base| declaration.source.site(base)).collect();
    bases.extend(implemented_traits(scope, declaration).await?.take(&mut gaps));

    let mut found = Places::default();
    for base in bases {
        let defined = gaps.recover_found(definitions(scope, &base).await)?;
        let places = defined.map(|defined| defined.places).unwrap_or_default();
        if let Some(site) = places.sites.into_iter().find(|site| !site.is_import()) {
            found.sites.push(site);
        } else if let Some(mut opaque) = places.opaque.into_iter().next() {
            opaque.name = Some(base.name().into());
            found.opaque.push(opaque);
        } else {
            let gap = Gap::new(
                GapKind::Unresolved,
                "An unresolved supertype is declared somewhere unknown.",
            );
            gaps.add_unresolved(
                gap.remedy("See that its package is installed."),
                [base.reference_item()],
            );
        }
    }
    Ok(gaps.with(found))
}

/// Where the `impl` blocks of a type name their traits.
async fn implemented_traits(scope: &Scope<'_>, declaration: &Site) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let family = declaration.file().family(scope.config);
    let search =
        scope.files.search_code(declaration.name(), |file| file.family(scope.config) == family);
    let hits = search.await?.take(&mut gaps);

    let mut traits = Vec::new();
    for source in scope.files.sources(hits).await {
        for (index, block) in source.symbols() {
            if block.kind != Kind::Impl
                || *block.name != *declaration.name()
                || block.bases.is_empty()
            {
                continue;
            }
            // A block is left out only if it was shown to be that of a namesake.
            let found = gaps.recover_found(definitions(scope, &source.symbol_site(index)).await)?;
            let types = found.map(|found| found.places.sites).unwrap_or_default();
            if types.is_empty() || types.iter().any(|found| found.is_at(declaration)) {
                traits.extend(block.bases.iter().map(|&base| source.site(base)));
            }
        }
    }
    Ok(gaps.with(traits))
}
