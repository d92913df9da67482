//! The members that override one another, and so are one symbol to their callers.

use std::collections::HashSet;

use asklsp_text::Kind;
use indexmap::IndexMap;

use super::{
    Depth, Subtype, anonymous, bases_of, is_computed,
    members::{Body, Wanted, assigned_member, body_of, inside_its_type, member_of},
    shape, subtypes,
};
use crate::{
    analysis::{
        Scope, definitions::definitions, overloads::can_be_overloaded, signatures::may_override,
    },
    api::{Found, Gaps, Result},
    files::{Site, SiteKey},
    language::Overloads,
};

#[derive(Default)]
pub(crate) struct Family {
    /// Those that are tied to the first by inheritance. A dependency's are among them.
    pub inherited: Vec<Site>,
    /// Those that are tied to one of these only by having the shape of an interface.
    pub by_shape: Vec<Site>,
    /// In the part above a member: those of the other bases of a subtype, which that joins it to.
    pub joined: Vec<Site>,
    /// Where a header names a base that no server could find.
    pub missing_bases: Vec<Site>,
    /// Where it names one that code computes, or one in a library whose source cannot be read.
    pub unreadable_bases: Vec<Site>,
    /// Each type that has one of the members, or passes one on.
    types: IndexMap<SiteKey, Site>,
    known: HashSet<SiteKey>,
}

/// Every member that must have the same name as this one, since some type joins the two.
#[tracing::instrument(level = "debug", skip_all)]
pub(crate) async fn override_family(scope: &Scope<'_>, member: &Site) -> Result<Found<Family>> {
    let mut gaps = Gaps::new();
    let first = inside_its_type(scope, member).await?.take(&mut gaps);
    let mut family = Family::of(&first);
    let mut descended = HashSet::new();
    let mut unvisited = vec![first];

    while let Some(member) = unvisited.pop() {
        if member.file().external || !can_be_overridden(&member) {
            continue;
        }
        let inherited_before = family.inherited.len();
        let by_shape_before = family.by_shape.len();

        family.add_above(scope, &member, &mut gaps).await?;
        if let Some(owner) = owner_of(&member).filter(|owner| descended.insert(owner.key())) {
            family.add_inherited(overriding(anonymous::members_of_constants(&owner), &member));
            let below = heirs(scope, &owner).await?.take(&mut gaps);
            for subtype in &below {
                descended.insert(subtype.site.key());
                family.add_from_subtype(scope, subtype, &member, &mut gaps).await?;
            }
        }
        family.add_by_shape(shape::related_members(scope, &member).await?.take(&mut gaps));

        unvisited.extend_from_slice(&family.inherited[inherited_before..]);
        unvisited.extend_from_slice(&family.by_shape[by_shape_before..]);
    }
    Ok(gaps.with(family))
}

/// The part of the family through which a call can reach the member: what it overrides, at any
/// depth, and what it implements by shape.
pub(crate) async fn family_above(scope: &Scope<'_>, member: &Site) -> Result<Found<Family>> {
    let mut gaps = Gaps::new();
    let member = inside_its_type(scope, member).await?.take(&mut gaps);
    let mut family = Family::of(&member);

    if can_be_overridden(&member) {
        family.add_above(scope, &member, &mut gaps).await?;
        if !shape::is_in_interface(&member) {
            family.add_joined(scope, &member, &mut gaps).await?;
            family.add_by_shape(shape::related_members(scope, &member).await?.take(&mut gaps));
        }
    }
    Ok(gaps.with(family))
}

/// The members of the same name in every subtype of the member's own type, and in every type that
/// has its shape.
pub(crate) async fn overrides(scope: &Scope<'_>, member: &Site) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let mut found = Vec::new();

    if let Some(owner) = owner_of(member) {
        found.extend(overriding(anonymous::members_of_constants(&owner), member));
        for subtype in heirs(scope, &owner).await?.take(&mut gaps) {
            let own = overrides_in(&subtype, member);
            if own.is_empty() && owner.is_interface() && subtype.bases().len() > 1 {
                found.extend(from_another_base(scope, &subtype, member).await?.take(&mut gaps));
            }
            found.extend(own);
        }
    }
    if shape::is_in_interface(member) {
        found.extend(shape::related_members(scope, member).await?.take(&mut gaps));
    }
    Ok(gaps.with(found))
}

impl Family {
    fn of(member: &Site) -> Family {
        Family { known: HashSet::from([member.key()]), ..Family::default() }
    }

    pub fn members(&self) -> impl Iterator<Item = &Site> {
        self.inherited.iter().chain(&self.by_shape).chain(&self.joined)
    }

