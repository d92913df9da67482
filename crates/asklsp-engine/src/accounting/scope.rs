//! The matches that syntax alone shows to be other symbols.

use std::collections::HashSet;

use asklsp_text::{Kind, Span, words};

use super::ledger::{Ledger, Verdict};
use crate::{
    config::{Knows, Row},
    source::{Key, Site},
};

pub(super) fn narrow(ledger: &mut Ledger, row: &Row) {
    if let Some((function, name)) = function_that_confines(ledger, row) {
        let file = ledger.site.file().name.clone();
        // A parameter can be named in any call of its function.
        let may_be_argument = |site: &Site| {
            let is_called =
                |it: &String| words::occurrences(site.text_before(), it).next().is_some();
            names_argument(site) && name.as_ref().is_some_and(is_called)
        };
        ledger
            .matches
            .retain(|it| it.file().name == file && function.covers(it.span) || may_be_argument(it));
        ledger.other_files = Some(Default::default());
        return;
    }
    let is_global =
        ledger.site.symbol().is_some_and(|it| it.parent.is_none() && it.owner.is_none());
    if is_global && row.imports_names && !is_injected(&ledger.site, row) {
        let others = unimported(ledger).into_iter().map(|key| (key, Verdict::OtherSymbol));
        ledger.verdicts.extend(others);
    }
    let has_own = |site: &&Site| {
        site.symbol().is_some_and(|symbol| symbol.is_static && symbol.parent.is_none())
            && !row.is_header(site.file().file_name())
            && site.file().name != ledger.site.file().name
    };
    let shadowed: HashSet<_> =
        ledger.matches.iter().filter(has_own).map(|site| site.file().name.clone()).collect();
    let others = ledger.matches.iter().filter(|it| is_global && shadowed.contains(&it.file().name));
    let others: Vec<_> = others.map(|site| (site.key(), Verdict::OtherSymbol)).collect();
    ledger.verdicts.extend(others);
}

/// Where names must be imported, a bare one is not a top-level symbol of another file unless
/// its own file imports it, and the name of an argument never is.
fn unimported(ledger: &Ledger) -> Vec<Key> {
    let by_file = ledger.matches.chunk_by(|a, b| a.file().name == b.file().name);
    let others = by_file.filter(|sites| sites[0].file().grammar.is_some()).flat_map(|sites| {
        let is_bound = sites.iter().any(|site| site.is_import() || ledger.holds(site))
            || sites[0].source.has_wildcard_import();
        let is_bare =
            |site: &Site| !site.text_before().trim_end_matches([' ', '\t']).ends_with('.');
        sites.iter().filter(move |site| is_bare(site) && !is_bound || names_argument(site))
    });
    others.map(Site::key).collect()
}

/// The name in `__all__`, where its file declares or imports the symbol.
pub(super) fn exported_strings(ledger: &Ledger) -> Vec<Site> {
    let is_listed = |site: &&Site| {
        site.is_prose()
            && site.rest().starts_with(['"', '\''])
            && site.surroundings().any(|(_, it)| &*it.name == "__all__")
    };
    let by_file = ledger.matches.chunk_by(|a, b| a.file().name == b.file().name);
    let binds = |site: &Site| {
        ledger.holds(site)
            && (site.is_import() || site.symbol().is_some_and(|it| it.parent.is_none()))
    };
    by_file.filter(|sites| sites.iter().any(binds)).flatten().filter(is_listed).cloned().collect()
}

fn names_argument(site: &Site) -> bool {
    let is_assigned = site.rest().starts_with('=') && !site.rest().starts_with("==");
    is_assigned
        && site.text_before().trim_end().ends_with(['(', ','])
        && !site.source.syntax.is_write(site.span.start)
}

/// Whether a framework passes the symbol to any parameter of its name.
pub(super) fn is_injected(site: &Site, row: &Row) -> bool {
    let header = site.symbol().map_or("", |it| &site.text_before()[it.span.start as usize..]);
    row.injectors.iter().any(|word| words::occurrences(header, word).next().is_some())
}

/// Where headers are pasted, all declarations of a global name are of one symbol, unless
/// several files define it.
pub(super) fn prototypes(ledger: &Ledger) -> Vec<Site> {
    let Some(own) = ledger.site.symbol().filter(|it| !it.is_static && !it.is_local) else {
        return Vec::new();
    };
    let name = ledger.site.qualified_name();
    let is_twin = |site: &&Site| {
        site.symbol().is_some_and(|it| !it.is_static && it.kind == own.kind)
            && site.qualified_name() == name
    };
    let twins: Vec<_> = ledger.matches.iter().filter(is_twin).cloned().collect();
    let definitions = twins.iter().filter(|site| site.symbol().is_some_and(|it| it.body.is_some()));
    let files: HashSet<_> = definitions.map(|site| &site.file().name).collect();
    if files.len() > 1 || !own.kind.is_callable() { Vec::new() } else { twins }
}

/// For a local variable or a parameter: its function, and for a parameter the function's name.
fn function_that_confines(ledger: &Ledger, row: &Row) -> Option<(Span, Option<String>)> {
    let site = &ledger.site;
    let (_, function) = site.surroundings().filter(|(_, it)| it.kind.is_callable()).last()?;
    let inside = |it: &Site| it.file().name == site.file().name && function.span.covers(it.span);
    // A server that has not seen every file cannot vouch that a property stays inside.
    let may_be_property = row.knows != Knows::Everything
        && (site.rest().starts_with([':', '('])
            || site.is_shorthand()
            || function.kind == Kind::Constructor);
    let is_local = site.symbol().is_none_or(|symbol| symbol.is_local && symbol.parent.is_some())
        && !site.is_member()
        && !site.is_import()
        && !may_be_property
        && ledger.doubts.is_empty()
        && site
            .surroundings()
            .take_while(|(_, it)| !it.kind.is_callable())
            .all(|(_, it)| it.name_span == site.span)
        && site.symbol().is_none_or(|symbol| symbol.kind != Kind::Method)
        && ledger.references.values().all(|it| inside(it) || function.signature.covers(site.span));
    let name = function.signature.covers(site.span).then(|| function.name.to_string());
    is_local.then_some((function.span, name))
}
