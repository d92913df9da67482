//! The matches that no server could attribute, so that nobody has to search for them.

use std::collections::BTreeSet;

use indexmap::IndexMap;

use super::{
    entries::Shape,
    lists,
    page::{Page, Tone},
};
use crate::api::{Answer, Item, clip};

/// Room for the heading, and for the counts of those that do not fit.
const HEADING_CHARS: usize = 140;
const COUNTS_CHARS: usize = 300;

pub(super) fn unresolved(answer: &Answer, budget: usize) -> Page {
    let mut page = Page::default();
    let matches = &answer.unresolved;
    if matches.is_empty() {
        return page;
    }
    let mut budget = budget.saturating_sub(HEADING_CHARS);

    // Those of a tree are about many symbols, and matter less than the tree.
    let mut names = String::new();
    if answer.results.iter().any(|item| !item.children.is_empty()) {
        let distinct: BTreeSet<_> =
            matches.iter().filter_map(|item| item.name.as_deref()).collect();
        names = format!(" {}", clip(&Vec::from_iter(distinct).join(", "), 100));
        budget /= 4;
    }
    page.push(Tone::Warning, "Unresolved:", names);

    let (all, shown) = lists::fill(matches, Shape::Reference, 0, budget);
    if shown == matches.len() {
        page.append(all);
        return page;
    }

    // The likeliest keep their lines, in whatever room the others leave, and at least a third.
    let for_lines =
        budget.saturating_sub(by_receiver(matches, budget).chars() + COUNTS_CHARS).max(budget / 3);
    let (likeliest, shown) = lists::fill(matches, Shape::Reference, 0, for_lines);
    let rest = by_receiver(&matches[shown..], budget - likeliest.chars());
    page.append(likeliest);
    page.append(rest);
    page
}

/// A line for each way in which the name is spelled, such as `self.store.get`, with its places.
fn by_receiver(matches: &[Item], budget: usize) -> Page {
    let mut groups = IndexMap::<_, Vec<&Item>>::new();
    for item in matches {
        groups.entry((&item.receiver, &item.name)).or_default().push(item);
    }

    let mut page = Page::default();
    page.faint("The less likely, by receiver:");
    let mut left_out = Vec::new();
    for ((receiver, name), items) in groups {
        let spelling =
            [receiver, name].into_iter().flatten().cloned().collect::<Vec<_>>().join(".");
        let line = places(&items);
        if page.chars() + spelling.len() + line.len() + COUNTS_CHARS > budget {
            left_out.extend(items.into_iter().cloned());
        } else {
            page.push(Tone::Position, format!("  {spelling}"), line);
        }
    }

    if !left_out.is_empty() {
        page.faint(format!("{} more, by file; narrow the path, or use --json:", left_out.len()));
        page.append(lists::counts_by_file(&left_out, budget.saturating_sub(page.chars())));
    }
    page.shorten(budget);
    page
}

/// Such as ` a.py:3,8 b.py:5`.
fn places(items: &[&Item]) -> String {
    let mut by_file = IndexMap::<&str, BTreeSet<u32>>::new();
    for item in items {
        by_file.entry(&item.path).or_default().insert(item.line);
    }
    let of_file = |(path, lines): (&str, BTreeSet<u32>)| {
        format!(" {path}:{}", Vec::from_iter(lines.iter().map(u32::to_string)).join(","))
    };
    by_file.into_iter().map(of_file).collect()
}
