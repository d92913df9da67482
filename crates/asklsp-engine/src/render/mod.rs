//! An [`Answer`] as text for a model or a terminal. This reads nothing but the answer.

mod body;
mod entries;
mod page;

use std::collections::{BTreeMap, BTreeSet};

pub use self::page::printable;
use self::{
    entries::{Shape, qualified},
    page::{Page, Tone},
};
use crate::{
    Answer, Item, Mentions, Operation, Severity, Status,
    limits::{NEWS_CHARS, TEXT_CHARS},
    source::clip,
};

const MAX_NOTES: usize = 8;
const NOTE_CHARS: usize = 700;
/// More unresolved matches than this are counted by file.
const MAX_LISTED_UNRESOLVED: usize = 30;

/// How an answer is written.
#[derive(Debug, Clone, Copy)]
pub struct Style {
    /// The most characters, colour aside.
    pub max_chars: usize,
    /// Whether to use a terminal's colours.
    pub colour: bool,
}

impl Default for Style {
    fn default() -> Style {
        Style { max_chars: TEXT_CHARS, colour: false }
    }
}

pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

impl Answer {
    /// The totals, the source and the status, on one line.
    pub fn summary(&self) -> String {
        let (files, source) = (count(self.file_count, "file"), &self.source);
        let status = if self.status == Status::Complete { "complete" } else { "partial" };
        let unresolved = (!self.unresolved.is_empty())
            .then(|| format!(", {} unresolved", self.unresolved.len()));
        let found = match (self.status, &self.checked) {
            (Status::Error, _) => {
                return format!("error: {}", self.notes.first().map_or("", String::as_str));
            }
            (Status::Ambiguous, _) => {
                return format!("Ambiguous: {} fit", count(self.result_count, "symbol"));
            }
            (_, Some(checked)) => {
                let since = checked
                    .since
                    .as_ref()
                    .map(|since| format!(" new since {since}"))
                    .unwrap_or_default();
                let others =
                    count(self.result_count.saturating_sub(checked.errors), "other problem");
                let found = match (self.result_count, self.status) {
                    (0, Status::Complete) => "No problems".into(),
                    (0, _) => "Could not tell: found no problems".into(),
                    (total, _) if total == checked.errors => {
                        format!("{} in {files}", count(total, "error"))
                    }
                    _ => format!("{} and {others} in {files}", count(checked.errors, "error")),
                };
                format!("{found}{since}; {} checked", count(checked.files.len(), "file"))
            }
            _ if self.result_count == 0 && self.status == Status::Complete => {
                format!("No {}s", self.operation.noun())
            }
            _ if self.result_count == 0 => {
                format!("No {}s found, but there may be some", self.operation.noun())
            }
            _ if self.operation == Operation::Outline && !self.is_map => {
                count(self.result_count, "top-level symbol")
            }
            _ if self.file_count == 1 && self.result_count == 1 => count(1, self.operation.noun()),
            _ => format!("{} in {files}", count(self.result_count, self.operation.noun())),
        };
        format!("{found}{} ({source}, {status})", unresolved.unwrap_or_default())
    }

    /// The whole answer, or as much as fits with the true totals. A patch that does not
    /// fit is left out whole.
    pub fn to_text(&self, style: Style) -> String {
        self.write(style, true)
    }

    /// All of [`Answer::to_text`] but the content, for printing beside it.
    pub fn to_text_without_content(&self, style: Style) -> String {
        self.write(style, false)
    }

    /// The short report of new problems that an agent gets unasked.
    pub fn to_news(&self) -> String {
        let errors = self.results.iter().filter(|it| it.severity == Some(Severity::Error)).count();
        let mut page = Page::default();
        let (total, files) =
            (count(self.result_count, "new problem"), count(self.file_count, "file"));
        page.plain(format!(
            "asklsp: the changes so far caused {total} ({}) in {files}",
            count(errors, "error")
        ));
        let doubt = self
            .notes
            .first()
            .filter(|_| self.status != Status::Complete)
            .map(|note| clip(note, 200));
        let budget =
            NEWS_CHARS - page.chars() - doubt.as_ref().map_or(0, |doubt| doubt.chars().count() + 1);
        page.append(body::list(&self.results, Shape::Problem, budget, |_| {
            "`asklsp check` shows them".into()
        }));
        doubt.into_iter().for_each(|doubt| page.plain(doubt));
        page.shorten(NEWS_CHARS);
        page.finish(false)
    }

    fn write(&self, style: Style, with_content: bool) -> String {
        let mut page = Page::default();
        if let Some(symbol) = &self.symbol {
            let kind = symbol.kind.map(|kind| format!("{kind} ")).unwrap_or_default();
            page.push(
                Tone::Title,
                format!("{kind}{}", qualified(symbol)),
                format!("  {}", symbol.target()),
            );
        }
        let tone = match self.status {
            Status::Complete => Tone::Plain,
            Status::Partial | Status::Ambiguous => Tone::Warning,
            Status::Error => Tone::Error,
        };
        page.push(tone, clip(&self.summary(), NOTE_CHARS), "");
        let mut tail = self.tail(style.max_chars);
        tail.shorten(style.max_chars / 2);
        let budget = style.max_chars.saturating_sub(page.chars() + tail.chars());
        match &self.content {
            Some(content) if with_content => page.append(self.content_page(content, budget)),
            Some(_) => {}
            None => page.append(self.results_page(budget)),
        }
        page.append(tail);
        page.shorten(style.max_chars);
        page.finish(style.colour)
    }

