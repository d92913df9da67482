//! Proves a move: each import leads where it did, and no checker finds a new problem.

use std::{collections::BTreeMap, sync::Arc};

use super::{Plan, same_imports::compare_imports};
use crate::{
    analysis::{
        Scope,
        edits::Edits,
        proof::{Judge, PatchedProblems, Trial, breaks},
    },
    api::{Found, Gap, GapKind, Gaps, Item, Result},
    files::File,
    history::History,
};

pub(crate) async fn prove(
    scope: &Scope<'_>,
    history: &dyn History,
    plan: &Plan,
) -> Result<Found<()>> {
    let mut gaps = Gaps::new();
    compare_imports(scope, plan).await?.take(&mut gaps);

    let files = files_to_check(scope, plan);
    if !files.is_empty() {
        let edits = edits_to_try(scope, plan).await?.take(&mut gaps);
        let compared = compare_problems(scope, history, plan, &edits, &files).await;
        gaps.recover_found(
            compared.map(|found| found.excuse(scope.notes, |gap| is_harmless(scope, plan, gap))),
        )?;
    }
    Ok(gaps.with(()))
}

/// A whole crate or package may see a file that moves. One of its files that has no verdict takes
/// nothing from the proof if it neither changes nor names what moves.
fn is_harmless(scope: &Scope<'_>, plan: &Plan, gap: &Gap) -> bool {
    let is_bystander = |name: &String| {
        let Some(file) = scope.files.named(name) else { return false };
        // Where a folder is one scope, its files use one another without naming any.
        let loses_or_gains_a_mate = file.language().methods_stand_apart
            && plan.edits.moves.values().any(|moved| {
                let folders = [moved.file.name.folder(), moved.to.folder()];
                folders[0] != folders[1] && folders.contains(&file.name.folder())
            });
        let changes =
            plan.edits.files.contains_key(&file.name) || plan.edits.moves.contains_key(&file.name);
        !changes && !loses_or_gains_a_mate && !plan.mentioning.contains(name)
    };
    matches!(gap.kind, GapKind::Unchecked | GapKind::ServerError | GapKind::Setup)
        && !gap.paths.is_empty()
        && gap.paths.iter().all(is_bystander)
}

/// The source files that change, and those that import one that moves.
fn files_to_check(scope: &Scope<'_>, plan: &Plan) -> Vec<Arc<File>> {
    let mut files = plan.edits.changed_files();
    for family in &plan.families {
        let moved = plan.edits.moves.values();
        files.extend(moved.flat_map(|moved| family.graph.importers(&moved.file)));
    }

    // A path in a script or a manifest is beyond what its checker looks at.
    let moved_families: Vec<_> =
        plan.edits.moves.values().map(|moved| moved.file.family(scope.config)).collect();
    files.retain(|file| {
        let has_imports =
            plan.families.iter().any(|family| family.tree.is_member(file.name.as_str()));
        let is_alike =
            file.grammar.is_some() && moved_families.contains(&file.family(scope.config));
        !file.external && file.is_source(scope.config) && (has_imports || is_alike)
    });
    let by_name: BTreeMap<_, _> = files.into_iter().map(|file| (file.name.clone(), file)).collect();
    by_name.into_values().collect()
}

/// No path can climb out of a folder that is not on disk yet. Where the patch is tried in memory,
/// such imports give absolute paths instead, and [`compare_imports`] answers for the real ones.
async fn edits_to_try(scope: &Scope<'_>, plan: &Plan) -> Result<Found<Edits>> {
    let mut gaps = Gaps::new();
    let mut edits = plan.edits.clone();

    for moved in plan.edits.moves.values() {
        let Some(family) =
            plan.families.iter().find(|family| family.tree.is_member(moved.file.name.as_str()))
        else {
            continue;
        };
        for import in family.graph.imports_in(&moved.file) {
            let Some(target) = import.files.first().filter(|_| !import.is_guess) else { continue };
            let Some((span, text)) = family.tree.rules.by_absolute_path(import.span, &target.path)
            else {
                break;
            };

            let source = scope.files.source(&moved.file).await?;
            let may_climb = edits.touches(&moved.file, import.span)
                || source.text.slice(import.span).starts_with("..");
            if may_climb && !edits.moves.contains_key(&target.name) {
                edits.undo(&moved.file, span);
                gaps.extend(edits.replace(&source, span, text));
            }
        }
    }
    Ok(gaps.with(edits))
}

async fn compare_problems(
    scope: &Scope<'_>,
    history: &dyn History,
    plan: &Plan,
    edits: &Edits,
    files: &[Arc<File>],
) -> Result<Found<()>> {
    let mut gaps = Gaps::new();
    let trial = Trial::of(scope, history, edits, Judge::Quickest).await?;
    let problems = PatchedProblems::of(scope, &trial, edits, files).await?.take(&mut gaps);
    trial.end().take(&mut gaps);

    let mut new = Vec::new();
    for problem in problems.that_are_new(scope).await?.take(&mut gaps) {
        if problem.is_error() || !is_at_a_proved_import(scope, plan, &problem)? {
            new.push(problem);
        }
    }
    breaks(&mut gaps, new);
    Ok(gaps.with(()))
}

/// A warning about such an import is about style, such as a header that no longer has its source's name.
fn is_at_a_proved_import(scope: &Scope<'_>, plan: &Plan, problem: &Item) -> Result<bool> {
    let Some(file) = scope.files.named(&problem.path) else { return Ok(false) };
    let text = scope.files.text(&file)?;
    let mut imports = plan.families.iter().flat_map(|family| family.graph.imports_in(&file));
    Ok(imports.any(|import| {
        !import.files.is_empty() && text.line_of(import.span.start) + 1 == problem.line
    }))
}
