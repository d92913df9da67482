//! The names through which a change can break other files.

use std::collections::BTreeSet;

use asklsp_text::{Kind, Span, words};

use crate::{
    files::{Site, Source, WorkspacePath},
    history::{SymbolChange, lines_outside, symbol_changes},
};

const ANY_DISTANCE: u32 = u32::MAX;

/// A name whose users may have broken.
#[derive(Clone)]
pub(super) struct AffectedName {
    pub name: String,
    /// How many more steps the breakage can travel.
    pub distance: u32,
    /// For a top-level name, the file that declares it.
    pub declared_in: Option<WorkspacePath>,
    /// If only a member of it is in doubt, that member.
    pub member: Option<String>,
}

/// Whether the checker works out a return type that is not written down. A function's body can
/// then change its type.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ReturnTypes {
    Declared,
    Inferred,
}

impl AffectedName {
    pub fn word(name: &str, distance: u32) -> AffectedName {
        AffectedName { name: name.into(), distance, declared_in: None, member: None }
    }

    fn top_level(source: &Source, name: &str, distance: u32) -> AffectedName {
        AffectedName {
            declared_in: Some(source.file.name.clone()),
            ..AffectedName::word(name, distance)
        }
    }

    fn module(source: &Source) -> AffectedName {
        AffectedName::top_level(source, source.file.module_name(), ANY_DISTANCE)
    }

    fn symbol(source: &Source, index: usize, distance: u32) -> AffectedName {
        let symbol = source.symbol(index);
        if symbol.parent.is_none() && symbol.owner.is_none() {
            AffectedName::top_level(source, &symbol.name, distance)
        } else {
            AffectedName::word(&symbol.name, distance)
        }
    }

    /// The type that a member belongs to.
    fn owner(source: &Source, index: usize, distance: u32) -> Option<AffectedName> {
        let symbol = source.symbol(index);
        match symbol.parent {
            Some(parent) => Some(AffectedName::symbol(source, parent as usize, distance)),
            None => Some(AffectedName::word(symbol.owner.as_ref()?, distance)),
        }
    }

    /// In a language where names must be imported, whether one file's matches could be this name.
    pub fn could_be(&self, in_file: &[Site]) -> bool {
        let source = &in_file[0].source;
        self.declared_in.as_ref().is_none_or(|origin| *origin == source.file.name)
            || source.has_wildcard_import()
            || in_file.iter().any(|site| site.is_import() || follows_an_imported_name(site))
    }
}

/// Such as `total` in `shop.total`, after `import shop`.
fn follows_an_imported_name(site: &Site) -> bool {
    let Some(before) = site.text_before().strip_suffix('.') else { return false };
    let qualifier = before.rsplit(|letter| !words::is_word_char(letter)).next().unwrap_or_default();
    site.source.imports().any(|import| words::occurrences(import, qualifier).next().is_some())
}

/// The names that a change to one file affects. At least one version is there.
pub(super) fn of_change(
    old: Option<&Source>,
    new: Option<&Source>,
    returns: ReturnTypes,
) -> Vec<AffectedName> {
    let mut names = Vec::new();
    let both = old.zip(new);

    // An import that was only added takes nothing away from anyone.
    if both
        .is_none_or(|(old, new)| !lines_outside_symbols(old).is_subset(&lines_outside_symbols(new)))
    {
        names.extend(old.or(new).map(AffectedName::module));
    }

    // The users of a whole file that came or went break by themselves, and pass nothing on.
    let distance = if both.is_some() { ANY_DISTANCE } else { 0 };
    let changes = symbol_changes(old, new);
    let removed: BTreeSet<_> = changes
        .iter()
        .filter(|change| change.new.is_none())
        .flat_map(|change| change.old)
        .collect();
    let added: BTreeSet<_> = changes
        .iter()
        .filter(|change| change.old.is_none())
        .flat_map(|change| change.new)
        .collect();

    for change in &changes {
        for (source, index, only_on_this_side) in
            [(old, change.old, &removed), (new, change.new, &added)]
        {
            if let Some((source, index)) = source.zip(index)
                && !goes_with_its_type(source, index, only_on_this_side)
            {
                names.extend(of_symbol(source, index, change, distance, returns));
            }
        }
    }

    if let Some((old, new)) = both {
        let (before, after) = (assigned_members(old), assigned_members(new));
        names.extend(before.difference(&after).map(|name| AffectedName::word(name, 0)));
    }
    names
}

