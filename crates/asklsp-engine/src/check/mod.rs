//! `check`: the problems of given files, or what uncommitted changes broke.

mod baseline;
mod cargo;
mod clues;
mod dependents;
mod matching;
mod shadow;
mod verdict;

use std::{collections::BTreeSet, sync::Arc};

use self::verdict::{Job, Verdict};
pub(crate) use self::{baseline::Baselines, matching::gist, shadow::installed_copy};
use crate::{
    Answer, Checked, Item, Severity, context::Context, fault::Outcome, files::File,
    history::Difference, limits::MAX_DEPENDENTS,
};

pub(crate) async fn run(context: &Context, answer: &mut Answer) -> Outcome<()> {
    let mut report = Report::default();
    let outcome = match context.query.arguments.is_empty() {
        true => what_changes_broke(context, &mut report, answer).await,
        false => problems_of_paths(context, &mut report, answer).await,
    };
    report.finish(context, answer);
    outcome
}

#[derive(Default)]
struct Report {
    problems: Vec<Item>,
    checked: BTreeSet<Arc<str>>,
    /// The files on which at least one of their servers gave no verdict.
    unchecked: BTreeSet<Arc<str>>,
    sources: BTreeSet<String>,
    since: Option<String>,
    may_hide_errors: bool,
}

impl Report {
    fn take(&mut self, job: &Job, verdict: Verdict) {
        self.sources.insert(job.plan.row.name.clone());
        let names = job.files.iter().map(|file| file.name.clone());
        self.unchecked.extend(names.filter(|name| !verdict.checked.contains(name)));
        self.problems.extend(verdict.problems);
        self.checked.extend(verdict.checked);
        self.may_hide_errors |= verdict.stopped_early;
    }

    fn finish(mut self, context: &Context, answer: &mut Answer) {
        self.problems.retain(|problem| context.filter.keeps_file(&problem.path));
        self.problems.sort_by(|a, b| {
            (a.severity, a.place(), &a.message).cmp(&(b.severity, b.place(), &b.message))
        });
        self.problems.dedup();
        let is_error =
            |problem: &&Item| problem.severity == Some(Severity::Error) && !problem.stale;
        let errors = self.problems.iter().filter(is_error).count();
        if errors == 0 && self.may_hide_errors {
            answer.doubt(
                "Other errors stop the compiler early, and may hide more; `check .` shows them.",
            );
        }
        if !self.sources.is_empty() {
            answer.source = Vec::from_iter(self.sources).join(", ");
        }
        let files = self.checked.difference(&self.unchecked).map(|name| name.to_string()).collect();
        answer.checked = Some(Checked { files, errors, since: self.since });
        answer.results = self.problems;
    }
}

fn is_wanted(context: &Context, problem: &Item) -> bool {
    problem.severity <= Some(context.query.severity.unwrap_or(Severity::Warning))
}

async fn problems_of_paths(
    context: &Context,
    report: &mut Report,
    answer: &mut Answer,
) -> Outcome<()> {
    let mut files = Vec::<Arc<File>>::new();
    for given in &context.query.arguments {
        let path = context.locate(given)?;
        files.extend(if path.is_dir() {
            context.files_in(&path)?
        } else {
            vec![context.regular_file(&path)?]
        });
    }
    files.retain(|file| context.filter.keeps_file(&file.name));
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files.dedup_by(|a, b| a.name == b.name);
    if context.query.arguments.iter().any(|given| context.locate(given).is_ok_and(|it| it.is_dir()))
    {
        context.files.unlisted().into_iter().for_each(|note| answer.doubt(note));
    }
    if files.is_empty() {
        answer.doubt("There is no source file there to check.");
    }
    let asked: BTreeSet<_> = files.iter().map(|file| &*file.name).collect();
    for job in context.jobs(&files, answer).await? {
        let mut verdict = context.verdict(&job, answer).await?;
        verdict.demand(job.files.iter().map(|file| &*file.name), answer);
        verdict.problems.retain(|it| asked.contains(&*it.path) && is_wanted(context, it));
        verdict.checked.retain(|name| asked.contains(&**name));
        report.take(&job, verdict);
    }
    Ok(())
}

async fn what_changes_broke(
    context: &Context,
    report: &mut Report,
    answer: &mut Answer,
) -> Outcome<()> {
    let (base, differences) = context.differences(None).await?;
    report.since = Some(base.title.clone());
    for (family, changes) in dependents::by_family(context, &differences).await? {
        let (files, cut_off) = dependents::affected(context, family, &changes).await?;
        for job in context.jobs(&files, answer).await? {
            if cut_off && job.plan.checker.is_none() {
                answer.doubt(format!(
                    "Only {MAX_DEPENDENTS} of the files that may depend on the changes were \
                     checked; name a folder to check all of it."
                ));
            }
            let mut verdict = context.verdict(&job, answer).await?;
            shadow::check(context, &job, &changes, answer).await?;
            let is_changed = |name: &&str| Difference::find(&changes, name).is_some();
            verdict.demand(job.files.iter().map(|file| &*file.name).filter(is_changed), answer);
            verdict.problems.retain(|problem| is_wanted(context, problem));
            if !verdict.problems.is_empty() {
                let subtracted =
                    context.subtract_old(&job, &base, &changes, &mut verdict.problems).await;
                if let Err(fault) = subtracted {
                    report.since = None;
                    answer.doubt(format!(
                        "Some of these may be old problems. {}",
                        fault.into_doubt()?
                    ));
                }
            }
            report.take(&job, verdict);
        }
    }
    Ok(())
}
