//! The source that `explore` chose, and after it what else there is.

use indexmap::{IndexMap, IndexSet};

use super::page::{Page, Tone};
use crate::api::{Answer, Item, clip};

const NAME_CHARS: usize = 50;
const LINE_CHARS: usize = 80;
const HOW_TO_GO_ON: &str = "For more: `show` several names or path:line, or raise the length.";

pub(super) fn exploration(answer: &Answer, budget: usize) -> Page {
    let mut page = Page::default();
    for in_file in answer.results.chunk_by(|a, b| a.path == b.path) {
        page.push(Tone::Path, &in_file[0].path, "");
        let snippets = in_file.iter().filter_map(|piece| piece.snippet.as_deref());
        for line in snippets.flat_map(str::lines) {
            let (number, code) = line.split_at(line.find(' ').unwrap_or(line.len()));
            page.push(Tone::Position, number, code);
        }
    }

    let (symbols, matches): (Vec<_>, Vec<_>) =
        answer.further.iter().partition(|item| item.name.is_some());
    let (tests, others): (Vec<_>, Vec<_>) = symbols.into_iter().partition(|item| item.test);
    let lists = [
        ("Calls:", calls(&answer.results)),
        ("Tests:", by_file(&tests)),
        (
            "Other files:",
            matches
                .iter()
                .map(|item| {
                    format!(" {}:{} {};", item.path, item.line, clip(item.text.trim(), LINE_CHARS))
                })
                .collect(),
        ),
        ("Also:", by_file(&others)),
    ];

    // Each list has an even share of the room that those before it left.
    let mut lists: Vec<_> =
        lists.into_iter().filter(|(_, entries)| !entries.is_empty()).rev().collect();
    let budget_before_hint = budget.saturating_sub(HOW_TO_GO_ON.len() + 1);
    while let Some((title, entries)) = lists.pop() {
        let room = budget_before_hint.saturating_sub(page.chars()) / (lists.len() + 1);
        let line = as_many_as_fit(&entries, room.saturating_sub(title.len() + 1));
        if !line.is_empty() {
            page.push(Tone::Faint, title, line.trim_end_matches([';', ',']));
        }
    }

    let is_folded =
        |piece: &Item| piece.snippet.as_ref().is_some_and(|snippet| snippet.contains("\n…"));
    if !others.is_empty() || answer.results.iter().any(is_folded) {
        page.faint(HOW_TO_GO_ON);
    }
    page.shorten(budget);
    page
}

fn as_many_as_fit(entries: &[String], room: usize) -> String {
    let mut chars = 0;
    let fitting = entries.iter().take_while(|entry| {
        chars += entry.chars().count();
        chars <= room
    });
    fitting.map(String::as_str).collect()
}

/// Such as ` checkout → total, tax;`.
fn calls(pieces: &[Item]) -> Vec<String> {
    let mut callees = IndexMap::<&str, IndexSet<&str>>::new();
    for piece in pieces {
        for caller in piece.call_sites.iter().filter_map(|call| call.container.as_deref()) {
            let bare = caller.rsplit('.').next().unwrap_or(caller);
            callees.entry(bare).or_default().extend(piece.name.as_deref());
        }
    }

    let entry = |(caller, callees)| {
        format!(" {} → {};", clip(caller, NAME_CHARS), Vec::from_iter(callees).join(", "))
    };
    callees.into_iter().map(entry).collect()
}

/// Such as ` a.py total:3` and ` tax:9`.
fn by_file(symbols: &[&Item]) -> Vec<String> {
    let mut grouped = IndexMap::<&str, Vec<&Item>>::new();
    for symbol in symbols {
        grouped.entry(&symbol.path).or_default().push(symbol);
    }

    let mut entries = Vec::new();
    for (path, in_file) in grouped {
        let mut heading = format!("{} {path}", if entries.is_empty() { "" } else { ";" });
        for symbol in in_file {
            let name = clip(symbol.name.as_deref().unwrap_or_default(), NAME_CHARS);
            entries.push(format!("{} {name}:{}", std::mem::take(&mut heading), symbol.line));
        }
    }
    entries
}
