//! Finds a symbol's references, and accounts for every other match of its name.
//!
//! A ready server still misses references, and does not say so. The text is the check:
//! each whole-word match must end as a reference, another symbol, a comment or string,
//! or be shown as unresolved.

mod aliases;
mod ledger;
mod leftovers;
mod macros;
mod scope;
pub(crate) mod stubs;

use std::collections::{BTreeMap, HashSet};

use asklsp_client::Method;
use tokio::time::{Instant, timeout_at};

use self::ledger::Ledger;
use crate::{
    Answer, Item, Mentions,
    config::Knows,
    context::Context,
    fault::{Outcome, if_supported},
    render::count,
    resolve::{Subject, nothing_at},
    servers::Server,
    source::{Key, Site, Source},
};

/// Under the cap on open documents, so that a whole batch is open at once.
const LOAD_BATCH_FILES: usize = asklsp_client::MAX_OPEN_DOCUMENTS * 3 / 4;

/// The share of the time left that checking may take, so that the operation can still finish.
const CHECKING_SHARE: f32 = 0.8;

/// How much of an account an operation needs.
#[derive(Clone, Copy)]
pub(crate) struct Need {
    /// The matches that are worth checking. Others are references only if the server says so.
    pub matters: fn(&Site) -> bool,
    /// Whether to ask for all references, rather than only check what matters.
    pub ask_for_all: bool,
}

impl Need {
    pub const ALL: Need = Need { matters: |_| true, ask_for_all: true };
}

pub(crate) struct Account {
    /// The declaration if it is known, else the site that was asked about.
    pub site: Site,
    /// In order of file and position.
    pub references: Vec<Site>,
    /// The references that the server left out, and that a definition confirmed.
    pub confirmed: HashSet<Key>,
    pub unresolved: Vec<Site>,
    pub mentions: Mentions,
    /// The matches in code of unrelated languages, by file.
    pub other_code: BTreeMap<String, usize>,
    pub server: Option<Server>,
    pub doubts: Vec<String>,
}

impl Account {
    /// Puts in the answer all that it must say about what is not accounted for.
    pub fn report(&self, answer: &mut Answer) {
        let name = Some(self.site.name().to_owned());
        answer
            .unresolved
            .extend(self.unresolved.iter().map(|it| Item { name: name.clone(), ..it.reference() }));
        let other_files = self.other_code.clone();
        answer.mentions.get_or_insert(Mentions { other_files, ..Mentions::default() });
        self.doubts.iter().for_each(|doubt| answer.doubt(doubt));
        let unchecked: usize = self.mentions.unchecked.values().sum();
        let Some(server) = &self.server else { return };
        answer.source = server.name().into();
        if unchecked > 0 {
            let (name, files) = (self.site.name(), self.mentions.unchecked.len());
            answer.doubt(format!(
                "Matches of `{name}` left unchecked: {unchecked}, in {}. Narrow the query by path to check them.", count(files, "file")
            ));
        }
        if !self.unresolved.is_empty() {
            answer.doubt(UNRESOLVED);
            server.handicaps().into_iter().for_each(|cause| answer.note(cause));
        }
    }

    pub fn symbol(&self) -> Item {
        self.site.declaration()
    }
}

pub(crate) const UNRESOLVED: &str = "An unresolved match may or may not be this symbol (untyped or inactive code); read it to be sure.";

impl Context {
    pub async fn account(&self, subject: &Subject, need: Need) -> Outcome<Account> {
        let mut ledger = Ledger::new(subject.site.clone(), need);
        let server = match self.ask_server(subject, &mut ledger).await {
            Ok(server) => Some(server),
            Err(fault) => {
                ledger.doubts.push(fault.into_doubt()?);
                None
            }
        };
        if server.is_none() {
            if !ledger.is_searched() {
                let name = ledger.site.name().to_owned();
                let found = self.matches_of(&name, &ledger.site).await?;
                ledger.enter(found);
            }
            let declarations = std::iter::once(&subject.site).chain(&subject.twins);
            ledger.add(declarations.filter(|site| site.declared().is_some()).cloned());
            ledger.give_up();
        }
        Ok(ledger.close(self, server))
    }

