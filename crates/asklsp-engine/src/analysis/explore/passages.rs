//! Cuts a file into the passages that an answer is made of: a small function is one, and a large
//! one is several.

use asklsp_syntax::Symbol;
use asklsp_text::{Span, words};

use crate::files::Source;

/// A declaration of up to this many lines is never cut.
const MAX_WHOLE_LINES: usize = 14;
const MIN_PASSAGE_LINES: usize = 4;
const MAX_PASSAGE_LINES: usize = 10;
/// A longer comment or string is folded to its first line and those that match.
const MAX_UNFOLDED_PROSE: usize = 2;
const MAX_MATCHING_PROSE: usize = 2;
pub(super) const MAX_LINE_CHARS: usize = 200;

pub(super) struct Passage {
    /// The index of the declaration that it is a part of.
    pub symbol: Option<usize>,
    /// The lines to show, counted from 0.
    pub lines: Vec<u32>,
    /// Its text, with what is folded after it.
    pub span: Span,
    /// The room that its lines take.
    pub chars: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Line {
    Code,
    Prose,
    /// A line with no word, inside a comment or a string.
    BlankProse,
    Blank,
    Import,
}

/// In order. `strength` says how well a line matches the question.
pub(super) fn passages_of(source: &Source, strength: &[f32]) -> Vec<Passage> {
    let owners = owner_of_each_line(source);
    let shown = lines_to_show(source, strength);

    // Declarations that stand in a list belong together only as far as their paragraph goes.
    let belong_together = |&a: &u32, &b: &u32| {
        let owner = owners[a as usize];
        let is_blank = |line| source.text.slice(source.text.line_span(line)).trim().is_empty();
        owner == owners[b as usize] && !(is_a_list(source, owner) && is_blank(b - 1))
    };

    let mut passages = Vec::new();
    for run in shown.chunk_by(belong_together) {
        let symbol = owners[run[0] as usize];
        let mut rest = run;
        while !rest.is_empty() {
            let length =
                if run.len() <= MAX_WHOLE_LINES { run.len() } else { next_cut(source, rest) };
            let (lines, later) = rest.split_at(length);
            let chars = lines.iter().map(|&line| chars_of(source, line)).sum();
            passages.push(Passage { symbol, lines: lines.into(), span: Span::default(), chars });
            rest = later;
        }
    }

    let mut end = source.text.as_str().len() as u32;
    for passage in passages.iter_mut().rev() {
        passage.span = Span { start: source.text.line_span(passage.lines[0]).start, end };
        end = passage.span.start;
    }
    passages
}

/// Whether the lines that are a declaration's own, or else the file's, are declarations themselves.
pub(super) fn is_a_list(source: &Source, owner: Option<usize>) -> bool {
    owner.is_none_or(|index| source.symbol(index).holds_members())
}

/// With its number and its line break.
pub(super) fn chars_of(source: &Source, line: u32) -> usize {
    let text = source.text.slice(source.text.line_span(line)).trim_end();
    let digits = (line + 1).ilog10() as usize + 1;
    digits + 1 + text.chars().take(MAX_LINE_CHARS).count() + 1
}

/// The innermost declaration that is worth showing by itself.
fn owner_of_each_line(source: &Source) -> Vec<Option<usize>> {
    let lines_of = |symbol: &Symbol| {
        let last = source.text.line_of(symbol.span.end.saturating_sub(1).max(symbol.doc_start));
        source.text.line_of(symbol.doc_start) as usize..=last as usize
    };

    let mut owners = vec![None; source.text.line_count() as usize + 1];
    for (index, symbol) in source.symbols() {
        let lines = lines_of(symbol);
        let is_in_a_small_function = owners[*lines.start()].is_some_and(|outer| {
            let outer = source.symbol(outer);
            !outer.holds_members() && lines_of(outer).count() <= MAX_WHOLE_LINES
        });
        let is_function = symbol.kind.is_callable() || symbol.holds_function || symbol.is_test;
        let is_long = lines.clone().count() >= MIN_PASSAGE_LINES && !symbol.is_local;

        if (is_function || symbol.holds_members() || is_long) && !is_in_a_small_function {
            owners[lines].fill(Some(index));
        }
    }
    owners
}

fn lines_to_show(source: &Source, strength: &[f32]) -> Vec<u32> {
    let lines: Vec<_> =
        (0..source.text.line_count()).map(|line| (line, classify(source, line))).collect();
    let is_prose = |kind: Line| matches!(kind, Line::Prose | Line::BlankProse);

    let mut shown = Vec::new();
    for run in lines.chunk_by(|a, b| a.1 == b.1 || is_prose(a.1) && is_prose(b.1)) {
        let with_words = run.iter().filter(|(_, kind)| matches!(kind, Line::Code | Line::Prose));
        let mut numbers: Vec<_> = with_words.map(|(line, _)| *line).collect();

        if is_prose(run[0].1) && numbers.len() > MAX_UNFOLDED_PROSE {
            let mut matching = numbers.split_off(1);
            matching.retain(|&line| strength[line as usize] > 0.0);
            matching.sort_by(|&a, &b| strength[b as usize].total_cmp(&strength[a as usize]));
            numbers.extend(matching.into_iter().take(MAX_MATCHING_PROSE));
            numbers.sort_unstable();
        }
        shown.extend(numbers);
    }
    shown
}

fn classify(source: &Source, line: u32) -> Line {
    let span = source.text.line_span(line);
    let text = source.text.slice(span);
    let start = span.start + indentation(text) as u32;

    let Some(first_word) = words::all(text).next() else {
        let is_a_delimiter = ["\"\"\"", "'''"].contains(&text.trim());
        return match text.trim() {
            _ if source.syntax.is_prose(start) || is_a_delimiter => Line::BlankProse,
            "" => Line::Blank,
            _ if source.syntax.is_import(start) => Line::Import,
            _ => Line::Code,
        };
    };

    // A row of a table may be all strings, but they are set in code.
    let first = first_word.shifted(span.start);
    let is_all_prose = source.syntax.prose_at(first.start).is_some_and(|prose| {
        let before = &text[..prose.start.saturating_sub(span.start) as usize];
        let after = text.get((prose.end - span.start) as usize..).unwrap_or_default();
        [before, after]
            .iter()
            .all(|rest| rest.trim().chars().all(|letter| "\"'`/*".contains(letter)))
    });

    if source.syntax.is_import(start) {
        Line::Import
    } else if is_all_prose {
        Line::Prose
    } else {
        Line::Code
    }
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// How many of these lines make a passage. The next should start a paragraph, or a statement that
/// is not deeply nested.
fn next_cut(source: &Source, lines: &[u32]) -> usize {
    const PARAGRAPH: isize = 6;
    const CONTINUATION: isize = 100;
    const TAB: &str = "    ";

    if lines.len() <= MAX_PASSAGE_LINES {
        return lines.len();
    }
    let cost = |&cut: &usize| {
        let text = source.text.slice(source.text.line_span(lines[cut]));
        let depth = text[..indentation(text)].replace('\t', TAB).len() as isize;
        let goes_on = text.trim_start().starts_with(['}', ')', ']', '.', '{', '|', '&', '?', ':']);
        let follows_a_gap = lines[cut - 1] + 1 < lines[cut];
        depth + isize::from(goes_on) * CONTINUATION - isize::from(follows_a_gap) * PARAGRAPH
    };
    let last = MAX_PASSAGE_LINES.min(lines.len() - MIN_PASSAGE_LINES);
    (MIN_PASSAGE_LINES..=last).rev().min_by_key(cost).unwrap_or(last)
}
