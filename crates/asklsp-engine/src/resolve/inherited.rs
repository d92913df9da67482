//! Members that a type inherits, or overrides.

use std::collections::HashSet;

use asklsp_text::Kind;

use super::Subject;
use crate::{
    context::Context,
    fault::Outcome,
    source::{Site, Source},
};

const MAX_ANCESTORS: usize = 50;

impl Context {
    /// The method that this one overrides or implements, through which it can be called.
    pub async fn overridden(&self, method: &Site) -> Outcome<Option<Site>> {
        let parent = method
            .symbol()
            .filter(|it| {
                matches!(it.kind, Kind::Method | Kind::Property) && *it.name != *"__init__"
            })
            .and_then(|it| it.parent);
        let Some(parent) = parent else { return Ok(None) };
        for base in self.bases(&method.source, parent as usize).await? {
            if let Some(found) = self.inherited(base, method.name()).await?
                && found.site.declared().is_some()
            {
                return Ok(Some(found.site));
            }
        }
        Ok(None)
    }

    /// The declarations of a symbol's supertypes, as far as they can be had.
    async fn bases(&self, source: &Source, index: usize) -> Outcome<Vec<Site>> {
        let mut found = Vec::new();
        for base in &source.syntax.symbols[index].bases {
            match self.definitions(&source.site(*base)).await {
                Ok((_, pointed)) => found.extend(pointed.sites.into_iter().next()),
                Err(fault) => _ = fault.into_doubt()?,
            }
        }
        Ok(found)
    }

    /// The member as the first of the type's ancestors declares it, depth first.
    pub(super) async fn inherited(&self, owner: Site, name: &str) -> Outcome<Option<Subject>> {
        let (mut stack, mut seen) = (vec![owner], HashSet::new());
        while let Some(class) = stack.pop().filter(|_| seen.len() < MAX_ANCESTORS) {
            let Some(index) = class.declared().filter(|_| seen.insert(class.key())) else {
                continue;
            };
            let symbols = &class.source.syntax.symbols;
            let is_it =
                |it: &asklsp_syntax::Symbol| it.parent == Some(index as u32) && *it.name == *name;
            if let Some(member) = symbols.iter().position(is_it) {
                return Ok(Some(class.source.symbol_site(member).into()));
            }
            // Python and JavaScript make a member by assigning to it.
            let writes =
                class.source.syntax.writes.iter().filter(|&&at| symbols[index].span.contains(at));
            let is_own = |it: &Site| it.name() == name && it.is_own_member();
            if let Some(assigned) = writes.map(|&at| class.source.name_at(at)).find(is_own) {
                return Ok(Some(assigned.into()));
            }
            stack.extend(self.bases(&class.source, index).await?.into_iter().rev());
        }
        Ok(None)
    }
}
