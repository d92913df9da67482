//! Finds a symbol's references, and accounts for every other match of its name.
//!
//! A ready server still misses references, and does not say so. The text is the check: each
//! whole-word match must end as a reference, another symbol, a comment or a string. A match that
//! ends as none of these is a gap.

mod accessors;
mod aliases;
mod confirmation;
mod default_exports;
mod hyphenated;
mod ignored;
mod inactive;
mod injection;
mod leftovers;
mod likelihood;
mod macros;
mod matches;
mod mentions;
mod namesakes;
mod references;
mod roles;
mod scoping;
mod strings;
mod table;
#[cfg(test)]
mod tests;
mod twins;
mod verdicts;

use std::{
    collections::{BTreeMap, HashSet},
    rc::Rc,
};

use tokio::time::{Instant, timeout_at};

pub(crate) use self::{
    accessors::accessor_names,
    hyphenated::hyphenated,
    injection::{Injection, injection_of},
    mentions::mentions_of,
};
use self::{matches::matches_of, references::Origin, table::MatchTable};
use super::{
    Scope, credibility,
    definitions::{Definitions, definitions, nothing_at, unresolved_matches},
    places,
    resolve::Subject,
    stubs,
};
use crate::{
    api::{Found, Gap, GapKind, Gaps, Mentions, Result, Role, count},
    files::{Site, SiteKey},
    servers::{Request, Server},
};

/// The share of the time left that checking may take, so that the operation can still finish.
const CHECKING_SHARE: f32 = 0.8;

/// Which uses an operation needs.
#[derive(Clone, Copy)]
pub(crate) struct UseFilter {
    /// The matches that are worth checking. Others are references only if the server says so.
    pub must_be_checked: fn(&Site) -> bool,
    /// Whether to ask for all references, rather than only check the matches that matter.
    pub request_references: bool,
    /// Whether [`Uses::unlisted`] must hold only what the server was asked for and left out.
    pub needs_servers_list: bool,
    /// Whether to take matches in inactive code for references, where nothing else has the name.
    pub adopts_inactive_code: bool,
    /// Whether to take every match that may be a reference for one, rather than for a gap.
    pub adopts_unresolved: bool,
    /// Whether to check matches until time runs out, however many were other symbols.
    pub is_exhaustive: bool,
}

impl UseFilter {
    pub const ALL: UseFilter = UseFilter {
        must_be_checked: |_| true,
        request_references: true,
        needs_servers_list: false,
        adopts_inactive_code: false,
        adopts_unresolved: false,
        is_exhaustive: false,
    };
}

pub(crate) struct Uses {
    /// The declaration if it is known, else the site that was asked about.
    pub symbol: Site,
    pub declaration_is_known: bool,
    /// In order of file and position.
    pub references: Vec<Site>,
    /// The matches that may or may not be references. They are a gap.
    pub unresolved: Vec<Site>,
    /// The references that the server left out, and that we found ourselves.
    pub unlisted: HashSet<SiteKey>,
    /// Those that are in strings, doc tests, notebooks and settings, and name it as code does.
    pub quoted: HashSet<SiteKey>,
    /// Those of them that are both a key and a value.
    pub quoted_shorthands: HashSet<SiteKey>,
    /// Its declarations in stubs that a build wrote.
    pub built: Vec<Site>,
    /// The matches in code that are other symbols.
    pub namesakes: Vec<Site>,
    /// The other matches that end a string.
    pub in_strings: Vec<Site>,
    /// The namesakes that lead only to themselves, as a key does in an object that has no type.
    pub self_declared: Vec<Site>,
    pub mentions: Mentions,
    /// The matches in the code of unrelated languages, by file.
    pub in_other_code: BTreeMap<String, usize>,
    /// `None` if no server could answer, so that only the declarations are known.
    pub server: Option<Rc<dyn Server>>,
}

impl Uses {
    /// The references that do something with the symbol, rather than declare or import it.
    pub fn real_uses(&self) -> impl Iterator<Item = &Site> {
        self.references.iter().filter(|site| {
            site.role() != Some(Role::Declaration)
                && !site.is_import()
                && (!site.is_prose() || self.quoted.contains(&site.key()))
                && !site.is_closing_tag()
                && !site.is_at(&self.symbol)
        })
    }

    pub fn is_call(&self, site: &Site) -> bool {
        site.is_call() || self.quoted.contains(&site.key()) && site.text_after().starts_with('(')
    }
}

pub(crate) async fn uses_of(
    scope: &Scope<'_>,
    subject: &Subject,
    wanted: UseFilter,
) -> Result<Found<Uses>> {
    uses_of_all(scope, subject, &[], wanted).await
}

