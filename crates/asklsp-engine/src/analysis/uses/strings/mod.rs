//! Finds the uses of a symbol in strings, doc tests, notebooks and settings.

mod computed;
mod other_files;
mod paths;
mod snippets;

use asklsp_text::{Kind, Span, words};

pub(super) use self::paths::before as path_before;
use super::{
    injection,
    scoping::{is_injected, may_be_spread_into},
    table::MatchTable,
};
use crate::{
    analysis::{
        Scope,
        definitions::definitions,
        inheritance::{Wanted, member_of},
        places,
    },
    api::{Found, Gaps, QualifiedName, Result, if_supported, limits::MAX_FRUITLESS_CHECKS},
    files::{Site, Source},
    language::strings::{Brackets, Literal, Meaning, last_name},
    servers::{Request, pipeline},
};

/// What a match outside the code turned out to be.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Use,
    /// A use that is both a key and a value, as in `{ name }`.
    Shorthand,
    /// It names code, and there is no telling which.
    Unknown,
    /// It is only text, or it names something else.
    Mention,
}

#[tracing::instrument(name = "check strings", level = "debug", skip_all)]
pub(super) async fn follow(
    scope: &Scope<'_>,
    table: &mut MatchTable,
    gaps: &mut Gaps,
) -> Result<()> {
    let mut in_prose = table.matches.clone();
    in_prose.retain(|site| scope.filter.keeps(site) && !table.is_reference(site));
    in_prose.retain(|site| !table.is_foreign(site));

    let in_attributes = in_prose.extract_if(.., |site| is_in_an_attribute(site));
    let mut outcomes: Vec<_> = in_attributes.map(|site| (site, Outcome::Use)).collect();

    in_prose.retain(Site::is_prose);
    outcomes.extend(snippets::settle(scope, &mut in_prose, table, gaps).await?);

    in_prose.retain(|site| may_name_code(site, table));
    let unchecked = in_prose.split_off(in_prose.len().min(MAX_FRUITLESS_CHECKS));
    let unchecked = unchecked.into_iter().filter(|site| meaning_of(site).is_some());
    outcomes.extend(unchecked.map(|site| (site, Outcome::Unknown)));

    in_prose.extend(
        table.other_files.in_settings.iter().filter(|site| scope.filter.keeps(site)).cloned(),
    );
    let replies = pipeline(in_prose.iter().map(|site| settle(scope, site, table))).await;
    for (site, reply) in in_prose.into_iter().zip(replies) {
        outcomes.push((site, gaps.recover_found(reply)?.unwrap_or(Outcome::Unknown)));
    }

    let computed = computed::look_ups_of(scope, &table.symbol).await?.take(gaps);
    let elsewhere = other_files::possible_uses(scope, table).await?.take(gaps);
    outcomes.extend(computed.into_iter().chain(elsewhere).map(|site| (site, Outcome::Unknown)));
    for (site, outcome) in outcomes {
        match outcome {
            Outcome::Use => table.add_quoted(site),
            Outcome::Shorthand => {
                table.quoted_shorthands.insert(site.key());
                table.add_quoted(site);
            }
            Outcome::Unknown => table.add_doubtful_string(site),
            Outcome::Mention => {}
        }
    }
    Ok(())
}

/// clangd resolves no name in an attribute.
fn is_in_an_attribute(site: &Site) -> bool {
    let mut openings = site.file().language().strings.naming_attributes.iter();
    openings.any(|opening| site.text_before().ends_with(opening))
}

/// Most prose is plainly text, and is not worth a request.
fn may_name_code(site: &Site, table: &MatchTable) -> bool {
    let Some(literal) = literal_around(site) else { return is_doc_link(site) };
    let has_keys = table.symbol.is_type_member() || !table.symbol.is_declaration();
    has_keys && literal.content == site.name()
        || meaning_of(site).is_some()
        || paths::around(site).is_some()
}

/// Such as ``[`Cart::add`]`` or `[Cart.Add]`.
fn is_doc_link(site: &Site) -> bool {
    let in_path = |letter| matches!(letter, ':' | '.' | '`') || words::is_word_char(letter);
    let after = site.text_after().trim_start_matches(in_path).trim_start_matches(['(', ')', '`']);
    site.text_before().trim_end_matches(in_path).ends_with('[') && after.starts_with(']')
}

