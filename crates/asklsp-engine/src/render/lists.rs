//! Fits a list of results into a budget, keeping the true totals.

use std::{cmp::Reverse, collections::HashMap};

use asklsp_text::Kind;
use indexmap::IndexMap;

use super::{
    entries::Shape,
    page::{Page, Tone},
};
use crate::api::{Item, count};

/// Room for the line that says how to get the rest.
const HINT_CHARS: usize = 150;
/// Room for one file's count, and for the line that sums up the other files.
const COUNT_CHARS: usize = 50;

/// All of `items`, with less detail if need be; else the first, and counts for the rest.
/// `how_to_go_on` says how to get those after a given number.
pub(super) fn fitted(
    items: &[Item],
    shape: Shape,
    budget: usize,
    how_to_go_on: impl Fn(usize) -> String,
) -> Page {
    let (page, shown) = fill(items, shape, 0, budget);
    if shown == items.len() {
        return page;
    }

    let budget = budget.saturating_sub(HINT_CHARS);
    for brevity in 1..=shape.max_brevity() {
        let (mut page, shown) = fill(items, shape, brevity, budget);
        if shown == items.len() {
            if shape != Shape::Problem {
                page.faint("Shortened to fit; narrow the query, or use --json, for every detail.");
            }
            return page;
        }
    }

    let room_for_counts = counts_by_file(items, budget / 3).chars();
    let (mut page, shown) = fill(items, shape, shape.max_brevity(), budget - room_for_counts);
    page.faint(format!("{} more, by file; {}:", items.len() - shown, how_to_go_on(shown)));
    page.append(counts_by_file(
        &items[shown..],
        budget.saturating_sub(page.chars()) + HINT_CHARS / 2,
    ));
    page
}

/// As many of `items` as fit, and how many that is.
pub(super) fn fill(items: &[Item], shape: Shape, brevity: usize, budget: usize) -> (Page, usize) {
    let mut page = Page::default();
    let mut previous = None;
    for (index, item) in items.iter().enumerate() {
        let entry = shape.entry(item, previous, brevity);
        if page.chars() + entry.chars() > budget {
            return (page, index);
        }
        page.append(entry);
        previous = Some(item);
    }
    (page, items.len())
}

/// How many items each file has, the most first.
pub(super) fn counts_by_file(items: &[Item], budget: usize) -> Page {
    let mut by_file = HashMap::<&str, usize>::new();
    for item in items {
        *by_file.entry(&item.path).or_default() += 1;
    }
    let mut by_file = Vec::from_iter(by_file);
    by_file.sort_by_key(|&(path, number)| (Reverse(number), path));

    let mut page = Page::default();
    for (index, (path, number)) in by_file.iter().enumerate() {
        if page.chars() + path.len() + COUNT_CHARS > budget {
            let rest = &by_file[index..];
            let total: usize = rest.iter().map(|(_, number)| number).sum();
            page.plain(format!("  {total} in {}", count(rest.len(), "other file")));
            break;
        }
        page.push(Tone::Path, format!("  {path}"), format!(" {number}"));
    }
    page.shorten(budget);
    page
}

/// The first of `items` that fit, as names by file, and how many that is.
pub(super) fn map(
    items: &[Item],
    budget: usize,
    how_to_go_on: impl Fn(usize) -> String,
) -> (Page, usize) {
    let mut by_file = IndexMap::<&str, Vec<(u32, String)>>::new();
    let mut chars = HINT_CHARS;
    let mut shown = 0;
    for item in items {
        let parentheses = if item.kind.is_some_and(Kind::is_callable) { "()" } else { "" };
        let entry =
            format!(" {}{parentheses}:{}", item.name.as_deref().unwrap_or_default(), item.line);

        chars += entry.len();
        if !by_file.contains_key(item.path.as_str()) {
            chars += item.path.len() + 1;
        }
        if chars > budget {
            break;
        }
        by_file.entry(&item.path).or_default().push((item.line, entry));
        shown += 1;
    }

    let mut page = Page::default();
    for (path, mut entries) in by_file {
        entries.sort();
        page.push(
            Tone::Path,
            path,
            entries.into_iter().map(|(_, entry)| entry).collect::<String>(),
        );
    }
    if shown < items.len() {
        page.faint(format!("These are the {shown} most used; {}.", how_to_go_on(shown)));
    }
    (page, shown)
}
