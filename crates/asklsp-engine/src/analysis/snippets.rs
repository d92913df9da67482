//! Numbered lines of source, so that an answer needs no file to be opened.

use std::collections::BTreeSet;

use asklsp_text::{Text, Unit};

use super::Scope;
use crate::api::{Item, Result, clip, limits::MAX_LINE_CHARS};

/// Of more candidates than this, only the signatures are given.
const MAX_PREVIEWED: usize = 6;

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

/// Gives each of these places the lines around it.
pub(crate) fn add_context(scope: &Scope<'_>, places: &mut [Item], lines: u32) -> Result<()> {
    for in_file in places.chunk_by_mut(|a, b| a.path == b.path) {
        let Some(file) = scope.files.named(&in_file[0].path) else { continue };
        let text = scope.files.text(&file)?;
        let last = text.line_of(text.as_str().trim_end().len() as u32);

        for place in in_file {
            let own = place.line - 1;
            let around = own.saturating_sub(lines)..=last.min(own + lines);
            place.snippet = Some(numbered(&text, &around.collect()));
        }
    }
    Ok(())
}

/// The same for the call sites of a tree.
pub(crate) fn add_context_to_calls(scope: &Scope<'_>, tree: &mut [Item], lines: u32) -> Result<()> {
    tree.iter_mut().try_for_each(|node| {
        add_context(scope, &mut node.call_sites, lines)?;
        add_context_to_calls(scope, &mut node.children, lines)
    })
}

/// Gives each candidate of an ambiguous target the start of its comment and its first `lines`.
pub(crate) async fn add_previews(
    scope: &Scope<'_>,
    candidates: &mut [Item],
    lines: u32,
) -> Result<()> {
    if candidates.len() > MAX_PREVIEWED {
        return Ok(());
    }
    for candidate in candidates {
        let Some(file) = scope.files.named(&candidate.path) else { continue };
        let source = scope.files.source(&file).await?;
        let text = &source.text;
        let offset = text.offset(candidate.line - 1, candidate.column - 1, Unit::Scalar);
        let Some(symbol) = source.syntax.declared_at(offset).map(|index| source.symbol(index))
        else {
            continue;
        };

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