    /// A dependency's base class that may find the method by its name, as it would `do_GET`.
    pub fn dispatcher_of(&self, method: &Site) -> Option<&Site> {
        let mut prefixes = method.file().language().unspelled.dispatch_prefixes.iter();
        let has_prefix = prefixes.any(|prefix| method.name().starts_with(prefix));
        let has_methods = |class: &&Site| class.members().any(|member| member.is_function());
        self.types
            .values()
            .filter(|_| has_prefix)
            .filter(has_methods)
            .find(|class| class.file().external)
    }

    /// A member of that name which one of these would override or hide, if it were given the name.
    pub fn member_named(&self, name: &str) -> Option<Site> {
        self.types.values().find_map(|class| {
            let declared = class.members().find(|member| member.name() == name);
            declared.or_else(|| assigned_member(class, name))
        })
    }

    fn add_inherited(&mut self, members: impl IntoIterator<Item = Site>) {
        self.inherited.extend(members.into_iter().filter(|site| self.known.insert(site.key())));
    }

    fn add_by_shape(&mut self, members: Vec<Site>) {
        self.by_shape.extend(members.into_iter().filter(|site| self.known.insert(site.key())));
    }

    async fn add_above(&mut self, scope: &Scope<'_>, member: &Site, gaps: &mut Gaps) -> Result<()> {
        if !member.file().language().has_impl_blocks {
            return self.add_from_its_type(scope, member, gaps).await;
        }

        // Only the block's own trait counts: a supertrait's namesake is another method.
        let Some((_, block)) = member.enclosing().find(|(_, outer)| outer.kind == Kind::Impl)
        else {
            return Ok(());
        };
        let bases = bases_of(scope, block.bases.iter().map(|&at| member.source.site(at)), gaps);
        let bases = bases.await?;
        self.missing_bases.extend(bases.unknown);
        for base in bases.declarations {
            let body = body_of(scope, &base, &Wanted::OverriddenBy(member)).await?.take(gaps);
            // Every member of the block is one of the trait's, even if that cannot be outlined.
            self.add_inherited(if body.members.is_empty() { vec![base] } else { body.members });
        }
        Ok(())
    }

    async fn add_from_its_type(
        &mut self,
        scope: &Scope<'_>,
        member: &Site,
        gaps: &mut Gaps,
    ) -> Result<()> {
        let named = anonymous::bases_around(member);
        let classes = if named.is_empty() {
            Vec::from_iter(owner_of(member).or_else(|| anonymous::enum_around(member)))
        } else {
            let bases = bases_of(scope, named, gaps).await?;
            self.missing_bases.extend(bases.unknown);
            bases.declarations
        };

        for class in classes {
            self.add_from_ancestry(scope, class, member, gaps).await?;
        }
        Ok(())
    }

    /// A class can override one base's method with what it inherits from another.
    async fn add_joined(
        &mut self,
        scope: &Scope<'_>,
        member: &Site,
        gaps: &mut Gaps,
    ) -> Result<()> {
        let Some(owner) = owner_of(member).filter(|owner| !owner.is_interface()) else {
            return Ok(());
        };
        let mut below = heirs(scope, &owner).await?.take(gaps);
        self.types.extend(below.iter().map(|heir| (heir.site.key(), heir.site.clone())));
        below.retain(|heir| heir.bases().len() > 1 && overrides_in(heir, member).is_empty());

        let inherited_before = self.inherited.len();
        for heir in below {
            self.types.shift_remove(&heir.site.key());
            for class in heir.declarations(scope, gaps).await? {
                self.add_from_ancestry(scope, class, member, gaps).await?;
            }
        }
        self.joined = self.inherited.split_off(inherited_before);
        Ok(())
    }

    /// A subtype joins the member to those of its other bases too, as it does a mixin's.
    async fn add_from_subtype(
        &mut self,
        scope: &Scope<'_>,
        subtype: &Subtype,
        member: &Site,
        gaps: &mut Gaps,
    ) -> Result<()> {
        self.add_inherited(overrides_in(subtype, member));
        if member.file().language().has_impl_blocks {
            return Ok(());
        }
        for class in subtype.declarations(scope, gaps).await? {
            self.add_from_ancestry(scope, class, member, gaps).await?;
        }
        Ok(())
    }

