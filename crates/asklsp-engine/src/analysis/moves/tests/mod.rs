//! Each test gives the lines that a move adds to each file, and the lines that it leaves in doubt.

mod c;
mod go;
mod java;
mod paths_in_text;
mod python;
mod rust;
mod typescript;

use super::*;
use crate::analysis::testing::Fixture;

async fn moving(from: &str, to: &str, fixture: &str) -> String {
    let fixture = Fixture::new(fixture);
    let outcome = fixture.try_run(async |scope, _| {
        let mut gaps = Gaps::new();
        let plan = plan(scope, &Request::read(scope, from, to)?).await?.take(&mut gaps);
        same_imports::compare_imports(scope, &plan).await?.take(&mut gaps);
        Ok(gaps.with(plan.edits))
    });
    let outcome = match outcome.await {
        Ok(outcome) => outcome,
        Err(error) => return format!("{error:?}"),
    };

    let edits = outcome.value;
    let mut lines = Vec::new();
    lines.extend(edits.moves.iter().map(|(old, moved)| format!("{old} -> {}", moved.to)));
    for (name, text) in &edits.created {
        lines.push(format!("{name} (new)"));
        lines.extend(text.lines().map(|line| format!("  + {line}")));
    }
    for (name, in_file) in &edits.files {
        lines.push(name.to_string());
        let new = in_file.new_text();
        let diff = similar::TextDiff::from_lines(in_file.source.text.as_str(), &new);
        let added = diff.iter_all_changes().filter(|line| line.tag() == similar::ChangeTag::Insert);
        lines.extend(added.map(|line| format!("  + {}", line.value().trim_end())));
    }
    lines.extend(outcome.answer.gaps.iter().map(|gap| format!("gap: {}", gap.message)));
    let unresolved = outcome.answer.unresolved.iter();
    lines.extend(unresolved.map(|item| format!("  ? {}: {}", item.path, item.text.trim())));
    lines.join("\n")
}
