//! The problems of given files, and the problems that changes have caused.

mod baseline;
mod build_inputs;
mod builds;
mod built_output;
mod changed_surface;
mod changed_symbols;
mod code_lines;
mod contained;
mod dependents;
#[cfg(test)]
mod dependents_tests;
mod downstream;
mod globals;
mod headers;
mod importers;
mod installed_copies;
mod linking;
mod matching;
mod member_users;
mod module_variables;
mod patch;
mod since_changes;
mod surface;
#[cfg(test)]
mod tests;
mod uncompiled;
mod unfollowed_imports;
mod verdict;

use std::{collections::BTreeSet, sync::Arc};

use self::verdict::{CheckResult, verdict_of};
pub(crate) use self::{
    baseline::OldProblems, installed_copies::installed_copy, matching::description,
    patch::problems_of_patch, since_changes::new_problems,
};
use super::Scope;
use crate::{
    api::{Found, Gap, GapKind, Gaps, Item, Result, Severity},
    files::{File, WorkspacePath},
    history::{Difference, History},
    servers::Job,
};

#[derive(Default)]
pub(crate) struct Problems {
    /// The worst first.
    pub items: Vec<Item>,
    /// The names of the servers that were asked.
    pub checkers: BTreeSet<String>,
    /// What they are new since, if older ones were taken out.
    pub since: Option<String>,
    checked: BTreeSet<WorkspacePath>,
    /// The files on which at least one of their checkers gave no verdict.
    unchecked: BTreeSet<WorkspacePath>,
    may_hide_errors: bool,
}

/// What there is to compare with.
#[derive(Clone, Copy)]
pub(crate) struct Past<'a> {
    pub history: &'a dyn History,
    pub problems: &'a OldProblems,
    /// The revision that stands in for HEAD.
    pub since: Option<&'a str>,
}

/// Every problem of these files, old or new.
pub(crate) async fn problems_in(
    scope: &Scope<'_>,
    files: &[Arc<File>],
    mildest: Severity,
) -> Result<Found<Problems>> {
    let mut gaps = Gaps::new();
    let mut problems = Problems::default();
    let asked: BTreeSet<_> = files.iter().map(|file| file.name.as_str()).collect();

    for job in builds::check_jobs(scope, files, &[]).await?.take(&mut gaps) {
        let mut verdict = verdict_of(scope, &job, mildest, |_| true).await?.take(&mut gaps);
        // A compiler speaks of its whole project.
        verdict.problems.retain(|problem| asked.contains(problem.path.as_str()));
        verdict.checked.retain(|name| asked.contains(name.as_str()));
        problems.add(&job, verdict);
    }
    Ok(problems.finish(gaps))
}

/// The errors and warnings of these files, without those of linters. A compiler adds those of the
/// rest of its project.
pub(crate) async fn compiler_problems_in(
    scope: &Scope<'_>,
    files: &[Arc<File>],
) -> Result<Found<Vec<Item>>> {
    let mut gaps = Gaps::new();
    let mut problems = Problems::default();

    let jobs = scope.servers.check_jobs(files).await?.take(&mut gaps);
    for job in jobs.iter().filter(|job| !job.checker.project().config.checks.is_linter) {
        let verdict = verdict_of(scope, job, Severity::Warning, |_| true).await?.take(&mut gaps);
        problems.add(job, verdict);
    }
    Ok(problems.finish(gaps).map(|problems| problems.items))
}

/// Looks in a list that is in order of name.
fn find_difference<'a>(differences: &[&'a Difference], name: &str) -> Option<&'a Difference> {
    let index = differences.binary_search_by(|difference| difference.name.as_str().cmp(name));
    Some(differences[index.ok()?])
}

impl Problems {
    fn add(&mut self, job: &Job, verdict: CheckResult) {
        self.checkers.insert(job.checker.project().config.name.clone());
        let names = job.files.iter().map(|file| &file.name);
        self.unchecked.extend(names.filter(|name| !verdict.checked.contains(*name)).cloned());
        self.checked.extend(verdict.checked);
        // There may be many, which are then not copied.
        let earlier = std::mem::replace(&mut self.items, verdict.problems);
        self.items.extend(earlier);
        self.may_hide_errors |= verdict.stopped_early;
    }

    fn finish(mut self, mut gaps: Gaps) -> Found<Problems> {
        self.items.sort_unstable_by(|a, b| {
            (a.severity, a.place(), &a.message, &a.code).cmp(&(
                b.severity,
                b.place(),
                &b.message,
                &b.code,
            ))
        });
        self.items.dedup();

        if self.may_hide_errors && !self.items.iter().any(Item::is_error) {
            let gap = Gap::new(
                GapKind::Unchecked,
                "Other errors stop the compiler early, and may hide more.",
            );
            gaps.add(gap.paths(&self.unchecked).remedy("`check .` shows them."));
        }
        gaps.with(self)
    }

    /// The files on which all of their checkers gave a verdict.
    pub fn checked_files(&self) -> impl Iterator<Item = &WorkspacePath> {
        self.checked.difference(&self.unchecked)
    }
}
