//! Matches in code that the build leaves out or the server finds unreachable, such as another
//! platform's.
//!
//! No server can say what they are. But if nothing else has the name, and they stand as the
//! symbol's own uses do, a rename that takes them along leaves every build as it was.

use asklsp_text::Kind;

use super::{
    scoping::names_an_argument,
    table::{MatchTable, Verdict},
};
use crate::{files::Site, language::strings::last_name};

/// Makes references of those that can mean nothing else.
pub(super) fn adopt(table: &mut MatchTable) {
    if !table.symbol.file().language().has_inactive_code {
        return;
    }

    // An import goes first, since it shows what the bare name means in its file.
    let mut imports = unknown(table);
    imports.retain(|site| site.is_import() && imports_it(site, table));
    table.add_unlisted(imports);

    let mut uses = unknown(table);
    uses.retain(|site| {
        let is_sure = is_through_own_type(site, &table.symbol) || stands_like_a_use(site, table);
        is_sure && !site.is_import() && !names_an_argument(site)
    });
    table.add_unlisted(uses);
}

fn unknown(table: &MatchTable) -> Vec<Site> {
    let sites = table.matches.iter().filter(|site| table.verdict(site) == Some(Verdict::Nowhere));
    sites.cloned().collect()
}

/// The matches in code that are something else, and the declarations that may be.
fn namesakes(table: &MatchTable) -> impl Iterator<Item = &Site> {
    table.matches.iter().filter(|site| {
        let is_other = site.is_declaration() || table.verdict(site) == Some(Verdict::OtherSymbol);
        is_other && !site.is_prose() && !table.is_reference(site)
    })
}

/// Whether it is from the workspace's own code, where nothing else of the name can be imported.
fn imports_it(import: &Site, table: &MatchTable) -> bool {
    let Some(root) = root_of_import(import) else { return false };
    let is_own = import.file().language().own_import_roots.contains(&root)
        || table.references().any(|known| root_of_import(known) == Some(root));
    let is_importable = |site: &Site| site.is_declaration() && !site.is_type_member();
    let is_in_reach = |site: &Site| import.file().is_test() || !site.file().is_test();
    let has_rival = namesakes(table).any(|other| is_importable(other) && is_in_reach(other));
    is_own && is_importable(&table.symbol) && !has_rival
}

/// The first name of the path in the import that a site is in.
fn root_of_import(site: &Site) -> Option<&str> {
    let statement = site.source.syntax.imports.iter().find(|span| span.covers(site.span))?;
    let (before_path, _) = site.source.text.slice(*statement).split_once("::")?;
    Some(&before_path[last_name(before_path)])
}

/// Such as `Cart::add`, or `self.add` in a method of `Cart`.
fn is_through_own_type(site: &Site, symbol: &Site) -> bool {
    let Some(holder) = symbol.holder_name().filter(|_| symbol.is_type_member()) else {
        return false;
    };
    let is_in_holder = site.enclosing().any(|(_, outer)| *outer.name == *holder);
    let is_of_same_form = site.is_call() == symbol.is_function() || !site.is_member();
    match receiver_of(site) {
        Some("self" | "Self" | "this") => is_in_holder && is_of_same_form,
        receiver => receiver == Some(holder),
    }
}

/// A bare name can only be of a symbol that is used so in the same file, or that a header shares.
/// A member must be of something that has the symbol elsewhere.
fn stands_like_a_use(site: &Site, table: &MatchTable) -> bool {
    let symbol = &table.symbol;
    let mut references = table.references().filter(|known| !known.is_prose());
    let mut namesakes = namesakes(table);

    if let Some(receiver) = receiver_of(site) {
        // With no types, the server's silence may only mean that the receiver is anything.
        let may_be_untyped = symbol.is_type_member() && symbol.file().language().is_dynamic;
        let is_its_module = symbol.is_top_level()
            && (receiver == symbol.file().module_name()
                || symbol.file().language().own_import_roots.contains(&receiver));
        return !receiver.is_empty()
            && !may_be_untyped
            && namesakes.next().is_none()
            && (is_its_module || references.any(|known| receiver_of(known) == Some(receiver)));
    }

    let is_bare = |other: &Site| other.is_import() || receiver_of(other).is_none();
    let is_global = symbol.is_declaration() && (!symbol.is_type_member() || is_enumerator(symbol));
    if is_global && symbol.file().language().default_linkage.has_headers() {
        return !namesakes.any(|other| is_bare(other) && !other.is_type_member());
    }
    references.any(|known| known.is_in_file_of(site) && is_bare(known))
        && !namesakes.any(|other| other.is_in_file_of(site) && is_bare(other))
}

fn is_enumerator(symbol: &Site) -> bool {
    symbol.declares(|kind| kind == Kind::Variant)
}

/// The name before its `.`, `->` or `::`. It is empty if something else stands there.
fn receiver_of(site: &Site) -> Option<&str> {
    let before = site.text_before();
    let operators = ["->", "::", "."].into_iter().filter(|_| !before.ends_with(".."));
    let before = operators.filter_map(|operator| before.strip_suffix(operator)).next()?;
    Some(&before[last_name(before)])
}
