//! The problems that a patch from the user would cause. Its text is never executed.

mod execution;
mod reading;

use std::{collections::BTreeMap, sync::Arc};

pub(super) use self::execution::files_that_may_run;
use super::{
    Problems, builds, dependents, find_difference, linking, matching, problems_in,
    uncompiled::AtRisk, verdict::verdict_of,
};
use crate::{
    analysis::{
        Scope,
        proof::{Trial, are_read_from_disk},
    },
    api::{Found, Gap, GapKind, Gaps, Item, Result, Severity},
    config::IndexScope,
    files::{File, WorkspacePath},
    history::{Difference, History},
    servers::Job,
};

/// Their places are in the patched text.
pub(crate) async fn problems_of_patch(
    scope: &Scope<'_>,
    history: &dyn History,
    patch: &str,
    mildest: Severity,
) -> Result<Found<Problems>> {
    let mut gaps = Gaps::new();
    let differences = reading::differences(scope, patch)?;
    let may_run = files_that_may_run(scope, &differences).await?.take(&mut gaps);
    let changed: Vec<_> = differences.iter().map(|difference| difference.file().clone()).collect();
    let wants_a_copy = needs_a_copy(scope, &differences).await
        || are_read_from_disk(scope, &changed).await?.take(&mut gaps);
    let is_on_disk = may_run.is_empty() && wants_a_copy;
    gaps.extend(kept_from_tools(&may_run));

    let trial = Trial::of_differences(scope, history, &differences, is_on_disk).await?;
    let patched = trial.scope(scope);
    let mut problems = verdicts(&patched, &differences, mildest).await?.take(&mut gaps);
    let changes: Vec<_> = differences.iter().collect();
    let unlinked = linking::problems(&patched, &changes, mildest).await?.take(&mut gaps);
    trial.end().take(&mut gaps);

    // The same kind of checker must judge both.
    let without_compilers = scope.servers.under(&[]);
    let servers = if is_on_disk { scope.servers } else { &*without_compilers };
    let present = Scope { servers, ..*scope };
    let all = std::mem::take(&mut problems.items);
    problems.items = that_are_new(&present, all, &differences, mildest).await?.take(&mut gaps);
    problems.items.extend(unlinked);

    problems.since = Some("the present state".into());
    Ok(problems.finish(gaps))
}

/// An overlay cannot add a file or take one away, and no compiler sees it.
async fn needs_a_copy(scope: &Scope<'_>, differences: &[Difference]) -> bool {
    for difference in differences {
        // A file with no server is a gap when it is handed out for checking.
        let Ok(project) = scope.servers.project_of(difference.file()).await else { continue };
        let changes_the_listing = difference.old.is_none() || difference.new.is_none();
        let reads_the_listing = project.config.loading.index_scope != IndexScope::OpenFiles;
        if project.config.checks.checker.is_some() || changes_the_listing && reads_the_listing {
            return true;
        }
    }
    false
}

fn kept_from_tools(names: &[WorkspacePath]) -> Option<Gap> {
    let message = format!(
        "A tool could run the patch's {}, so its code was only shown to the running servers.",
        names.first()?
    );
    let gap = Gap::new(GapKind::Untrusted, message).paths(names);
    Some(gap.remedy("Apply the patch, and run `asklsp check`."))
}

async fn verdicts(
    patched: &Scope<'_>,
    differences: &[Difference],
    mildest: Severity,
) -> Result<Found<Problems>> {
    let mut gaps = Gaps::new();
    let mut problems = Problems::default();

    for (family, own) in dependents::by_family(patched, differences).await?.take(&mut gaps) {
        let affected = dependents::affected(patched, family, &own).await?.take(&mut gaps);
        // On a copy, the files have other paths.
        let files =
            affected.files.iter().filter_map(|file| patched.files.named(file.name.as_str()));
        let files: Vec<_> = files.collect();

        let is_changed = |file: &File| find_difference(&own, file.name.as_str()).is_some();
        let at_risk = AtRisk::find(patched, &files, &own).await?.take(&mut gaps);
        for mut job in builds::check_jobs(patched, &files, &own).await?.take(&mut gaps) {
            let changed = differences.iter().map(|difference| &difference.name);
            let names = changed.chain(files.iter().map(|file| &file.name));
            job.checker.expect_differences_only_in(names.cloned().collect());

            let verdict = verdict_of(patched, &job, mildest, is_changed).await?.take(&mut gaps);
            at_risk.check(&job, &*job.checker, &verdict).await?.take(&mut gaps);
            gaps.extend(misses_errors(&job));
            problems.add(&job, verdict);
        }
    }
    Ok(gaps.with(problems))
}

/// Under an overlay, a server does not say this itself.
fn misses_errors(job: &Job) -> Option<Gap> {
    let limitation = job.checker.project().config.checks.limitation.as_ref()?;
    let gap = Gap::new(GapKind::Unsupported, limitation).remedy("Run the build to be sure.");
    Some(gap.paths(job.files.iter().map(|file| &file.name)))
}

async fn that_are_new(
    present: &Scope<'_>,
    all: Vec<Item>,
    differences: &[Difference],
    mildest: Severity,
) -> Result<Found<Vec<Item>>> {
    let mut gaps = Gaps::new();
    let differences: Vec<_> = differences.iter().collect();

    let mut by_file = BTreeMap::<_, Vec<_>>::new();
    for problem in all {
        by_file.entry(problem.path.clone()).or_default().push(problem);
    }

    let mut versions = Vec::new();
    for (name, problems) in by_file {
        let new = find_difference(&differences, &name).and_then(|each| each.new.clone());
        let old = match (present.files.named(&name), &new) {
            (None, Some(new)) => matching::moved_from(new, &differences)?,
            (old, _) => old,
        };
        versions.push(Versions { new: new.or(old.clone()), old, problems });
    }

    let old_files: Vec<_> = versions.iter().filter_map(|each| each.old.clone()).collect();
    let old_problems = problems_in(present, &old_files, mildest).await?.take(&mut gaps).items;

    let mut new_problems = Vec::new();
    for Versions { old, new, mut problems } in versions {
        if let Some((old, new)) = old.zip(new) {
            let mut before = old_problems.clone();
            before.retain(|problem| problem.path == old.name.as_str());
            matching::keep_new(&mut problems, &*new.text()?, &before, &*old.text()?, &[]);
        }
        new_problems.extend(problems);
    }
    Ok(gaps.with(new_problems))
}

/// A file with and without the patch, and its problems with it.
struct Versions {
    old: Option<Arc<File>>,
    new: Option<Arc<File>>,
    problems: Vec<Item>,
}
