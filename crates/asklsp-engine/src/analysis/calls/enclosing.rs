//! Which function a call is in.

use std::collections::{BTreeMap, HashMap};

use asklsp_syntax::{Form, Symbol};
use asklsp_text::Kind;

use super::Node;
use crate::{
    analysis::{Scope, outlines::outlined_at},
    api::{Found, Gaps, Item, Result},
    files::{Site, SiteKey, Source, by_file},
};

/// A node for each function that holds some of the calls, with those as its call sites.
pub(crate) async fn by_caller(
    scope: &Scope<'_>,
    calls: Vec<Site>,
    overloads: &HashMap<SiteKey, String>,
) -> Result<Found<Vec<Node>>> {
    let calls = distinct(calls);
    let mut gaps = Gaps::new();
    let mut nodes = Vec::new();
    for in_file in by_file(&calls) {
        let bare = &in_file[0].source;
        let outlined = outlined_at(scope, bare.clone(), in_file.iter().map(|call| call.span)).await;
        let source = gaps.recover_found(outlined)?.unwrap_or_else(|| bare.clone());

        let mut by_function = BTreeMap::new();
        for call in in_file.iter().map(|call| source.site(call.span)) {
            let function = caller_among(&source, call.enclosing());
            let index = function.map(|(index, _)| index);
            let node = by_function.entry(index).or_insert_with(|| match index {
                Some(index) => Node::of_symbol(&source, index),
                None => module_node(&call),
            });
            let overload = overloads.get(&call.key()).cloned();
            node.item.call_sites.push(Item { overload, ..call.reference_item() });
        }
        nodes.extend(by_function.into_values());
    }
    Ok(gaps.with(nodes))
}

/// A function that is handed on where it is written, as a callback is, runs on behalf of the code
/// that hands it on.
pub(super) fn passed_on_by(function: &Site, calls: &[Site]) -> Option<Node> {
    let symbol = function.symbol()?;
    let is_handed_on = matches!(symbol.form, Form::Inline | Form::Assigned);
    let has_no_other_caller = symbol.is_local && !symbol.escapes && calls.is_empty();
    holder_of(function).filter(|_| is_handed_on && has_no_other_caller)
}

/// The code that makes a local symbol, or one that is a value in an expression.
pub(crate) fn holder_of(function: &Site) -> Option<Node> {
    let symbol = function.symbol()?;
    if !symbol.is_local && !matches!(symbol.form, Form::Inline | Form::Assigned) {
        return None;
    }

    let around = function.source.ancestors(function.symbol_index()?);
    let mut node = match caller_among(&function.source, around) {
        Some((index, _)) => Node::of_symbol(&function.source, index),
        None if symbol.is_local => module_node(function),
        None => return None,
    };
    node.item.call_sites.push(function.reference_item());
    Some(node)
}

/// The innermost of the symbols around a call that other code can run.
fn caller_among<'a>(
    source: &Source,
    mut around: impl Iterator<Item = (usize, &'a Symbol)>,
) -> Option<(usize, &'a Symbol)> {
    around.find(|(index, symbol)| {
        // The calls in a nested table are made by whatever builds the whole of it.
        let is_nested_table = symbol.kind == Kind::Field && symbol.form == Form::Inline;
        // In `const Card = memo(function Inner() {})`, code runs `Card`.
        let is_wrapped = symbol.kind == Kind::Function
            && symbol.form == Form::Inline
            && symbol.is_local
            && source.ancestors(*index).next().is_some_and(|(_, outer)| outer.holds_function);
        !is_nested_table && !is_wrapped && !matches!(symbol.kind, Kind::Module | Kind::Impl)
    })
}

/// A call outside any function is made by its module.
pub(crate) fn module_node(call: &Site) -> Node {
    let item = Item {
        name: Some(call.file().module_name().into()),
        kind: Some(Kind::Module),
        test: call.source.is_test(call.span.start),
        ..call.source.item_at(call.span.start)
    };
    Node { item, declaration: None }
}

pub(super) fn distinct(mut calls: Vec<Site>) -> Vec<Site> {
    calls.sort_by_key(Site::key);
    calls.dedup_by(|a, b| a.is_at(b));
    calls
}
