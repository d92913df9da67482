//! `check`: the problems of given files, or what uncommitted changes broke.

use std::sync::Arc;

use crate::{
    analysis::{
        Scope,
        problems::{Past, Problems, new_problems, problems_in, problems_of_patch},
    },
    api::{Checked, Findings, Found, Gap, GapKind, Gaps, Query, Result, Severity},
    files::File,
};

pub(super) async fn run(
    scope: &Scope<'_>,
    past: Past<'_>,
    query: &Query,
) -> Result<Found<Findings>> {
    let mut gaps = Gaps::new();
    let mildest = query.severity.unwrap_or(Severity::Warning);

    let found = if let Some(patch) = &query.patch {
        problems_of_patch(scope, past.history, patch, mildest).await
    } else if query.arguments.is_empty() {
        new_problems(scope, past, mildest).await
    } else {
        let files = files_at(scope, &query.arguments)?.take(&mut gaps);
        problems_in(scope, &files, mildest).await
    };

    let problems = gaps.recover_found(found)?.unwrap_or_default();
    Ok(gaps.with(findings(problems)))
}

fn files_at(scope: &Scope<'_>, paths: &[String]) -> Result<Found<Vec<Arc<File>>>> {
    let mut gaps = Gaps::new();
    let mut files = Vec::new();
    for given in paths {
        let path = scope.boundary.locate(given)?;
        if path.is_dir() {
            files.extend(scope.boundary.sources_in(&path)?.take(&mut gaps));
        } else {
            files.push(scope.boundary.regular_file(&path)?);
        }
    }

    files.retain(|file| scope.filter.keeps_file(file));
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files.dedup_by(|a, b| a.name == b.name);
    if files.is_empty() {
        let gap = Gap::new(GapKind::Unchecked, "There is no source file there to check.");
        gaps.add(gap.paths(paths).remedy("Name a source file, or a folder that holds one."));
    }
    Ok(gaps.with(files))
}

fn findings(problems: Problems) -> Findings {
    let checked = Checked {
        files: problems.checked_files().map(ToString::to_string).collect(),
        errors: problems.items.iter().filter(|problem| problem.is_error()).count(),
        since: problems.since,
    };
    let checkers = Vec::from_iter(problems.checkers);
    Findings {
        source: (!checkers.is_empty()).then(|| checkers.join(", ")),
        checked: Some(checked),
        ..Findings::list(problems.items)
    }
}
