//! Picks the server that sees a site, which may be one that loads another build.

use std::{rc::Rc, sync::Arc};

use asklsp_text::Kind;

use super::Scope;
use crate::{
    api::{Gaps, Result},
    files::{File, Site, Source},
    language::builds::OptionalCode,
    servers::{Request, Server},
};

/// A use of an optional `symbol` needs that build too, though it may have no condition of its own.
pub(super) async fn server_for(
    scope: &Scope<'_>,
    site: &Site,
    symbol: Option<&Site>,
) -> Result<Rc<dyn Server>> {
    let usual = scope.servers.server_for(site.file()).await?;
    let Some(rules) = &site.file().language().optional_code else { return Ok(usual) };
    if site.is_prose() {
        return Ok(usual);
    }

    let mut is_in_doubt = false;
    for place in std::iter::once(site).chain(symbol) {
        is_in_doubt = is_in_doubt || is_optional(scope, place, rules).await?;
    }
    if !is_in_doubt {
        return Ok(usual);
    }

    // A second server is costly, and the usual build has the default features. What is wrong with
    // this reply comes up again in the caller's own request.
    let definitions = usual.locations(Request::Definition, site).await?.take(&mut Gaps::new());
    if !definitions.is_empty() {
        return Ok(usual);
    }
    scope.servers.for_build(&(rules.build)()).server_for(site.file()).await
}

/// Whether the site, or a module around its file, has a condition that a build can choose to meet.
async fn is_optional(scope: &Scope<'_>, site: &Site, rules: &OptionalCode) -> Result<bool> {
    if site.file().external {
        return Ok(false);
    }
    if is_under_a_condition(&site.source, site.span.start, rules) {
        return Ok(true);
    }

    let mut modules = vec![site.source.file.clone()];
    while let Some(module) = modules.pop() {
        for path in (rules.parents)(&module.path) {
            let Some(parent) = scope.files.named(scope.files.name_of(&path).as_str()) else {
                continue;
            };
            if declares_as_optional(scope, &parent, module.module_name(), rules).await? {
                return Ok(true);
            }
            modules.push(parent);
        }
    }
    Ok(false)
}

async fn declares_as_optional(
    scope: &Scope<'_>,
    parent: &Arc<File>,
    module: &str,
    rules: &OptionalCode,
) -> Result<bool> {
    // A file that cannot be read is a gap of the search for matches.
    if !parent.text().is_ok_and(|text| text.as_str().contains(rules.marker)) {
        return Ok(false);
    }

    let source = scope.files.source(parent).await?;
    let declarations = source.syntax.symbols.iter().filter(|symbol| symbol.kind == Kind::Module);
    let mut offsets =
        declarations.filter(|symbol| *symbol.name == *module).map(|symbol| symbol.name_span.start);
    Ok(offsets.any(|offset| is_under_a_condition(&source, offset, rules)))
}

fn is_under_a_condition(source: &Source, offset: u32, rules: &OptionalCode) -> bool {
    let text = source.text.as_str();
    text.contains(rules.marker)
        && (rules.regions)(text, &source.syntax).iter().any(|region| region.contains(offset))
}
