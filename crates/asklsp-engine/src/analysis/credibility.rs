//! Doubts a definition that cannot be right.
//!
//! Many servers of rarer languages answer from text that has since changed, or point near a name
//! rather than at it. In a language whose imports we read, aliases are followed and servers known.

use asklsp_text::words;

use crate::{
    api::{Gap, GapKind},
    files::{File, Site},
    servers::Server,
};

/// `found` is the word in `file` that a site led to, which is empty for the whole file.
pub(super) fn can_lead_to(site: &Site, file: &File, found: &str) -> bool {
    if site.file().language().import_rules.is_some() {
        return true;
    }
    if found.is_empty() {
        return file.grammar.is_some() || is_same_name(file.module_name(), site.name());
    }
    is_same_name(found, site.name()) || may_be_an_alias_of(site, found)
}

/// Why the definitions that a server gave for a site may not be the site's.
pub(super) fn doubt_about(server: &dyn Server, site: &Site, found: &[Site]) -> Option<Gap> {
    let is_credible = |found: &&Site| {
        let is_constructor = |symbol| found.file().language().is_constructor(symbol);
        can_lead_to(site, found.file(), found.name()) || found.symbol().is_some_and(is_constructor)
    };

    let message = if server.project().config.loading.defines_by_name && !found.is_empty() {
        format!("{} finds a definition by its name alone.", server.name())
    } else {
        let place = found.iter().find(|found| !is_credible(found))?.declaration_item().target();
        format!(
            "{} leads from `{}` to {place}, where that name is not.",
            server.name(),
            site.name()
        )
    };
    Some(
        Gap::new(GapKind::Unresolved, message)
            .path(&site.file().name)
            .remedy("Read it to be sure."),
    )
}

/// Some languages ignore case, and some mark a name with a sign such as `$`.
fn is_same_name(one: &str, other: &str) -> bool {
    let [one, other] =
        [one, other].map(|name| name.trim_matches(|end: char| !end.is_alphanumeric()));
    one.eq_ignore_ascii_case(other)
}

/// Whether one line of the site's file has both names, as `use Cart as Basket` does.
fn may_be_an_alias_of(site: &Site, original: &str) -> bool {
    let has = |line: &str, word: &str| words::occurrences(line, word).next().is_some();
    let own_line = site.source.text.line_of(site.span.start) as usize;

    let mut others =
        site.source.text.as_str().lines().enumerate().filter(|(at, _)| *at != own_line);
    others.any(|(_, line)| has(line, site.name()) && has(line, original))
}