/// The uses of a symbol and of its `relatives`, which have the same name, as if they were one.
#[tracing::instrument(name = "uses_of", level = "debug", skip_all, fields(name = subject.site.name()))]
pub(crate) async fn uses_of_all(
    scope: &Scope<'_>,
    subject: &Subject,
    relatives: &[Site],
    wanted: UseFilter,
) -> Result<Found<Uses>> {
    let mut gaps = Gaps::new();
    let mut table = MatchTable::new(subject.site.clone(), wanted);

    let (server, why_unresolved) =
        match collect_references_and_matches(scope, subject, &mut table, &mut gaps).await {
            Ok(origin) => {
                add_other_declarations(scope, subject, &origin, &mut table, &mut gaps).await?;
                add_relatives(scope, relatives, &mut table, &mut gaps).await?;
                scoping::narrow(&mut table, origin.server.index_scope(), scope.config);
                injection::follow(&mut table, scope.config);
                check_remaining_matches(scope, &origin, &mut table, &mut gaps).await?;
                (Some(origin.server), unresolved_matches())
            }
            Err(error) => {
                let why_no_server = error.into_gap()?;
                gaps.add(why_no_server.clone());
                by_syntax_alone(scope, subject, &mut table, &mut gaps).await?;
                (None, why_no_server)
            }
        };

    if wanted.adopts_unresolved && server.is_some() {
        table.adopt_unresolved(scope.filter);
    }
    let uses = table.finish(scope, server);
    let unresolved = &uses.unresolved;
    if let Some(server) = uses.server.as_ref().filter(|_| !unresolved.is_empty()) {
        scope.notes.add_all(server.limitations());
    }
    gaps.extend(left_unchecked(&uses));
    gaps.extend(ignored::possible_users(scope, &uses));
    gaps.add_unresolved(why_unresolved, likelihood::unresolved_items(&uses));
    Ok(gaps.with(uses))
}

/// Asks for the references while the text is searched.
async fn collect_references_and_matches(
    scope: &Scope<'_>,
    subject: &Subject,
    table: &mut MatchTable,
    gaps: &mut Gaps,
) -> Result<Origin> {
    let site = site_to_ask_at(scope, &subject.site, table, gaps).await?;

    let wanted = table.wanted;
    let asking = async {
        let origin = Origin { server: scope.server_at(&site).await?, site: site.clone() };
        let waits_for_matches =
            !wanted.needs_servers_list && confirmation::may_spare_the_search(scope, &origin);
        let asks_now = wanted.request_references && !waits_for_matches;
        let references = if asks_now { Some(origin.references(scope).await?) } else { None };
        Result::<_>::Ok((origin, references))
    };
    let (asked, matches) = tokio::join!(asking, matches_of(scope, site.name(), &site));
    table.set_matches(matches?.take(gaps));

    let (origin, references) = asked?;
    if let Some(references) = references {
        table.add(references.take(gaps));
    } else if wanted.request_references {
        match confirmation::confirm_all(scope, &origin, table).await? {
            Some(confirmed) => table.add_unlisted(confirmed),
            None => _ = table.add(origin.references(scope).await?.take(gaps)),
        }
    }
    table.add([site]);
    Ok(origin)
}

/// From a use, goes to the declaration: servers know most about a symbol there.
async fn site_to_ask_at(
    scope: &Scope<'_>,
    site: &Site,
    table: &mut MatchTable,
    gaps: &mut Gaps,
) -> Result<Site> {
    if site.role() == Some(Role::Declaration) {
        return Ok(site.clone());
    }

    let Definitions { server, mut places } = definitions(scope, site).await?.take(gaps);
    if places.is_empty() && server.can_navigate() && !is_led_to(scope, &server, site).await? {
        gaps.add(nothing_at(&*server, site, "no definition"));
        table.declaration_is_known = false;
    }
    let origin = match places.sites.as_slice() {
        [only] if !only.file().external && !only.is_module() => only.clone(),
        _ => site.clone(),
    };

    let declaration = places.sites.iter().find(|found| found.name() == origin.name());
    table.symbol = declaration.unwrap_or(&origin).clone();
    places.sites.retain(|found| !found.name().is_empty());
    table.add(places.sites);
    Ok(origin)
}

