//! Targets that give a line.

use asklsp_text::{Span, Unit, words};

use super::Purpose;
use crate::{
    api::{Error, QualifiedName, Result, clip},
    files::{Site, Source},
};

const MAX_LISTED_IDENTIFIERS: usize = 20;

/// What the line declares, else the declaration that it belongs to, else what it calls, else its
/// identifiers. There is at least one.
pub(super) fn on_line(source: &Source, line: u32, purpose: Purpose) -> Result<Vec<Site>> {
    let span = line_span(source, line)?;

    let mut fitting = outermost_declarations(source, span);
    if fitting.is_empty() {
        fitting.extend(declaration_around(source, span, purpose));
    }
    if fitting.is_empty() {
        fitting.extend(source.identifiers(span).map(|word| source.site(word)));
        if fitting.iter().any(Site::is_call) {
            fitting.retain(Site::is_call);
        }
    }

    if fitting.is_empty() { Err(lacks(source, line, "no identifier")) } else { Ok(fitting) }
}

/// Of `class A: x = 1`, only `A`.
fn outermost_declarations(source: &Source, line: Span) -> Vec<Site> {
    let on_line = source.symbols().filter(|(_, symbol)| line.contains(symbol.name_span.start));
    let outermost = on_line.filter(|(index, _)| {
        source.ancestors(*index).all(|(_, ancestor)| !line.contains(ancestor.name_span.start))
    });
    outermost.map(|(index, _)| source.symbol_site(index)).collect()
}

/// A decorator's line means what it decorates. For reading, so does any line inside.
fn declaration_around(source: &Source, line: Span, purpose: Purpose) -> Option<Site> {
    let mut around = source.enclosing(line.end.saturating_sub(1));
    let (index, _) = around
        .find(|(_, symbol)| purpose == Purpose::Read || line.end <= symbol.name_span.start)?;
    Some(source.symbol_site(index))
}

/// The name's declaration if the line has one, else each of its uses there.
pub(super) fn name_on_line(source: &Source, line: u32, name: &str) -> Result<Vec<Site>> {
    let name = QualifiedName::parse(name).word();
    let sites = sites_of(source, line_span(source, line)?, name);
    if sites.is_empty() {
        return Err(lacks(source, line, &format!("no `{name}`")));
    }

    let declaration = sites.iter().find(|site| site.is_declaration());
    let declaration = declaration.map(|site| source.whole_name(site.span));
    Ok(declaration.map_or(sites, |declaration| vec![declaration]))
}

pub(super) fn at_position(source: &Source, line: u32, column: u32) -> Result<Site> {
    let span = line_span(source, line)?;
    let text = source.text.as_str();

    let mut offset = source.text.offset(line - 1, column.saturating_sub(1), Unit::Scalar);
    if text[offset as usize..].starts_with(['$', '#', '@']) {
        offset += 1;
    }

    let word = words::at(text, offset).filter(|_| column > 0 && span.contains(offset));
    match word.filter(|word| !text.as_bytes()[word.start as usize].is_ascii_digit()) {
        Some(identifier) => Ok(source.whole_name(identifier)),
        None => Err(lacks(source, line, &format!("no identifier at column {column}"))),
    }
}

pub(super) fn line_span(source: &Source, line: u32) -> Result<Span> {
    let last = source.text.line_count();
    if !(1..=last).contains(&line) {
        let name = &source.file.name;
        return Err(Error::Invalid(format!(
            "{name} has no line {line}; its lines are 1 to {last}"
        )));
    }
    Ok(source.text.line_span(line - 1))
}

/// Where `name` stands in `span`: in code if it does, else in comments and strings.
pub(super) fn sites_of(source: &Source, span: Span, name: &str) -> Vec<Site> {
    let found = words::occurrences(source.text.slice(span), name);
    let sites = found.map(|word| source.site(word.shifted(span.start)));
    let (in_prose, in_code): (Vec<_>, Vec<_>) = sites.partition(Site::is_prose);
    if in_code.is_empty() { in_prose } else { in_code }
}

/// Shows the line, and the targets that it does hold.
pub(crate) fn describe_line(source: &Source, line: u32) -> String {
    let span = source.text.line_span(line - 1);

    let mut identifiers = Vec::new();
    for word in source.identifiers(span).take(MAX_LISTED_IDENTIFIERS) {
        let (_, column) = source.text.position(word.start, Unit::Scalar);
        identifiers.push(format!("{} at {}", clip(source.text.slice(word), 60), column + 1));
    }
    if identifiers.is_empty() {
        identifiers.push("none".into());
    }

    let text = clip(source.text.slice(span).trim(), 160);
    format!("The line is `{text}`; identifiers by column: {}", identifiers.join(", "))
}

fn lacks(source: &Source, line: u32, what: &str) -> Error {
    Error::Invalid(format!(
        "{}:{line} has {what}. {}",
        source.file.name,
        describe_line(source, line)
    ))
}
