//! Notices when a change reaches a file by an import that its checker has never been able to follow.

use super::{built_output::Crossing, find_difference};
use crate::{
    api::{Gap, GapKind, Item},
    history::Difference,
};

/// The errors that are at the module's path, in an import of something that changed.
pub(super) fn errors_at(
    crossings: &[Crossing],
    differences: &[&Difference],
    problems: &[Item],
) -> Vec<Item> {
    let errors: Vec<_> = problems.iter().filter(|problem| problem.is_error()).collect();
    let mut at_imports = Vec::new();
    for Crossing { path, to } in crossings {
        // Tests load their fixtures by paths of their own, and those only use what has changed.
        if to.is_test() && find_difference(differences, to.name.as_str()).is_none() {
            continue;
        }

        let mut in_file =
            errors.iter().filter(|error| error.path == path.file().name.as_str()).peekable();
        if in_file.peek().is_none() {
            continue;
        }

        // An error may start at the quote before the path.
        let start = path.source.item_at(path.span.start);
        let at_path = in_file.filter(|error| {
            error.line == start.line && [error.column, error.column + 1].contains(&start.column)
        });
        at_imports.extend(at_path.map(|&error| error.clone()));
    }
    at_imports
}

/// For those of the errors that are not among the `new` problems.
pub(super) fn gap(mut at_imports: Vec<Item>, new: &[Item]) -> Option<Gap> {
    at_imports.retain(|error| !new.iter().any(|problem| problem.place() == error.place()));

    let message = format!(
        "The import at {} leads to changed code, but its checker cannot follow it.",
        at_imports.first()?.target()
    );
    let gap = Gap::new(GapKind::Setup, message).paths(at_imports.iter().map(|error| &error.path));
    Some(gap.remedy("Make it resolve, as by installing that package as editable."))
}
