//! The end of an answer's text: what is unresolved, what else was seen, and the notes.

use std::collections::{BTreeMap, BTreeSet};

use camino::Utf8Path;

use super::{
    NOTE_CHARS,
    entries::Shape,
    lists,
    page::{Page, Tone, printable},
};
use crate::api::{Answer, Mentions, Status, Tests, clip, count};

const MAX_NOTES: usize = 8;
/// More unresolved matches than this are counted by file.
const MAX_LISTED_UNRESOLVED: usize = 30;
/// Room for the heading of the unresolved matches.
const HEADING_CHARS: usize = 140;

pub(super) fn footer(answer: &Answer, max_chars: usize) -> Page {
    let mut rest = Page::default();
    if let Some(tests) = answer.tests.as_ref().filter(|_| !answer.results.is_empty()) {
        rest.append(tests_reached(tests, max_chars * 3 / 8));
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

    if let Some(line) = total_and_place(&mentions.other_symbols) {
        page.faint(format!("Not this symbol: {line}"));
    }
    if let Some(line) = total_and_place(&mentions.comments_and_strings) {
        page.faint(format!("Comments and strings: {line}"));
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

/// A command that is cut short would run the wrong tests, so it is given whole or not at all.
fn tests_reached(tests: &Tests, budget: usize) -> Page {
    let mut page = Page::default();
    if tests.selected.is_empty() {
        page.plain("No test was found to reach these.");
        return page;
    }

    let named = tests.selected.iter().filter(|test| test.name.is_some()).count();
    let amounts = [(named, "test"), (tests.count - named, "whole test file")];
    let amounts = amounts.iter().filter(|(amount, _)| *amount > 0);
    let amounts: Vec<_> = amounts.map(|&(amount, noun)| count(amount, noun)).collect();
    let reached = format!("Reached by {}", amounts.join(" and "));

    let is_exact = |command: &String| printable(command) == *command;
    let length: usize = tests.commands.iter().map(|command| command.chars().count() + 3).sum();
    if !tests.commands.is_empty() && length <= budget && tests.commands.iter().all(is_exact) {
        page.plain(format!("{reached}. To run them:"));
        tests.commands.iter().for_each(|command| page.plain(format!("  {command}")));
        return page;
    }

    let mut files: Vec<_> = tests.selected.iter().map(|test| test.path.as_str()).collect();
    files.dedup();
    page.plain(format!("{reached}, in: {}", clip(&files.join(" "), budget / 3)));
    if !tests.commands.is_empty() {
        page.plain("The command that runs them is too long for here; `tests` in --json has it.");
    }
    page
}
