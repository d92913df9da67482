//! How likely each passage is to be what a question is about.
//!
//! A score is a logarithm of odds, for each character that the passage takes. Its weights were
//! fitted to commits and their subjects, as in the benchmark `explore`.

use asklsp_text::words;
use foldhash::HashMap;
use rayon::prelude::*;

use super::{
    candidates::Standing,
    links,
    passages::{Passage, is_a_list},
    question::{Counts, Matcher, Question},
    reading::Reading,
};

// What the keywords are in.
const IN_PASSAGE: f32 = 2.5;
const IN_NEIGHBOUR: f32 = 1.0;
const IN_OR_AROUND_SYMBOL: f32 = 3.8;
const IN_OWNER_NAME: f32 = 2.2;
const IN_FOLDER_NAME: f32 = 4.5;
const FILLS_SYMBOL_NAME: f32 = 1.2;
const FILLS_FILE_NAME: f32 = 0.8;

// What the question spells exactly.
const NAMES_THE_SYMBOL: f32 = 1.0;
const NAMES_A_SYMBOL_OF_THE_FILE: f32 = 0.8;
const NAMES_A_WORD_OF_THE_PASSAGE: f32 = 0.7;
const QUOTES_A_LINE: f32 = 5.0;
const POINTS_AT_A_LINE: f32 = 7.0;

// What holds whatever the keywords are. These are of logarithms.
const FILE_RANK: f32 = -0.6;
const FILE_LENGTH: f32 = -0.3;
const SYMBOL_LENGTH: f32 = -0.15;
const DENSITY: f32 = 1.0;

/// A phrase's words count already.
const PHRASE_SHARE: f32 = 0.25;
/// Fewer phrases in a row are no quotation.
const MIN_QUOTED_PHRASES: usize = 2;
/// A shorter line of code says little.
const MIN_SOLID_LINE: usize = 20;

#[derive(Clone, Copy)]
pub(super) struct Scored {
    /// The index of its reading, and its own in that.
    pub file: usize,
    pub index: usize,
    pub score: f32,
    /// Whether a keyword or a call ties it to the question, and not only its file.
    pub has_evidence: bool,
}

/// The best first.
pub(super) fn rank(readings: &[Reading], question: &Question) -> Vec<Scored> {
    let weights = Weights::of(readings, question);
    let of_file =
        |matcher: &mut Matcher<'_>, (file, reading)| score_file(file, reading, &weights, matcher);
    let by_file = readings.par_iter().enumerate().map_init(|| Matcher::new(question), of_file);

    let mut scored: Vec<_> = by_file.flatten_iter().collect();
    links::add_to_scores(readings, &mut scored);
    scored.sort_by(|a, b| b.score.total_cmp(&a.score));
    scored
}

/// How much each keyword and each name tells, by how few of the passages have it.
struct Weights {
    of_keywords: Vec<f32>,
    of_names: Vec<f32>,
}

impl Weights {
    fn of(readings: &[Reading], question: &Question) -> Weights {
        let passages = readings.iter().map(|reading| reading.passages.len()).sum::<usize>() as f32;
        let rarity = |having: usize| ((passages + 1.0) / (having as f32 + 0.5)).ln().max(0.1);

        let mut of_keywords = Vec::new();
        let mut total = 0.0;
        for (index, keyword) in question.keywords.iter().enumerate() {
            let having = readings.iter().map(|reading| having(reading, index)).sum();
            let is_word = keyword.word.is_some();
            let weight = rarity(having) * if is_word { keyword.share } else { PHRASE_SHARE };
            total += if is_word && having > 0 { weight } else { 0.0 };
            of_keywords.push(weight);
        }

        // A long question is more telling than a short one, but not in proportion.
        let scale = 3.0 * f32::sqrt(total).max(1.0);
        of_keywords.iter_mut().for_each(|weight| *weight /= scale);

        let uses_of =
            |name: &String| readings.iter().map(|reading| passages_with(reading, name).len()).sum();
        Weights {
            of_keywords,
            of_names: question.names.iter().map(|name| rarity(uses_of(name)) / 6.0).collect(),
        }
    }

