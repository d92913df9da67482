//! Numbered lines of source, so that an answer needs no file to be opened.

use std::collections::BTreeSet;

use asklsp_text::{Span, Text};

use super::Scope;
use crate::{
    api::{Item, Result, Role, clip, limits::MAX_LINE_CHARS},
    files::Source,
};

/// The lines, which are counted from 0, with their numbers, and `…` where some are left out.
pub(crate) fn numbered(text: &Text, lines: &BTreeSet<u32>) -> String {
    let width = lines.last().map_or(1, |last| (last + 1).to_string().len());

    let mut listing = String::new();
    let mut previous = None;
    for &line in lines {
        if previous.is_some_and(|previous| has_text_between(text, previous, line)) {
            listing += "…\n";
        }
        let code = clip(text.slice(text.line_span(line)), MAX_LINE_CHARS);
        listing += format!("{:>width$} {code}", line + 1).trim_end();
        listing.push('\n');
        previous = Some(line);
    }
    listing
}

pub(crate) fn has_text_between(text: &Text, first: u32, last: u32) -> bool {
    (first + 1..last).any(|line| !text.slice(text.line_span(line)).trim().is_empty())
}

/// Gives each of these places the lines around it, and the first line of each block that it is in.
pub(crate) async fn add_context(scope: &Scope<'_>, places: &mut [Item], lines: u32) -> Result<()> {
    for in_file in places.chunk_by_mut(|a, b| a.path == b.path) {
        let Some(file) = scope.files.named(&in_file[0].path) else { continue };
        let source = scope.files.source(&file).await?;

        // What stands beside an import has nothing to do with it.
        for place in in_file.iter_mut().filter(|place| place.role != Some(Role::Import)) {
            place.snippet = Some(numbered(&source.text, &context_of(&source, place, lines)));
        }
    }
    Ok(())
}

fn context_of(source: &Source, place: &Item, lines: u32) -> BTreeSet<u32> {
    let text = &source.text;
    let own = place.line - 1;

    let function = source
        .enclosing(source.name_of(place).span.start)
        .find(|(_, outer)| outer.kind.is_callable());
    let bounds = function
        .map_or(Span::from(0..text.as_str().trim_end().len()), |(_, function)| function.span);
    let first = text.line_of(bounds.start).min(own);
    let last = text.line_of(bounds.end).max(own);
    let mut shown: BTreeSet<_> =
        (own.saturating_sub(lines).max(first)..=last.min(own + lines)).collect();

    // The function's own header says no more than its name, which the place has.
    let body = function.and_then(|(_, function)| function.body);
    let first_statement = body.map_or(own, |body| text.line_of(body.start).max(first + 1));
    let mut depth = indentation(text, own).unwrap_or(0);
    for line in (first_statement..own).rev() {
        if let Some(outer) = indentation(text, line).filter(|&outer| outer < depth) {
            shown.insert(line);
            // After `) {` or `} else {`, the block's first line is further up.
            let goes_on = text.slice(text.line_span(line)).trim_start().starts_with([')', '}']);
            depth = outer + usize::from(goes_on);
        }
    }
    shown
}

/// `None` for a blank line.
fn indentation(text: &Text, line: u32) -> Option<usize> {
    text.slice(text.line_span(line)).find(|letter: char| !letter.is_whitespace())
}

/// The same for the call sites of a tree.
pub(crate) async fn add_context_to_calls(
    scope: &Scope<'_>,
    tree: &mut [Item],
    lines: u32,
) -> Result<()> {
    let mut unvisited = Vec::from_iter(tree);
    while let Some(node) = unvisited.pop() {
        add_context(scope, &mut node.call_sites, lines).await?;
        unvisited.extend(&mut node.children);
    }
    Ok(())
}

/// Gives each declaration the start of its comment and its first `lines`.
pub(crate) async fn add_previews(
    scope: &Scope<'_>,
    candidates: &mut [Item],
    lines: u32,
) -> Result<()> {
    for candidate in candidates {
        let Some(file) = scope.files.named(&candidate.path) else { continue };
        let source = scope.files.source(&file).await?;
        let text = &source.text;
        let site = source.name_of(candidate);
        let Some(symbol) = site.symbol() else { continue };

        let has_a_word =
            |&line: &u32| text.slice(text.line_span(line)).contains(char::is_alphabetic);
        let first = text.line_of(symbol.signature.start);
        let last = text.line_of(symbol.span.end.saturating_sub(1));
        let mut shown: BTreeSet<_> = (first..=last).take(lines as usize).collect();
        shown.extend((text.line_of(symbol.doc_start)..first).find(has_a_word));

        let rest = if shown.contains(&last) { "" } else { "…\n" };
        candidate.snippet = Some(numbered(text, &shown) + rest);
    }
    Ok(())
}
