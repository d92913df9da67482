//! Judges a header as the build does: as a part of the files that include it.
//!
//! Alone, it may lack a type or a flag that each of those gives it. But of its errors they tell only
//! the first, so its own verdict stands unless they compile with none.

use std::{collections::HashSet, sync::Arc};

use super::verdict::CheckResult;
use crate::{
    analysis::{Scope, imports::ImportGraph},
    api::{Found, Gaps, Item, Result},
    files::File,
    servers::Job,
};

/// Takes out the problems that a header has only when it is compiled alone.
pub(super) async fn judge_by_includers(
    scope: &Scope<'_>,
    job: &Job,
    verdict: &mut CheckResult,
) -> Result<Found<()>> {
    let mut gaps = Gaps::new();
    let errors = || verdict.problems.iter().filter(|problem| problem.is_error());
    let with_errors: HashSet<_> = errors().map(|error| error.path.clone()).collect();
    let failing_includers: HashSet<_> =
        errors().filter(|error| is_at_a_directive(error)).map(|error| error.path.clone()).collect();

    let mut failing = job.files.clone();
    failing.retain(|file| {
        with_errors.contains(file.name.as_str()) && file.linkage(scope.config).has_headers()
    });
    let Some(first) = failing.first() else { return Ok(gaps.with(())) };

    let graph = ImportGraph::of(scope, first).await?.take(&mut gaps);
    failing.retain(|file| !graph.importers(file).is_empty());
    let Some(first) = failing.first() else { return Ok(gaps.with(())) };

    let sources = scope.servers.compile_commands(first).await.sources();
    let is_compiled = |file: &File| match &sources {
        Some(sources) => sources.contains(&file.path),
        None => !file.linkage(scope.config).is_header(file.file_name()),
    };

    for header in failing.iter().filter(|file| !is_compiled(file)) {
        let mut units = graph.dependents(std::slice::from_ref(header));
        units.retain(|file| is_compiled(file));
        if units.iter().any(|unit| failing_includers.contains(unit.name.as_str())) {
            continue;
        }

        let includers = gaps.recover(sure_includers(scope, &graph, header).await)?;
        let mut includers = includers.iter().flatten();
        if includers.any(|file| is_compiled(file) && verdict.checked.contains(&file.name)) {
            verdict.problems.retain(|problem| problem.path != header.name.as_str());
            verdict.checked.insert(header.name.clone());
        }
    }
    Ok(gaps.with(()))
}

/// That is where a file has the errors of what it includes.
fn is_at_a_directive(error: &Item) -> bool {
    error.text.trim_start().starts_with('#')
}

/// The header, and the files that include it at any remove, with no `#if` on the way.
async fn sure_includers(
    scope: &Scope<'_>,
    graph: &ImportGraph,
    header: &Arc<File>,
) -> Result<Vec<Arc<File>>> {
    let mut found = vec![header.clone()];
    let mut known = HashSet::from([header.name.clone()]);

    let mut next = 0;
    while let Some(included) = found.get(next).cloned() {
        next += 1;
        for includer in graph.importers(&included) {
            if !known.contains(&includer.name)
                && always_includes(scope, graph, &includer, &included).await?
            {
                known.insert(includer.name.clone());
                found.push(includer);
            }
        }
    }
    Ok(found)
}

async fn always_includes(
    scope: &Scope<'_>,
    graph: &ImportGraph,
    includer: &Arc<File>,
    included: &File,
) -> Result<bool> {
    let Some(conditional_code) = included.language().conditional_code else { return Ok(false) };
    let source = scope.files.source(includer).await?;
    let conditional = conditional_code(source.text.as_str(), &source.syntax);

    Ok(graph.imports_in(includer).iter().any(|import| {
        !import.is_guess
            && import.files.first().is_some_and(|file| file.name == included.name)
            && source.site(import.span).is_import()
            && !conditional.iter().any(|span| span.overlaps(import.span))
    }))
}
