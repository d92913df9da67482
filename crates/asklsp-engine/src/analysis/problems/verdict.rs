//! What one checker says of its files.

use std::{
    collections::{BTreeSet, HashSet},
    sync::Arc,
};

use asklsp_client::{Diagnostic, Location, Resource};
use asklsp_text::Text;

use super::headers;
use crate::{
    analysis::Scope,
    api::{
        Found, Gap, GapKind, Gaps, Item, Result, Severity, clip, clip_middle,
        limits::MAX_MESSAGE_CHARS,
    },
    files::{File, WorkspacePath, bare_item},
    servers::{FileDiagnostics, Job, Report},
};

const MAX_RELATED: usize = 5;
/// A file's later problems show only the start of their lines, to save memory.
const MAX_WITH_WHOLE_LINES: usize = 1000;
const SHORT_LINE_CHARS: usize = 60;

#[derive(Default)]
pub(super) struct CheckResult {
    pub problems: Vec<Item>,
    pub checked: BTreeSet<WorkspacePath>,
    /// Whether some error kept the checker from looking for others.
    pub stopped_early: bool,
    /// Those, old or new, that kept it from compiling other files. They are in order of file.
    pub blocking_errors: Vec<Item>,
    /// The files that it cannot compile, and that are no part of any build here.
    pub outside_the_build: BTreeSet<WorkspacePath>,
    /// The files that a gap is about already.
    explained: HashSet<String>,
}

impl CheckResult {
    /// Silence about a file is not clean. Files that are in no build may be passed over, but not
    /// those that are `required`.
    pub fn silence(&self, job: &Job, required: impl Fn(&File) -> bool) -> Option<Gap> {
        let silent_on = job.files.iter().filter(|file| {
            (required(file) || !self.may_pass_over(job, file))
                && !self.checked.contains(&file.name)
                && !self.explained.contains(file.name.as_str())
        });
        went_unchecked(silent_on.collect())
    }

    fn may_pass_over(&self, job: &Job, file: &File) -> bool {
        job.checker.is_compiler() || self.outside_the_build.contains(&file.name)
    }
}

/// What the checker says, with a gap for its [`CheckResult::silence`].
pub(super) async fn verdict_of(
    scope: &Scope<'_>,
    job: &Job,
    mildest: Severity,
    required: impl Fn(&File) -> bool,
) -> Result<Found<CheckResult>> {
    let mut gaps = Gaps::new();
    let verdict = what_is_said(scope, job, mildest).await?.take(&mut gaps);
    gaps.extend(verdict.silence(job, required));
    Ok(gaps.with(verdict))
}

#[tracing::instrument(
    name = "check",
    level = "debug",
    skip_all,
    fields(checker = job.checker.project().config.name, files = job.files.len())
)]
pub(super) async fn what_is_said(
    scope: &Scope<'_>,
    job: &Job,
    mildest: Severity,
) -> Result<Found<CheckResult>> {
    let mut gaps = Gaps::new();
    job.files.iter().for_each(|file| scope.files.rely_on(file));

    let found = match job.checker.check(&job.files).await {
        Ok(found) => found,
        Err(error) => {
            let explained: HashSet<_> =
                job.files.iter().map(|file| file.name.to_string()).collect();
            gaps.add(error.into_gap()?.paths(&explained));
            return Ok(gaps.with(CheckResult { explained, ..CheckResult::default() }));
        }
    };
    let explained = found.paths_in_doubt();
    let Report { checked, diagnostics, stopped_early, outside_the_build, blocking } =
        found.take(&mut gaps);

    let mut problems =
        Vec::with_capacity(diagnostics.iter().map(|each| each.diagnostics.len()).sum());
    for in_file in diagnostics.into_iter().filter(|in_file| scope.filter.keeps_file(&in_file.file))
    {
        let items = gaps.recover(problem_items(scope, in_file, mildest))?;
        problems.extend(items.into_iter().flatten());
    }

    let is_blocking = |each: &&Item| each.is_error() && blocking.contains(each.path.as_str());
    let blocking_errors = problems.iter().filter(is_blocking).cloned().collect();

    let mut verdict = CheckResult {
        problems,
        checked,
        stopped_early,
        blocking_errors,
        outside_the_build,
        explained,
    };
    headers::judge_by_includers(scope, job, &mut verdict).await?.take(&mut gaps);
    Ok(gaps.with(verdict))
}

/// Whether a file has an error at which a build stops too, so that no more need be seen of it.
pub(super) fn has_stopping_error(job: &Job, path: &str, problems: &[Item]) -> bool {
    let codes = &job.checker.project().config.checks.stopping_codes;
    let own = problems.iter().filter(|problem| problem.path == path);
    own.flat_map(|problem| &problem.code).any(|code| codes.contains(code))
}

fn went_unchecked(files: Vec<&Arc<File>>) -> Option<Gap> {
    let first = &files.first()?.name;
    let more =
        if files.len() > 1 { format!(" and {} more", files.len() - 1) } else { String::new() };
    let message = format!("{first}{more} went unchecked: nothing that was compiled includes it.");
    let gap = Gap::new(GapKind::Unchecked, message)
        .remedy("Add it to the build, or mend what it rests on.");
    Some(gap.paths(files.iter().map(|file| &file.name)))
}

fn problem_items(
    scope: &Scope<'_>,
    in_file: FileDiagnostics,
    mildest: Severity,
) -> Result<impl Iterator<Item = Item>> {
    let FileDiagnostics { file, mut diagnostics, is_stale } = in_file;
    diagnostics.retain(|diagnostic| severity_of(diagnostic) <= mildest);

    let text = if diagnostics.is_empty() {
        Arc::new(String::new().into())
    } else {
        scope.files.text(&file)?
    };
    let items = diagnostics.into_iter().enumerate().map(move |(index, diagnostic)| {
        let related = diagnostic.related.iter().take(MAX_RELATED);
        let mut related: Vec<_> = related
            .filter_map(|(location, message)| related_item(scope, location, message))
            .collect();
        related.shrink_to_fit();

        let mut item = Item { related, stale: is_stale, ..problem_item(&file, &text, &diagnostic) };
        if index >= MAX_WITH_WHOLE_LINES {
            item.text = clip(&item.text, SHORT_LINE_CHARS);
            item.text.shrink_to_fit();
        }
        item
    });
    Ok(items)
}

pub(super) fn problem_item(file: &File, text: &Text, diagnostic: &Diagnostic) -> Item {
    Item {
        severity: Some(severity_of(diagnostic)),
        message: Some(clip_middle(diagnostic.message.trim(), MAX_MESSAGE_CHARS)),
        code: diagnostic.code.clone(),
        ..bare_item(file, text, diagnostic.extent.span(text).start)
    }
}

fn severity_of(diagnostic: &Diagnostic) -> Severity {
    match diagnostic.severity {
        2 => Severity::Warning,
        3 => Severity::Information,
        4 => Severity::Hint,
        _ => Severity::Error,
    }
}

/// A related place only explains a problem, so one that cannot be read is left out.
fn related_item(scope: &Scope<'_>, location: &Location, message: &str) -> Option<Item> {
    let Resource::File(path) = &location.resource else { return None };
    let file = scope.files.at(path)?;
    let text = file.text().ok()?;
    let place = bare_item(&file, &text, location.extent.span(&text).start);
    Some(Item { message: Some(clip(message, MAX_MESSAGE_CHARS)), ..place })
}
