//! Follows a symbol through C macros, whose bodies are only text to a compiler.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use asklsp_text::Kind;

use super::{
    matches::matches_of,
    references::{Batches, Origin, open_and_ask_again},
    table::MatchTable,
};
use crate::{
    analysis::Scope,
    api::{Gaps, Result},
    files::{Site, Source, WorkspacePath},
};

/// A use in any further macro stays a leftover, and so ends as unresolved.
const MAX_MACROS: usize = 100;

/// Where some macros are used.
#[derive(Default)]
struct Expansions {
    /// For each macro, the macros in whose bodies it is used.
    wrappers: HashMap<String, Vec<String>>,
    sources: BTreeMap<WorkspacePath, Source>,
}

/// The server reports a use in a macro's body where the macro is expanded, so it must see those
/// files. A report there then confirms the use in the body.
pub(super) async fn follow(
    scope: &Scope<'_>,
    origin: &Origin,
    table: &mut MatchTable,
    gaps: &mut Gaps,
) -> Result<()> {
    if !origin.site.file().linkage(scope.config).has_headers() {
        return Ok(());
    }
    let mut in_bodies = table.leftovers(scope.filter);
    in_bodies.retain(|site| macro_around(site).is_some());

    if table.symbol.declares(|kind| kind == Kind::Macro) {
        // Nothing can shadow a macro, bar another definition of it.
        if table.matches.iter().all(|site| !site.is_declaration() || table.is_reference(site)) {
            table.add_unlisted(in_bodies);
        }
        return Ok(());
    }

    let macros = in_bodies.iter().filter_map(macro_around).map(str::to_owned).collect();
    let expansions = expansions_of(scope, macros, &origin.site, gaps).await?;
    let sources: Vec<_> = expansions.sources.values().cloned().collect();
    // These files need not spell the name, so no leftover would show that one was skipped.
    open_and_ask_again(scope, origin, &sources, Batches::All, table, gaps).await?;

    let reported: BTreeSet<_> = table.references().map(|site| site.name().to_owned()).collect();
    // `x->name` in a body may be a field, whatever else the macro expands to.
    let may_be_member = !table.symbol.is_top_level();
    in_bodies.retain(|site| {
        let is_reported =
            macro_around(site).is_some_and(|name| expansions.reaches(name, &reported));
        is_reported && (may_be_member || !site.is_member())
    });
    table.add_unlisted(in_bodies);
    Ok(())
}

/// The name of the macro in whose body a site stands.
fn macro_around(site: &Site) -> Option<&str> {
    let (_, symbol) = site.enclosing().next()?;
    (symbol.kind == Kind::Macro && symbol.name_span != site.span).then_some(&symbol.name)
}

async fn expansions_of(
    scope: &Scope<'_>,
    mut unvisited: Vec<String>,
    like: &Site,
    gaps: &mut Gaps,
) -> Result<Expansions> {
    let mut expansions = Expansions::default();
    while let Some(name) = unvisited.pop().filter(|_| expansions.wrappers.len() < MAX_MACROS) {
        if expansions.wrappers.contains_key(&name) {
            continue;
        }
        let mut uses = matches_of(scope, &name, like).await?.take(gaps).own;
        uses.retain(|site| !site.is_prose());

        let wrappers: Vec<_> = uses.iter().filter_map(macro_around).map(str::to_owned).collect();
        unvisited.extend_from_slice(&wrappers);
        expansions.wrappers.insert(name, wrappers);
        expansions
            .sources
            .extend(uses.into_iter().map(|site| (site.file().name.clone(), site.source)));
    }
    Ok(expansions)
}

impl Expansions {
    /// Whether the macro, or one that wraps it at any depth, is among `names`.
    fn reaches(&self, name: &str, names: &BTreeSet<String>) -> bool {
        let mut visited = BTreeSet::new();
        let mut unvisited = vec![name];
        while let Some(name) = unvisited.pop() {
            if visited.insert(name) {
                unvisited.extend(self.wrappers.get(name).into_iter().flatten().map(String::as_str));
            }
        }
        visited.into_iter().any(|name| names.contains(name))
    }
}
