//! `impls`, `subtypes` and `supertypes`: what the server says, and what the references show.

use std::collections::{HashSet, VecDeque};

use asklsp_client::{Location, Method};
use asklsp_text::Kind;

use crate::{
    Answer,
    accounting::Need,
    context::Context,
    fault::{Fault, Outcome, if_supported},
    limits::MAX_TREE_NODES,
    servers::Server,
    source::Site,
};

/// The symbol in whose list of supertypes a site stands.
fn heir(site: &Site) -> Option<(Site, usize)> {
    let (index, _) = site.surroundings().find(|(_, symbol)| symbol.bases.contains(&site.span))?;
    Some((site.source.symbol_site(index), index))
}

/// The types and `impl` blocks that name `base` as a supertype, and with `deep` theirs too.
async fn heirs(
    context: &Context,
    base: &Site,
    deep: bool,
    answer: &mut Answer,
) -> Outcome<Vec<(Site, usize)>> {
    let (mut queue, mut seen, mut found) =
        (VecDeque::from([base.clone()]), HashSet::new(), Vec::new());
    let mut looked_up = 0;
    while let Some(base) = queue.pop_front() {
        looked_up += 1;
        if looked_up > MAX_TREE_NODES {
            answer
                .doubt(format!("Only {MAX_TREE_NODES} types were searched for further subtypes."));
            break;
        }
        let account = context
            .account(&base.into(), Need { matters: |it| heir(it).is_some(), ask_for_all: false })
            .await?;
        account.report(answer);
        for (site, index) in
            account.references.iter().filter_map(heir).filter(|it| seen.insert(it.0.key()))
        {
            queue.extend((deep && site.declared().is_some()).then(|| site.clone()));
            found.push((site, index));
        }
    }
    Ok(found)
}

/// Lists what syntax derived and what the server said, less the symbol itself.
async fn list(
    context: &Context,
    own: &Site,
    mut sites: Vec<Site>,
    said: Outcome<Vec<Location>>,
    keep_external: bool,
    answer: &mut Answer,
) -> Outcome<()> {
    let said = if own.file().grammar.is_some() { if_supported(said) } else { said.map(Some) };
    let pointed =
        context.pointed(answer.attempt(said)?.flatten().unwrap_or_default(), own.name()).await?;
    sites.extend(pointed.sites);
    sites.retain(|site| site.key() != own.key() && context.filter.keeps(site));
    let mut items: Vec<_> = sites.iter().map(Site::declaration).chain(pointed.opaque).collect();
    items.sort_by_cached_key(|it| (it.path.clone(), it.line, it.kind.is_none(), it.column));
    items.dedup_by(|a, b| {
        (&a.path, a.line) == (&b.path, b.line) && (a.kind.is_none() || a.column == b.column)
    });
    let dropped = items.extract_if(.., |item| item.external && !keep_external).count();
    if dropped > 0 {
        answer.note(format!("{dropped} more are in ignored files or dependencies."));
    }
    answer.results = items;
    Ok(())
}

/// The declaration of the target, the place to ask at, and the server there.
async fn prepare(
    context: &Context,
    answer: &mut Answer,
) -> Outcome<Option<(Site, Site, Outcome<Server>)>> {
    let subject = context.subject().await?;
    let Some(declaration) = context.declared(&subject, answer).await? else { return Ok(None) };
    let origin = if declaration.file().external { subject.site } else { declaration.clone() };
    let server = context.server(origin.file()).await;
    if let Ok(server) = &server {
        answer.source = server.name().into();
    }
    Ok(Some((declaration, origin, server)))
}

fn expect_type(site: &Site) -> Outcome<()> {
    match site.symbol().filter(|symbol| symbol.kind.is_callable()) {
        Some(symbol) => Err(Fault::Invalid(format!(
            "`{}` is a {}, not a type; `impls` finds what overrides a method",
            symbol.name, symbol.kind
        ))),
        None => Ok(()),
    }
}

pub(super) async fn implementations(context: &Context, answer: &mut Answer) -> Outcome<()> {
    let Some((declaration, origin, server)) = prepare(context, answer).await? else {
        return Ok(());
    };
    let mut derived = Vec::new();
    match declaration.symbol() {
        Some(symbol) if symbol.kind.is_type() => {
            derived.extend(heirs(context, &origin, true, answer).await?.into_iter().map(|it| it.0));
        }
        Some(symbol) => {
            let owner = symbol.parent.map(|parent| declaration.source.symbol_site(parent as usize));
            for owner in
                owner.filter(|owner| owner.symbol().is_some_and(|it| it.kind.is_type())).iter()
            {
                for (heir, parent) in heirs(context, owner, true, answer).await? {
                    let members = heir.source.syntax.symbols.iter();
                    let overrides = members
                        .filter(|it| it.parent == Some(parent as u32) && it.name == symbol.name);
                    derived.extend(overrides.map(|member| heir.source.site(member.name_span)));
                }
            }
        }
        None => {}
    }
    let said = async { server?.locations(Method::Implementation, &origin).await }.await;
    list(context, &declaration, derived, said, false, answer).await
}

pub(super) async fn subtypes(context: &Context, answer: &mut Answer) -> Outcome<()> {
    let Some((declaration, origin, server)) = prepare(context, answer).await? else {
        return Ok(());
    };
    expect_type(&declaration)?;
    let derived =
        heirs(context, &origin, false, answer).await?.into_iter().map(|it| it.0).collect();
    let said = async {
        let server = server?;
        server
            .ask(server.client.subtypes(&server.document(&origin.source), origin.span.start))
            .await
            .map(|found| found.items)
    };
    list(context, &declaration, derived, said.await, false, answer).await
}

pub(super) async fn supertypes(context: &Context, answer: &mut Answer) -> Outcome<()> {
    let Some((declaration, origin, server)) = prepare(context, answer).await? else {
        return Ok(());
    };
    expect_type(&declaration)?;
    let own = declaration.symbol().into_iter().flat_map(|symbol| &symbol.bases);
    let mut bases: Vec<_> = own.map(|&base| declaration.source.site(base)).collect();
    for (source, _) in context.parse(context.code_with(declaration.name()).await?).await {
        let blocks = source
            .syntax
            .symbols
            .iter()
            .filter(|it| it.kind == Kind::Impl && *it.name == *declaration.name());
        for block in blocks.filter(|block| !block.bases.is_empty()) {
            let found = answer.attempt(context.definitions(&source.site(block.name_span)).await)?;
            let found = found.map(|it| it.1.sites).unwrap_or_default();
            if found.is_empty() || found.iter().any(|it| it.key() == declaration.key()) {
                bases.extend(block.bases.iter().map(|&base| source.site(base)));
            }
        }
    }
    let mut derived = Vec::new();
    for base in bases {
        let pointed =
            answer.attempt(context.definitions(&base).await)?.map(|it| it.1).unwrap_or_default();
        match pointed.sites.into_iter().find(|site| !site.is_import()) {
            Some(site) => derived.push(site),
            None if !pointed.opaque.is_empty() => {}
            None => {
                answer.doubt("An unresolved supertype is declared somewhere unknown.");
                answer.unresolved.push(base.reference());
            }
        }
    }
    let said = async {
        let server = server?;
        server
            .ask(server.client.supertypes(&server.document(&origin.source), origin.span.start))
            .await
            .map(|found| found.items)
    };
    list(context, &declaration, derived, said.await, true, answer).await
}
