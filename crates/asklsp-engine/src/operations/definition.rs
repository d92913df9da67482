//! `def`, `typedef` and `item`.

use asklsp_client::Method;
use asklsp_text::Span;

use crate::{
    Answer,
    accounting::UNRESOLVED,
    context::{Context, Pointed},
    fault::{Fault, Outcome, if_supported},
    resolve::nothing_at,
    source::Site,
};

fn list(answer: &mut Answer, pointed: Pointed) {
    answer.results = pointed.sites.iter().map(Site::declaration).chain(pointed.opaque).collect();
}

pub(super) async fn definition(context: &Context, answer: &mut Answer) -> Outcome<()> {
    let site = context.subject().await?.site;
    match answer.attempt(context.definitions(&site).await)? {
        Some((server, pointed)) => {
            answer.source = server.name().into();
            if pointed.sites.iter().any(|it| it.is_import() && it.declared().is_none()) {
                answer.doubt(format!(
                    "{} cannot follow this import; is its module installed?",
                    server.name()
                ));
            }
            list(answer, pointed);
            if answer.results.is_empty() {
                answer.doubt(nothing_at(&server, &site, "no definition"));
                let namesakes = context.declarations_named(&site).await?;
                answer.unresolved = namesakes.iter().map(Site::declaration).collect();
                answer.notes.extend(namesakes.first().map(|_| UNRESOLVED.into()));
            }
        }
        None if site.declared().is_some() => answer.results = vec![site.declaration()],
        None => {
            let mut namesakes = context.declarations_named(&site).await?;
            namesakes.sort_by_key(|it| it.file().name != site.file().name);
            answer.results = namesakes.iter().map(Site::declaration).collect();
            answer.notes.extend(namesakes.first().map(|_| "These only share its name.".into()));
        }
    }
    answer.symbol = Some(match answer.results.as_slice() {
        [only] if only.name.is_some() => only.clone(),
        _ => site.declaration(),
    });
    Ok(())
}

pub(super) async fn type_definition(context: &Context, answer: &mut Answer) -> Outcome<()> {
    let subject = context.subject().await?;
    let site = &subject.site;
    answer.symbol = Some(site.declaration());
    let server = context.server(site.file()).await?;
    answer.source = server.name().into();
    match if_supported(server.locations(Method::TypeDefinition, site).await)? {
        Some(locations) => list(answer, context.pointed(locations, "").await?),
        None => {
            if let Some(declaration) = context.declared(&subject, answer).await? {
                list(answer, types_named_beside(context, &declaration).await?);
            }
        }
    }
    if answer.results.is_empty() {
        answer.doubt(format!(
            "{} knows no declared type for `{}`; try `hover`.",
            server.name(),
            site.name()
        ));
    }
    Ok(())
}

/// The types that a declaration's own header or line names.
async fn types_named_beside(context: &Context, declaration: &Site) -> Outcome<Pointed> {
    let (source, mut types) = (&declaration.source, Pointed::default());
    let line = source.text.line_span(source.text.line_of(declaration.span.start));
    let header: Span = declaration.symbol().map_or(line, |symbol| symbol.signature);
    for word in source.identifiers(header).take(32).collect::<Vec<_>>() {
        let found = context.definitions(&source.site(word)).await?.1.sites;
        let is_new_type = |it: &Site| {
            it.symbol().is_some_and(|symbol| symbol.kind.is_type())
                && types.sites.iter().all(|known| known.key() != it.key())
        };
        types.sites.extend(found.into_iter().find(is_new_type));
    }
    Ok(types)
}

pub(super) async fn callable(context: &Context, answer: &mut Answer) -> Outcome<()> {
    let subject = context.subject().await?;
    if let Some(site) = context.declared(&subject, answer).await? {
        expect_callable(&site)?;
        answer.results = vec![site.declaration()];
    }
    Ok(())
}

/// A type counts, since making one runs code, and so does a variable, which may hold a function.
pub(super) fn expect_callable(site: &Site) -> Outcome<()> {
    if site.declared().is_some() {
        return Ok(());
    }
    let around =
        site.surroundings().next().map(|(index, _)| site.source.symbol_item(index).target());
    let hint =
        around.map(|target| format!("; the symbol around it is {target}")).unwrap_or_default();
    let (name, place) = (site.name(), site.declaration().target());
    Err(Fault::Invalid(format!("`{name}` at {place} is not a function, a method or a type{hint}")))
}
