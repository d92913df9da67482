//! The names through which a change can break other files.

use std::{collections::BTreeSet, sync::Arc};

use asklsp_text::{Kind, Span, words};

use crate::{
    files::module_name,
    history::{Difference, symbol_changes},
    source::{Site, Source},
};

const ANY_DISTANCE: u32 = u32::MAX;

/// A name whose users may have broken.
#[derive(Clone)]
pub(super) struct Clue {
    pub name: String,
    /// How many more steps the breakage can travel.
    pub distance: u32,
    /// For a top-level name, the file that declares it.
    pub origin: Option<Arc<str>>,
    /// If only a member of it is in doubt, that member.
    pub member: Option<String>,
}

impl Clue {
    pub fn word(name: &str, distance: u32) -> Clue {
        Clue { name: name.into(), distance, origin: None, member: None }
    }

    fn symbol(source: &Source, index: usize, distance: u32) -> Clue {
        let symbol = &source.syntax.symbols[index];
        let is_top = symbol.parent.is_none() && symbol.owner.is_none();
        Clue {
            origin: is_top.then(|| source.file.name.clone()),
            ..Clue::word(&symbol.name, distance)
        }
    }

    fn owner(source: &Source, index: usize, distance: u32) -> Option<Clue> {
        let symbol = &source.syntax.symbols[index];
        let parent = symbol.parent.map(|parent| Clue::symbol(source, parent as usize, distance));
        parent.or_else(|| Some(Clue::word(symbol.owner.as_ref()?, distance)))
    }

    /// In a language where names must be imported, whether a file's matches could be this one.
    pub fn could_reach(&self, sites: &[Site]) -> bool {
        let source = &sites[0].source;
        let is_imported = |word: &str| {
            let mut imports = source.syntax.imports.iter().map(|import| source.text.slice(*import));
            imports.any(|import| words::occurrences(import, word).next().is_some())
        };
        let follows_module = |site: &Site| {
            let qualifier = site.text_before().strip_suffix('.');
            qualifier
                .and_then(|it| it.rsplit(|c| !words::is_word_char(c)).next())
                .is_some_and(is_imported)
        };
        self.origin.as_ref().is_none_or(|origin| *origin == source.file.name)
            || source.has_wildcard_import()
            || sites.iter().any(|site| site.is_import() || follows_module(site))
    }
}

/// With `infers`, a function's body can change its type.
pub(super) fn of_change(change: &Difference, new: Option<&Source>, infers: bool) -> Vec<Clue> {
    let (old, module) = (change.old.as_ref(), module_name(&change.name));
    let module = Clue { origin: Some(change.name.clone()), ..Clue::word(module, ANY_DISTANCE) };
    let mut clues = Vec::new();
    // An import that was only added takes nothing away from anyone.
    let [before, after] = [old, new].map(|side| side.map(outside_symbols));
    if before.zip(after).is_none_or(|(before, after)| !before.is_subset(&after)) {
        clues.push(module.clone());
    }
    let distance = if old.and(new).is_some() { ANY_DISTANCE } else { 0 };
    let changes = symbol_changes(old, new);
    let one_sided: BTreeSet<_> = changes.iter().map(|it| (it.old, it.new)).collect();
    for symbol_change in changes {
        for (source, index) in
            [old.zip(symbol_change.old), new.zip(symbol_change.new)].into_iter().flatten()
        {
            let symbol = &source.syntax.symbols[index];
            let owner = Clue::owner(source, index, distance);
            // Whoever loses a whole type, or gains one, spells the type and not only its members.
            let goes_with_owner = symbol.parent.is_some_and(|parent| {
                let (side, is_type) =
                    (Some(parent as usize), source.syntax.symbols[parent as usize].kind.is_type());
                is_type
                    && (one_sided.contains(&(side, None)) && symbol_change.new.is_none()
                        || one_sided.contains(&(None, side)) && symbol_change.old.is_none())
            });
            if symbol.is_local
                || goes_with_owner
                || !(symbol_change.is_visible || infers && symbol.infers_type)
            {
                continue;
            }
            let default = source.syntax.default_export.map(|name| source.text.slice(name));
            // Users of a constructor, an operator, `__all__` or a default export do not spell it.
            let is_unspelled = symbol.kind == Kind::Constructor || symbol.name.ends_with("__");
            clues.extend((!is_unspelled).then(|| Clue::symbol(source, index, distance)));
            if is_unspelled || default == Some(&symbol.name) {
                clues.push(owner.unwrap_or_else(|| module.clone()));
            } else if symbol_change.is_visible {
                // Nor does what builds its type, or passes that for an interface.
                clues.extend(owner.map(|owner| Clue { distance: distance.min(1), ..owner }));
            }
        }
    }
    if let Some([before, after]) = old.zip(new).map(|(old, new)| [old, new].map(assigned_members)) {
        clues.extend(before.difference(&after).map(|name| Clue::word(name, 0)));
    }
    clues
}

/// The members that methods make by assigning to them.
fn assigned_members(source: &Source) -> BTreeSet<&str> {
    let writes = source.syntax.writes.iter().map(|&at| source.name_at(at));
    writes.filter(Site::is_own_member).map(|site| source.text.slice(site.span)).collect()
}

/// The lines that belong to no symbol, such as imports and re-exports.
fn outside_symbols(source: &Source) -> BTreeSet<&str> {
    let (mut lines, mut start) = (BTreeSet::new(), 0);
    let tops = source
        .syntax
        .symbols
        .iter()
        .filter(|it| it.parent.is_none())
        .map(|it| (it.doc_start, it.span.end));
    for (from, to) in tops.chain([(source.text.as_str().len() as u32, 0)]) {
        let between = source.text.slice(Span { start, end: from.max(start) });
        lines.extend(between.lines().map(str::trim).filter(|line| !line.is_empty()));
        start = start.max(to);
    }
    lines
}

/// What rests on a use: an alias of it, or a symbol with it in its header.
pub(super) fn carrier(site: &Site, distance: u32, infers: bool) -> Option<Clue> {
    let source = &site.source;
    if let Some(alias) = source.syntax.aliases.iter().find(|alias| alias.original == site.span) {
        let origin = Some(source.file.name.clone());
        return Some(Clue { origin, ..Clue::word(source.text.slice(alias.local), distance) });
    }
    let (index, symbol) = site.surroundings().find(|(_, symbol)| !symbol.is_local)?;
    let in_header =
        symbol.signature.covers(site.span) || matches!(symbol.kind, Kind::Type | Kind::Macro);
    let is_inferred = symbol.infers_type && (infers || !symbol.kind.is_callable());
    if site.declared().is_some() || source.is_test(site.span.start) || !(in_header || is_inferred) {
        return None;
    }
    // A member's name alone, such as `name`, would be found everywhere.
    let owner = Clue::owner(source, index, distance);
    let member = Some(symbol.name.to_string())
        .filter(|_| symbol.kind != Kind::Constructor && !symbol.name.ends_with("__"));
    Some(
        owner.map_or_else(
            || Clue::symbol(source, index, distance),
            |owner| Clue { member, ..owner },
        ),
    )
}
