//! Whether changes can break nothing outside their own packages.
//!
//! Cargo compiles every dependent of a changed crate again, though most edits are in bodies that no
//! dependent can see.

use std::collections::HashSet;

use asklsp_text::{Kind, Span};

use super::{code_lines::code_lines, patch::files_that_may_run};
use crate::{
    analysis::{Scope, unspelled::registering_decorators},
    api::{Found, Gaps, Result},
    files::{File, Source},
    history::Difference,
};

#[tracing::instrument(level = "debug", skip_all)]
pub(super) async fn are_contained(
    scope: &Scope<'_>,
    differences: &[&Difference],
) -> Result<Found<bool>> {
    let mut gaps = Gaps::new();
    let is_edit = |each: &&Difference| each.old.is_some() && each.new.is_some();
    let has_rule = |each: &&Difference| each.file().language().is_sealed_body.is_some();
    if !differences.iter().all(|each| is_edit(each) && has_rule(each)) {
        return Ok(gaps.with(false));
    }

    let macros = macros_that_implement(scope).await?.take(&mut gaps);
    for difference in differences {
        // What cannot be read is a gap of the search for dependents.
        let (Some(old), Some(new)) = difference.sources(scope.files).await.unwrap_or_default()
        else {
            return Ok(gaps.with(false));
        };
        if !is_parsed_whole(&old)
            || !is_parsed_whole(&new)
            || seen_by_others(&old, &macros) != seen_by_others(&new, &macros)
            || is_taken_by_its_path(scope, &new.file).await?.take(&mut gaps)
        {
            return Ok(gaps.with(false));
        }
    }

    let differences: Vec<_> = differences.iter().copied().cloned().collect();
    let run_by_a_build = files_that_may_run(scope, &differences).await?.take(&mut gaps);
    Ok(gaps.with(run_by_a_build.is_empty()))
}

fn is_parsed_whole(source: &Source) -> bool {
    !source.syntax.truncated && source.syntax.damaged.is_empty()
}

/// The code around the bodies that are sealed.
fn seen_by_others<'a>(source: &'a Source, macros: &HashSet<String>) -> Vec<&'a str> {
    let bodies = source.symbols().filter_map(|(index, _)| sealed_body(source, index, macros));
    code_lines(source, &bodies.collect::<Vec<_>>())
}

fn sealed_body(source: &Source, index: usize, macros: &HashSet<String>) -> Option<Span> {
    let function = source.symbol(index);
    let is_sealed = source.file.language().is_sealed_body?;
    let is_plain =
        function.kind.is_callable() && function.kind != Kind::Macro && !function.is_local;
    let body = function.body.filter(|_| is_plain && is_sealed(source.text.as_str(), function))?;

    // A macro that is given the function may make anything of its body.
    let is_given_to_a_macro = source.syntax.is_macro_argument(function.name_span.start)
        || !function.is_test && !registering_decorators(&source.symbol_site(index)).is_empty();

    let mut called = source.identifiers(body).map(|word| source.site(word));
    let may_implement = called.any(|word| {
        word.text_after().starts_with('!')
            && (word.name().contains("impl") || macros.contains(word.name()))
    });
    (!is_given_to_a_macro && !may_implement).then_some(body)
}

/// The workspace's macros whose expansion may hold an `impl` block, which counts even in a body.
async fn macros_that_implement(scope: &Scope<'_>) -> Result<Found<HashSet<String>>> {
    let mut gaps = Gaps::new();
    let has_rule = |file: &File| file.language().is_sealed_body.is_some();
    let hits = scope.files.search_code("macro_rules", has_rule).await?.take(&mut gaps);

    let mut names = HashSet::new();
    for source in scope.files.sources(hits).await {
        let macros = source.symbols().filter(|(_, symbol)| symbol.kind == Kind::Macro);
        let implementing = macros.filter(|(_, own)| source.text.slice(own.span).contains("impl"));
        names.extend(implementing.map(|(_, own)| own.name.to_string()));
    }
    Ok(gaps.with(names))
}

/// Whether another package may compile the file too, as by `#[path]` or `include!`.
async fn is_taken_by_its_path(scope: &Scope<'_>, file: &File) -> Result<Found<bool>> {
    let is_manifest = |other: &File| scope.config.routes.is_manifest(other.file_name());
    let matters = |other: &File| is_manifest(other) || other.language().is_sealed_body.is_some();
    let hits = scope.files.search_in(file.file_name(), matters).await?;

    Ok(hits.map(|hits| {
        hits.iter().any(|hit| {
            let lines = hit.spans.iter().map(|span| hit.text.line_of(span.start));
            let mut lines = lines.map(|line| hit.text.slice(hit.text.line_span(line)));
            let markers: &[_] =
                if is_manifest(&hit.file) { &["../"] } else { &["path", "include"] };
            lines.any(|line| markers.iter().any(|marker| line.contains(marker)))
        })
    }))
}
