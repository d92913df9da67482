//! Follows a symbol through C macros, whose bodies are only text to a compiler.

use std::collections::{BTreeMap, BTreeSet, HashMap, hash_map::Entry};

use asklsp_text::Kind;

use super::ledger::Ledger;
use crate::{context::Context, fault::Outcome, servers::Server, source::Site};

const MAX_MACROS: usize = 100;

/// The name of the macro in whose body a site stands.
fn macro_around(site: &Site) -> Option<String> {
    let (_, symbol) = site.surroundings().next()?;
    (symbol.kind == Kind::Macro && symbol.name_span != site.span).then(|| symbol.name.to_string())
}

impl Context {
    /// The server reports a use in a macro's body where the macro is expanded, so it must
    /// see those files. A report there then confirms the use in the body.
    pub(super) async fn follow_macros(
        &self,
        server: &Server,
        origin: &Site,
        ledger: &mut Ledger,
    ) -> Outcome<()> {
        if server.row.headers.is_empty() {
            return Ok(());
        }
        let in_bodies: Vec<_> = ledger
            .leftovers(self)
            .into_iter()
            .filter_map(|it| Some((macro_around(&it)?, it)))
            .collect();
        let is_macro = ledger.site.symbol().is_some_and(|symbol| symbol.kind == Kind::Macro);
        if is_macro {
            // Nothing can shadow a macro, bar another definition of it.
            if ledger.matches.iter().all(|site| site.declared().is_none() || ledger.holds(site)) {
                ledger.confirm(in_bodies.into_iter().map(|(_, site)| site));
            }
            return Ok(());
        }
        let (mut wrappers, mut users) = (HashMap::<String, Vec<String>>::new(), BTreeMap::new());
        let mut queue: Vec<_> = in_bodies.iter().map(|(name, _)| name.clone()).collect();
        while let Some(name) = queue.pop().filter(|_| wrappers.len() < MAX_MACROS) {
            if let Entry::Vacant(entry) = wrappers.entry(name) {
                let mut uses = self.matches_of(entry.key(), origin).await?.sites;
                uses.retain(|site| !site.is_prose());
                let outer: Vec<_> = uses.iter().filter_map(macro_around).collect();
                queue.extend(outer.clone());
                entry.insert(outer);
                users.extend(uses.into_iter().map(|site| (site.file().name.clone(), site.source)));
            }
        }
        self.load_and_ask_again(server, origin, users.into_values().collect(), ledger).await?;
        let expanded: BTreeSet<_> =
            ledger.references.values().map(|it| it.name().to_owned()).collect();
        let is_expanded = |name: &String| {
            let (mut seen, mut stack) = (BTreeSet::new(), vec![name]);
            while let Some(name) = stack.pop() {
                stack
                    .extend(wrappers.get(name).filter(|_| seen.insert(name)).into_iter().flatten());
            }
            seen.into_iter().any(|name| expanded.contains(name))
        };
        // `x->name` in a body may be a field, whatever else the macro expands to.
        let is_field = ledger
            .site
            .symbol()
            .is_none_or(|symbol| symbol.parent.is_some() || symbol.owner.is_some());
        let sure = in_bodies
            .into_iter()
            .filter(|(name, site)| is_expanded(name) && (is_field || !site.is_member()));
        ledger.confirm(sure.map(|(_, site)| site));
        Ok(())
    }
}
