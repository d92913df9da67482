//! From a target to the one symbol that it means. It never guesses.

mod by_name;
mod by_owner;
mod by_place;
mod by_use;
mod candidates;
mod declarations;
mod identity;
mod packages;
mod subject;
#[cfg(test)]
mod tests;

use asklsp_text::Span;

use self::candidates::Within;
pub(crate) use self::{
    by_place::describe_line,
    candidates::may_declare,
    declarations::{is_named, is_within},
    packages::{manifest_of, package_name_of},
    subject::Subject,
};
use super::{Scope, dependencies, outlines::outlined_or_bare, overloads::whole_function};
use crate::{
    api::{Error, Found, Gaps, Result, Selector, Target},
    files::Source,
};

/// What the symbol is wanted for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// To ask a server about it, which is therefore started at once.
    Ask,
    /// To read its source. Any line inside it then means it.
    Read,
}

#[tracing::instrument(level = "debug", skip_all, fields(%target))]
pub(crate) async fn resolve(
    scope: &Scope<'_>,
    target: &Target,
    purpose: Purpose,
) -> Result<Found<Subject>> {
    let (path, selector) = match target {
        Target::Name(name) => return name_alone(scope, name).await,
        Target::InFile { path, selector } => (path, selector),
    };

    let located = match (scope.boundary.locate(path), selector) {
        (Err(no_path), Selector::Name(_)) => return name_after_all(scope, target, no_path).await,
        (located, _) => located?,
    };
    let file = scope.boundary.regular_file(&located)?;
    if purpose == Purpose::Ask {
        scope.servers.start_early(&file).await;
    }
    in_source(scope, scope.files.source(&file).await?, selector, purpose).await
}

async fn in_source(
    scope: &Scope<'_>,
    source: Source,
    selector: &Selector,
    purpose: Purpose,
) -> Result<Found<Subject>> {
    let site = match selector {
        Selector::Name(name) => {
            let source = outlined_or_bare(scope, source, Span::default()).await?;
            return by_name::in_file(scope, source, name).await;
        }
        Selector::NameOnLine(line, name) => {
            let sites = by_place::name_on_line(&source, *line, name)?;
            let subject = by_use::one_symbol_among(scope, sites).await?;
            return Ok(subject.map(|subject| whole_function(subject.site)));
        }
        Selector::Line(line) => {
            let span = by_place::line_span(&source, *line)?;
            let source = outlined_or_bare(scope, source, span).await?;
            let fitting = by_place::on_line(&source, *line, purpose)?;
            return Ok(by_use::only_or_declared(scope, fitting).await?.map(whole_function));
        }
        Selector::Position(line, column) => by_place::at_position(&source, *line, *column)?,
    };
    Ok(Gaps::new().with(whole_function(site)))
}

/// A name may have slashes, as Go's import paths do, but a path that exists is no name.
async fn name_alone(scope: &Scope<'_>, name: &str) -> Result<Found<Subject>> {
    let before_parameters = name.split('(').next().unwrap_or_default();
    if !before_parameters.contains('/') && scope.files.named(name).is_none() {
        return by_name::in_workspace(scope, name).await;
    }

    match scope.boundary.locate(name) {
        Ok(_) => Err(Error::Invalid(format!(
            "{name} is a path; add the symbol, as in {name}:NAME or {name}:LINE:COLUMN"
        ))),
        Err(no_path) => name_after_all(scope, &Target::name(name), no_path).await,
    }
}

/// Whether a path that leads nowhere is a slip, and so no package's name. `chart.js` is both.
pub(crate) fn looks_like_a_file(scope: &Scope<'_>, text: &str) -> bool {
    let path = text.split(':').next().unwrap_or(text);
    let is_a_package = scope.boundary.origin.join("node_modules").join(path).is_dir();
    let has_a_selector = text.replace("::", "").contains(':');
    let is_named_so = path.contains('.') && scope.config.routes.is_code(path);
    !is_a_package && (is_named_so || has_a_selector && path != "node")
}

/// What looked like a path may be part of a name, such as Lua's `List:pop`.
async fn name_after_all(
    scope: &Scope<'_>,
    target: &Target,
    no_path: Error,
) -> Result<Found<Subject>> {
    let text = target.to_string();
    let in_file =
        text.split_once(':').and_then(|(path, name)| Some((scope.files.named(path)?, name)));
    let (within, name) = match in_file {
        Some((file, name)) => (Within::File(scope.files.source(&file).await?), name),
        None => (Within::Workspace, text.as_str()),
    };

    let mut gaps = Gaps::new();
    let mut subject = by_name::declared_as(scope, &within, name).await?.take(&mut gaps);
    if subject.is_none() && matches!(within, Within::Workspace) && !looks_like_a_file(scope, name) {
        subject = by_name::in_a_dependency(scope, name).await?.take(&mut gaps);
        if subject.is_none()
            && let Some(hint) = dependencies::hint_for(scope, name).await
        {
            return Err(gaps.into_refusal(format!("no symbol is named `{name}`. {hint}")));
        }
    }
    Ok(gaps.with(subject.ok_or(no_path)?))
}