/// Whoever loses a whole type, or gains one, spells the type and not only its members.
fn goes_with_its_type(source: &Source, index: usize, only_on_this_side: &BTreeSet<usize>) -> bool {
    source.ancestors(index).next().is_some_and(|(parent, symbol)| {
        symbol.kind.is_type()
            && only_on_this_side.contains(&parent)
            && only_on_this_side.contains(&index)
    })
}

fn of_symbol(
    source: &Source,
    index: usize,
    change: &SymbolChange,
    distance: u32,
    returns: ReturnTypes,
) -> Vec<AffectedName> {
    let symbol = source.symbol(index);
    let type_may_differ = returns == ReturnTypes::Inferred && symbol.infers_type;
    if symbol.is_local || !(change.is_visible || type_may_differ) {
        return Vec::new();
    }

    let mut names = Vec::new();
    let is_implicit = source.file.language().is_used_implicitly(symbol);
    if !is_implicit {
        names.push(AffectedName::symbol(source, index, distance));
    }

    let owner = AffectedName::owner(source, index, distance);
    let is_default_export =
        source.syntax.default_export.is_some_and(|name| source.text.slice(name) == &*symbol.name);
    if is_implicit || is_default_export {
        // Its users spell its type or its module instead.
        names.push(owner.unwrap_or_else(|| AffectedName::module(source)));
    } else if change.is_visible {
        // So does code that builds its type, or passes that for an interface.
        names.extend(owner.map(|owner| AffectedName { distance: distance.min(1), ..owner }));
    }
    names
}

/// The members that methods make by assigning to them.
fn assigned_members(source: &Source) -> BTreeSet<&str> {
    let writes = source.syntax.writes.iter().map(|&offset| source.name_at(offset));
    writes.filter(Site::is_own_member).map(|site| source.text.slice(site.span)).collect()
}

/// The lines that belong to no symbol, such as imports and re-exports.
fn lines_outside_symbols(source: &Source) -> BTreeSet<&str> {
    let top_level = source.symbols().filter(|(_, symbol)| symbol.parent.is_none());
    let spans: Vec<_> = top_level
        .map(|(_, symbol)| Span { start: symbol.doc_start, end: symbol.span.end })
        .collect();
    let whole = Span::from(0..source.text.as_str().len());
    lines_outside(&source.text, whole, &spans).map(str::trim_start).collect()
}

/// What rests on a use of an affected name: an alias of it, or a symbol whose type holds it.
pub(super) fn resting_on(site: &Site, distance: u32, returns: ReturnTypes) -> Option<AffectedName> {
    let source = &site.source;
    if let Some(alias) = source.syntax.aliases.iter().find(|alias| alias.original == site.span) {
        return Some(AffectedName::top_level(source, source.text.slice(alias.local), distance));
    }
    if site.is_declaration() || source.is_test(site.span.start) {
        return None;
    }

    let (index, symbol) = site.enclosing().find(|(_, symbol)| !symbol.is_local)?;
    let is_in_header =
        symbol.signature.covers(site.span) || matches!(symbol.kind, Kind::Type | Kind::Macro);
    let is_inferred =
        symbol.infers_type && (returns == ReturnTypes::Inferred || !symbol.kind.is_callable());
    if !is_in_header && !is_inferred {
        return None;
    }

    // A member's name alone, such as `name`, would be found everywhere.
    let Some(owner) = AffectedName::owner(source, index, distance) else {
        return Some(AffectedName::symbol(source, index, distance));
    };
    let is_spelled = !source.file.language().is_used_implicitly(symbol);
    Some(AffectedName { member: is_spelled.then(|| symbol.name.to_string()), ..owner })
}
