//! Which files a set of changes could have broken.
//!
//! Following imports would reach most of a large project from anywhere. Names go less far:
//! a file can break only if it spells something that changed, or something whose own type
//! rests on that.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashSet, VecDeque},
    sync::Arc,
};

use indexmap::IndexMap;

use super::{
    Priority,
    affected_names::{self, AffectedName, ReturnTypes},
};
use crate::{
    analysis::Scope,
    api::{
        Found, Gap, GapKind, Gaps, Result,
        limits::{MAX_DEPENDENTS, MAX_UNASKED_CHANGES},
    },
    config::{Config, ServerConfig},
    files::{File, Site, WorkspacePath, by_file},
    history::Difference,
};

/// In a language with no more files than this, all are checked.
const SMALL_PROJECT_FILES: usize = 40;
const MAX_FOLLOWED_NAMES: usize = 2000;

pub(super) struct Affected {
    /// The changed files, and then their dependents.
    pub files: Vec<Arc<File>>,
    /// The limits that left files out. They are gaps unless a compiler checks all files anyway.
    pub cut_off: Vec<Gap>,
}

/// The differences that bear on each family of languages, in order of name.
pub(super) async fn by_family<'a>(
    scope: &Scope<'a>,
    differences: &'a [Difference],
) -> Result<Found<BTreeMap<&'a str, Vec<&'a Difference>>>> {
    let mut gaps = Gaps::new();
    let mut families = BTreeMap::<_, Vec<_>>::new();
    for difference in differences {
        let reached = directly_reached(scope, difference.file()).await?.take(&mut gaps);
        let names: BTreeSet<_> =
            reached.iter().filter_map(|file| file.family(scope.config)).collect();
        for family in names {
            families.entry(family).or_default().push(difference);
        }
    }
    Ok(gaps.with(families))
}

/// Code itself, the code that a manifest governs, or the code that names a data file.
async fn directly_reached(scope: &Scope<'_>, file: &Arc<File>) -> Result<Found<Vec<Arc<File>>>> {
    let mut reached = Vec::new();
    if scope.config.routes.is_code(file.file_name()) {
        reached.push(file.clone());
    }

    let servers = servers_reading_manifest(file, scope.config);
    if !servers.is_empty() {
        let mut below = scope.files.below(file.name.folder());
        below.retain(|code| servers.iter().any(|server| server.project.takes(code.file_name())));
        reached.extend(below);
    } else if reached.is_empty() {
        let hits = scope.files.search_code(file.file_name(), |_| true).await?;
        return Ok(hits.map(|hits| hits.into_iter().map(|hit| hit.file).collect()));
    }
    Ok(Gaps::new().with(reached))
}

/// The servers for which the file says how code is compiled.
fn servers_reading_manifest<'a>(file: &File, config: &'a Config) -> Vec<&'a Arc<ServerConfig>> {
    if !config.routes.is_manifest(file.file_name()) {
        return Vec::new();
    }
    let for_code =
        config.servers.iter().filter(|server| !server.about.auxiliary && !server.checks.is_linter);
    for_code.filter(|server| server.project.is_manifest(file.file_name())).collect()
}

#[tracing::instrument(name = "find dependents", level = "debug", skip_all, fields(family))]
pub(super) async fn affected(
    scope: &Scope<'_>,
    family: &str,
    differences: &[&Difference],
    priority: Priority,
) -> Result<Found<Affected>> {
    let mut gaps = Gaps::new();
    let mut search = Search::new(scope, family);
    let all = scope.files.all();
    let members: Vec<_> = all.iter().filter(|file| search.is_member(file)).collect();
    if members.len() <= SMALL_PROJECT_FILES {
        let files = members.into_iter().cloned().collect();
        return Ok(gaps.with(Affected { files, cut_off: Vec::new() }));
    }

    let mut differences = differences.to_vec();
    let mut cut_off = Vec::new();
    if priority == Priority::Background {
        cut_off.extend(keep_the_latest(&mut differences));
    }

    for difference in differences {
        gaps.recover(search.start_from(difference).await)?;
    }
    cut_off.extend(search.follow_names().await?.take(&mut gaps));
    search.add_whole_folders(&members);

    let mut files: Vec<_> = search.files.into_values().collect();
    let beyond = files.split_off(files.len().min(search.limit));
    if !beyond.is_empty() {
        let message = format!(
            "Only {MAX_DEPENDENTS} of the files that may depend on the changes were checked."
        );
        let gap = Gap::new(GapKind::Limit, message).remedy("Name a folder to check all of it.");
        cut_off.push(gap.paths(beyond.iter().map(|file| &file.name)));
    }
    Ok(gaps.with(Affected { files, cut_off }))
}

