//! The ways to run a constructor: by its type, by a subtype, and by a class's own name for itself.

use asklsp_text::{Kind, words};

use super::taken_by_a_base;
use crate::{
    analysis::{
        Scope,
        inheritance::{ancestry, subtype_at},
        signatures::Signature,
        uses::{UseFilter, uses_of},
    },
    api::{Found, Gap, GapKind, Gaps, Item, Result},
    files::{Site, by_file},
};

const MAX_CLASSES: usize = 50;
const CONSTRUCTIONS: UseFilter = UseFilter {
    must_be_checked: |site| is_construction(site) || subtype_at(site).is_some(),
    ..UseFilter::ALL
};

/// The type whose objects a constructor makes. Making one runs its fields' initialisers too.
pub(crate) fn constructed_type(site: &Site) -> Option<Site> {
    let symbol = site.symbol()?;
    let is_initialised = symbol.kind == Kind::Field
        && symbol.body.is_some()
        && !symbol.holds_function
        && !site.is_static_member();
    let runs_then = is_initialised || site.file().language().is_constructor(symbol);
    site.parent().filter(|class| runs_then && class.declares(Kind::is_type))
}

pub(super) async fn calls(
    scope: &Scope<'_>,
    constructor: &Site,
    class: &Site,
) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let rules = &constructor.file().language().unspelled;
    let is_named_after_type = class.name() == constructor.name();

    // The server tells which overload a call of the type's own name is of.
    let is_wanted = if is_named_after_type { is_in_factory } else { is_construction };

    let mut calls = Vec::new();
    let mut classes = vec![class.clone()];
    for next in 0..MAX_CLASSES {
        let Some(class) = classes.get(next).cloned() else { break };
        let uses = uses_of(scope, &class.into(), CONSTRUCTIONS).await?.take(&mut gaps);

        for heir in uses.references.iter().filter_map(subtype_at).map(|heir| heir.site) {
            let is_new = !classes.iter().any(|known| known.is_at(&heir));
            if !rules.inherits_constructors {
                calls.extend(implicit_base_call(&heir, constructor));
            } else if is_new && heir.constructors().is_empty() {
                classes.push(heir);
            }
        }
        gaps.add_unresolved(may_be_emplaced(constructor), emplacements(&uses.references));
        calls.extend(
            uses.references.into_iter().filter(|site| is_wanted(site) || is_inherited_at(site)),
        );
    }
    gaps.extend(too_many_heirs(classes.get(MAX_CLASSES..).unwrap_or_default()));

    let taken = taken_by_a_base(scope, class).await?.take(&mut gaps);
    gaps.add_unresolved(may_be_made(class), taken.iter().map(Site::reference_item));

    // A base's method that makes "its own class" makes this one too.
    if !rules.own_constructions.is_empty() {
        classes.extend(ancestry(scope, class).await?.take(&mut gaps).declarations);
    }
    calls.extend(classes.iter().filter(|class| !class.file().external).flat_map(own_constructions));
    Ok(gaps.with(calls))
}

/// Such as the first `Square` in `using Square::Square`.
fn is_inherited_at(site: &Site) -> bool {
    site.is_import() && site.text_after().starts_with(&format!("::{};", site.name()))
}

/// The calls such as `emplace_back(..)`, in the files that have a container of the type.
fn emplacements(references: &[Site]) -> Vec<Item> {
    let is_type_argument =
        |site: &Site| site.text_after().starts_with(['>', ',']) && !is_in_factory(site);
    let files = by_file(references).filter(|in_file| in_file.iter().any(is_type_argument));

    let mut calls = Vec::new();
    for Site { source, .. } in files.map(|in_file| &in_file[0]) {
        let names = source.file.language().unspelled.emplacers.iter();
        let spans = names.flat_map(|name| words::occurrences(source.text.as_str(), name));
        calls.extend(spans.map(|span| source.site(span)).filter(Site::is_call));
    }
    calls.iter().map(Site::reference_item).collect()
}

fn may_be_emplaced(constructor: &Site) -> Gap {
    let message = format!("A container may make a `{}` in place.", constructor.name());
    Gap::new(GapKind::Unresolved, message).remedy("Read those calls to be sure.")
}

fn may_be_made(class: &Site) -> Gap {
    let message = format!("Code that takes a base's subclasses may make a `{}`.", class.name());
    Gap::new(GapKind::Unresolved, message).remedy("Read those lines to be sure.")
}

fn too_many_heirs(left_out: &[Site]) -> Option<Gap> {
    let message = format!("Only {MAX_CLASSES} of the classes that inherit it were searched for.");
    let gap = Gap::new(GapKind::Limit, message).remedy("Ask for the `callers` of a subclass.");
    (!left_out.is_empty()).then(|| gap.paths(left_out.iter().map(|class| &class.file().name)))
}

fn is_construction(site: &Site) -> bool {
    site.is_call() || is_in_factory(site)
}

/// Such as `Pipe` in `make_unique<net::Pipe>(2)`.
fn is_in_factory(site: &Site) -> bool {
    let before =
        site.text_before().trim_end_matches(|letter| letter == ':' || words::is_word_char(letter));
    let factories = site.file().language().unspelled.factories;
    factories.iter().any(|factory| before.ends_with(factory))
}

/// A subclass runs the constructor that takes nothing, unless each of its own names another.
fn implicit_base_call(heir: &Site, constructor: &Site) -> Option<Site> {
    let takes_nothing = constructor.is_function() && Signature::of(constructor).arity() == 0;
    let names_another = |own: &Site| {
        let code = own.source.text.slice(own.symbol().map(|own| own.span).unwrap_or_default());
        ["super", "this", constructor.name()].iter().any(|name| code.contains(&format!("{name}(")))
    };

    let own = heir.constructors();
    let runs_it = takes_nothing && (own.is_empty() || !own.iter().all(names_another));
    heir.bases().find(|base| runs_it && base.name() == constructor.name())
}

/// Each `cls(..)` or the like in a class, at its first word.
fn own_constructions(class: &Site) -> Vec<Site> {
    let Some(body) = class.symbol().map(|symbol| symbol.span) else { return Vec::new() };
    let code = class.source.text.slice(body);

    let spellings = class.file().language().unspelled.own_constructions.iter();
    let found = spellings.flat_map(|spelling| words::occurrences(code, spelling));
    let sites = found.map(|span| class.source.name_at(body.start + span.start));
    sites
        .filter(|site| !site.is_prose() && !site.is_member())
        .filter(|site| site.enclosing_type().is_some_and(|around| around.is_at(class)))
        .collect()
}
