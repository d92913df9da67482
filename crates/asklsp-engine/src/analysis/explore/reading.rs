//! One file, cut into passages, with the question's keywords in each.

use asklsp_text::Span;
use foldhash::HashMap;

use super::{
    candidates::{Candidate, Standing},
    passages::{MAX_LINE_CHARS, Passage, passages_of},
    question::{Counts, Match, Matcher, add_to},
};
use crate::files::{Source, excerpt};

pub(super) struct Reading {
    pub source: Source,
    pub standing: Standing,
    /// Its place among the files that were read, from 0.
    pub rank: usize,
    pub in_name: Counts,
    pub in_folder: Counts,
    pub passages: Vec<Passage>,
    /// For each passage.
    pub counts: Vec<Counts>,
    /// For each passage, the most phrases of the question that one of its lines has.
    pub phrases_in_a_line: Vec<usize>,
    /// For each line with a keyword, the weight and the offset of its best.
    best_in_line: HashMap<u32, (f32, u32)>,
}

impl Reading {
    /// `weights` are those of the keywords in the whole workspace.
    pub fn of(
        source: Source,
        candidate: &Candidate,
        rank: usize,
        weights: &[f32],
        matcher: &mut Matcher<'_>,
    ) -> Reading {
        let mut matches = matcher.matches(source.text.as_str());
        matches.retain(|found| !source.syntax.is_import(found.offset));

        let mut best_in_line = HashMap::default();
        let mut strength = vec![0.0; source.text.line_count() as usize + 1];
        for found in matches.iter().filter(|found| !found.is_near) {
            let line = source.text.line_of(found.offset);
            let weight = weights[found.keyword];
            strength[line as usize] += weight;

            let best = best_in_line.entry(line).or_insert((weight, found.offset));
            if weight > best.0 {
                *best = (weight, found.offset);
            }
        }
        let passages = passages_of(&source, &strength);

        let mut counts = Vec::new();
        let mut phrases_in_a_line = Vec::new();
        for passage in &passages {
            let own = within(&matches, passage.span);
            counts.push(add_to(matcher.question.no_counts(), own));

            let lines =
                own.chunk_by(|a, b| source.text.line_of(a.offset) == source.text.line_of(b.offset));
            phrases_in_a_line
                .push(lines.map(|line| matcher.question.phrases_among(line)).max().unwrap_or(0));
        }

        Reading {
            source,
            standing: candidate.standing,
            rank,
            in_name: candidate.in_name.clone(),
            in_folder: candidate.in_folder.clone(),
            passages,
            counts,
            phrases_in_a_line,
            best_in_line,
        }
    }

    /// Of a very long line, the part around its best keyword.
    pub fn text_of(&self, line: u32) -> String {
        let span = self.source.text.line_span(line);
        let offset = self.best_in_line.get(&line).map_or(0, |(_, offset)| offset - span.start);
        excerpt(self.source.text.slice(span).trim_end(), offset as usize, MAX_LINE_CHARS)
    }

    /// A product's file may hold tests too.
    pub fn standing_of(&self, passage: &Passage) -> Standing {
        let is_test = passage
            .symbol
            .is_some_and(|index| self.source.is_test(self.source.symbol(index).name_span.start));
        if is_test { self.standing.max(Standing::Test) } else { self.standing }
    }
}

fn within(matches: &[Match], span: Span) -> &[Match] {
    let [first, end] =
        [span.start, span.end].map(|offset| matches.partition_point(|found| found.offset < offset));
    &matches[first..end]
}
