//! The steps that lead into a function. A gap is any other way in which it may be run.

use std::collections::HashMap;

use asklsp_syntax::Form;
use asklsp_text::Kind;

use super::step::{AS_A_VALUE, Step, closures_around};
use crate::{
    analysis::{
        Scope,
        calls::{Callers, all_ways_into, by_caller},
        resolve::Subject,
        unspelled::implicit_call,
        uses::{UseFilter, Uses, uses_of},
    },
    api::{Found, Gap, GapKind, Gaps, Item, Result},
    files::{File, Site},
};

pub(super) struct WaysIn {
    pub steps: Vec<Step>,
    /// Whether the language itself may run it, where no call is written.
    pub may_run_unasked: bool,
}

pub(super) async fn ways_into(
    scope: &Scope<'_>,
    function: &Site,
    subject: &Subject,
) -> Result<Found<WaysIn>> {
    let mut gaps = Gaps::new();
    let Callers { uses, nodes } = all_ways_into(scope, subject).await?.take(&mut gaps);
    may_be_looked_up(function, &uses, &mut gaps);

    let as_values =
        uses.real_uses().filter(|site| !uses.is_call(site) && !function.declares(Kind::is_type));
    let users =
        by_caller(scope, as_values.cloned().collect(), &HashMap::new()).await?.take(&mut gaps);

    let mut unasked = Gaps::new();
    made_without_a_call(scope, function).await?.take(&mut unasked);

    let mut steps = Vec::new();
    for (index, node) in nodes.iter().chain(&users).enumerate() {
        let Some(file) = scope.files.named(&node.item.path) else { continue };
        let source = scope.files.source(&file).await?;
        let caller = node.declaration.as_ref();

        for at in node.item.call_sites.iter().map(|place| source.name_of(place)) {
            if closures_around(&at, caller).next().is_some() {
                gaps.add_unresolved(
                    doubt("A call on the way is in a closure, which other code may run."),
                    [item(&at)],
                );
            }
            let step = caller.map(|caller| Step::new(caller, function, &at));
            steps.extend(
                step.map(|step| if index < nodes.len() { step } else { step.possible(AS_A_VALUE) }),
            );
        }
        if caller.is_none_or(|caller| caller.is_top_level() && !caller.is_function()) {
            imported_by_a_function(scope, file.module_name()).await?.take(&mut unasked);
        }
    }

    let may_run_unasked = !unasked.is_empty() || implicit_call(function).is_some();
    unasked.with(()).take(&mut gaps);
    Ok(gaps.with(WaysIn { steps, may_run_unasked }))
}

fn doubt(message: impl Into<String>) -> Gap {
    Gap::new(GapKind::Unresolved, message).remedy("Read the unresolved lines to be sure.")
}

fn item(site: &Site) -> Item {
    Item { likelihood: -i8::from(site.source.is_test(site.span.start)), ..site.reference_item() }
}

/// Code can find a member by a name that it computes, most of all one that was put in a table.
fn may_be_looked_up(function: &Site, uses: &Uses, gaps: &mut Gaps) {
    let name = function.name();
    if function.has_form(Form::Assigned) || function.has_form(Form::Inline) {
        gaps.add_unresolved(
            doubt(format!("`{name}` is kept in an object or handed on.")),
            [item(function)],
        );
    }
    if function.is_type_member() {
        let strings =
            uses.in_strings.iter().filter(|site| site.text_before().ends_with(['"', '\'']));
        gaps.add_unresolved(doubt(format!("A string may name `{name}`.")), strings.map(item));
    }
}

/// A type's constructors and initialisers run for a subclass, a variable or a static member too.
async fn made_without_a_call(scope: &Scope<'_>, function: &Site) -> Result<Found<()>> {
    let mut gaps = Gaps::new();
    let Some(symbol) = function.symbol() else { return Ok(gaps.with(())) };
    let initialises = function.file().language().is_constructor(symbol)
        || symbol.kind == Kind::Field && !symbol.holds_function;
    let class = if symbol.kind.is_type() {
        Some(function.clone())
    } else {
        function.parent().filter(|_| initialises)
    };
    let Some(class) = class else { return Ok(gaps.with(())) };

    let message = format!("`{}` may be made or loaded where no call is written.", class.name());
    let uses = uses_of(scope, &class.into(), UseFilter::ALL).await?.take(&mut gaps);
    gaps.add_unresolved(
        doubt(message),
        uses.real_uses().filter(|site| !uses.is_call(site)).map(item),
    );
    Ok(gaps.with(()))
}

/// A module's own code runs when it is first imported.
async fn imported_by_a_function(scope: &Scope<'_>, module: &str) -> Result<Found<()>> {
    let mut gaps = Gaps::new();
    let is_wanted =
        |file: &File| file.language().runs_code_on_import && scope.filter.keeps_file(file);
    let hits = scope.files.search_code(module, is_wanted).await?.take(&mut gaps);

    let mut imports = scope.files.sites(hits).await;
    imports.retain(|site| {
        let line = site.text_before().rsplit('\n').next().unwrap_or_default();
        let is_an_import = site.is_import()
            || site.is_prose()
                && ["import(", "require(", "import_module("].iter().any(|call| line.contains(call));
        is_an_import && site.enclosing().any(|(_, outer)| outer.kind.is_callable())
    });
    gaps.add_unresolved(
        doubt(format!("A function imports `{module}`, whose own code then runs.")),
        imports.iter().map(item),
    );
    Ok(gaps.with(()))
}
