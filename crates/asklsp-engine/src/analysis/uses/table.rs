//! The matches of a name, and what each has turned out to be.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    rc::Rc,
};

use super::{
    UseFilter, Uses,
    matches::{Matches, OtherFiles},
};
use crate::{
    analysis::{Filter, Scope},
    api::Mentions,
    files::{Site, SiteKey},
    servers::Server,
};

/// What a match is, if it is no reference.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Verdict {
    OtherSymbol,
    /// It led to something that may or may not be the symbol.
    Unresolved,
    /// The server had no definition for it.
    Nowhere,
    /// It is in code that no server here can read.
    Foreign,
    /// It is a string that names code, and perhaps the symbol.
    DoubtfulString,
}

pub(super) struct MatchTable {
    pub symbol: Site,
    pub declaration_is_known: bool,
    pub wanted: UseFilter,
    /// Those of one file are together.
    pub matches: Vec<Site>,
    /// The matches in files that cannot use the symbol.
    pub elsewhere: BTreeMap<String, usize>,
    pub other_files: OtherFiles,
    /// Its declarations in stubs that a build wrote.
    pub built: Vec<Site>,
    pub self_declared: Vec<Site>,
    pub quoted_shorthands: HashSet<SiteKey>,
    references: BTreeMap<SiteKey, Site>,
    quoted: HashSet<SiteKey>,
    unlisted: HashSet<SiteKey>,
    verdicts: HashMap<SiteKey, Verdict>,
}

impl MatchTable {
    pub fn new(symbol: Site, wanted: UseFilter) -> MatchTable {
        MatchTable {
            symbol,
            declaration_is_known: true,
            wanted,
            matches: Vec::new(),
            elsewhere: BTreeMap::new(),
            other_files: OtherFiles::default(),
            built: Vec::new(),
            quoted_shorthands: HashSet::new(),
            self_declared: Vec::new(),
            references: BTreeMap::new(),
            quoted: HashSet::new(),
            unlisted: HashSet::new(),
            verdicts: HashMap::new(),
        }
    }

    pub fn set_matches(&mut self, matches: Matches) {
        self.matches = matches.own;
        self.elsewhere = matches.elsewhere;
        self.other_files = matches.other_files;
        self.add_unresolved(matches.foreign);
    }

    /// Adds matches that no server can be asked about.
    pub fn add_unresolved(&mut self, sites: Vec<Site>) {
        for site in sites {
            if self.verdicts.insert(site.key(), Verdict::Foreign).is_none() {
                self.matches.push(site);
            }
        }
    }

    /// Adds references, and says how many were new.
    pub fn add(&mut self, sites: impl IntoIterator<Item = Site>) -> usize {
        let before = self.references.len();
        self.references.extend(sites.into_iter().map(|site| (site.key(), site)));
        self.references.len() - before
    }

    /// Adds references that the server did not list.
    pub fn add_unlisted(&mut self, sites: impl IntoIterator<Item = Site>) {
        for site in sites {
            self.unlisted.insert(site.key());
            self.references.insert(site.key(), site);
        }
    }

    /// Adds a use that is in a string, or in a file that is not code.
    pub fn add_quoted(&mut self, site: Site) {
        self.stop_counting(&site);
        self.quoted.insert(site.key());
        self.add_unlisted([site]);
    }

    pub fn add_doubtful_string(&mut self, site: Site) {
        self.stop_counting(&site);
        self.verdicts.insert(site.key(), Verdict::DoubtfulString);
        if !self.matches.iter().any(|known| known.is_at(&site)) {
            self.matches.push(site);
        }
    }

    /// A match that is listed is no longer a mere mention in another kind of file.
    fn stop_counting(&mut self, site: &Site) {
        if let Some(count) = self.elsewhere.get_mut(site.file().name.as_str()) {
            *count = count.saturating_sub(1);
        }
        self.elsewhere.retain(|_, count| *count > 0);
    }

    pub fn verdict(&self, site: &Site) -> Option<Verdict> {
        self.verdicts.get(&site.key()).copied().filter(|_| !self.is_reference(site))
    }

    pub fn is_foreign(&self, site: &Site) -> bool {
        self.verdict(site) == Some(Verdict::Foreign)
    }

    pub fn references(&self) -> impl Iterator<Item = &Site> {
        self.references.values()
    }

    pub fn reference_at(&self, key: &SiteKey) -> Option<&Site> {
        self.references.get(key)
    }

    pub fn is_reference(&self, site: &Site) -> bool {
        self.references.contains_key(&site.key())
    }

    pub fn set_verdict(&mut self, keys: impl IntoIterator<Item = SiteKey>, verdict: Verdict) {
        self.verdicts.extend(keys.into_iter().map(|key| (key, verdict)));
    }

