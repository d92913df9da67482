//! Follows a function that a framework passes to each parameter of its name, as pytest does a
//! fixture.

use asklsp_text::words;

use super::{
    matches::matches_of,
    scoping::{is_injected, names_an_argument},
    table::{MatchTable, Verdict},
};
use crate::{
    analysis::Scope,
    api::{Found, Gaps, Result},
    config::Config,
    files::Site,
};

/// Settles each match in a function that has a parameter of the name.
pub(super) fn follow(table: &mut MatchTable, config: &Config) {
    if !is_injected(&table.symbol, table.symbol.file().linkage(config)) {
        return;
    }

    let mut uses = Vec::new();
    let mut others = Vec::new();
    for site in table.matches.iter().filter(|site| !site.is_prose() && !site.is_member()) {
        let Some(function) = function_with_parameter(site) else { continue };
        let is_parameter = function.symbol().is_some_and(|own| own.signature.covers(site.span));
        if names_an_argument(site) && !is_parameter || !is_given_fixtures(&function, site, config) {
            others.push(site.key());
            continue;
        }

        match provider_for(&function, &table.matches, config) {
            Some(provider) if table.is_reference(provider) => uses.push(site.clone()),
            Some(_) => others.push(site.key()),
            None => {}
        }
    }
    table.add_unlisted(uses);
    table.set_verdict(others, Verdict::OtherSymbol);
}

/// Where a parameter gets its value from.
pub(crate) enum Injection {
    /// From its callers, as usual.
    None,
    /// From this declaration, or this import of one, since it has the same name.
    From(Site),
    /// From the framework itself, or from one of its plug-ins.
    FromOutside,
}

pub(crate) async fn injection_of(scope: &Scope<'_>, parameter: &Site) -> Result<Found<Injection>> {
    let mut gaps = Gaps::new();
    let config = scope.config;
    let function = function_with_parameter(parameter).filter(|function| {
        !parameter.file().linkage(config).injectors.is_empty()
            && function.has_in_header(parameter)
            && !parameter.is_declaration()
            && is_given_fixtures(function, parameter, config)
    });
    let Some(function) = function else { return Ok(gaps.with(Injection::None)) };

    let matches = matches_of(scope, parameter.name(), parameter).await?.take(&mut gaps).own;
    let has_default =
        parameter.text_after().split([',', ')']).next().is_some_and(|rest| rest.contains('='));
    let is_positional = parameter.name() == "self" || function.is_decorated_with("patch");
    Ok(gaps.with(match provider_for(&function, &matches, config) {
        _ if has_default => Injection::None,
        Some(provider) => Injection::From(provider.clone()),
        None if is_positional => Injection::None,
        None => Injection::FromOutside,
    }))
}

/// The innermost function around the site that has a parameter of its name.
pub(super) fn function_with_parameter(site: &Site) -> Option<Site> {
    let functions = site.enclosing().filter(|(_, outer)| outer.name_span != site.span);
    let mut functions = functions.map(|(index, _)| site.source.symbol_site(index));
    functions.find(|function| {
        let mut parameters = words::occurrences(function.header_after_name(), site.name());
        function.is_function() && parameters.next().is_some()
    })
}

/// A decorator that names the parameter gives it other values.
fn is_given_fixtures(function: &Site, parameter: &Site, config: &Config) -> bool {
    let is_test = function.symbol().is_some_and(|own| own.is_test && !own.is_local)
        && function.name().starts_with("test")
        && function.file().is_test();
    let is_fixture = is_injected(function, function.file().linkage(config));
    is_fixture || is_test && !function.is_decorated_with(parameter.name())
}

/// The nearest declaration or import of the name that can serve the code at a site.
pub(super) fn provider_for<'a>(
    user: &Site,
    matches: &'a [Site],
    config: &Config,
) -> Option<&'a Site> {
    let providers = matches.iter().filter(|site| {
        !site.is_at(user) && (site.is_import() || is_injected(site, site.file().linkage(config)))
    });
    let ranked = providers.filter_map(|provider| Some((nearness(provider, user)?, provider)));
    ranked.max_by_key(|(nearness, _)| *nearness).map(|(_, provider)| provider)
}

/// More is nearer. `None` if it is out of reach.
fn nearness(provider: &Site, user: &Site) -> Option<usize> {
    if let Some(class) = provider.parent().and_then(|class| Some(class.symbol()?.span)) {
        return (provider.is_in_file_of(user) && class.covers(user.span)).then_some(usize::MAX);
    }
    if provider.is_in_file_of(user) {
        return Some(usize::MAX - 1);
    }

    let file = provider.file();
    let folder = file.name.folder();
    (file.sets_up_its_folder() && user.file().name.starts_with(folder)).then_some(folder.len())
}
