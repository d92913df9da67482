//! From a target to the one symbol that it means. It never guesses.

mod by_name;
mod definitions;
mod inherited;
mod names;
mod outlines;

use asklsp_text::{Span, Unit, words};

pub(crate) use self::{
    by_name::is_within,
    definitions::nothing_at,
    names::{hunt, is_listed, near_names, rank},
    outlines::outline,
};
use crate::{
    Operation,
    context::Context,
    fault::{Fault, Outcome},
    source::{Site, Source, clip},
    target::{Place, Target, split_name},
};

/// The place to ask a server at: a declaration, or a use.
#[derive(Clone)]
pub(crate) struct Subject {
    pub site: Site,
    /// The symbol's other declarations: overloads and prototypes.
    pub twins: Vec<Site>,
}

impl From<Site> for Subject {
    fn from(site: Site) -> Subject {
        Subject { site, twins: Vec::new() }
    }
}

impl Context {
    /// What the query's target means.
    pub async fn subject(&self) -> Outcome<Subject> {
        let (path, place) = match Target::parse(self.query.argument(0)) {
            Target::Name(name) => return self.named_anywhere(name).await,
            Target::InFile(path, place) => (path, place),
        };
        let file = self.regular_file(&self.locate(path)?)?;
        if self.query.operation != Operation::Show {
            self.warm_up(&file).await;
        }
        let source = self.source(file).await?;
        match place {
            Place::Name(name) => {
                self.named_in(self.outlined_if_possible(source).await?, name).await
            }
            Place::Line(line) => self.on_line(self.outlined_if_possible(source).await?, line),
            Place::NameOnLine(line, name) => {
                let (span, name) = (line_span(&source, line)?, split_name(name).1);
                let sites = sites_of(&source, span, name);
                match sites.iter().find(|site| site.declared().is_some()) {
                    Some(declared) => Ok(declared.clone().into()),
                    None if sites.is_empty() => {
                        Err(no_identifier(&source, line, &format!("no `{name}`")))
                    }
                    None => self.one_symbol_among(sites).await,
                }
            }
            Place::Position(line, column) => {
                let span = line_span(&source, line)?;
                let text = source.text.as_str();
                let mut offset =
                    source.text.offset(line - 1, column.saturating_sub(1), Unit::Scalar);
                offset += u32::from(text[offset as usize..].starts_with(['$', '#', '@']));
                let word = words::at(text, offset).filter(|word| {
                    column > 0
                        && span.contains(offset)
                        && !text.as_bytes()[word.start as usize].is_ascii_digit()
                });
                let missing =
                    || no_identifier(&source, line, &format!("no identifier at column {column}"));
                Ok(source.whole_site(word.ok_or_else(missing)?).into())
            }
        }
    }

    /// Lets the server load while we read.
    async fn warm_up(&self, file: &crate::files::File) {
        if !file.external
            && let Ok(plan) = self.first_plan(file).await
        {
            self.launch(plan);
        }
    }

    fn on_line(&self, source: Source, line: u32) -> Outcome<Subject> {
        let span = line_span(&source, line)?;
        let symbols = || source.syntax.symbols.iter().enumerate();
        let declared = symbols().filter(|(_, symbol)| span.contains(symbol.name_span.start));
        let mut declared: Vec<_> = declared.map(|(index, _)| index).collect();
        let parents = declared.clone();
        declared.retain(|&index| {
            source.lineage(Some(index)).skip(1).all(|it| !parents.contains(&it.0))
        });
        // A decorator's line means what it decorates, and for `show` so does any line inside.
        let mut around = source.lineage(source.syntax.enclosing(span.end.saturating_sub(1)));
        let whole = self.query.operation == Operation::Show;
        let heading = around.find(|(_, symbol)| whole || span.end <= symbol.name_span.start);
        let identifiers: Vec<_> = source.identifiers(span).map(|word| source.site(word)).collect();
        let calls: Vec<_> = identifiers.iter().filter(|site| site.is_call()).cloned().collect();
        let fitting = match (declared.as_slice(), heading) {
            ([], Some((index, _))) => vec![source.symbol_site(index)],
            ([], None) if calls.is_empty() => identifiers,
            ([], None) => calls,
            (declared, _) => declared.iter().map(|&index| source.symbol_site(index)).collect(),
        };
        match fitting.as_slice() {
            [] => Err(no_identifier(&source, line, "no identifier")),
            [only] => Ok(only.clone().into()),
            several => Err(Fault::Ambiguous(several.iter().map(Site::declaration).collect())),
        }
    }
}

fn line_span(source: &Source, line: u32) -> Outcome<Span> {
    let (name, count) = (&source.file.name, source.text.line_count());
    if (1..=count).contains(&line) {
        Ok(source.text.line_span(line - 1))
    } else {
        Err(Fault::Invalid(format!("{name} has no line {line}; its lines are 1 to {count}")))
    }
}

/// Where `name` stands in `span`: in code if it does, else in comments and strings.
fn sites_of(source: &Source, span: Span, name: &str) -> Vec<Site> {
    let shift = |it: Span| Span { start: span.start + it.start, end: span.start + it.end };
    let found = words::occurrences(source.text.slice(span), name).map(|it| source.site(shift(it)));
    let (prose, code): (Vec<_>, Vec<_>) = found.partition(Site::is_prose);
    if code.is_empty() { prose } else { code }
}

/// Shows the line, and the targets that it does hold.
pub(crate) fn describe_line(source: &Source, line: u32) -> String {
    let span = source.text.line_span(line - 1);
    let listed = source.identifiers(span).take(20).map(|word| {
        let column = source.text.position(word.start, Unit::Scalar).1 + 1;
        format!("{} at {column}", clip(source.text.slice(word), 60))
    });
    let listed = listed.collect::<Vec<_>>().join(", ");
    let text = clip(source.text.slice(span).trim(), 160);
    format!(
        "The line is `{text}`; identifiers by column: {}",
        if listed.is_empty() { "none" } else { &listed }
    )
}

fn no_identifier(source: &Source, line: u32, lack: &str) -> Fault {
    Fault::Invalid(format!(
        "{}:{line} has {lack}. {}",
        source.file.name,
        describe_line(source, line)
    ))
}
