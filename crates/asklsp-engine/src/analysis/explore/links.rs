//! Lets the likeliest passages vouch for what they call, what calls them, and what they import.
//! With no server, a name stands for every declaration of it.

use asklsp_syntax::Symbol;
use asklsp_text::{Kind, words};
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{
    passages::{Passage, is_a_list},
    reading::Reading,
    scores::Scored,
};

/// More than commits would have it, since a question is about a flow more often than a commit is.
const CALLS: f32 = 3.0;
/// A function's other parts are needed to understand the one that matches.
const SAME_FUNCTION: f32 = 1.0;
const IMPORTS: f32 = 0.75;
/// A weaker tie is no reason to show a passage.
const MIN_EVIDENCE: f32 = 0.05;

/// All that is declared under one name.
#[derive(Default)]
struct Name {
    declarations: f32,
    users: f32,
    /// The likelihood of the declarations, and of the passages that use the name.
    own: f32,
    of_users: f32,
}

impl Name {
    /// A name that many declare or use ties none of them closely.
    fn shared(&self, likelihood: f32) -> f32 {
        likelihood / self.declarations / self.users.max(1.0).sqrt()
    }
}

pub(super) fn add_to_scores(readings: &[Reading], scored: &mut [Scored]) {
    let likelihoods = likelihoods(scored);
    let mut names = declared_names(readings);
    let used: Vec<_> =
        scored.par_iter().map(|passage| names_used_by(readings, passage, &names)).collect();

    for ((passage, used), likelihood) in scored.iter().zip(&used).zip(&likelihoods) {
        for name in used {
            names.entry(name).and_modify(|name| {
                name.users += 1.0;
                name.of_users += likelihood;
            });
        }
        for name in names_of(readings, passage) {
            names.entry(name).and_modify(|name| name.own += likelihood);
        }
    }

    let by_function = ties_within_functions(readings, scored, &likelihoods);
    let by_imports = ties_by_imports(readings, scored, &likelihoods);
    for ((passage, used), by_function) in scored.iter_mut().zip(&used).zip(by_function) {
        let own = names_of(readings, passage).filter_map(|name| names.get(name));
        let as_callee: f32 = own.map(|name| name.shared(name.of_users)).sum();
        let as_caller: f32 =
            used.iter().map(|name| &names[name]).map(|name| name.shared(name.own)).sum();

        let by_calls = as_callee.sqrt() + as_caller.sqrt();
        passage.score +=
            CALLS * by_calls + SAME_FUNCTION * by_function + IMPORTS * by_imports[passage.file];
        passage.has_evidence |= by_calls > MIN_EVIDENCE;
    }
}

/// They add up to 1.
fn likelihoods(scored: &[Scored]) -> Vec<f32> {
    let best = scored.iter().map(|passage| passage.score).fold(f32::MIN, f32::max);
    let odds: Vec<_> = scored.iter().map(|passage| (passage.score - best).exp()).collect();
    let total: f32 = odds.iter().sum();
    odds.into_iter().map(|odds| odds / total).collect()
}

pub(super) fn can_be_called(symbol: &Symbol) -> bool {
    !symbol.is_local
        && (symbol.kind.is_callable() || symbol.kind.is_type() || symbol.holds_function)
}

fn declared_names(readings: &[Reading]) -> HashMap<&str, Name> {
    let mut names = HashMap::<_, Name>::default();
    for symbol in readings.iter().flat_map(|reading| &reading.source.syntax.symbols) {
        if can_be_called(symbol) || is_a_constant(symbol) {
            names.entry(&*symbol.name).or_default().declarations += 1.0;
        }
    }
    names
}

fn is_a_constant(symbol: &Symbol) -> bool {
    symbol.kind == Kind::Constant && !symbol.is_local
}

/// That of the declaration which it is a part of, and those of the constants in it.
fn names_of<'a>(
    readings: &'a [Reading],
    passage: &Scored,
) -> impl Iterator<Item = &'a str> + use<'a> {
    let Reading { source, passages, .. } = &readings[passage.file];
    let Passage { symbol, span, .. } = passages[passage.index];

    let symbols = &source.syntax.symbols;
    let [first, end] = [span.start, span.end]
        .map(|offset| symbols.partition_point(|symbol| symbol.span.start < offset));
    let constants =
        (first..end).filter(move |&index| Some(index) != symbol && is_a_constant(&symbols[index]));
    symbol.into_iter().chain(constants).map(|index| &*symbols[index].name)
}

/// For each passage, how likely its whole function is, if that is short enough to be read whole.
fn ties_within_functions(readings: &[Reading], scored: &[Scored], likelihoods: &[f32]) -> Vec<f32> {
    const MAX_PASSAGES: usize = 12;
    let function_of = |passage: &Scored| {
        let Reading { source, passages, .. } = &readings[passage.file];
        let symbol = passages[passage.index].symbol;
        (!is_a_list(source, symbol)).then_some((passage.file, symbol))
    };

    let mut totals = HashMap::<_, (f32, usize)>::default();
    for (passage, likelihood) in scored.iter().zip(likelihoods) {
        let (sum, passages) = totals.entry(function_of(passage)).or_default();
        *sum += likelihood;
        *passages += 1;
    }

    totals.retain(|function, (_, passages)| function.is_some() && *passages <= MAX_PASSAGES);
    let tie = |passage| totals.get(&function_of(passage)).map_or(0.0, |(sum, _)| sum.sqrt());
    scored.iter().map(tie).collect()
}

fn names_used_by<'a>(
    readings: &'a [Reading],
    passage: &Scored,
    names: &HashMap<&str, Name>,
) -> Vec<&'a str> {
    let Reading { source, passages, .. } = &readings[passage.file];
    let span = passages[passage.index].span;

    let words = words::all(source.text.slice(span)).map(|word| word.shifted(span.start));
    let declared = words.filter(|&word| names.contains_key(source.text.slice(word)));
    let uses = declared.filter(|word| {
        let syntax = &source.syntax;
        !syntax.is_prose(word.start)
            && !syntax.is_import(word.start)
            && syntax.declared_at(word.start).is_none()
    });

    let mut used: Vec<_> = uses.map(|word| source.text.slice(word)).collect();
    used.sort_unstable();
    used.dedup();
    used
}

/// For each file, how likely those are that it imports and that import it.
fn ties_by_imports(readings: &[Reading], scored: &[Scored], likelihoods: &[f32]) -> Vec<f32> {
    let mut of_files = vec![0.0; readings.len()];
    for (passage, likelihood) in scored.iter().zip(likelihoods) {
        of_files[passage.file] += likelihood;
    }

    let mut of_importers = vec![0.0_f32; readings.len()];
    let mut of_imported = vec![0.0_f32; readings.len()];
    for (importer, reading) in readings.iter().enumerate() {
        let statements = reading.source.imports();
        let spelled: HashSet<_> =
            statements.flat_map(|text| words::all(text).map(|word| &text[word.range()])).collect();

        for (imported, other) in readings.iter().enumerate() {
            if imported != importer && spelled.contains(other.source.file.module_name()) {
                of_importers[imported] += of_files[importer];
                of_imported[importer] += of_files[imported];
            }
        }
    }
    of_importers
        .iter()
        .zip(of_imported)
        .map(|(importers, imported)| importers.sqrt() + imported.sqrt())
        .collect()
}