    fn results_page(&self, budget: usize) -> Page {
        let more = |shown| format!("ask with offset {} for the next", self.offset + shown);
        let shape = match Shape::of(self.operation) {
            _ if self.status == Status::Ambiguous => Shape::Candidate,
            shape => shape,
        };
        let mut page = match self.is_map {
            true => body::map(&self.results, budget, more),
            false => body::list(&self.results, shape, budget.saturating_sub(60), more),
        };
        let end = self.offset + self.results.len();
        if self.results.len() < self.result_count {
            page.push(
                Tone::Faint,
                format!(
                    "This page has {} to {end} of {}.",
                    (self.offset + 1).min(end),
                    self.result_count
                ),
                "",
            );
        }
        page
    }

    fn content_page(&self, content: &str, budget: usize) -> Page {
        let mut page = Page::default();
        if self.operation == Operation::Rename {
            // What is printed must apply, so no character of it may be replaced.
            let is_exact =
                self.content_base64.is_none() && content.split('\n').all(|it| printable(it) == it);
            if is_exact && content.chars().count() < budget {
                content.lines().for_each(|line| page.plain(line));
                return page;
            }
            let target = self.symbol.as_ref().map(Item::target).unwrap_or_default();
            let words = [target.as_str(), self.new_name.as_deref().unwrap_or_default()];
            let words = shlex::try_join(words).unwrap_or_default();
            page.plain(format!("The patch does not fit here as text. To apply it: asklsp rename {words} | git apply"));
            page.append(body::counts(&self.results, budget.saturating_sub(page.chars())));
            return page;
        }
        content.lines().for_each(|line| page.plain(clip(line, budget / 2)));
        if page.chars() > budget {
            let cut = page.shorten(budget.saturating_sub(80));
            page.push(
                Tone::Faint,
                format!("Cut here: {} not shown; --json has all.", count(cut, "line")),
                "",
            );
        }
        page
    }

    fn tail(&self, max_chars: usize) -> Page {
        let mut page = Page::default();
        let notes = self.notes.iter().skip(usize::from(self.status == Status::Error));
        if self.operation == Operation::Impact && !self.results.is_empty() {
            page.plain(tests_reached(&self.results, max_chars / 8));
        }
        if let Some(checked) =
            self.checked.as_ref().filter(|it| it.since.is_some() && !it.files.is_empty())
        {
            page.push(Tone::Faint, format!("Checked: {}", clip(&checked.files.join(" "), 200)), "");
        }
        self.mentions
            .iter()
            .flat_map(mention_lines)
            .for_each(|line| page.push(Tone::Faint, line, ""));
        notes.clone().take(MAX_NOTES).for_each(|note| {
            page.push(Tone::Warning, "Note:", format!(" {}", clip(note, NOTE_CHARS)))
        });
        if notes.count() > MAX_NOTES {
            page.plain("More notes are in --json.");
        }
        let mut unresolved = Page::default();
        if !self.unresolved.is_empty() {
            // Those of a tree are about many symbols, and matter less than the tree.
            let names: BTreeSet<_> =
                self.unresolved.iter().filter_map(|it| it.name.as_deref()).collect();
            let is_tree = self.results.iter().any(|item| !item.children.is_empty());
            let budget =
                (max_chars / 2).saturating_sub(page.chars() + 140) / if is_tree { 4 } else { 1 };
            let names = clip(&Vec::from_iter(names).join(", "), 100);
            unresolved.push(
                Tone::Warning,
                "Unresolved:",
                if is_tree { format!(" {names}") } else { String::new() },
            );
            unresolved.append(match self.unresolved.len() <= MAX_LISTED_UNRESOLVED {
                true => body::list(&self.unresolved, Shape::Reference, budget, |_| {
                    "--json lists them".into()
                }),
                false => body::counts(&self.unresolved, budget),
            });
        }
        unresolved.append(page);
        unresolved
    }
}

fn mention_lines(mentions: &Mentions) -> Vec<String> {
    let whereabouts = |counts: &BTreeMap<String, usize>| {
        let total: usize = counts.values().sum();
        match Vec::from_iter(counts.keys()).as_slice() {
            [] => None,
            [only] => Some(format!("{total} in {only}")),
            _ => Some(format!("{total} in {}", count(counts.len(), "file"))),
        }
    };
    let prose: usize = mentions.comments_and_strings.values().sum();
    let prose = (prose > 0).then(|| format!("{prose} in comments and strings"));
    let others: Vec<_> = whereabouts(&mentions.other_symbols).into_iter().chain(prose).collect();
    let mut kinds = BTreeMap::new();
    for path in mentions.other_files.keys() {
        kinds.entry(std::path::Path::new(path).extension()).or_insert(path.as_str());
    }
    let examples = clip(&Vec::from_iter(kinds.into_values()).join(" "), 160);
    let kinds = (mentions.other_files.len() > 1).then(|| format!(", such as {examples}"));
    let lines = [
        (!others.is_empty()).then(|| format!("Not this symbol: {}", others.join(", "))),
        whereabouts(&mentions.other_files)
            .map(|it| format!("Other kinds of file: {it}{}", kinds.unwrap_or_default())),
        (mentions.ignored > 0)
            .then(|| format!("Left out: {} in ignored files and dependencies", mentions.ignored)),
    ];
    lines.into_iter().flatten().collect()
}

fn tests_reached(changed: &[Item], budget: usize) -> String {
    let (mut files, mut tests, mut stack) =
        (BTreeSet::new(), BTreeSet::new(), Vec::from_iter(changed));
    while let Some(item) = stack.pop() {
        stack.extend(&item.children);
        if item.test && !item.removed {
            files.insert(item.path.as_str());
            tests.insert(item.place());
        }
    }
    let files = clip(&Vec::from_iter(files).join(" "), budget);
    if tests.is_empty() {
        "No test was found to reach these.".into()
    } else {
        format!("Reached by {}, in: {files}", count(tests.len(), "test"))
    }
}