    /// `presence` goes from 0 to 1.
    fn sum(&self, presence: impl Fn(usize) -> f32) -> f32 {
        self.of_keywords
            .iter()
            .enumerate()
            .map(|(keyword, weight)| weight * presence(keyword))
            .sum()
    }
}

fn having(reading: &Reading, keyword: usize) -> usize {
    reading.counts.iter().filter(|counts| counts[keyword] >= 1.0).count()
}

fn passages_with(reading: &Reading, name: &str) -> Vec<usize> {
    let matches = words::occurrences(reading.source.text.as_str(), name);
    let in_code = matches.filter(|found| !reading.source.syntax.is_import(found.start));
    let mut indices: Vec<_> = in_code
        .map(|found| reading.passages.partition_point(|passage| passage.span.end <= found.start))
        .collect();
    indices.dedup();
    indices.retain(|&index| index < reading.passages.len());
    indices
}

/// The first time counts for most.
fn saturated(count: f32) -> f32 {
    count / (count + 0.4)
}

fn score_file(
    file: usize,
    reading: &Reading,
    weights: &Weights,
    matcher: &mut Matcher<'_>,
) -> Vec<Scored> {
    let question = matcher.question;
    let of_file = file_score(reading, weights, question);
    let of_symbols = symbol_scores(reading, weights, matcher);
    let of_passages = passage_matches(reading, weights);

    let mut by_name = vec![0.0_f32; reading.passages.len()];
    for (name, weight) in question.names.iter().zip(&weights.of_names) {
        for index in passages_with(reading, name) {
            by_name[index] = by_name[index].max(*weight);
        }
    }

    let text = &reading.source.text;
    let pointed_at: Vec<_> = question
        .lines_in(&reading.source.file.name)
        .filter(|&line| line < text.line_count())
        .map(|line| text.line_span(line).start)
        .collect();

    let score = |(index, passage): (usize, &Passage)| {
        // The parts of a function bear on each other, but a type's fields do not.
        let (of_symbol, in_symbol) = of_symbols[&passage.symbol];
        let is_pointed_at = pointed_at.iter().any(|&offset| passage.span.contains(offset));
        let has_evidence = is_pointed_at
            || of_passages[index] > 0.0
            || in_symbol && !is_a_list(&reading.source, passage.symbol);
        let neighbours = [index.wrapping_sub(1), index + 1]
            .map(|other| of_passages.get(other).copied().unwrap_or(0.0));

        let score = of_file
            + of_symbol
            + IN_PASSAGE * of_passages[index]
            + IN_NEIGHBOUR * neighbours[0].max(neighbours[1])
            + NAMES_A_WORD_OF_THE_PASSAGE * by_name[index]
            + QUOTES_A_LINE * quoted_share(reading.phrases_in_a_line[index], question)
            + POINTS_AT_A_LINE * f32::from(is_pointed_at)
            + DENSITY * density(reading, passage).ln()
            + standing_score(reading.standing_of(passage), question);
        Scored { file, index, score, has_evidence }
    };
    reading.passages.iter().enumerate().map(score).collect()
}

fn file_score(reading: &Reading, weights: &Weights, question: &Question) -> f32 {
    let source = &reading.source;
    let declares_a_name =
        source.symbols().any(|(_, symbol)| !symbol.is_local && question.has_name(&symbol.name));

    IN_FOLDER_NAME * weights.sum(|keyword| reading.in_folder[keyword].min(1.0))
        + FILLS_FILE_NAME * share_filled(source.file.module_name(), &reading.in_name, question)
        + NAMES_A_SYMBOL_OF_THE_FILE * f32::from(declares_a_name)
        + FILE_RANK * (reading.rank as f32).ln_1p()
        + FILE_LENGTH * (reading.passages.len() as f32).ln_1p()
}

