//! Operators, keywords and conversions, for which the language calls a method by itself.

use asklsp_text::words;

use crate::{
    analysis::{Scope, places::places_of},
    api::{Found, Gap, GapKind, Gaps, Result, limits::MAX_FRUITLESS_CHECKS},
    files::{Site, Source},
    servers::{Request, pipeline},
};

/// Gives the calls that a server confirms. There is always a gap, since a value can go anywhere.
pub(super) async fn calls(
    scope: &Scope<'_>,
    method: &Site,
    tokens: &[&str],
) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let holder = method.holder_name().unwrap_or(method.file().module_name());
    let family = method.file().family(scope.config);
    let hits = scope.files.search_code(holder, |file| file.family(scope.config) == family).await?;
    let sources = scope.files.sources(hits.take(&mut gaps)).await;

    let mut candidates: Vec<_> =
        sources.iter().flat_map(|source| sites_of(source, tokens)).collect();
    candidates.retain(|site| scope.filter.keeps(site));
    candidates.sort_by_cached_key(|site| !is_near_a_mention(site, holder));
    candidates.truncate(MAX_FRUITLESS_CHECKS);

    let replies = pipeline(candidates.iter().map(|site| callees_at(scope, site, method))).await;
    let mut calls = Vec::new();
    let mut possible = Vec::new();
    for (site, reply) in candidates.into_iter().zip(replies) {
        let callees = gaps.recover_found(reply)?.unwrap_or_default();
        if callees.iter().any(|callee| callee.is_at(method)) {
            calls.push(site);
        } else if callees.is_empty() && is_near_a_mention(&site, holder) {
            possible.push(site.reference_item());
        }
    }

    let gap = used_without_its_name(method, holder, tokens);
    gaps.add(gap.clone().paths(sources.iter().map(|source| &source.file.name)));
    gaps.add_unresolved(gap, possible);
    Ok(gaps.with(calls))
}

fn used_without_its_name(method: &Site, holder: &str, tokens: &[&str]) -> Gap {
    let name = method.name();
    let mut message = format!("The language or a library can call `{name}` on any `{holder}`.");
    if !tokens.is_empty() {
        let tokens = tokens.join("`, `");
        message += &format!(" Only the files that name that type were searched, for `{tokens}`.");
    }
    let remedy = format!("`refs {holder}` shows where its values come from.");
    Gap::new(GapKind::Unresolved, message).remedy(remedy)
}

fn sites_of(source: &Source, tokens: &[&str]) -> Vec<Site> {
    let spans = tokens.iter().flat_map(|token| words::occurrences(source.text.as_str(), token));
    let sites = spans.map(|span| source.site(span));
    sites
        .filter(|site| !site.is_prose() && !site.is_import() && is_in_an_expression(site))
        .collect()
}

/// Many marks also have a part in types and declarations, where they call nothing.
fn is_in_an_expression(token: &Site) -> bool {
    let is_in_header = token.enclosing().next().is_some_and(|(_, outer)| {
        outer.body.is_none_or(|body| token.span.start < body.start) || outer.holds_members()
    });
    let before = token.text_before();
    let is_part_of_another = match token.name() {
        "<" | ">" => !before.ends_with(' '),
        "[" => !before.ends_with(|last| matches!(last, ')' | ']') || words::is_word_char(last)),
        name => before.ends_with(name) || name == "-" && token.text_after().starts_with('>'),
    };
    !is_in_header && !is_part_of_another
}

/// Whether the function around it names the type, or if there is none, its line does.
fn is_near_a_mention(token: &Site, holder: &str) -> bool {
    let text = &token.source.text;
    let function = token.enclosing().filter(|(_, outer)| outer.kind.is_callable()).last();
    let line = text.line_span(text.line_of(token.span.start));
    let around = function.map_or(line, |(_, function)| function.span);
    words::occurrences(text.slice(around), holder).next().is_some()
}

/// The methods of that name to which the server says that the token leads.
async fn callees_at(scope: &Scope<'_>, token: &Site, method: &Site) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let server = scope.servers.server_for(token.file()).await?;
    let locations = server.locations(Request::Definition, token).await?.take(&mut gaps);

    let mut callees = places_of(scope, locations, method.name()).await?.take(&mut gaps).sites;
    callees.retain(|callee| callee.name() == method.name());
    Ok(gaps.with(callees))
}
