//! Checks that each import in the patched tree leads to the files that it led to before.

use std::sync::Arc;

use super::{Family, Plan, patched_listing};
use crate::{
    analysis::{
        Scope,
        edits::Edits,
        imports::{FileTree, Import, ImportGraph},
    },
    api::{Found, Gap, GapKind, Gaps, Result},
    files::{File, SiteKey, bare_item},
};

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
