//! The end of an answer's text: what is unresolved, what else was seen, and the notes.

use std::collections::BTreeMap;

use camino::Utf8Path;

use super::{
    NOTE_CHARS,
    entries::Shape,
    lists,
    page::{Page, Tone, printable},
    unresolved::unresolved,
};
use crate::api::{Answer, Mentions, Status, Tests, clip, count};

const MAX_NOTES: usize = 8;

pub(super) fn footer(answer: &Answer, max_chars: usize, budget: usize) -> Page {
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
    rest.append(
        answer.mentions.as_ref().map(|counts| mentions(counts, answer)).unwrap_or_default(),
    );
    rest.append(notes(answer));

    let budget = budget.saturating_sub(rest.chars());
    let listed =
        listed_mentions(answer, if answer.unresolved.is_empty() { budget } else { budget / 2 });
    let mut page = unresolved(answer, budget.saturating_sub(listed.chars()));
    page.append(listed);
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

fn listed_mentions(answer: &Answer, budget: usize) -> Page {
    let mut page = Page::default();
    if answer.mentions.is_some() && !answer.further.is_empty() {
        page.faint("In comments, strings and other files:");
        let budget = budget.saturating_sub(page.chars());
        page.append(lists::fitted(&answer.further, Shape::Reference, budget, |_| {
            "--json lists them".into()
        }));
    }
    page
}

fn mentions(mentions: &Mentions, answer: &Answer) -> Page {
    let mut page = Page::default();

    if let Some(line) = total_and_place(&mentions.other_symbols) {
        page.faint(format!("Not this symbol: {line}"));
    }
    let are_listed = !answer.further.is_empty();
    if let Some(line) = total_and_place(&mentions.comments_and_strings).filter(|_| !are_listed) {
        page.faint(format!("Comments and strings: {line}"));
    }

    if let Some(mut line) = total_and_place(&mentions.other_files).filter(|_| !are_listed) {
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