fn literal_around(site: &Site) -> Option<Literal<'_>> {
    const QUOTES: [char; 3] = ['"', '\'', '`'];

    let span = site.source.syntax.prose_at(site.span.start)?;
    let text = site.source.text.as_str();
    Some(Literal {
        before: text[..span.start as usize].strip_suffix(QUOTES)?,
        content: &text[span.range()],
        after: text[span.end as usize..].strip_prefix(QUOTES)?,
    })
}

/// A name among other words is in a sentence, unless the string is code or a list of names.
fn meaning_of(site: &Site) -> Option<Meaning> {
    let literal = literal_around(site)?;
    let meaning = site.file().language().strings.meaning?(&literal)?;
    let is_one_name = literal.content == site.name();
    match meaning {
        Meaning::Code | Meaning::Parameters => Some(meaning),
        _ => (is_one_name || site.is_member()).then_some(meaning),
    }
}

async fn settle(scope: &Scope<'_>, site: &Site, table: &MatchTable) -> Result<Found<Outcome>> {
    let mut gaps = Gaps::new();
    let meaning = meaning_of(site);
    if meaning != Some(Meaning::Code)
        && let Some(path) = paths::around_for(site, &table.symbol)
    {
        return paths::settle(scope, site, &path, table).await;
    }
    if !site.is_prose() {
        return Ok(gaps.with(Outcome::Mention));
    }

    // Servers know some strings, such as annotations and keys.
    let server = scope.servers.server_for(site.file()).await?;
    let reply = if_supported(places::request(scope, &*server, Request::Definition, site).await)?;
    let found = reply.map(|found| found.take(&mut gaps).sites).unwrap_or_default();
    let namesakes: Vec<_> = found.iter().filter(|found| found.name() == site.name()).collect();
    if namesakes.iter().any(|found| table.is_reference(found)) {
        return Ok(gaps.with(Outcome::Use));
    }
    if namesakes.iter().any(|found| !found.is_at(site) && !found.is_import()) {
        return Ok(gaps.with(Outcome::Mention));
    }

    let outcome = match meaning {
        None => as_key(site, &table.symbol),
        Some(Meaning::Code) => as_code(site, table),
        Some(Meaning::Member) => as_member_of_anything(site, &table.symbol),
        Some(Meaning::MemberOf(receiver)) => {
            let receiver = site.source.site(Span::from(receiver));
            as_member_of(scope, site, &receiver, table).await?.take(&mut gaps)
        }
        Some(Meaning::Injected) => as_injected(scope, site, table),
        Some(Meaning::Parameters) => as_parameter(site, table),
    };
    Ok(gaps.with(outcome))
}

/// A string that is just the name, in no special place. It matters where keys become members or
/// arguments.
fn as_key(site: &Site, symbol: &Site) -> Outcome {
    if literal_around(site).is_none_or(|literal| literal.content != site.name()) {
        return Outcome::Mention;
    }

    let keyed_bases = symbol.file().language().strings.keyed_bases;
    let is_keyed = |class: Site| class.bases().any(|base| keyed_bases.contains(&base.name()));
    let is_looked_up = symbol.is_type_member() && computed::file_has_a_look_up(site);
    if is_looked_up || symbol.parent().is_some_and(is_keyed) || may_be_spread_into(site, symbol) {
        Outcome::Unknown
    } else {
        Outcome::Mention
    }
}

/// A bare name means what it does in the rest of its file, and any other what its qualifier says.
fn as_code(site: &Site, table: &MatchTable) -> Outcome {
    let symbol = &table.symbol;
    let before = site.text_before();
    let Some(path) = before.strip_suffix("::").or(before.strip_suffix('.')) else {
        // `Colour["RED"]` looks like a generic type, but is a member of an enumeration.
        let brackets = Brackets::open_at_end(before, "[]");
        if symbol.is_type_member()
            && brackets.is_some_and(|open| Some(open.head()) == symbol.holder_name())
        {
            return Outcome::Use;
        }
        if symbol.is_type_member() || !symbol.is_declaration() {
            return Outcome::Mention;
        }
        return in_module(&site.source, table).unwrap_or(Outcome::Unknown);
    };

    let qualifier = &path[last_name(path)];
    let own_qualifier = symbol.holder_name().unwrap_or(symbol.file().module_name());
    match qualifier {
        _ if qualifier == own_qualifier => Outcome::Use,
        "crate" | "super" | "self" | "Self" => Outcome::Unknown,
        _ if symbol.is_type_member() => Outcome::Mention,
        _ => Outcome::Unknown,
    }
}

