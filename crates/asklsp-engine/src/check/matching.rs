//! Tells old problems from new ones through the diff, so that one which moved is not new.

use std::{
    collections::{HashMap, HashSet},
    sync::{Arc, LazyLock},
    time::{Duration, Instant},
};

use asklsp_text::{Text, words};
use regex::Regex;
use similar::{Algorithm, DiffOp, DiffTag};

use crate::{Item, blocking, files::File, history::Difference, source::Source};

/// Past this the diff is coarser, which makes fewer problems pass for old.
const DIFF_TIME: Duration = Duration::from_millis(500);
const MAX_MOVE_CANDIDATES: usize = 50;

fn diff(old: &Text, new: &Text) -> Vec<DiffOp> {
    let [old, new] = [old, new].map(|text| {
        (0..text.line_count()).map(|it| text.slice(text.line_span(it))).collect::<Vec<_>>()
    });
    similar::capture_diff_slices_deadline(
        Algorithm::Patience,
        &old,
        &new,
        Some(Instant::now() + DIFF_TIME),
    )
}

/// The deleted file that a new one mostly is.
pub(super) async fn moved_from(
    file: &File,
    text: Arc<Text>,
    changes: &[&Difference],
) -> Option<Source> {
    let lines = text.line_count();
    let deleted = changes.iter().filter(|it| it.new.is_none()).filter_map(|it| it.old.clone());
    let mut deleted: Vec<_> =
        deleted.filter(|old| (lines / 2..=lines * 2).contains(&old.text.line_count())).collect();
    deleted.sort_by_key(|old| old.file.file_name() != file.file_name());
    blocking(move || {
        let new: HashSet<_> = text.as_str().lines().collect();
        deleted.into_iter().take(MAX_MOVE_CANDIDATES).find(|old| {
            let kept = old.text.as_str().lines().filter(|line| new.contains(line)).count();
            2 * kept >= old.text.line_count().max(lines) as usize
        })
    })
    .await
}

/// What a problem says, less the line numbers in it.
pub(crate) fn gist(problem: &Item) -> String {
    static POSITION: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(:|line )[0-9]+").expect("it is valid"));
    let message = POSITION.replace_all(problem.message.as_deref().unwrap_or_default(), "");
    format!("{:?} {:?} {message}", problem.severity, problem.code)
}

#[derive(PartialEq, Eq, Hash)]
enum Anchor<'a> {
    /// A line that the diff keeps, by its old number.
    Kept(usize),
    /// A line that it removes or adds, by its text, wherever that went.
    Moved(&'a str),
    /// An edited stretch, by its place in the diff.
    Edited(usize),
}

/// Leaves in `now` what `before` has no match for. Each old problem excuses one new one.
pub(super) fn keep_new(
    now: &mut Vec<Item>,
    new: &Text,
    before: &[Item],
    old: &Text,
    deleted_modules: &[&str],
) {
    let operations = diff(old, new);
    let anchors = |problem: &Item, is_new: bool| {
        let (line, range) =
            (problem.line as usize - 1, if is_new { DiffOp::new_range } else { DiffOp::old_range });
        let index = operations.partition_point(|operation| range(operation).end <= line);
        let text = if is_new { new } else { old };
        match operations.get(index) {
            Some(kept) if kept.tag() == DiffTag::Equal => {
                [Some(Anchor::Kept(kept.old_range().start + line - range(kept).start)), None]
            }
            _ => [
                Some(Anchor::Moved(text.slice(text.line_span(line as u32)).trim())),
                Some(Anchor::Edited(index)),
            ],
        }
    };
    // The old state may have been checked with the deletion showing through a link.
    let is_about_deletion = |problem: &Item| {
        let names = |text: &str, module: &str| words::occurrences(text, module).next().is_some();
        let message = problem.message.as_deref().unwrap_or_default();
        let is_about_import = ["import", "module", "file not found"]
            .iter()
            .any(|it| message.to_lowercase().contains(it));
        is_about_import
            && deleted_modules
                .iter()
                .any(|module| names(&problem.text, module) && names(message, module))
    };
    let mut unmatched: Vec<_> =
        before.iter().filter(|it| !is_about_deletion(it)).map(Some).collect();
    for pass in 0..2 {
        let mut excuses = HashMap::<_, Vec<usize>>::new();
        for (index, problem) in
            unmatched.iter().enumerate().filter_map(|(index, it)| Some((index, (*it)?)))
        {
            if let Some(anchor) = anchors(problem, false).into_iter().nth(pass).flatten() {
                excuses.entry((anchor, gist(problem))).or_default().push(index);
            }
        }
        now.retain(|problem| {
            let anchor = anchors(problem, true).into_iter().nth(pass).flatten();
            let excuse = anchor.and_then(|anchor| excuses.get_mut(&(anchor, gist(problem)))?.pop());
            excuse.inspect(|&index| unmatched[index] = None).is_none()
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each line that holds `bad` has the same problem.
    fn new_lines(old: &str, new: &str) -> Vec<u32> {
        let problems = |text: &str| -> Vec<Item> {
            let bad = text.lines().zip(1..).filter(|(text, _)| text.contains("bad"));
            bad.map(|(_, line)| Item {
                line,
                message: Some(format!("see line {line}")),
                ..Item::default()
            })
            .collect()
        };
        let mut now = problems(new);
        keep_new(&mut now, &new.to_owned().into(), &problems(old), &old.to_owned().into(), &[]);
        now.iter().map(|problem| problem.line).collect()
    }

    #[test]
    fn a_problem_that_moved_or_whose_line_was_edited_is_old() {
        assert_eq!(new_lines("a\nbad\n", "x\ny\na\nbad\n"), [0; 0]);
        assert_eq!(new_lines("bad\na\nb\nc\n", "a\nb\nc\n  bad\n"), [0; 0]);
        assert_eq!(new_lines("a\nbad(1)\nb\n", "a\nbad(2)\nb\n"), [0; 0]);
    }

    #[test]
    fn a_twin_of_an_old_problem_is_new() {
        assert_eq!(new_lines("bad\na\n", "bad\na\nbad\n"), [3]);
        assert_eq!(new_lines("bad(1)\na\nb\n", "fine\na\nb\nbad(2)\n"), [4]);
    }
}
