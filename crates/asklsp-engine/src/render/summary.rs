//! The line that sums an answer up.

use crate::api::{Answer, Checked, Item, Operation, Status, count};

pub(super) fn summary(answer: &Answer) -> String {
    let status = match answer.status {
        Status::Complete => "complete",
        Status::Partial => "partial",
        Status::Ambiguous => {
            return format!("Ambiguous: {} fit", count(answer.result_count, "symbol"));
        }
        Status::Error => {
            return format!("error: {}", answer.notes.first().map_or("", String::as_str));
        }
    };

    let mut line = match &answer.checked {
        Some(checked) => problems(answer, checked),
        None => results(answer),
    };
    if answer.operation == Operation::Explore && answer.result_count > 0 {
        line += ", by a ranking";
    }
    if !answer.unresolved.is_empty() {
        line += &format!(", {} unresolved", answer.unresolved.len());
    }
    format!("{line} ({}, {status})", answer.source)
}

fn results(answer: &Answer) -> String {
    let noun = answer.operation.noun();
    match answer.result_count {
        0 if answer.operation == Operation::Explore => "No source to show for these words".into(),
        0 if answer.status == Status::Complete => format!("No {noun}s"),
        0 => format!("No {noun}s found, but there may be some"),
        _ if answer.operation == Operation::Trace => paths(&answer.results),
        total if answer.operation == Operation::Outline && !answer.is_map => {
            count(total, "top-level symbol")
        }
        1 => count(1, noun),
        total => format!("{} in {}", count(total, noun), count(answer.file_count, "file")),
    }
}

fn paths(first_steps: &[Item]) -> String {
    let mut level: Vec<_> = first_steps.iter().collect();
    let mut steps = 1;
    while level.iter().any(|step| !step.children.is_empty()) {
        level = level.iter().flat_map(|step| &step.children).collect();
        steps += 1;
    }
    format!("{} of {}", count(level.len(), "shortest path"), count(steps, "step"))
}

fn problems(answer: &Answer, checked: &Checked) -> String {
    let errors = count(checked.errors, "error");
    let files = count(answer.file_count, "file");

    let mut line = match answer.result_count {
        0 if answer.status == Status::Complete => "No problems".into(),
        0 => "Could not tell: found no problems".into(),
        total if total <= checked.errors => format!("{errors} in {files}"),
        total => {
            format!("{errors} and {} in {files}", count(total - checked.errors, "other problem"))
        }
    };
    if let Some(since) = &checked.since {
        line += &format!(" new since {since}");
    }
    format!("{line}; {} checked", count(checked.files.len(), "file"))
}
