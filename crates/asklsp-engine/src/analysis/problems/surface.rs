//! Which of a file's names may mean something else to other files after a change.
//!
//! Only top-level names are followed. Code gets hold of a member through a value, and the type of
//! every value rests on some top-level name that its file spells.

use std::collections::BTreeSet;

use asklsp_syntax::Symbol;
use asklsp_text::{Kind, Span, words};

use crate::{
    files::{Site, Source},
    history::{lines_outside, symbol_changes},
};

/// No quoted type is longer.
const MAX_QUOTED_TYPE_BYTES: usize = 200;
const IMPORT_KEYWORDS: [&str; 9] =
    ["as", "const", "export", "from", "import", "let", "static", "type", "var"];

/// The part of what a file offers that a change may have altered.
#[derive(Clone, PartialEq)]
pub(super) enum Surface {
    Names(BTreeSet<String>),
    Whole,
}

/// Whether the checker works out a return type that is not written down. A function's body can
/// then change its type.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum ReturnTypes {
    Declared,
    Inferred,
}

impl Default for Surface {
    fn default() -> Surface {
        Surface::Names(BTreeSet::new())
    }
}

impl Surface {
    pub fn is_unchanged(&self) -> bool {
        *self == Surface::default()
    }

    /// Adds another part, and gives what of it is new.
    pub fn add(&mut self, more: Surface) -> Surface {
        match (&mut *self, more) {
            (Surface::Whole, _) => Surface::default(),
            (_, Surface::Whole) => {
                *self = Surface::Whole;
                Surface::Whole
            }
            (Surface::Names(known), Surface::Names(mut names)) => {
                names.retain(|name| known.insert(name.clone()));
                Surface::Names(names)
            }
        }
    }
}

/// Whether names show all that one file takes from another. A header or a macro pastes text in,
/// and a block in any file can give a type methods.
pub(super) fn can_be_told_by_names(source: &Source) -> bool {
    let language = source.file.language();
    source.file.grammar.is_some()
        && !source.syntax.truncated
        && source.syntax.damaged.is_empty()
        && !language.has_impl_blocks
        && !language.default_linkage.has_headers()
}

pub(super) fn changed_by(old: &Source, new: &Source, returns: ReturnTypes) -> Surface {
    if !can_be_told_by_names(old) || !can_be_told_by_names(new) {
        return Surface::Whole;
    }
    let Some(mut names) = names_of_changed_imports(old, new) else { return Surface::Whole };

    let before = statements_of(old);
    let now = statements_of(new);
    if before != now {
        let lines = before.iter().chain(&now);
        let changed = lines.filter(|line| !before.contains(line) || !now.contains(line));
        let Some(bound) = bound_by(new, changed.copied()) else { return Surface::Whole };
        names.extend(bound);
    }

    for change in symbol_changes(Some(old), Some(new)) {
        for (source, index) in [(old, change.old), (new, change.new)] {
            let Some(index) = index.filter(|&index| !source.symbol(index).is_local) else {
                continue;
            };
            if change.is_visible || shows_its_body(source, source.symbol(index), returns) {
                names.extend(offered_as(source, index));
            }
        }
    }

    let export_list = new.file.language().export_list;
    if export_list.is_some_and(|list| names.contains(list)) {
        return Surface::Whole;
    }
    let sites = names.iter().flat_map(|name| spellings(new, name)).collect();
    let mut surface = resting_on(new, sites, returns);
    surface.add(Surface::Names(names));
    surface
}

/// The code that is in no declaration, import or comment.
fn statements_of(source: &Source) -> Vec<&str> {
    let top_level = source.symbols().filter(|(_, symbol)| !symbol.is_local);
    let mut parts: Vec<_> = top_level
        .map(|(_, symbol)| Span { start: symbol.doc_start, end: symbol.span.end })
        .collect();
    parts.extend_from_slice(&source.syntax.imports);
    parts.sort();

    let whole = Span::from(0..source.text.as_str().len());
    lines_outside(&source.text, whole, &parts).collect()
}

/// The names that lines outside any declaration can give a meaning. `None` for any at all, where the
/// import graph keeps that from meaning every file.
fn bound_by<'a>(source: &Source, lines: impl Iterator<Item = &'a str>) -> Option<Vec<String>> {
    if source.file.language().import_rules.is_some() {
        return None;
    }

    let mut names = vec![source.file.module_name().to_owned()];
    for (targets, _) in lines.filter_map(|line| line.split_once('=')) {
        names.extend(words::all(targets).map(|word| targets[word.range()].to_owned()));
    }
    Some(names)
}