    /// Takes a declaration to be another symbol, and leaves every use unresolved.
    pub fn classify_by_syntax(&mut self) {
        let undecided = self.matches.iter().filter(|site| self.is_undecided(site));
        let (declarations, uses): (Vec<_>, Vec<_>) =
            undecided.cloned().partition(Site::is_declaration);
        self.set_verdict(declarations.iter().map(Site::key), Verdict::OtherSymbol);
        self.set_verdict(uses.iter().map(Site::key), Verdict::Unresolved);
    }

    /// Makes a reference of each match that matters, and was not shown to be something else.
    pub fn adopt_unresolved(&mut self, filter: &Filter) {
        let mut possible = self.matches.clone();
        possible.retain(|site| match self.verdict(site) {
            Some(Verdict::OtherSymbol) => false,
            Some(Verdict::DoubtfulString) => true,
            _ => !self.is_reference(site) && !site.is_prose() && self.is_wanted(site, filter),
        });
        self.quoted.extend(possible.iter().filter(|site| site.is_prose()).map(Site::key));
        self.add_unlisted(possible);
    }

    /// Forgets the matches from `first` on that are other symbols.
    pub fn forget_other_symbols(&mut self, first: usize) {
        let mut later = self.matches.split_off(first);
        later.retain(|site| self.verdicts.get(&site.key()) != Some(&Verdict::OtherSymbol));
        self.matches.append(&mut later);
    }

    fn is_undecided(&self, site: &Site) -> bool {
        !self.is_reference(site) && !site.is_prose() && !self.verdicts.contains_key(&site.key())
    }

    fn is_wanted(&self, site: &Site, filter: &Filter) -> bool {
        (self.wanted.must_be_checked)(site) && filter.keeps(site)
    }

    /// Those of `matches` that are in code and not yet accounted for. An alias that does not
    /// matter itself may still lead to a use that does.
    pub fn leftovers_among(&self, matches: &[Site], filter: &Filter) -> Vec<Site> {
        let undecided = matches.iter().filter(|site| self.is_undecided(site));
        undecided
            .filter(|site| self.is_wanted(site, filter) || site.is_renamed())
            .cloned()
            .collect()
    }

    pub fn leftovers(&self, filter: &Filter) -> Vec<Site> {
        self.leftovers_among(&self.matches, filter)
    }

    /// The uses, and the matches that are unresolved.
    pub fn finish(mut self, scope: &Scope<'_>, server: Option<Rc<dyn Server>>) -> Uses {
        let (mut mentions, unresolved) = self.classify_non_references(scope.filter);
        let others = self.matches.iter().filter(|site| !site.is_prose());
        let namesakes = others.filter(|site| self.verdict(site) == Some(Verdict::OtherSymbol));
        let namesakes = namesakes.cloned().collect();
        let in_strings = self.matches.iter().filter(|site| site.is_prose() && site.ends_a_string());
        let in_strings = in_strings.filter(|site| !self.is_reference(site)).cloned().collect();

        let mut in_other_code = BTreeMap::new();
        for (name, number) in std::mem::take(&mut self.elsewhere) {
            let Some(file) = scope.files.named(&name).filter(|file| scope.filter.keeps_file(file))
            else {
                continue;
            };
            if file.is_source(scope.config) {
                in_other_code.insert(name.clone(), number);
            }
            mentions.other_files.insert(name, number);
        }

        let (ignored, mut references): (Vec<_>, Vec<_>) =
            self.references.into_values().partition(|site| site.file().external);
        mentions.ignored = ignored.iter().filter(|site| !site.is_at(&self.symbol)).count();
        references.retain(|site| scope.filter.keeps(site));

        Uses {
            unresolved,
            symbol: self.symbol,
            declaration_is_known: self.declaration_is_known,
            references,
            unlisted: self.unlisted,
            quoted: self.quoted,
            built: self.built,
            namesakes,
            in_strings,
            quoted_shorthands: self.quoted_shorthands,
            self_declared: self.self_declared,
            mentions,
            in_other_code,
            server,
        }
    }

    fn classify_non_references(&self, filter: &Filter) -> (Mentions, Vec<Site>) {
        let mut mentions = Mentions::default();
        let mut unresolved = Vec::new();

        for site in &self.matches {
            let verdict = self.verdicts.get(&site.key());
            if verdict == Some(&Verdict::DoubtfulString) && !self.is_reference(site) {
                unresolved.extend(filter.keeps(site).then(|| site.clone()));
                continue;
            }

            let may_be_an_alias = site.is_renamed() && verdict != Some(&Verdict::OtherSymbol);
            if self.is_reference(site) || !(self.is_wanted(site, filter) || may_be_an_alias) {
                continue;
            }

            let by_file = match verdict {
                _ if site.is_prose() => &mut mentions.comments_and_strings,
                Some(Verdict::OtherSymbol) => &mut mentions.other_symbols,
                None => &mut mentions.unchecked,
                Some(_) => {
                    unresolved.push(site.clone());
                    continue;
                }
            };
            *by_file.entry(site.file().name.as_str().into()).or_default() += 1;
        }
        (mentions, unresolved)
    }
}