/// Some servers have no definition for a declaration. It is then known by a use that leads to it.
/// A gap met here is met again when the references are asked for.
async fn is_led_to(scope: &Scope<'_>, server: &Rc<dyn Server>, site: &Site) -> Result<bool> {
    const MAX_TRIED: usize = 8;
    if credibility::has_known_servers(site) {
        return Ok(false);
    }

    let mut repeated = Gaps::new();
    let matches = matches_of(scope, site.name(), site).await?.take(&mut repeated).own;
    for other in matches.iter().filter(|other| !other.is_at(site)).take(MAX_TRIED) {
        let reply = places::request(scope, &**server, Request::Definition, other).await;
        let places = repeated.recover_found(reply)?.unwrap_or_default();
        if places.sites.iter().any(|found| found.is_at(site)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Overloads, prototypes, typedefs, stubs and twins declare one symbol, though a server may keep
/// them apart.
async fn add_other_declarations(
    scope: &Scope<'_>,
    subject: &Subject,
    origin: &Origin,
    table: &mut MatchTable,
    gaps: &mut Gaps,
) -> Result<()> {
    let others = if origin.site.file().linkage(scope.config).has_headers() {
        let namesakes = scoping::global_namesakes(table);
        table.add_unlisted(scoping::prototypes(&namesakes).iter().cloned());
        [scoping::tag_and_typedefs(table), scoping::overloads_among(&namesakes, subject)].concat()
    } else {
        let stub_or_code = table.matches.iter().filter(|site| {
            stubs::describes(site, &origin.site, scope.config)
                || stubs::describes(&origin.site, site, scope.config)
        });
        let others = subject.other_declarations.iter().chain(stub_or_code).cloned();
        others.chain(twins::of(table)).collect()
    };

    for site in others {
        if table.is_reference(&site) {
            continue;
        }
        if table.wanted.request_references {
            let other = Origin { server: origin.server.clone(), site: site.clone() };
            table.add(gaps.recover_found(other.references(scope).await)?.unwrap_or_default());
        }
        table.add_unlisted([site]);
    }
    Ok(())
}

/// A server that has listed a relative has listed its uses too, or they are found as leftovers.
async fn add_relatives(
    scope: &Scope<'_>,
    relatives: &[Site],
    table: &mut MatchTable,
    gaps: &mut Gaps,
) -> Result<()> {
    for site in relatives {
        if table.is_reference(site) {
            continue;
        }
        if let Some(server) = gaps.recover(scope.server_at(site).await)? {
            let origin = Origin { server, site: site.clone() };
            table.add(gaps.recover_found(origin.references(scope).await)?.unwrap_or_default());
        }
        table.add_unlisted([site.clone()]);
    }
    Ok(())
}

/// Whatever is still open when this fails or runs out of time is counted as unchecked.
async fn check_remaining_matches(
    scope: &Scope<'_>,
    origin: &Origin,
    table: &mut MatchTable,
    gaps: &mut Gaps,
) -> Result<()> {
    let now = Instant::now();
    let cut_off = now + scope.deadline.saturating_duration_since(now).mul_f32(CHECKING_SHARE);

    let accounting = async {
        if table.wanted.request_references {
            let is_owed = namesakes::rule_out(scope, origin, table).await?;
            let has_asked = references::open_unread_files(scope, origin, table, gaps).await?;
            if is_owed && !has_asked {
                table.add(origin.references(scope).await?.take(gaps));
            }
            macros::follow(scope, origin, table, gaps).await?;
        }
        aliases::add_those_of_the_same_name(table);
        let matches = table.matches.clone();
        leftovers::check(scope, &matches, table, gaps).await?;
        table.add_unlisted(scoping::exported_strings(table));
        aliases::follow(scope, table, gaps).await?;
        accessors::follow(scope, table, gaps).await?;
        hyphenated::follow(scope, table, gaps).await?;

        if table.wanted.adopts_inactive_code {
            inactive::adopt(table);
        }
        if table.wanted.request_references {
            strings::follow(scope, table, gaps).await?;
        }
        Ok(())
    };

    match timeout_at(cut_off, accounting).await {
        Ok(finished) => _ = gaps.recover(finished)?,
        Err(_) => {
            let message =
                format!("Time ran out while {} was checking matches.", origin.server.name());
            gaps.add(Gap::new(GapKind::Timeout, message).remedy("Ask again."));
        }
    }
    Ok(())
}

/// With no server, all that syntax can tell is a declaration from a use.
async fn by_syntax_alone(
    scope: &Scope<'_>,
    subject: &Subject,
    table: &mut MatchTable,
    gaps: &mut Gaps,
) -> Result<()> {
    if table.matches.is_empty() {
        let symbol = table.symbol.clone();
        table.set_matches(matches_of(scope, symbol.name(), &symbol).await?.take(gaps));
    }
    table.declaration_is_known = false;

    let declarations = std::iter::once(&subject.site).chain(&subject.other_declarations);
    table.add(declarations.filter(|site| site.is_declaration()).cloned());
    table.classify_by_syntax();
    Ok(())
}

fn left_unchecked(uses: &Uses) -> Option<Gap> {
    let by_file = &uses.mentions.unchecked;
    let total: usize = by_file.values().sum();
    let files = count(by_file.len(), "file");
    let message =
        format!("Matches of `{}` left unchecked: {total}, in {files}.", uses.symbol.name());
    let gap = Gap::new(GapKind::Limit, message).remedy("Narrow the query by path to check them.");
    (total > 0).then(|| gap.paths(by_file.keys()))
}
