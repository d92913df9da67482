//! Where the name at a site is declared.

use asklsp_client::Method;

use super::{Subject, by_name::may_declare, describe_line};
use crate::{
    Answer,
    config::Knows,
    context::{Context, Pointed},
    fault::Outcome,
    servers::Server,
    source::{Site, Source},
};

/// How many files that declare a name are opened to help a server find it.
const MAX_OPENED_DECLARERS: usize = 16;

impl Context {
    /// The server's word, after showing it any file that it may have overlooked.
    pub async fn definitions(&self, site: &Site) -> Outcome<(Server, Pointed)> {
        let server = self.server(site.file()).await?;
        let ask = || async {
            self.pointed(server.locations(Method::Definition, site).await?, site.name()).await
        };
        let mut pointed = ask().await?;
        let doubtful = |found: &Site| {
            server.row.knows == Knows::OpenFiles
                && !found.file().external
                && (found.symbol().is_some_and(|it| it.body.is_none() && it.kind.is_callable())
                    || !server.client.is_open(&crate::bridge::utf8(&found.file().path)))
        };
        if pointed.opaque.is_empty() && pointed.sites.iter().all(doubtful) {
            let declarers = self.declarations_named(site).await?;
            let found = declarers.iter().chain(&pointed.sites).map(|it| &it.source);
            let overlooked = |source: &&Source| {
                (server.row.knows != Knows::Everything || !source.text.is_plain())
                    && !server.client.is_open(&crate::bridge::utf8(&source.file.path))
            };
            let unseen: Vec<_> = found.filter(overlooked).take(MAX_OPENED_DECLARERS).collect();
            if !unseen.is_empty() {
                server.load(&unseen).await?;
                pointed = ask().await?;
            }
        }
        // Asked at a definition, clangd gives the prototype, and some servers nothing.
        let defined_here =
            site.symbol().is_some_and(|it| it.body.is_some() || pointed.sites.is_empty());
        if defined_here && pointed.sites.iter().all(|found| found.key() != site.key()) {
            pointed = Pointed { sites: vec![site.clone()], opaque: Vec::new() };
        }
        Ok((server, pointed))
    }

    /// Every declaration of the site's name in its family of languages, by syntax alone.
    pub async fn declarations_named(&self, site: &Site) -> Outcome<Vec<Site>> {
        let (mut hits, family) =
            (self.code_with(site.name()).await?, self.config.family(site.file()));
        hits.retain(|hit| self.config.family(&hit.file) == family && may_declare(hit));
        Ok(self.sites(hits).await.into_iter().filter(|site| site.declared().is_some()).collect())
    }

    /// The subject at its declaration, asking a server only if it is at a use. With `None`
    /// the answer says why.
    pub async fn declared(&self, subject: &Subject, answer: &mut Answer) -> Outcome<Option<Site>> {
        let mut site = subject.site.clone();
        site.source = self.outlined_if_possible(site.source).await?;
        if site.declared().is_none() {
            let Some((server, pointed)) = answer.attempt(self.definitions(&site).await)? else {
                return Ok(None);
            };
            answer.source = server.name().into();
            let Some(found) = pointed.sites.into_iter().next() else {
                answer.symbol = pointed.opaque.into_iter().next();
                answer.doubt(match &answer.symbol {
                    Some(opaque) => format!("Its source cannot be read: {}.", opaque.path),
                    None => nothing_at(&server, &site, "no definition"),
                });
                return Ok(None);
            };
            site = Site { source: self.outlined_if_possible(found.source).await?, ..found };
        }
        answer.symbol = Some(site.declaration());
        Ok(Some(site))
    }
}

/// The note for a server that has nothing to say about a site.
pub(crate) fn nothing_at(server: &Server, site: &Site, lack: &str) -> String {
    let (name, line) = (server.name(), site.source.text.line_of(site.span.start) + 1);
    let cause = match server.handicaps().pop() {
        _ if site.is_prose() => "It is in a comment or a string.".into(),
        Some(cause) => cause,
        None => {
            "It may be a keyword, untyped, in inactive code, or from a missing dependency.".into()
        }
    };
    format!(
        "{name} has {lack} for `{}`. {cause} {}",
        site.name(),
        describe_line(&site.source, line)
    )
}
