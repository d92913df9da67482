//! The matches of a name, and what each has turned out to be.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::{Account, Need};
use crate::{
    Mentions,
    context::Context,
    fault::{Fault, Outcome},
    files::Hit,
    servers::Server,
    source::{Key, Site},
};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    OtherSymbol,
    Unresolved,
}

/// What a search for one name found.
#[derive(Default)]
pub(super) struct Found {
    pub sites: Vec<Site>,
    /// Matches in code that the family's server cannot read.
    foreign: Vec<Site>,
    other_files: BTreeMap<String, usize>,
    doubts: Vec<String>,
}

pub(super) struct Ledger {
    pub site: Site,
    pub need: Need,
    pub matches: Vec<Site>,
    pub references: BTreeMap<Key, Site>,
    pub confirmed: HashSet<Key>,
    pub verdicts: HashMap<Key, Verdict>,
    pub doubts: Vec<String>,
    pub other_files: Option<BTreeMap<String, usize>>,
}

impl Context {
    /// The matches of `name` in the languages that can refer to `like`, and a count of the rest.
    pub(super) async fn matches_of(&self, name: &str, like: &Site) -> Outcome<Found> {
        let (mut matches, mut found) = (self.search_code(name).await?, Found::default());
        let mut rest = self.files.search(name, |file| !self.is_source(file)).await;
        matches.hits.append(&mut rest.hits);
        let family = self.config.family(like.file());
        for (file, fault) in matches.failures.into_iter().chain(rest.failures) {
            if let (true, Fault::Invalid(why)) = (self.config.family(&file) == family, fault) {
                found.doubts.push(format!("Not searched: {why}."));
            }
        }
        found.doubts.extend(self.files.unlisted());
        let (code, others): (Vec<_>, Vec<_>) =
            matches.hits.into_iter().partition(|hit| self.config.family(&hit.file) == family);
        let (foreign, mut others): (Vec<_>, Vec<_>) =
            others.into_iter().partition(|hit| family.is_some_and(|it| self.can_refer_to(it, hit)));
        others.retain(|hit| !hit.file.name.ends_with(".lock") && !hit.file.name.contains("-lock."));
        found.other_files =
            others.iter().map(|it| (it.file.name.to_string(), it.spans.len())).collect();
        found.foreign = self.sites(foreign).await;
        found.sites = self.sites(code).await;
        Ok(found)
    }

    /// Whether a file that is not of a family can use its symbols, as a component or a script can.
    fn can_refer_to(&self, family: &str, hit: &Hit) -> bool {
        let interpreter = hit.text.as_str().strip_prefix("#!").and_then(|it| it.lines().next());
        let runs_it =
            |line: &str| line.contains(family) || family == "typescript" && line.contains("node");
        let mut rows = self.config.rows_for(hit.file.file_name());
        interpreter.is_some_and(runs_it)
            || rows.any(|row| row.refers_to.iter().any(|it| it == family))
    }
}

impl Ledger {
    pub fn new(site: Site, need: Need) -> Ledger {
        Ledger {
            site,
            need,
            matches: Vec::new(),
            references: BTreeMap::new(),
            confirmed: HashSet::new(),
            verdicts: HashMap::new(),
            doubts: Vec::new(),
            other_files: None,
        }
    }

    pub fn enter(&mut self, found: Found) {
        self.verdicts.extend(found.foreign.iter().map(|site| (site.key(), Verdict::Unresolved)));
        self.matches = [found.sites, found.foreign].concat();
        self.other_files = Some(found.other_files);
        self.doubts.extend(found.doubts);
    }

    pub fn is_searched(&self) -> bool {
        self.other_files.is_some()
    }

    /// Enters references, and says how many were new.
    pub fn add(&mut self, sites: impl IntoIterator<Item = Site>) -> usize {
        let before = self.references.len();
        self.references.extend(sites.into_iter().map(|site| (site.key(), site)));
        self.references.len() - before
    }

    /// Enters references that the server did not list.
    pub fn confirm(&mut self, sites: impl IntoIterator<Item = Site>) {
        for site in sites {
            self.confirmed.insert(site.key());
            self.add([site]);
        }
    }

    pub fn holds(&self, site: &Site) -> bool {
        self.references.contains_key(&site.key())
    }

    pub fn is_open(&self, site: &Site) -> bool {
        !self.holds(site) && !site.is_prose() && !self.verdicts.contains_key(&site.key())
    }

    /// The matches in code that are not yet accounted for. An alias that does not matter
    /// itself may still lead to a use that does.
    pub fn leftovers(&self, context: &Context) -> Vec<Site> {
        let wanted =
            |site: &&Site| self.is_open(site) && (self.counts(site, context) || site.is_renamed());
        self.matches.iter().filter(wanted).cloned().collect()
    }

    fn counts(&self, site: &Site, context: &Context) -> bool {
        (self.need.matters)(site) && context.filter.keeps(site)
    }

    /// With no server, all that syntax can tell is a declaration from a use.
    pub fn give_up(&mut self) {
        let open = self.matches.iter().filter(|site| self.is_open(site));
        let verdict =
            |site: &Site| site.declared().map_or(Verdict::Unresolved, |_| Verdict::OtherSymbol);
        let verdicts: Vec<_> = open.map(|site| (site.key(), verdict(site))).collect();
        self.verdicts.extend(verdicts);
    }

    pub fn close(self, context: &Context, server: Option<Server>) -> Account {
        let (mut mentions, mut unresolved) = (Mentions::default(), Vec::new());
        for site in self.matches.iter().filter(|it| !self.holds(it) && self.counts(it, context)) {
            let counts = match self.verdicts.get(&site.key()) {
                _ if site.is_prose() => &mut mentions.comments_and_strings,
                Some(Verdict::OtherSymbol) => &mut mentions.other_symbols,
                None => &mut mentions.unchecked,
                Some(Verdict::Unresolved) => {
                    unresolved.push(site.clone());
                    continue;
                }
            };
            *counts.entry(site.file().name.to_string()).or_default() += 1;
        }
        unresolved.sort_by_key(Site::key);
        mentions.other_files = self.other_files.unwrap_or_default();
        mentions.other_files.retain(|name, _| context.filter.keeps_file(name));
        let (ignored, mut references): (Vec<_>, Vec<_>) =
            self.references.into_values().partition(|site| site.file().external);
        mentions.ignored = ignored.iter().filter(|site| site.key() != self.site.key()).count();
        references.retain(|site| context.filter.keeps(site));
        let mut other_code = mentions.other_files.clone();
        other_code
            .retain(|name, _| context.files.named(name).is_some_and(|it| context.is_source(&it)));
        let Ledger { site, confirmed, doubts, .. } = self;
        Account { site, references, confirmed, unresolved, mentions, other_code, server, doubts }
    }
}
