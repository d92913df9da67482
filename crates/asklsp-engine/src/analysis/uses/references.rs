//! The references that a server lists.

use std::rc::Rc;

use super::table::MatchTable;
use crate::{
    analysis::{Scope, definitions::not_read_by, places},
    api::{Found, Gaps, Result, if_supported},
    config::IndexScope,
    files::{Site, Source},
    servers::{Request, Server},
};

/// This is under the cap on open documents, so that a whole batch is open at once.
const OPEN_BATCH_FILES: usize = asklsp_client::MAX_OPEN_DOCUMENTS * 3 / 4;

/// The server that is asked for the references, and where.
pub(super) struct Origin {
    pub server: Rc<dyn Server>,
    pub site: Site,
}

impl Origin {
    /// What the server lists, less what it may be wrong about. A match that is dropped here, or
    /// that the server cannot list at all, is a leftover and is checked by itself.
    pub async fn references(&self, scope: &Scope<'_>) -> Result<Found<Vec<Site>>> {
        let habits = &self.server.project().config.loading;
        if habits.matches_by_name || habits.defines_by_name {
            return Ok(Gaps::new().with(Vec::new()));
        }

        let reply = places::request(scope, &*self.server, Request::References, &self.site).await;
        let Some(places) = if_supported(reply)? else { return Ok(Gaps::new().with(Vec::new())) };
        Ok(places
            .map(|places| places.sites.into_iter().filter(|site| self.is_credible(site)).collect()))
    }

    fn is_credible(&self, site: &Site) -> bool {
        if site.name().trim().is_empty() {
            return false;
        }
        // The server has our text of an open file, so its positions are right.
        if self.server.is_open(site.file()) {
            return true;
        }

        // A server that reads a file in another encoding counts other columns.
        let is_in_place = site.name() == self.site.name() || site.source.text.is_plain();
        let may_be_stale = self.server.index_scope() == IndexScope::OpenFiles;
        is_in_place && !may_be_stale
    }
}

/// Opens the files with leftovers that the server may not have read, and asks again. Says
/// whether there were any.
pub(super) async fn open_unread_files(
    scope: &Scope<'_>,
    origin: &Origin,
    table: &mut MatchTable,
    gaps: &mut Gaps,
) -> Result<bool> {
    let sources = not_read_by(&*origin.server, table.leftovers(scope.filter).iter());
    open_and_ask_again(scope, origin, &sources, Batches::UntilFruitless, table, gaps).await
}

#[derive(PartialEq)]
pub(super) enum Batches {
    All,
    /// Stops at the first that adds no reference. The matches in the later ones stay leftovers.
    UntilFruitless,
}

pub(super) async fn open_and_ask_again(
    scope: &Scope<'_>,
    origin: &Origin,
    sources: &[Source],
    batches: Batches,
    table: &mut MatchTable,
    gaps: &mut Gaps,
) -> Result<bool> {
    let own_root = Some(&origin.server.project().root);
    let mut unseen = Vec::new();
    for source in sources.iter().filter(|source| !origin.server.is_open(&source.file)) {
        if scope.root_of(&source.file).await.as_ref() == own_root {
            unseen.push(source);
        }
    }

    for batch in unseen.chunks(OPEN_BATCH_FILES) {
        origin.server.open(batch).await?;
        let added = table.add(origin.references(scope).await?.take(gaps));
        if added == 0 && batches == Batches::UntilFruitless {
            break;
        }
    }
    Ok(!unseen.is_empty())
}
