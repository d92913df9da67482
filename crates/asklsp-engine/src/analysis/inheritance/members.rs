//! The members that a type has from elsewhere, and which members override which.

use std::collections::HashSet;

use asklsp_text::Kind;

use super::{ancestry, anonymous, bases_of, impl_blocks};
use crate::{
    analysis::{
        Scope,
        definitions::declarations_named,
        overloads::can_be_overloaded,
        resolve::is_named,
        signatures::{self, Signature},
    },
    api::{Found, Gap, GapKind, Gaps, QualifiedName, Result},
    files::{File, Site},
    language::Overloads,
};

const MAX_ANCESTORS: usize = 50;

/// What a type has of one name, itself or from an ancestor.
pub(crate) enum Member {
    /// One declaration, and its overloads.
    At(Site, Vec<Site>),
    /// None was found, but this base could not be followed.
    MaybeIn(Site),
    Absent,
}

/// Which member is looked for.
pub(crate) enum Wanted<'a> {
    Spelled(&'a QualifiedName<'a>),
    OverriddenBy(&'a Site),
}

impl Member {
    pub fn into_sites(self) -> Vec<Site> {
        match self {
            Member::At(site, overloads) => [vec![site], overloads].concat(),
            Member::MaybeIn(_) | Member::Absent => Vec::new(),
        }
    }
}

impl Wanted<'_> {
    fn name(&self) -> &str {
        match self {
            Wanted::Spelled(spelled) => spelled.word(),
            Wanted::OverriddenBy(method) => method.name(),
        }
    }

    pub(super) fn fits(&self, member: &Site) -> bool {
        let Some(symbol) = member.symbol() else { return false };
        let has_signature = can_be_overloaded(member);
        match self {
            Wanted::Spelled(spelled) => {
                let types = spelled.parameters.filter(|list| {
                    has_signature && !list.is_empty() && signatures::is_list_of_types(list)
                });
                is_named(&member.source, symbol, spelled)
                    && types.is_none_or(|types| signatures::misfit(member, types).is_some())
            }
            Wanted::OverriddenBy(method) if member.name() != method.name() => false,
            Wanted::OverriddenBy(method) => {
                // Its types may be spelled through a typedef, if it says that it overrides.
                let says_so =
                    method.is_marked(&["override"]) || method.is_decorated_with("Override");
                let has_its_parameters = signatures::may_override(method, member)
                    || says_so && Signature::of(method).arity() == Signature::of(member).arity();
                member.is_static_member() == method.is_static_member()
                    && (!has_signature || has_its_parameters)
            }
        }
    }
}

/// The method that this one overrides or implements, through which it can be called.
pub(crate) async fn overridden(scope: &Scope<'_>, method: &Site) -> Result<Found<Member>> {
    let mut gaps = Gaps::new();
    let method = inside_its_type(scope, method).await?.take(&mut gaps);
    let member = namesake_in_bases(scope, &method, &mut gaps).await?;

    // Where methods must be marked as virtual, one further up may have the mark for all.
    let markers = method.file().language().virtual_markers;
    let mut base = match &member {
        Member::At(base, _) if !markers.is_empty() && !method.is_marked(&["override"]) => {
            base.clone()
        }
        _ => return Ok(gaps.with(member)),
    };
    for _ in 0..MAX_ANCESTORS {
        if base.is_marked(markers) || base.parent().is_some_and(|owner| owner.is_interface()) {
            break;
        }
        match namesake_in_bases(scope, &base, &mut gaps).await? {
            Member::At(further, _) => base = further,
            Member::MaybeIn(_) => break,
            Member::Absent => return Ok(gaps.with(Member::Absent)),
        }
    }
    Ok(gaps.with(member))
}

/// For a C++ method that is defined outside its class, its declaration in the class.
pub(crate) async fn inside_its_type(scope: &Scope<'_>, method: &Site) -> Result<Found<Site>> {
    if !method.has_owner() || !method.file().linkage(scope.config).has_headers() {
        return Ok(Gaps::new().with(method.clone()));
    }

    let signature = Signature::of(method);
    Ok(declarations_named(scope, method).await?.map(|mut namesakes| {
        namesakes.retain(|other| {
            other.parent().is_some_and(|class| class.declares(Kind::is_type))
                && other.holder_name() == method.holder_name()
        });
        namesakes.sort_by_key(|other| {
            (other.qualified_name() != method.qualified_name(), Signature::of(other) != signature)
        });
        namesakes.into_iter().next().unwrap_or_else(|| method.clone())
    }))
}

async fn namesake_in_bases(scope: &Scope<'_>, method: &Site, gaps: &mut Gaps) -> Result<Member> {
    let language = method.file().language();
    // Where the compiler picks the overload, it also binds these calls to one type.
    let only_hides = language.overloads == Overloads::Distinct
        && (method.is_static_member() || method.has_modifier("new"));
    let overrider = method.symbol().filter(|symbol| {
        matches!(symbol.kind, Kind::Method | Kind::Property) && !language.is_constructor(symbol)
    });
    let Some(overrider) = overrider.filter(|_| !only_hides) else { return Ok(Member::Absent) };

    let mut named = anonymous::bases_around(method);
    let mut own_enum = None;
    if let Some(owner) = overrider.parent.filter(|_| named.is_empty()) {
        let spans = method.source.symbol(owner as usize).bases.iter();
        named.extend(spans.map(|&base| method.source.site(base)));
        own_enum = anonymous::enum_around(method);
    }

    let mut bases = bases_of(scope, named, gaps).await?;
    bases.declarations.extend(own_enum);
    for base in bases.declarations {
        match member_of(scope, base, &Wanted::OverriddenBy(method)).await?.take(gaps) {
            Member::At(site, others) if site.is_declaration() => {
                return Ok(Member::At(site, others));
            }
            Member::MaybeIn(base) => bases.unknown.push(base),
            _ => {}
        }
    }
    Ok(bases.unknown.pop().map_or(Member::Absent, Member::MaybeIn))
}

