//! Fits a list of results into a budget, keeping the true totals.

use std::collections::HashMap;

use super::{
    count,
    entries::Shape,
    page::{Page, Tone},
};
use crate::Item;

/// Room for the line that says how to get the rest.
const HINT_CHARS: usize = 150;

/// As many of `items` as fit, and how many that is.
fn fill(items: &[Item], shape: Shape, level: usize, budget: usize) -> (Page, usize) {
    let mut page = Page::default();
    for (index, item) in items.iter().enumerate() {
        let mut entry = Page::default();
        shape.write(&mut entry, item, index.checked_sub(1).map(|before| &items[before]), level);
        if page.chars() + entry.chars() > budget {
            return (page, index);
        }
        page.append(entry);
    }
    (page, items.len())
}

/// All of `items`, with less detail if need be; else the first, and counts for the rest.
/// `more` says how to get those after a given number.
pub(super) fn list(
    items: &[Item],
    shape: Shape,
    budget: usize,
    more: impl Fn(usize) -> String,
) -> Page {
    for level in 0..shape.levels() {
        let room = if level == 0 { budget } else { budget.saturating_sub(HINT_CHARS) };
        let (mut page, shown) = fill(items, shape, level, room);
        if shown == items.len() {
            if level > 0 && shape != Shape::Problem {
                page.push(
                    Tone::Faint,
                    "Shortened to fit; narrow the query, or use --json, for every detail.",
                    "",
                );
            }
            return page;
        }
    }
    let budget = budget.saturating_sub(HINT_CHARS);
    let for_counts = counts(items, budget / 3).chars();
    let (mut page, shown) = fill(items, shape, shape.levels() - 1, budget - for_counts);
    page.push(Tone::Faint, format!("{} more, by file; {}:", items.len() - shown, more(shown)), "");
    page.append(counts(&items[shown..], budget.saturating_sub(page.chars()) + HINT_CHARS / 2));
    page
}

/// How many items each file has, the most first.
pub(super) fn counts(items: &[Item], budget: usize) -> Page {
    let mut by_file = HashMap::<&str, usize>::new();
    items.iter().for_each(|item| *by_file.entry(&item.path).or_default() += 1);
    let mut by_file: Vec<_> = by_file.into_iter().collect();
    by_file.sort_by_key(|&(path, count)| (std::cmp::Reverse(count), path));
    let mut page = Page::default();
    for (index, (path, number)) in by_file.iter().enumerate() {
        if page.chars() + path.len() + 50 > budget {
            let rest: usize = by_file[index..].iter().map(|(_, number)| number).sum();
            page.plain(format!("  {rest} in {}", count(by_file.len() - index, "other file")));
            break;
        }
        page.push(Tone::Path, format!("  {path}"), format!(" {number}"));
    }
    page.shorten(budget);
    page
}

/// The first of `items` that fit, as names by file.
pub(super) fn map(items: &[Item], budget: usize, more: impl Fn(usize) -> String) -> Page {
    let (mut files, mut chars, mut shown) =
        (Vec::<(&str, Vec<(u32, String)>)>::new(), HINT_CHARS, 0);
    for item in items {
        let is_function = item.kind.is_some_and(|kind| kind.is_callable());
        let entry = format!(
            " {}{}:{}",
            item.name.as_deref().unwrap_or_default(),
            if is_function { "()" } else { "" },
            item.line
        );
        let known = files.iter().position(|(path, _)| *path == item.path);
        chars += entry.len() + known.map_or(item.path.len() + 1, |_| 0);
        if chars > budget {
            break;
        }
        match known {
            Some(index) => files[index].1.push((item.line, entry)),
            None => files.push((&item.path, vec![(item.line, entry)])),
        }
        shown += 1;
    }
    let mut page = Page::default();
    for (path, mut entries) in files {
        entries.sort();
        page.push(
            Tone::Path,
            path,
            entries.into_iter().map(|(_, entry)| entry).collect::<String>(),
        );
    }
    if shown < items.len() {
        page.push(Tone::Faint, format!("These are the {shown} most used; {}.", more(shown)), "");
    }
    page
}