    /// Adds the member's namesakes in a type, and in all that it inherits from.
    async fn add_from_ancestry(
        &mut self,
        scope: &Scope<'_>,
        class: Site,
        member: &Site,
        gaps: &mut Gaps,
    ) -> Result<()> {
        let mut unvisited = vec![class];
        while let Some(class) = unvisited.pop() {
            if self.types.insert(class.key(), class.clone()).is_some() {
                continue;
            }
            let Body { members, bases } =
                body_of(scope, &class, &Wanted::OverriddenBy(member)).await?.take(gaps);
            self.add_inherited(members);

            // What an interface or a library inherits from calls none of our code by name.
            let matters = !class.is_interface() && !class.file().external;
            for named in bases {
                let found = bases_of(scope, [named.clone()], gaps).await?;
                // A library's marker, such as `NamedTuple`, brings no members unless it is called.
                let may_be_anything =
                    |base: &Site| is_computed(base) && (named.is_call() || !base.file().external);
                let is_unreadable =
                    !found.unknown.is_empty() || found.declarations.iter().any(may_be_anything);
                if matters && found.is_missing {
                    self.missing_bases.push(named);
                } else if matters && is_unreadable {
                    self.unreadable_bases.push(named);
                }
                unvisited.extend(found.declarations.into_iter().filter(Site::is_declaration));
            }
        }
        Ok(())
    }
}

/// The types whose members can override those of this one.
async fn heirs(scope: &Scope<'_>, owner: &Site) -> Result<Found<Vec<Subtype>>> {
    if !owner.file().language().has_impl_blocks {
        return subtypes(scope, owner, Depth::Any).await;
    }
    if !owner.is_interface() {
        return Ok(Gaps::new().with(Vec::new()));
    }

    let found = subtypes(scope, owner, Depth::Direct).await?;
    Ok(found.map(|all| all.into_iter().filter(|heir| !heir.site.is_interface()).collect()))
}

/// The method with which a class implements an interface's, if it only inherits that.
async fn from_another_base(
    scope: &Scope<'_>,
    heir: &Subtype,
    member: &Site,
) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let mut methods = Vec::new();
    for class in heir.declarations(scope, &mut gaps).await? {
        let found = member_of(scope, class, &Wanted::OverriddenBy(member)).await?.take(&mut gaps);
        methods.extend(found.into_sites().into_iter().filter(Site::has_body));
    }
    Ok(gaps.with(methods))
}

fn overrides_in(subtype: &Subtype, member: &Site) -> Vec<Site> {
    overriding(subtype.members(), member)
}

/// Those of the candidates that override the member.
fn overriding(mut candidates: Vec<Site>, member: &Site) -> Vec<Site> {
    candidates.retain(|own| Wanted::OverriddenBy(own).fits(member));

    // An overload that only says that it overrides something gives way to one whose types fit.
    let fits_exactly = |own: &Site| may_override(own, member);
    if can_be_overloaded(member) && candidates.iter().any(fits_exactly) {
        candidates.retain(fits_exactly);
    }
    candidates
}

/// The type that declares a member, or whose method makes it by assigning to it.
fn owner_of(member: &Site) -> Option<Site> {
    if !anonymous::bases_around(member).is_empty() {
        return None;
    }
    if member.is_own_member() {
        return member.enclosing_type();
    }
    member.parent().filter(|owner| owner.declares(Kind::is_type))
}

/// The same for any member, wherever that is declared.
pub(crate) async fn type_of(scope: &Scope<'_>, member: &Site) -> Result<Found<Option<Site>>> {
    let mut gaps = Gaps::new();
    let member = inside_its_type(scope, member).await?.take(&mut gaps);

    if let Some((index, _)) = member.enclosing().find(|(_, outer)| outer.kind == Kind::Impl) {
        let found = definitions(scope, &member.source.symbol_site(index)).await?.take(&mut gaps);
        let mut types = found.places.sites.into_iter();
        return Ok(gaps.with(types.find(|site| site.is_declaration() && !site.file().external)));
    }

    // A method that stands apart from its type names it, and is in the same folder.
    let owner = member.symbol().and_then(|symbol| symbol.owner.as_deref());
    let Some(name) = owner.filter(|_| member.file().language().methods_stand_apart) else {
        return Ok(gaps.with(owner_of(&member)));
    };
    let folder = member.file().name.folder();
    let hits = scope.files.search_code(name, |file| file.name.folder() == folder).await?;
    let mut sites = scope.files.sites(hits.take(&mut gaps)).await.into_iter();
    Ok(gaps.with(sites.find(|site| site.declares(Kind::is_type))))
}

/// Where the compiler picks among overloads, it also binds each use of a field to one type.
fn can_be_overridden(member: &Site) -> bool {
    let language = member.file().language();
    let Some(symbol) = member.symbol() else { return member.is_own_member() };

    let is_member = symbol.parent.is_some()
        || symbol.owner.is_some()
        || !anonymous::bases_around(member).is_empty();
    let is_bound = language.overloads == Overloads::Distinct
        && (symbol.kind != Kind::Method || member.is_marked(&["static", "private"]));
    is_member && !is_bound && !language.is_constructor(symbol)
}
