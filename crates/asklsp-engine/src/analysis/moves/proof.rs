//! Proves a move: each import leads where it did, and no checker finds a new problem.

use std::{collections::BTreeMap, sync::Arc};

use super::{Family, Plan, patched_listing};
use crate::{
    analysis::{
        Scope,
        edits::Edits,
        imports::{FileTree, Import, ImportGraph},
        proof::{PatchedProblems, Trial, breaks},
    },
    api::{Found, Gap, GapKind, Gaps, Result},
    files::{File, SiteKey, bare_item},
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
        let compared = compare_problems(scope, history, &edits, &files).await;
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
    edits: &Edits,
    files: &[Arc<File>],
) -> Result<Found<()>> {
    let mut gaps = Gaps::new();
    let trial = Trial::of(scope, history, edits).await?;
    let problems = PatchedProblems::of(scope, &trial, edits, files).await?.take(&mut gaps);
    trial.end().take(&mut gaps);

    let new = problems.that_are_new(scope).await?.take(&mut gaps);
    breaks(&mut gaps, new);
    Ok(gaps.with(()))
}

#[tracing::instrument(name = "compare imports", level = "debug", skip_all)]
pub(super) async fn compare_imports(scope: &Scope<'_>, plan: &Plan) -> Result<Found<()>> {
    let mut gaps = Gaps::new();
    let patched = patched_listing(scope, &plan.edits)?;

    for Family { tree, graph } in &plan.families {
        let new_tree = Arc::new(FileTree::of_files(scope, tree.rules, patched.clone()));
        let after = ImportGraph::of_tree(scope, &new_tree).await?.take(&mut gaps);
        let comparison = Comparison { edits: &plan.edits, new_tree: &new_tree, after: &after };

        for file in tree.members() {
            for import in
                graph.imports_in(file).iter().filter(|import| comparison.differs(file, import))
            {
                let message = "With the patch, these imports would not lead to the same files.";
                let gap =
                    Gap::new(GapKind::Breaks, message).remedy("Mend the unresolved lines by hand.");
                gaps.add_unresolved(
                    gap,
                    [bare_item(file, &*scope.files.text(file)?, import.span.start)],
                );
            }
        }
    }
    Ok(gaps.with(()))
}

struct Comparison<'a> {
    edits: &'a Edits,
    new_tree: &'a FileTree,
    after: &'a ImportGraph,
}

impl Comparison<'_> {
    fn new_version(&self, file: &File) -> Option<&Arc<File>> {
        self.new_tree.file(self.edits.new_name(&file.name).as_str())
    }

    fn differs(&self, file: &File, import: &Import) -> bool {
        let Some(new_file) = self.new_version(file) else { return false };
        let expected: Vec<_> =
            import.files.iter().filter_map(|target| self.new_version(target)).collect();

        let place =
            self.edits.new_place(&SiteKey { file: file.name.clone(), offset: import.span.start });
        let is_edited = self.edits.touches(file, import.span);
        let mut new_imports = self.after.imports_in(new_file).iter();
        let same = new_imports.find(|new| new.span.start == place.offset).filter(|_| !is_edited);

        if import.is_package {
            return !expected.is_empty() && same.is_some_and(|same| same.files.is_empty());
        }
        let is_captured = same.and_then(|same| same.files.first()).is_some_and(|first| {
            !is_package_marker(first) && expected.iter().all(|target| target.name != first.name)
        });

        let became_a_guess =
            !import.is_guess && same.is_some_and(|same| same.is_guess && !same.files.is_empty());

        // An import may have been split or moved, so it is enough that its file sees the target.
        let needed = if import.is_guess && !import.is_computed { 1 } else { expected.len() };
        let mut needed = expected
            .iter()
            .take(needed)
            .filter(|target| !target.external && !is_package_marker(target));
        is_captured || became_a_guess || needed.any(|target| !self.after.sees(new_file, target))
    }
}

/// `from package import module` loads one of these only to get at the module.
fn is_package_marker(file: &File) -> bool {
    let marker = file.language().package_marker;
    marker.is_some_and(|marker| file.file_name().starts_with(marker))
}