fn keep_the_latest(differences: &mut Vec<&Difference>) -> Option<Gap> {
    differences
        .sort_by_key(|each| Reverse(each.new.as_ref().map_or(i64::MAX, |new| new.stamp.changed)));
    let older = differences.split_off(differences.len().min(MAX_UNASKED_CHANGES));

    let message = format!("Only the {MAX_UNASKED_CHANGES} files that changed last were checked.");
    let gap = Gap::new(GapKind::Limit, message).remedy("`asklsp check` checks them all.");
    (!older.is_empty()).then(|| gap.paths(older.iter().map(|difference| &difference.name)))
}

/// The search for the dependents in one family of languages.
struct Search<'a> {
    scope: &'a Scope<'a>,
    family: &'a str,
    files: IndexMap<WorkspacePath, Arc<File>>,
    /// The most files to take: those that changed, and so many dependents.
    limit: usize,
    names: VecDeque<AffectedName>,
    /// Folders in which any file may be affected.
    whole_folders: BTreeSet<String>,
    returns: ReturnTypes,
}

impl<'a> Search<'a> {
    fn new(scope: &'a Scope<'a>, family: &'a str) -> Search<'a> {
        Search {
            scope,
            family,
            files: IndexMap::new(),
            limit: MAX_DEPENDENTS,
            names: VecDeque::new(),
            whole_folders: BTreeSet::new(),
            returns: ReturnTypes::Declared,
        }
    }

    fn is_member(&self, file: &File) -> bool {
        !file.external && file.family(self.scope.config) == Some(self.family)
    }

    fn add_file(&mut self, file: &Arc<File>) {
        self.files.entry(file.name.clone()).or_insert_with(|| file.clone());
    }

    async fn start_from(&mut self, difference: &Difference) -> Result<()> {
        let file = difference.file();
        if !self.is_member(file) {
            if servers_reading_manifest(file, self.scope.config).is_empty() {
                self.names.push_back(AffectedName::word(file.file_name(), 1));
            } else {
                self.whole_folders.insert(file.name.folder().into());
            }
            return Ok(());
        }

        if !difference.is_deletion() {
            self.add_file(file);
            self.limit += 1;
        }
        if file.grammar.is_none() || file.is_too_large() {
            self.whole_folders.insert(String::new());
            return Ok(());
        }

        // A file with no server is a gap when it is handed out for checking.
        if self
            .scope
            .servers
            .project_of(file)
            .await
            .is_ok_and(|project| project.config.checks.infers_returns)
        {
            self.returns = ReturnTypes::Inferred;
        }
        let (old, new) = difference.sources(self.scope.files).await?;
        self.names.extend(affected_names::of_change(old.as_ref(), new.as_ref(), self.returns));
        Ok(())
    }

    /// Gives the limit that stopped it, if it was the one on names.
    async fn follow_names(&mut self) -> Result<Found<Option<Gap>>> {
        // The surest come first, in case a limit cuts the search off.
        self.names.make_contiguous().sort_by_key(|name| Reverse(name.distance));

        let mut gaps = Gaps::new();
        let mut followed = HashSet::new();
        while let Some(name) = self.names.pop_front().filter(|_| self.files.len() <= self.limit) {
            if !followed.insert((name.name.clone(), name.declared_in.clone(), name.member.clone()))
            {
                continue;
            }
            if followed.len() > MAX_FOLLOWED_NAMES {
                let message = format!(
                    "Only {MAX_FOLLOWED_NAMES} names were followed to find dependent files."
                );
                let gap =
                    Gap::new(GapKind::Limit, message).remedy("Name a folder to check all of it.");
                return Ok(gaps.with(Some(gap)));
            }

            let hits = self.scope.files.search_in(&name.name, |file| self.is_member(file)).await?;
            let mut sites = self.scope.files.sites(hits.take(&mut gaps)).await;
            sites.retain(|site| can_refer(site, &name));
            for in_file in by_file(&sites) {
                self.visit(&name, in_file);
            }
        }
        Ok(gaps.with(None))
    }

    fn visit(&mut self, name: &AffectedName, in_file: &[Site]) {
        let source = &in_file[0].source;
        if source.file.linkage(self.scope.config).imports_names && !name.could_be(in_file) {
            return;
        }
        if name.member.as_ref().is_none_or(|member| source.mentions(member)) {
            self.add_file(&source.file);
        }

        let Some(distance) = name.distance.checked_sub(1) else { return };
        for site in in_file {
            if let Some(next) = affected_names::resting_on(site, distance, self.returns) {
                self.names.push_back(AffectedName {
                    member: name.member.clone().or(next.member),
                    ..next
                });
            }
        }
    }

    fn add_whole_folders(&mut self, members: &[&Arc<File>]) {
        for folder in std::mem::take(&mut self.whole_folders) {
            for file in members.iter().filter(|file| file.name.starts_with(&folder)) {
                self.add_file(file);
            }
        }
    }
}

/// A file's name stands in a string, and so does a type's in some annotations.
fn can_refer(site: &Site, name: &AffectedName) -> bool {
    !site.is_prose() || site.is_import() || site.ends_a_string() || name.name.contains('.')
}
