//! The ways to run a constructor: by its type, by a subtype, and by a class's own name for itself.

use asklsp_text::{Kind, words};

use crate::{
    analysis::{
        Scope,
        inheritance::{ancestry, subtype_at},
        signatures::Signature,
        uses::{UseFilter, uses_of},
    },
    api::{Found, Gap, GapKind, Gaps, Result},
    files::Site,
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
        calls.extend(uses.references.into_iter().filter(is_wanted));
    }
    gaps.extend(too_many_heirs(classes.get(MAX_CLASSES..).unwrap_or_default()));

    // A base's method that makes "its own class" makes this one too.
    if !rules.own_constructions.is_empty() {
        classes.extend(ancestry(scope, class).await?.take(&mut gaps).declarations);
    }
    calls.extend(classes.iter().filter(|class| !class.file().external).flat_map(own_constructions));
    Ok(gaps.with(calls))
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