/// For each declaration that has passages, and for the rest of the file, a score and whether it
/// has any keyword.
fn symbol_scores(
    reading: &Reading,
    weights: &Weights,
    matcher: &mut Matcher<'_>,
) -> HashMap<Option<usize>, (f32, bool)> {
    let question = matcher.question;
    let mut totals = HashMap::<_, (Counts, usize)>::default();
    for (passage, counts) in reading.passages.iter().zip(&reading.counts) {
        let (total, lines) =
            totals.entry(passage.symbol).or_insert_with(|| (question.no_counts(), 0));
        total.iter_mut().zip(counts).for_each(|(sum, count)| *sum += count);
        *lines += passage.lines.len();
    }

    let mut scores = HashMap::default();
    for (symbol, (counts, lines)) in totals {
        let name = symbol.map_or("", |index| &reading.source.symbol(index).name);
        let owner = symbol.and_then(|index| reading.source.syntax.container(index));
        let in_owner = matcher.counts(&owner.unwrap_or_default());

        let nearby = |keyword: usize| {
            saturated(counts[keyword]).max(in_owner[keyword]).max(reading.in_name[keyword]).min(1.0)
        };
        let in_or_around =
            weights.sum(|keyword| nearby(keyword).max(reading.in_folder[keyword].min(1.0)));

        let score = IN_OR_AROUND_SYMBOL * in_or_around.sqrt()
            + IN_OWNER_NAME * weights.sum(|keyword| in_owner[keyword].min(1.0))
            + FILLS_SYMBOL_NAME * share_filled(name, &matcher.counts(name), question)
            + NAMES_THE_SYMBOL * f32::from(question.has_name(name))
            + SYMBOL_LENGTH * (lines as f32).ln_1p();
        scores.insert(symbol, (score, weights.sum(nearby) > 0.0));
    }
    scores
}

/// A keyword that is all over a file does not tell its passages apart.
fn passage_matches(reading: &Reading, weights: &Weights) -> Vec<f32> {
    let all = reading.passages.len() as f32 + 1.0;
    let keywords = 0..weights.of_keywords.len();
    let rarity: Vec<_> =
        keywords.map(|keyword| 1.0 - having(reading, keyword) as f32 / all).collect();

    let of_passage =
        |counts: &Counts| weights.sum(|keyword| saturated(counts[keyword]) * rarity[keyword]);
    reading.counts.iter().map(|counts| of_passage(counts).sqrt()).collect()
}

/// How much of a name is keywords.
fn share_filled(name: &str, counts: &Counts, question: &Question) -> f32 {
    let keywords =
        question.keywords.iter().zip(counts).filter(|(keyword, _)| keyword.word.is_some());
    let filled: f32 = keywords.map(|(keyword, count)| keyword.share * count.min(1.0)).sum();
    (filled / words::parts(name).count().max(1) as f32).min(1.0)
}

/// An error message has a few words of its own between the constant ones.
fn quoted_share(phrases_in_a_line: usize, question: &Question) -> f32 {
    const ENOUGH: usize = 6;
    if phrases_in_a_line < MIN_QUOTED_PHRASES {
        return 0.0;
    }
    let phrases = question.keywords.iter().filter(|keyword| keyword.word.is_none()).count();
    (phrases_in_a_line as f32 / phrases.min(ENOUGH) as f32).min(1.0).powi(2)
}

/// Lines of code that say something, for each character.
fn density(reading: &Reading, passage: &Passage) -> f32 {
    let source = &reading.source;
    let lines = passage.lines.iter().map(|&line| source.text.line_span(line));
    let solid = lines.filter(|&line| {
        source.text.slice(line).trim().len() >= MIN_SOLID_LINE
            && source.identifiers(line).next().is_some()
    });
    (solid.count() as f32 + 0.3) / (passage.chars as f32 + 30.0)
}

fn standing_score(standing: Standing, question: &Question) -> f32 {
    match standing {
        Standing::Product => 0.0,
        Standing::Test if question.is_about_tests => -1.0,
        Standing::Aside => -3.5,
        Standing::Test => -4.5,
        Standing::Foreign => -7.0,
    }
}
