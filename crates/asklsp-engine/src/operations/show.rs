//! `show`.

use std::{collections::BTreeSet, fmt::Write, ops::RangeInclusive};

use asklsp_text::Span;

use crate::{
    Answer,
    context::Context,
    fault::{Outcome, if_supported},
    limits::{MAX_LINE_CHARS, TEXT_CHARS},
    source::{Site, clip},
};

/// A type or module longer than this is folded to its members' signatures.
const MAX_UNFOLDED_BYTES: usize = TEXT_CHARS * 3 / 4;
/// How much of what stands before a folded type's first member is kept.
const MAX_PREAMBLE_LINES: usize = 30;

pub(super) async fn run(context: &Context, answer: &mut Answer) -> Outcome<()> {
    let subject = context.subject().await?;
    let site = match context.declared(&subject, answer).await? {
        Some(site) => site,
        None => {
            match context.declarations_named(&subject.site).await?.as_slice() {
                [only] => {
                    answer.note("This is the only declaration of that name, which may not be the one meant.");
                    answer.symbol = Some(only.declaration());
                    only.clone()
                }
                _ => return Ok(()),
            }
        }
    };
    let site = match site.declared() {
        Some(_) => site,
        // Macros can hide a declaration from syntax, but not from the server.
        None => match answer
            .attempt(if_supported(context.outlined_by_server(&site.source).await))?
            .flatten()
        {
            Some(source) => source.site(site.span),
            None => site,
        },
    };
    let twins = subject.twins.iter().filter(|twin| twin.file().name == site.file().name);
    let mut lines = BTreeSet::new();
    for declaration in twins.chain([&site]) {
        lines.extend(lines_of(declaration, answer));
    }
    let (text, mut content, mut next) = (&site.source.text, String::new(), None);
    let width = lines.last().map_or(1, |last| (last + 1).to_string().len());
    for line in lines {
        if next.is_some_and(|next| next < line) {
            content.push_str("…\n");
        }
        let source = clip(text.slice(text.line_span(line)), MAX_LINE_CHARS);
        _ = writeln!(content, "{}", format!("{:>width$} {source}", line + 1).trim_end());
        next = Some(line + 1);
    }
    answer.content = Some(content);
    answer.results = vec![site.declaration()];
    Ok(())
}

fn lines_of(site: &Site, answer: &mut Answer) -> Vec<u32> {
    let (text, symbols) = (&site.source.text, &site.source.syntax.symbols);
    let lines = |span: Span| -> RangeInclusive<u32> {
        text.line_of(span.start)..=text.line_of(span.end.saturating_sub(1).max(span.start))
    };
    let (parent, whole) = match site.symbol() {
        Some(symbol) => (site.declared(), Span { start: symbol.doc_start, end: symbol.span.end }),
        None if site.span == Span::default() => (None, Span::from(0..text.as_str().len())),
        None => return lines(site.span).collect(),
    };
    let is_member =
        |it: &&asklsp_syntax::Symbol| it.parent.map(|it| it as usize) == parent && !it.is_local;
    let members: Vec<_> = symbols.iter().filter(is_member).collect();
    let Some(first) = members.first().filter(|_| whole.range().len() > MAX_UNFOLDED_BYTES) else {
        return lines(whole).collect();
    };
    answer.note(format!("Folded to its members' signatures; show one by name, such as `{}`.", {
        site.symbol().map_or(first.name.to_string(), |it| format!("{}.{}", it.name, first.name))
    }));
    let preamble = lines(Span { end: first.doc_start, ..whole }).take(MAX_PREAMBLE_LINES);
    let header = site.symbol().into_iter().chain(members);
    preamble.chain(header.flat_map(|symbol| lines(symbol.signature))).collect()
}
