//! What one checker says of its files.

use std::{collections::BTreeSet, sync::Arc};

use asklsp_client::{Diagnostic, Location, Resource};
use asklsp_text::Text;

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

#[derive(Default)]
pub(super) struct CheckResult {
    pub problems: Vec<Item>,
    pub checked: BTreeSet<WorkspacePath>,
    /// Whether some error kept the checker from looking for others.
    pub stopped_early: bool,
}

/// Silence about a file is not clean. A compiler may pass over files that are in no build, but
/// not over those that are `required`.
#[tracing::instrument(
    name = "check",
    level = "debug",
    skip_all,
    fields(checker = job.checker.project().config.name, files = job.files.len())
)]
pub(super) async fn verdict_of(
    scope: &Scope<'_>,
    job: &Job,
    mildest: Severity,
    required: impl Fn(&File) -> bool,
) -> Result<Found<CheckResult>> {
    let mut gaps = Gaps::new();
    job.files.iter().for_each(|file| scope.files.rely_on(file));

    let found = match job.checker.check(&job.files).await {
        Ok(found) => found,
        Err(error) => {
            gaps.add(error.into_gap()?.paths(job.files.iter().map(|file| &file.name)));
            return Ok(gaps.with(CheckResult::default()));
        }
    };
    let explained = found.paths_in_doubt();
    let Report { checked, diagnostics, stopped_early } = found.take(&mut gaps);

    let silent_on = job.files.iter().filter(|file| {
        let is_required = !job.checker.is_compiler() || required(file);
        is_required && !checked.contains(&file.name) && !explained.contains(file.name.as_str())
    });
    gaps.extend(went_unchecked(silent_on.collect()));

    let mut problems = Vec::new();
    for in_file in diagnostics.into_iter().filter(|in_file| scope.filter.keeps_file(&in_file.file))
    {
        problems.extend(gaps.recover(problem_items(scope, in_file, mildest))?.unwrap_or_default());
    }
    Ok(gaps.with(CheckResult { problems, checked, stopped_early }))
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
) -> Result<Vec<Item>> {
    let FileDiagnostics { file, mut diagnostics, is_stale } = in_file;
    diagnostics.retain(|diagnostic| severity_of(diagnostic) <= mildest);
    if diagnostics.is_empty() {
        return Ok(Vec::new());
    }

    let text = scope.files.text(&file)?;
    let items = diagnostics.iter().map(|diagnostic| {
        let related = diagnostic.related.iter().take(MAX_RELATED);
        Item {
            related: related
                .filter_map(|(location, message)| related_item(scope, location, message))
                .collect(),
            stale: is_stale,
            ..problem_item(&file, &text, diagnostic)
        }
    });
    Ok(items.collect())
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
