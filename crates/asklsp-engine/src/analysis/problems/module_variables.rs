//! What a file does with the modules that it holds in variables.

use std::collections::BTreeSet;

use super::surface::{is_typed_comment, spellings};
use crate::files::{Site, Source};

pub(super) struct ModuleVariables<'a> {
    source: &'a Source,
    own: BTreeSet<String>,
    /// Those that the modules hold in turn.
    inner: &'a BTreeSet<String>,
}

impl<'a> ModuleVariables<'a> {
    /// The aliases that the file gives to any of them are its own too.
    pub fn new(source: &'a Source, mut own: BTreeSet<String>, inner: &'a BTreeSet<String>) -> Self {
        for alias in &source.syntax.aliases {
            let original = source.text.slice(alias.original);
            if own.contains(original) || inner.contains(original) {
                own.insert(source.text.slice(alias.local).into());
            }
        }
        ModuleVariables { source, own, inner }
    }

    pub fn into_names(mut self) -> BTreeSet<String> {
        self.own.extend(self.inner.iter().cloned());
        self.own
    }

    /// The places that rest on all of a module. Code that takes just one member spells that member.
    pub fn uses_as_a_whole(&self) -> Vec<Site> {
        let mut sites = self.uses_of_members(self.inner);
        sites.extend(self.own.iter().flat_map(|variable| spellings(self.source, variable)));

        sites.retain(|site| match self.source.syntax.prose_at(site.span.start) {
            // A quoted type can name a member, but no module.
            Some(prose) if !is_typed_comment(self.source, prose) => false,
            // In a class or a namespace, an import makes a member.
            _ if site.is_import() => {
                site.enclosing().next().is_some_and(|(_, owner)| !owner.kind.is_callable())
            }
            _ => !site.text_after().starts_with('.'),
        });
        sites
    }

    pub fn uses_of_members(&self, members: &BTreeSet<String>) -> Vec<Site> {
        let sites = members.iter().flat_map(|member| spellings(self.source, member));
        sites.filter(|site| self.follows_a_module(site)).collect()
    }

    fn follows_a_module(&self, site: &Site) -> bool {
        let Some(before) = site.text_before().trim_end().strip_suffix('.') else { return false };
        self.own.iter().chain(self.inner).any(|variable| before.ends_with(variable))
    }
}