/// `None` if such an import brings in more than its words.
fn names_of_changed_imports(old: &Source, new: &Source) -> Option<BTreeSet<String>> {
    let mut names = BTreeSet::new();
    for (source, other) in [(old, new), (new, old)] {
        for &statement in &source.syntax.imports {
            let text = source.text.slice(statement);
            if other.imports().any(|same| same == text) {
                continue;
            }

            let named = words_of_import(source, statement);
            if named.is_empty() || text.contains(['*', '$']) {
                return None;
            }
            names.extend(named.into_iter().map(str::to_owned));
        }
    }
    Some(names)
}

/// Where a file need not import a name, as in Go, the import's path gives the name that it binds.
fn words_of_import(source: &Source, statement: Span) -> Vec<&str> {
    let skips_paths = source.file.language().has_module_scope;
    let spans = words::all(source.text.slice(statement)).map(|word| word.shifted(statement.start));
    let spans = spans.filter(|span| !skips_paths || !source.syntax.is_prose(span.start));
    let words = spans.map(|span| source.text.slice(span));
    words.filter(|word| !IMPORT_KEYWORDS.contains(word)).collect()
}

/// Whether other files can tell a change to a function's body: by its inferred type, or by that of
/// a member or a global that it assigns to.
fn shows_its_body(source: &Source, function: &Symbol, returns: ReturnTypes) -> bool {
    if function.infers_type && returns == ReturnTypes::Inferred {
        return true;
    }
    if !source.file.language().is_dynamic {
        return false;
    }

    let writes = source.syntax.writes.iter().filter(|&&offset| function.span.contains(offset));
    writes.map(|&offset| source.name_at(offset)).any(|write| write.is_own_member())
        || words::occurrences(source.text.slice(function.span), "global").next().is_some()
}

/// The names by which other files reach a symbol.
fn offered_as(source: &Source, index: usize) -> Vec<String> {
    let own = source.symbol(index);
    let mut chain: Vec<_> = source.ancestors(index).map(|(_, outer)| outer).collect();
    chain.reverse();
    chain.push(own);

    // A namespace's members are named by themselves.
    let outermost = chain.iter().position(|symbol| symbol.kind != Kind::Module).unwrap_or(0);
    let top = chain[outermost];
    let mut names = vec![top.name.to_string()];
    names.extend(
        top.owner.iter().flat_map(|owner| words::all(owner).map(|word| owner[word.range()].into())),
    );

    let is_default = source.symbol_site(index).is_nameless_export()
        || source.syntax.default_export.is_some_and(|name| source.text.slice(name) == &*top.name);
    if is_default {
        names.push("default".into());
    }

    // Other languages have methods that come from any file, and modules that are tables.
    if source.file.language().import_rules.is_none() {
        names.extend([own.name.to_string(), source.file.module_name().into()]);
    }
    names
}

/// Where code has the name, or a string that may be a type or a module's path.
pub(super) fn spellings(source: &Source, name: &str) -> Vec<Site> {
    let text = source.text.as_str();
    let is_code = |span: &Span| {
        source.syntax.prose_at(span.start).is_none_or(|prose| {
            text[..prose.start as usize].ends_with(['"', '\''])
                && prose.range().len() <= MAX_QUOTED_TYPE_BYTES
        })
    };
    words::occurrences(text, name).filter(is_code).map(|span| source.site(span)).collect()
}

/// The names of a file whose meaning rests on what is at these sites, at any remove.
pub(super) fn resting_on(source: &Source, mut sites: Vec<Site>, returns: ReturnTypes) -> Surface {
    if !can_be_told_by_names(source) {
        return Surface::Whole;
    }

    let mut names = BTreeSet::new();
    while let Some(site) = sites.pop() {
        let Some(holders) = holders_of(&site, returns) else { return Surface::Whole };
        for name in holders {
            if names.insert(name.clone()) {
                sites.extend(spellings(source, &name));
            }
        }
    }
    Surface::Names(names)
}

/// The names whose meaning rests directly on a site. `None` if any may.
fn holders_of(site: &Site, returns: ReturnTypes) -> Option<Vec<String>> {
    let source = &site.source;
    if let Some(alias) = source.syntax.aliases.iter().find(|alias| alias.original == site.span) {
        return Some(vec![source.text.slice(alias.local).into()]);
    }
    if site.is_import() {
        let is_passed_on = source.file.language().has_module_scope;
        return Some(Vec::from_iter(is_passed_on.then(|| site.name().into())));
    }

    let Some((index, symbol)) = site.enclosing().find(|(_, outer)| !outer.is_local) else {
        let line = source.text.slice(source.text.line_span(source.text.line_of(site.span.start)));
        return bound_by(source, std::iter::once(line));
    };
    let is_in_body = symbol.kind.is_callable()
        && symbol.kind != Kind::Macro
        && symbol.body.is_some_and(|body| body.covers(site.span));
    if is_in_body && !shows_its_body(source, symbol, returns) {
        return Some(Vec::new());
    }
    Some(offered_as(source, index))
}