/// The member as the type declares it, or else as its nearest ancestor does. What an alias stands
/// for counts as its ancestor.
pub(crate) async fn member_of(
    scope: &Scope<'_>,
    owner: Site,
    wanted: &Wanted<'_>,
) -> Result<Found<Member>> {
    let mut gaps = Gaps::new();
    let mut unvisited = vec![(owner, 0)];
    let mut visited = HashSet::new();
    let mut unknown = Vec::new();
    let mut declarers = Vec::new();

    while let Some((class, depth)) = unvisited.pop() {
        if !class.is_declaration() || !visited.insert(class.key()) {
            continue;
        }
        if visited.len() > MAX_ANCESTORS {
            let name = wanted.name();
            let message = format!("Only {MAX_ANCESTORS} ancestors were searched for `{name}`.");
            let gap = Gap::new(GapKind::Limit, message).path(&class.file().name);
            gaps.add(gap.remedy(format!("`find {name}` lists every symbol of that name.")));
            break;
        }

        let Body { members, bases } = body_of(scope, &class, wanted).await?.take(&mut gaps);
        if members.is_empty() {
            let bases = bases_of(scope, bases, &mut gaps).await?;
            unvisited.extend(bases.declarations.into_iter().rev().map(|base| (base, depth + 1)));
            unknown.extend(bases.unknown);
            continue;
        }

        declarers.push(Declarer { class, depth, members });
        // A method overrides them all, so the first will do.
        if matches!(wanted, Wanted::OverriddenBy(_)) {
            break;
        }
    }

    let mut members = nearest(scope, declarers).await?.take(&mut gaps).into_iter();
    Ok(gaps.with(match members.next() {
        Some(first) => Member::At(first, members.collect()),
        None => unknown.pop().map_or(Member::Absent, Member::MaybeIn),
    }))
}

/// An ancestor that declares the member.
struct Declarer {
    class: Site,
    depth: usize,
    members: Vec<Site>,
}

/// Go takes the least deeply embedded. Other languages take the first that no other overrides.
async fn nearest(scope: &Scope<'_>, mut declarers: Vec<Declarer>) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    if declarers.iter().all(|declarer| declarer.class.file().language().methods_stand_apart) {
        declarers.sort_by_key(|declarer| declarer.depth);
    } else if declarers.len() > 1 {
        let mut overridden = HashSet::new();
        for declarer in &declarers {
            overridden.extend(ancestry(scope, &declarer.class).await?.take(&mut gaps).names);
        }
        declarers.sort_by_key(|declarer| overridden.contains(declarer.class.name()));
    }
    Ok(gaps.with(declarers.into_iter().next().map(|first| first.members).unwrap_or_default()))
}

/// What a type has itself.
pub(super) struct Body {
    /// Those that are wanted, the best first.
    pub members: Vec<Site>,
    /// Where it names its bases.
    pub bases: Vec<Site>,
}

pub(super) async fn body_of(
    scope: &Scope<'_>,
    class: &Site,
    wanted: &Wanted<'_>,
) -> Result<Found<Body>> {
    let mut gaps = Gaps::new();
    let mut blocks =
        Vec::from_iter(class.symbol_index().map(|index| (class.source.clone(), index)));
    if !class.is_interface() {
        blocks.extend(impl_blocks(scope, class).await?.take(&mut gaps));
    }

    let mut members = methods_beside(scope, class, wanted.name()).await?.take(&mut gaps);
    let mut bases = Vec::from_iter(class.aliased());
    for (source, block) in &blocks {
        members.extend(source.members(*block).map(|(member, _)| source.symbol_site(member)));
        bases.extend(source.symbol(*block).bases.iter().map(|&base| source.site(base)));
    }

    members.retain(|member| wanted.fits(member));
    if members.is_empty() {
        members.extend(assigned_member(class, wanted.name()));
    }
    if let Wanted::OverriddenBy(method) = wanted {
        members.sort_by_key(|member| !signatures::may_override(method, member));
    }
    Ok(gaps.with(Body { members, bases }))
}

/// Python and JavaScript make a member by assigning to it.
pub(super) fn assigned_member(class: &Site, name: &str) -> Option<Site> {
    let source = &class.source;
    let span = class.symbol()?.span;
    let writes = source.syntax.writes.iter().filter(|&&at| span.contains(at));
    writes.map(|&at| source.name_at(at)).find(|write| write.name() == name && write.is_own_member())
}

/// The methods of this name that are declared outside their type, in any file of its folder.
async fn methods_beside(scope: &Scope<'_>, class: &Site, name: &str) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let own_file = class.file();
    if !own_file.language().methods_stand_apart {
        return Ok(gaps.with(Vec::new()));
    }

    let is_beside = |file: &File| {
        file.name.folder() == own_file.name.folder()
            && file.family(scope.config) == own_file.family(scope.config)
    };
    let hits = scope.files.search_in(name, is_beside).await?.take(&mut gaps);
    let mut methods = scope.files.sites(hits).await;

    // A dependency's files are not searched, but the type's own is at hand.
    if own_file.external {
        methods.extend(class.source.symbols().map(|(index, _)| class.source.symbol_site(index)));
    }
    methods.retain(|site| {
        site.symbol().is_some_and(|symbol| symbol.owner.as_deref() == Some(class.name()))
    });
    Ok(gaps.with(methods))
}
