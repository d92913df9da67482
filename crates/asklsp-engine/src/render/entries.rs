//! How one result is written, for each operation, at each level of detail.

use super::page::{Page, Tone};
use crate::{Item, Operation, Severity, source::clip};

const LINE_CHARS: usize = 160;
const MESSAGE_CHARS: usize = 400;
const CALL_SITES: usize = 8;
/// For each level of detail, a tree's depth, and the most children of a node.
const TREE_SIZES: [(usize, usize); 7] =
    [(99, usize::MAX), (99, usize::MAX), (6, 12), (4, 6), (3, 4), (2, 5), (1, 0)];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Reference,
    Declaration,
    Outline,
    Calls,
    Problem,
    /// A declaration on a line of its own, with its whole target.
    Candidate,
}

impl Shape {
    pub fn of(operation: Operation) -> Shape {
        match operation {
            Operation::References | Operation::Rename => Shape::Reference,
            Operation::Outline => Shape::Outline,
            Operation::Callers | Operation::Callees | Operation::Impact => Shape::Calls,
            Operation::Check => Shape::Problem,
            _ => Shape::Declaration,
        }
    }

    /// The levels of detail that it has; 0 is the fullest.
    pub fn levels(self) -> usize {
        match self {
            Shape::Outline => 4,
            Shape::Calls => TREE_SIZES.len(),
            Shape::Problem => 2,
            _ => 1,
        }
    }

    pub fn write(self, page: &mut Page, item: &Item, previous: Option<&Item>, level: usize) {
        let previous = previous.filter(|previous| previous.path == item.path);
        if previous.is_none() && !matches!(self, Shape::Candidate | Shape::Outline) {
            page.push(Tone::Path, &item.path, if item.external { " (external)" } else { "" });
        }
        let position = format!("  {}:{}", item.line, item.column);
        match self {
            Shape::Reference => match &item.container {
                Some(_) if previous.is_some_and(|it| it.container == item.container) => {
                    page.push(
                        Tone::Position,
                        format!("  {position}"),
                        format!(" {}", excerpt(item)),
                    );
                }
                Some(inside) => page.push(
                    Tone::Position,
                    position,
                    format!(" {}: {}", clip(inside, 100), excerpt(item)),
                ),
                None => page.push(Tone::Position, position, format!(" {}", excerpt(item))),
            },
            Shape::Declaration => {
                page.push(Tone::Position, position, format!(" {}", described(item)))
            }
            Shape::Candidate => {
                page.push(Tone::Position, item.target(), format!(" {}", described(item)))
            }
            Shape::Outline => outline(page, item, 0, level),
            Shape::Calls => calls(page, item, 1, level),
            Shape::Problem => problem(page, item, position, level),
        }
    }
}

/// The source line, or the part of it around the column.
fn excerpt(item: &Item) -> String {
    let text = item.text.trim();
    let column =
        (item.column as usize).saturating_sub(item.text.len() - item.text.trim_start().len());
    let start = text.char_indices().nth(column.saturating_sub(LINE_CHARS / 3)).map_or(0, |it| it.0);
    if text.chars().count() > LINE_CHARS && column > LINE_CHARS * 2 / 3 && !text.starts_with('…')
    {
        format!("…{}", clip(&text[start..], LINE_CHARS))
    } else {
        clip(text, LINE_CHARS)
    }
}

fn signature(item: &Item) -> String {
    item.signature
        .as_ref()
        .map_or_else(|| excerpt(item), |signature| clip(signature, 2 * LINE_CHARS))
}

fn described(item: &Item) -> String {
    let inside = item.container.as_ref().map(|container| format!("{}: ", clip(container, 100)));
    format!("{}{}", inside.unwrap_or_default(), signature(item))
}

pub(super) fn qualified(item: &Item) -> String {
    let name = item.name.as_deref().unwrap_or_default();
    let container = item.container.as_ref().filter(|_| item.kind.is_some());
    clip(&container.map_or(name.into(), |container| format!("{container}.{name}")), LINE_CHARS)
}

fn outline(page: &mut Page, item: &Item, depth: usize, level: usize) {
    let indent = "  ".repeat(depth);
    let end = item.end_line.filter(|&end| end > item.line).map(|end| format!("-{end}"));
    let lead = format!("{indent}{}{}", item.line, end.unwrap_or_default());
    let name = clip(item.name.as_deref().unwrap_or_default(), LINE_CHARS);
    let text = if level < 2 { clip(&signature(item), LINE_CHARS) } else { name };
    page.push(Tone::Position, lead, format!(" {text}"));
    if level == 0 {
        item.children.iter().for_each(|child| outline(page, child, depth + 1, level));
    } else if level < 3 && !item.children.is_empty() {
        let members = item
            .children
            .iter()
            .map(|it| format!("{}:{}", it.name.as_deref().unwrap_or_default(), it.line));
        page.plain(format!("  {}", members.collect::<Vec<_>>().join(" ")));
    }
}

fn calls(page: &mut Page, item: &Item, depth: usize, level: usize) {
    let indent = "  ".repeat(depth);
    let place = if depth == 1 { format!("{}:{}", item.line, item.column) } else { item.target() };
    let marks = [(item.removed, " (removed)"), (item.test, " (test)")];
    let mut text = format!(" {}", qualified(item));
    text.extend(marks.iter().filter(|(holds, _)| *holds).map(|(_, mark)| *mark));
    // At the top of a tree of callees, the calls are in the function that was asked about.
    let sites = item.call_sites.iter().take(CALL_SITES);
    if level > 0 && !item.call_sites.is_empty() {
        text += &format!(
            ", at {}",
            sites.clone().map(|it| it.line.to_string()).collect::<Vec<_>>().join(" ")
        );
    }
    page.push(Tone::Position, format!("{indent}{place}"), text);
    if level == 0 {
        for site in sites {
            page.push(
                Tone::Faint,
                format!("{indent}  at {}:{}", site.line, site.column),
                format!(" {}", excerpt(site)),
            );
        }
    }
    if item.call_sites.len() > CALL_SITES {
        page.plain(format!("{indent}  and {} more calls", item.call_sites.len() - CALL_SITES));
    }
    let (deepest, widest) = TREE_SIZES[level];
    let shown = if depth < deepest { widest.min(item.children.len()) } else { 0 };
    item.children[..shown].iter().for_each(|child| calls(page, child, depth + 1, level));
    if shown < item.children.len() {
        page.plain(format!("{indent}  and {} more below it", item.children.len() - shown));
    }
}

fn problem(page: &mut Page, item: &Item, position: String, level: usize) {
    let severity = item.severity.unwrap_or(Severity::Error);
    let tone = if severity == Severity::Error { Tone::Error } else { Tone::Warning };
    let code = item.code.as_ref().map(|code| format!("[{}]", clip(code, 60))).unwrap_or_default();
    let stale = if item.stale { " (stale)" } else { "" };
    page.push(
        tone,
        format!("{position} {}{code}{stale}", severity.name()),
        format!(": {}", message(item)),
    );
    if !item.text.trim().is_empty() {
        page.plain(format!("    {}", excerpt(item)));
    }
    for related in item.related.iter().take(if level == 0 { 2 } else { 0 }) {
        page.push(
            Tone::Faint,
            format!("    see {}", related.target()),
            format!(": {}", message(related)),
        );
    }
}

fn message(item: &Item) -> String {
    let words: Vec<_> = item.message.as_deref().unwrap_or_default().split_whitespace().collect();
    clip(&words.join(" "), MESSAGE_CHARS)
}
