//! From a target to the one symbol that it means. It never guesses.

mod by_name;
mod by_place;
mod declarations;
mod packages;
mod signatures;
#[cfg(test)]
mod tests;

pub(crate) use self::{
    by_place::describe_line,
    declarations::{is_within, may_declare},
};
use super::{Scope, outlines::outlined_or_bare};
use crate::{
    api::{Found, Gaps, Result, Selector, Target},
    files::Site,
};

/// The place to ask a server at: a declaration, or a use.
#[derive(Clone)]
pub(crate) struct Subject {
    pub site: Site,
    /// The symbol's overloads and prototypes.
    pub other_declarations: Vec<Site>,
}

impl From<Site> for Subject {
    fn from(site: Site) -> Subject {
        Subject { site, other_declarations: Vec::new() }
    }
}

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
        Target::Name(name) => return by_name::in_workspace(scope, name).await,
        Target::InFile { path, selector } => (path, selector),
    };

    let file = scope.boundary.regular_file(&scope.boundary.locate(path)?)?;
    if purpose == Purpose::Ask {
        scope.servers.start_early(&file).await;
    }
    let source = scope.files.source(&file).await?;

    let site = match selector {
        Selector::Name(name) => {
            return by_name::in_file(scope, outlined_or_bare(scope, source).await?, name).await;
        }
        Selector::NameOnLine(line, name) => {
            return by_name::one_symbol_among(scope, by_place::name_on_line(&source, *line, name)?)
                .await;
        }
        Selector::Line(line) => {
            by_place::on_line(&outlined_or_bare(scope, source).await?, *line, purpose)?
        }
        Selector::Position(line, column) => by_place::at_position(&source, *line, *column)?,
    };
    Ok(Gaps::new().with(site.into()))
}
