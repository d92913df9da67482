//! The end of an answer's text: what is unresolved, what else was seen, and the notes.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;

use super::{
    NOTE_CHARS,
    entries::Shape,
    lists,
    page::{Page, Tone},
};
use crate::api::{Answer, Item, Mentions, Operation, Status, clip, count};

const MAX_NOTES: usize = 8;
/// More unresolved matches than this are counted by file.
const MAX_LISTED_UNRESOLVED: usize = 30;
/// Room for the heading of the unresolved matches.
const HEADING_CHARS: usize = 140;

pub(super) fn footer(answer: &Answer, max_chars: usize) -> Page {
    let mut rest = Page::default();
    if answer.operation == Operation::Impact && !answer.results.is_empty() {
        rest.plain(tests_reached(&answer.results, max_chars / 8));
    }
    if let Some(checked) = &answer.checked
        && checked.since.is_some()
        && !checked.files.is_empty()
    {
        rest.faint(format!("Checked: {}", clip(&checked.files.join(" "), 200)));
    }
    rest.append(answer.mentions.as_ref().map(mentions).unwrap_or_default());
    rest.append(notes(answer));

    let mut page = unresolved(answer, (max_chars / 2).saturating_sub(rest.chars() + HEADING_CHARS));
    page.append(rest);
    page
}

fn notes(answer: &Answer) -> Page {
    // The first note of a refusal is its summary.
    let mut notes = answer.notes.iter().skip(usize::from(answer.status == Status::Error));

    let mut page = Page::default();
    for note in notes.by_ref().take(MAX_NOTES) {
        page.push(Tone::Warning, "Note:", format!(" {}", clip(note, NOTE_CHARS)));
    }
    if notes.next().is_some() {
        page.plain("More notes are in --json.");
    }
    page
}

fn unresolved(answer: &Answer, mut budget: usize) -> Page {
    let mut page = Page::default();
    let matches = &answer.unresolved;
    if matches.is_empty() {
        return page;
    }

    // Those of a tree are about many symbols, and matter less than the tree.
    let mut names = String::new();
    if answer.results.iter().any(|item| !item.children.is_empty()) {
        let distinct: BTreeSet<_> =
            matches.iter().filter_map(|item| item.name.as_deref()).collect();
        names = format!(" {}", clip(&Vec::from_iter(distinct).join(", "), 100));
        budget /= 4;
    }
    page.push(Tone::Warning, "Unresolved:", names);

    if matches.len() <= MAX_LISTED_UNRESOLVED {
        page.append(lists::fitted(matches, Shape::Reference, budget, |_| {
            "--json lists them".into()
        }));
    } else {
        page.append(lists::counts_by_file(matches, budget));
    }
    page
}

fn mentions(mentions: &Mentions) -> Page {
    let mut page = Page::default();

    let mut not_this = Vec::from_iter(total_and_place(&mentions.other_symbols));
    let in_prose: usize = mentions.comments_and_strings.values().sum();
    if in_prose > 0 {
        not_this.push(format!("{in_prose} in comments and strings"));
    }
    if !not_this.is_empty() {
        page.faint(format!("Not this symbol: {}", not_this.join(", ")));
    }

    if let Some(mut line) = total_and_place(&mentions.other_files) {
        if mentions.other_files.len() > 1 {
            line += &format!(", such as {}", clip(&one_of_each_kind(&mentions.other_files), 160));
        }
        page.faint(format!("Other kinds of file: {line}"));
    }

    if mentions.ignored > 0 {
        page.faint(format!("Left out: {} in ignored files and dependencies", mentions.ignored));
    }
    page
}

/// Such as `3 in a.py` or `7 in 2 files`.
fn total_and_place(by_file: &BTreeMap<String, usize>) -> Option<String> {
    let total: usize = by_file.values().sum();
    let (first, _) = by_file.first_key_value()?;
    let place = if by_file.len() == 1 { first.clone() } else { count(by_file.len(), "file") };
    Some(format!("{total} in {place}"))
}

fn one_of_each_kind(by_file: &BTreeMap<String, usize>) -> String {
    let mut by_extension = BTreeMap::new();
    for path in by_file.keys() {
        by_extension.entry(Utf8Path::new(path).extension()).or_insert(path.as_str());
    }
    Vec::from_iter(by_extension.into_values()).join(" ")
}

fn tests_reached(changed: &[Item], budget: usize) -> String {
    let mut tests = BTreeSet::new();
    let mut unvisited = Vec::from_iter(changed);
    while let Some(item) = unvisited.pop() {
        unvisited.extend(&item.children);
        if item.test && !item.removed {
            tests.insert(item.place());
        }
    }
    if tests.is_empty() {
        return "No test was found to reach these.".into();
    }

    let mut files: Vec<_> = tests.iter().map(|(path, ..)| *path).collect();
    files.dedup();
    format!("Reached by {}, in: {}", count(tests.len(), "test"), clip(&files.join(" "), budget))
}
