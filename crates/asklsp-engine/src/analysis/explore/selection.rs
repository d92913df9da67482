//! Fills an answer's length with the best passages, and says what else there is.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use indexmap::IndexMap;

use super::{
    Exploration,
    candidates::Standing,
    passages::{Passage, chars_of},
    pieces,
    reading::Reading,
    scores::Scored,
};
use crate::api::Item;

/// A passage is shown only if the answer could hold this many characters for each time that the best
/// is likelier. So a narrow question gets a short answer, and a longer answer goes further.
const CHARS_PER_ODDS: f32 = 30.0;
/// The room is taken to be full once this many passages have not fitted.
const MAX_MISFITS: usize = 10;
/// For a `…` and its line break.
const FOLD_CHARS: usize = 2;
/// What is kept free for the summary, and for the lists after the source.
const SUMMARY_CHARS: usize = 110;
const MAX_LISTS_CHARS: usize = 620;

/// A declaration is named if its score is within this of the least that is shown.
const FURTHER_RANGE: f32 = 1.0;
const MAX_FURTHER: usize = 12;
const MAX_TESTS: usize = 3;

/// What is shown of one file: each line, and the declaration that it is shown for.
pub(super) type Shown = BTreeMap<u32, Option<usize>>;

pub(super) fn fill(readings: &[Reading], ranked: &[Scored], max_chars: usize) -> Exploration {
    let least =
        ranked.first().map_or(0.0, |best| best.score - (max_chars as f32 / CHARS_PER_ODDS).ln());
    let ranked: Vec<_> = ranked.iter().filter(|passage| passage.has_evidence).collect();

    let mut room = max_chars.saturating_sub(SUMMARY_CHARS + MAX_LISTS_CHARS.min(max_chars / 12));
    let mut by_file = IndexMap::<usize, Shown>::new();
    let mut misfits = 0;
    for scored in ranked.iter().take_while(|passage| passage.score >= least) {
        let reading = &readings[scored.file];
        let passage = &reading.passages[scored.index];

        let known = by_file.get(&scored.file);
        let mut lines = with_headers(reading, passage);
        lines.retain(|line| known.is_none_or(|shown| !shown.contains_key(line)));
        let heading = if known.is_none() { reading.source.file.name.as_str().len() + 1 } else { 0 };

        match room.checked_sub(heading + cost_of(reading, &lines)) {
            Some(left) => room = left,
            None if misfits == MAX_MISFITS => break,
            None => {
                misfits += 1;
                continue;
            }
        }
        let shown = by_file.entry(scored.file).or_default();
        shown.extend(lines.into_iter().map(|line| (line, passage.symbol)));
        shown.extend(passage.lines.iter().map(|&line| (line, passage.symbol)));
    }

    let further = what_else(readings, &ranked, &by_file, least - FURTHER_RANGE);
    by_file.sort_by_key(|&file, _| readings[file].standing);
    Exploration { pieces: pieces::of(readings, &by_file), further }
}

/// Its lines, and the first of each declaration that it is in.
fn with_headers(reading: &Reading, passage: &Passage) -> BTreeSet<u32> {
    let source = &reading.source;
    let around = passage.symbol.into_iter().flat_map(|own| {
        std::iter::once(source.symbol(own)).chain(source.ancestors(own).map(|(_, outer)| outer))
    });
    let headers = around.map(|symbol| source.text.line_of(symbol.name_span.start));
    headers.chain(passage.lines.iter().copied()).collect()
}

fn cost_of(reading: &Reading, lines: &BTreeSet<u32>) -> usize {
    let ends_a_run = |line: &&u32| !lines.contains(&(*line + 1));
    let folds = lines.iter().filter(ends_a_run).count();
    lines.iter().map(|&line| chars_of(&reading.source, line)).sum::<usize>() + folds * FOLD_CHARS
}

/// The best declarations of which nothing is shown, and then the best tests.
fn what_else(
    readings: &[Reading],
    ranked: &[&Scored],
    shown: &IndexMap<usize, Shown>,
    least: f32,
) -> Vec<Item> {
    let mut seen = HashSet::new();
    for (file, lines) in shown {
        seen.extend(lines.values().map(|symbol| (*file, *symbol)));
    }

    let mut others = Vec::new();
    let mut tests = Vec::new();
    for scored in ranked {
        let reading = &readings[scored.file];
        let passage = &reading.passages[scored.index];
        let Some(index) = passage.symbol.filter(|_| seen.insert((scored.file, passage.symbol)))
        else {
            continue;
        };

        let is_test = reading.standing_of(passage) == Standing::Test;
        if tests.len() < MAX_TESTS && reading.source.symbol_site(index).is_test_case() {
            tests.push(reading.source.symbol_item(index));
        } else if !is_test && others.len() < MAX_FURTHER && scored.score >= least {
            others.push(reading.source.symbol_item(index));
        }
    }
    [others, tests].concat()
}