    async fn ask_server(&self, subject: &Subject, ledger: &mut Ledger) -> Outcome<Server> {
        let mut origin = subject.site.clone();
        if origin.declared().is_none() {
            let (server, pointed) = self.definitions(&origin).await?;
            match pointed.sites.as_slice() {
                [] if pointed.opaque.is_empty() && server.client.supports(Method::Definition) => {
                    ledger.doubts.push(nothing_at(&server, &origin, "no definition"));
                }
                [only] if !only.file().external && !only.name().is_empty() => origin = only.clone(),
                _ => {}
            }
            let named = pointed.sites.iter().find(|it| it.name() == origin.name());
            ledger.site = named.unwrap_or(&origin).clone();
            ledger.add(pointed.sites.into_iter().filter(|it| !it.name().is_empty()));
        }
        let name = origin.name().to_owned();
        let first = async {
            let server = self.server(origin.file()).await?;
            match ledger.need.ask_for_all {
                true => Ok((server.clone(), self.references_from(&server, &origin).await?)),
                false => Ok((server, Vec::new())),
            }
        };
        let (first, found) = tokio::join!(first, self.matches_of(&name, &origin));
        ledger.enter(found?);
        let (server, references): (Server, _) = first?;
        ledger.add(references);
        ledger.add([origin.clone()]);
        let stubs =
            ledger.matches.iter().filter(|site| stubs::are_twins(&server.row, site, &origin));
        for twin in subject.twins.iter().chain(stubs).cloned().collect::<Vec<_>>() {
            if !ledger.holds(&twin) && server.row.headers.is_empty() {
                if ledger.need.ask_for_all {
                    ledger.add(self.references_from(&server, &twin).await?);
                }
                ledger.confirm([twin]);
            }
        }
        if !server.row.headers.is_empty() {
            ledger.confirm(scope::prototypes(ledger));
        }
        scope::narrow(ledger, &server.row);
        let now = Instant::now();
        let cut_off = now + self.deadline.saturating_duration_since(now).mul_f32(CHECKING_SHARE);
        let rest = async {
            if ledger.need.ask_for_all {
                self.load_overlooked(&server, &origin, ledger).await?;
                self.follow_macros(&server, &origin, ledger).await?;
            }
            self.check_leftovers(ledger).await?;
            ledger.confirm(scope::exported_strings(ledger));
            self.follow_aliases(ledger).await
        };
        match timeout_at(cut_off, rest).await {
            Ok(Ok(())) => {}
            Ok(Err(fault)) => ledger.doubts.push(fault.into_doubt()?),
            Err(_) => ledger.doubts.push(format!(
                "Time ran out while {} was checking matches; ask again.",
                server.name()
            )),
        }
        Ok(server)
    }

    /// What the server says, less what it may be wrong about. Where it lacks the request,
    /// every match is a leftover.
    async fn references_from(&self, server: &Server, origin: &Site) -> Outcome<Vec<Site>> {
        let Some(locations) = if_supported(server.locations(Method::References, origin).await)?
        else {
            return Ok(Vec::new());
        };
        let mut sites = self.pointed(locations, origin.name()).await?.sites;
        sites.retain(|site| {
            let is_open = || server.client.is_open(&crate::bridge::utf8(&site.file().path));
            let fits = site.name() == origin.name();
            !site.name().trim().is_empty()
                && (server.row.knows != Knows::OpenFiles || is_open())
                && (fits || site.source.text.is_plain() || is_open())
        });
        Ok(sites)
    }

    /// Opens the files with leftovers that the server may not have read, and asks again.
    async fn load_overlooked(
        &self,
        server: &Server,
        origin: &Site,
        ledger: &mut Ledger,
    ) -> Outcome<()> {
        let mut sources: Vec<_> = ledger.leftovers(self).into_iter().map(|it| it.source).collect();
        sources.dedup_by(|a, b| a.file.name == b.file.name);
        sources.retain(|it| server.row.knows != Knows::Everything || !it.text.is_plain());
        self.load_and_ask_again(server, origin, sources, ledger).await
    }

    /// Stops at the first batch of files that adds no reference.
    async fn load_and_ask_again(
        &self,
        server: &Server,
        origin: &Site,
        sources: Vec<Source>,
        ledger: &mut Ledger,
    ) -> Outcome<()> {
        let mut unseen = Vec::new();
        for source in &sources {
            if !server.client.is_open(&crate::bridge::utf8(&source.file.path))
                && self.root_of(&source.file).await.as_ref() == Some(&server.plan().root)
            {
                unseen.push(source);
            }
        }
        for batch in unseen.chunks(LOAD_BATCH_FILES) {
            server.load(batch).await?;
            if ledger.add(self.references_from(server, origin).await?) == 0 {
                break;
            }
        }
        Ok(())
    }
}
