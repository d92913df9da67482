//! `hover`.

use asklsp_text::Span;

use crate::{Answer, context::Context, fault::Outcome, resolve::nothing_at, source::Site};

pub(super) async fn run(context: &Context, answer: &mut Answer) -> Outcome<()> {
    let site = context.subject().await?.site;
    answer.symbol = Some(site.declaration());
    let asked = async {
        let server = context.server(site.file()).await?;
        let text = server
            .ask(server.client.hover(&server.document(&site.source), site.span.start))
            .await?;
        Ok((server, text))
    };
    answer.content = match answer.attempt(asked.await)? {
        Some((server, text)) => {
            answer.source = server.name().into();
            if text.is_empty() {
                answer.doubt(nothing_at(&server, &site, "no description"));
            }
            Some(text).filter(|text| !text.is_empty())
        }
        None if site.declared().is_some() => header(&site),
        None => match context.declarations_named(&site).await?.as_slice() {
            [only] => header(only),
            _ => None,
        },
    };
    if answer.content.is_some() {
        answer.results = vec![site.declaration()];
    }
    Ok(())
}

/// The comments and the signature of a declaration.
fn header(site: &Site) -> Option<String> {
    let symbol = site.symbol()?;
    Some(site.source.text.slice(Span { start: symbol.doc_start, end: symbol.signature.end }).into())
}