/// What the symbol's name means at the top of a file. `None` if that has no such name.
fn in_module(module: &Source, table: &MatchTable) -> Option<Outcome> {
    let in_file = table.matches.iter().filter(|site| site.file().name == module.file.name);
    let bindings: Vec<_> = in_file.filter(|site| site.is_import() || site.is_top_level()).collect();
    let is_ours = |site: &&Site| table.is_reference(site);
    let is_used_there = table.references().any(|site| {
        site.file().name == module.file.name && !site.is_member() && !site.is_declaration()
    });

    if bindings.iter().any(is_ours) || bindings.is_empty() && is_used_there {
        return Some(Outcome::Use);
    }
    (!bindings.is_empty()).then_some(Outcome::Mention)
}

/// A module is an object too, but only a file that names it is likely to have it.
fn as_member_of_anything(site: &Site, symbol: &Site) -> Outcome {
    let may_have_its_module = symbol.is_top_level()
        && !site.file().language().strings.look_ups.is_empty()
        && site.source.mentions(symbol.file().module_name());
    if symbol.is_type_member() || may_have_its_module { Outcome::Unknown } else { Outcome::Mention }
}

async fn as_member_of(
    scope: &Scope<'_>,
    site: &Site,
    receiver: &Site,
    table: &MatchTable,
) -> Result<Found<Outcome>> {
    let mut gaps = Gaps::new();
    let mut outcomes = Vec::new();
    for holder in holders_at(scope, receiver).await?.take(&mut gaps) {
        outcomes.extend(in_holder(scope, &holder, table).await?.take(&mut gaps));
    }

    let outcome = if outcomes.contains(&Outcome::Use) {
        Outcome::Use
    } else if outcomes.is_empty() {
        as_member_of_anything(site, &table.symbol)
    } else {
        Outcome::Mention
    };
    Ok(gaps.with(outcome))
}

/// The types or modules whose members a name has: itself, or the type of its value.
async fn holders_at(scope: &Scope<'_>, name: &Site) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let is_holder = |site: &Site| site.is_module() || site.declares(Kind::is_type);
    if matches!(name.name(), "self" | "cls" | "this") {
        return Ok(gaps.with(Vec::from_iter(name.enclosing_type())));
    }

    let found = definitions(scope, name).await?.take(&mut gaps);
    let mut holders = found.places.sites;
    if !holders.iter().any(is_holder) {
        let types = places::request(scope, &*found.server, Request::TypeDefinition, name).await;
        holders = if_supported(types)?.map(|types| types.take(&mut gaps).sites).unwrap_or_default();
    }
    holders.retain(is_holder);
    Ok(gaps.with(holders))
}

/// What the symbol's name means in a type or a module. `None` if that has no such member.
async fn in_holder(
    scope: &Scope<'_>,
    holder: &Site,
    table: &MatchTable,
) -> Result<Found<Option<Outcome>>> {
    let mut gaps = Gaps::new();
    if holder.is_module() {
        let is_other = holder.file().external || table.symbol.is_type_member();
        let outcome =
            if is_other { Some(Outcome::Mention) } else { in_module(&holder.source, table) };
        return Ok(gaps.with(outcome));
    }

    let name = QualifiedName::parse(table.symbol.name());
    let member = member_of(scope, holder.clone(), &Wanted::Spelled(&name)).await?;
    let members = member.take(&mut gaps).into_sites();
    if members.iter().any(|member| table.is_reference(member)) {
        return Ok(gaps.with(Some(Outcome::Use)));
    }
    // A library's alias, such as `Record`, has keys of its own.
    let is_a_map = holder.file().external && holder.declares(|kind| kind == Kind::Type);
    let is_other = !members.is_empty() || is_a_map || !table.symbol.is_type_member();
    Ok(gaps.with(is_other.then_some(Outcome::Mention)))
}

fn as_injected(scope: &Scope<'_>, site: &Site, table: &MatchTable) -> Outcome {
    if !is_injected(&table.symbol, table.symbol.file().linkage(scope.config)) {
        return Outcome::Mention;
    }
    match injection::provider_for(site, &table.matches, scope.config) {
        Some(provider) if table.is_reference(provider) => Outcome::Use,
        Some(_) => Outcome::Mention,
        None => Outcome::Unknown,
    }
}

fn as_parameter(site: &Site, table: &MatchTable) -> Outcome {
    let symbol = &table.symbol;
    let decorated = site.enclosing().next().map(|(_, decorated)| decorated.span);
    let is_its_own = decorated.is_some_and(|span| span.covers(symbol.span))
        && site.is_in_file_of(symbol)
        && !symbol.is_declaration();
    if is_its_own { Outcome::Use } else { Outcome::Mention }
}
