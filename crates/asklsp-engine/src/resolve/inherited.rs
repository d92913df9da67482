//! `Type.member`, where the type only inherits the member.

use std::collections::HashSet;

use super::Subject;
use crate::{context::Context, fault::Outcome, source::Site};

const MAX_ANCESTORS: usize = 50;

impl Context {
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
            for base in symbols[index].bases.iter().rev() {
                match self.definitions(&class.source.site(*base)).await {
                    Ok((_, pointed)) => stack.extend(pointed.sites.into_iter().next()),
                    Err(fault) => _ = fault.into_doubt()?,
                }
            }
        }
        Ok(None)
    }
}
