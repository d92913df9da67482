//! An [`Answer`] as text for a model or a terminal. This reads nothing but the answer.

mod body;
mod entries;
mod exploration;
mod footer;
mod lists;
mod mermaid;
mod page;
mod paths;
mod summary;
#[cfg(test)]
mod tests;
mod unresolved;

pub use self::page::printable;
use self::{
    entries::{Shape, qualified_name},
    page::{Page, Tone},
};
use crate::api::{
    Answer, Query, Status, clip, clip_middle, count,
    limits::{MIN_TEXT_CHARS, NEWS_CHARS, TEXT_CHARS},
    tool,
};

/// The most characters of a summary or a note.
const NOTE_CHARS: usize = 700;
const REPORTED_GAP_CHARS: usize = 200;

/// How an answer is written.
#[derive(Debug, Clone, Copy)]
pub struct Style {
    /// The most characters, colour aside.
    pub max_chars: usize,
    /// Whether to use a terminal's colours.
    pub colour: bool,
}

impl Default for Style {
    fn default() -> Style {
        Style { max_chars: TEXT_CHARS, colour: false }
    }
}

impl Style {
    /// For each answer to the queries of one call of the tool. Several share a few answers' length.
    pub fn for_one_of(self, queries: &[Query]) -> Style {
        const ANSWERS_IN_A_REPLY: usize = 3;
        let asked = queries.first().and_then(|query| query.max_chars);
        let whole = asked.unwrap_or(self.max_chars);
        let share =
            whole.saturating_mul(ANSWERS_IN_A_REPLY) / queries.len().max(ANSWERS_IN_A_REPLY);
        Style { max_chars: share.max(MIN_TEXT_CHARS), ..self }
    }
}

/// An answer as text.
impl Answer {
    /// The totals, the source and the status, on one line.
    pub fn summary(&self) -> String {
        summary::summary(self)
    }

    /// The whole answer, or as much as fits with the true totals. A patch that does not
    /// fit is left out whole.
    pub fn to_text(&self, style: Style) -> String {
        write(self, style, |budget| match &self.content {
            Some(content) => body::content(self, content, budget),
            None => body::results(self, budget),
        })
    }

    /// All of [`Answer::to_text`] but the content, for printing beside it.
    pub fn to_text_without_content(&self, style: Style) -> String {
        write(self, style, |budget| match &self.content {
            Some(_) => Page::default(),
            None => body::results(self, budget),
        })
    }

    /// Its calls or its types, as a Mermaid flowchart.
    pub fn to_mermaid(&self) -> String {
        mermaid::flowchart(self)
    }

    /// New problems, as the short report that an agent gets unasked.
    pub fn to_report(&self) -> String {
        let mut page = Page::default();
        page.plain(format!("asklsp: {}", headline(self)));

        let mut first_gap = Page::default();
        if let Some(gap) = self.gaps.first() {
            first_gap.plain(clip_middle(&gap.to_string(), REPORTED_GAP_CHARS));
        }

        let budget = NEWS_CHARS - page.chars() - first_gap.chars();
        page.append(lists::fitted(&self.results, Shape::Problem, budget, |_| {
            "`asklsp check` shows them".into()
        }));
        page.append(first_gap);
        page.shorten(NEWS_CHARS);
        page.finish(false)
    }

    /// As the [tool](crate::tool)'s reply. A report of new problems goes after it, and shares
    /// its length.
    pub fn to_tool_reply(&self, new_problems: Option<&Answer>, style: Style) -> tool::Reply {
        let report =
            new_problems.map(|problems| format!("\n{}", problems.to_report())).unwrap_or_default();
        let max_chars = style.max_chars.saturating_sub(report.chars().count());
        let text = self.to_text(Style { max_chars, ..style }) + &report;
        tool::Reply { text, is_error: self.status == Status::Error }
    }
}

/// The footer may have half of the room, and any more that the body does not need.
fn write(answer: &Answer, style: Style, body: impl Fn(usize) -> Page) -> String {
    let mut page = header(answer);
    let mut for_footer = style.max_chars / 2;
    if !answer.unresolved.is_empty() || answer.mentions.is_some() && !answer.further.is_empty() {
        let needed = page.chars() + body(style.max_chars).chars() + body::SPARE_CHARS;
        for_footer = for_footer.max(style.max_chars.saturating_sub(needed));
    }
    let mut footer = footer::footer(answer, style.max_chars, for_footer);
    footer.shorten(for_footer);

    page.append(body(style.max_chars.saturating_sub(page.chars() + footer.chars())));
    page.append(footer);
    page.shorten(style.max_chars);
    page.finish(style.colour)
}

fn headline(report: &Answer) -> String {
    if report.results.is_empty() && report.gaps.is_empty() {
        return "can tell again what the changes break, and has nothing new to report".into();
    }
    if report.results.is_empty() {
        return "could not tell what the changes broke, and will say when it can".into();
    }

    let errors = report.results.iter().filter(|problem| problem.is_error()).count();
    format!(
        "the changes so far caused {} ({}) in {}",
        count(report.result_count, "new problem"),
        count(errors, "error"),
        count(report.file_count, "file")
    )
}

fn header(answer: &Answer) -> Page {
    let mut page = Page::default();
    if let Some(symbol) = &answer.symbol {
        let kind = symbol.kind.map(|kind| format!("{kind} ")).unwrap_or_default();
        page.push(
            Tone::Title,
            format!("{kind}{}", qualified_name(symbol)),
            format!("  {}", symbol.target()),
        );
    }

    let tone = match answer.status {
        Status::Complete => Tone::Plain,
        Status::Partial | Status::Ambiguous => Tone::Warning,
        Status::Error => Tone::Error,
    };
    page.push(tone, clip(&answer.summary(), NOTE_CHARS), "");
    page
}
