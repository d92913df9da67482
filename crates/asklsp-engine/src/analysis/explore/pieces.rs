//! Turns the lines that were chosen into items, and finds how those call each other.

use asklsp_text::words;
use indexmap::IndexMap;

use super::{links::can_be_called, reading::Reading, selection::Shown};
use crate::{analysis::snippets::has_text_between, api::Item, files::Site};

/// One for each run of lines that are shown for one declaration.
pub(super) fn of(readings: &[Reading], by_file: &IndexMap<usize, Shown>) -> Vec<Item> {
    let mut pieces = Vec::new();
    let mut declarations = Vec::<(usize, Site)>::new();
    for (&file, shown) in by_file {
        let source = &readings[file].source;
        let lines: Vec<_> = shown.iter().map(|(&line, &symbol)| (line, symbol)).collect();

        for run in lines.chunk_by(|a, b| a.1 == b.1) {
            let symbol = run[0].1;
            let declaration = symbol.map(|index| source.symbol_site(index));
            let is_first = |own: &Site| !declarations.iter().any(|(_, known)| known.is_at(own));
            declarations.extend(declaration.filter(is_first).map(|own| (pieces.len(), own)));

            let numbers: Vec<_> = run.iter().map(|(line, _)| *line).collect();
            pieces.push(piece(&readings[file], symbol, &numbers, shown));
        }
    }

    for (_, caller) in &declarations {
        for call in calls_in(caller) {
            if let Some(index) = callee_among(&declarations, &call, readings) {
                pieces[index].call_sites.push(call.reference_item());
            }
        }
    }
    pieces
}

fn piece(reading: &Reading, symbol: Option<usize>, lines: &[u32], shown: &Shown) -> Item {
    let source = &reading.source;
    let text = &source.text;
    let last = lines[lines.len() - 1];
    let item = match symbol {
        Some(index) => source.symbol_item(index),
        None => Item { end_line: Some(last + 1), ..source.item_at(text.line_span(lines[0]).start) },
    };

    let end = item.end_line.unwrap_or(last + 1);
    let mut snippet = String::new();
    for &line in lines {
        snippet += &format!("{} {}\n", line + 1, reading.text_of(line));

        let next = shown.range(line + 1..).next().map_or(end, |(&next, _)| next.min(end));
        if has_text_between(text, line, next) {
            snippet += "…\n";
        }
    }
    Item { snippet: Some(snippet), ..item }
}

/// Those in its own code, whether or not their lines are shown.
fn calls_in(function: &Site) -> Vec<Site> {
    let Some(symbol) = function.symbol().filter(|symbol| !symbol.holds_members()) else {
        return Vec::new();
    };
    let calls = function.source.syntax.calls.iter().filter(|&&call| symbol.span.contains(call));
    let sites = calls.map(|&call| function.source.name_at(call));
    sites
        .filter(|call| call.source.syntax.enclosing(call.span.start) == function.symbol_index())
        .collect()
}

/// The index of a piece, if the name leaves little doubt that the call is of that.
fn callee_among(
    declarations: &[(usize, Site)],
    call: &Site,
    readings: &[Reading],
) -> Option<usize> {
    let (caller, _) = call.enclosing().next()?;
    let caller = call.source.symbol_site(caller);
    let namesakes =
        declarations.iter().filter(|(_, own)| own.name() == call.name() && !own.is_at(&caller));

    let mut fitting = namesakes.filter(|(_, callee)| {
        let is_beside_it = callee.is_in_file_of(call)
            && (!callee.is_type_member() && !call.is_member()
                || callee.holder_name() == caller.holder_name()
                    && (call.is_own_member() || !call.is_member()));
        is_beside_it
            || is_the_only_one(callee, readings)
                && (is_compound(callee) || !call.is_member() && !callee.is_type_member())
    });
    fitting.next().map(|(index, _)| *index)
}

/// A plain word, such as `get`, may as well be a dependency's.
fn is_compound(callee: &Site) -> bool {
    words::parts(callee.name()).nth(1).is_some()
}

fn is_the_only_one(callee: &Site, readings: &[Reading]) -> bool {
    let symbols = readings.iter().flat_map(|reading| &reading.source.syntax.symbols);
    let namesakes = symbols.filter(|symbol| {
        &*symbol.name == callee.name() && can_be_called(symbol) && symbol.body.is_some()
    });
    namesakes.count() == 1
}
