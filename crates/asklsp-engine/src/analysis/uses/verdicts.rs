//! Says what each match is that did not lead to the symbol.

use std::collections::HashSet;

use camino::{Utf8Path, Utf8PathBuf};

use super::{
    injection::function_with_parameter,
    leftovers::{Destination, Lookup},
    scoping,
    table::{MatchTable, Verdict},
};
use crate::{
    analysis::{Scope, credibility, problems::installed_copy, stubs},
    api::{Gaps, Role},
    files::{Site, SiteKey, WorkspacePath},
};

pub(super) fn record(
    scope: &Scope<'_>,
    matches: &[Site],
    mut lookups: Vec<Lookup>,
    table: &mut MatchTable,
    gaps: &mut Gaps,
) {
    let classifier = Classifier::new(scope, matches, &table.symbol);
    name_declarations(&mut lookups);

    for lookup in lookups {
        if let Some(copy) = classifier.installed_copy_among(&lookup.destinations) {
            gaps.add(installed_copy(copy).path(&lookup.site.file().name));
        }
        if matches!(&lookup.destinations[..], [Destination::Site(key)] if *key == lookup.site.key())
        {
            table.self_declared.push(lookup.site.clone());
        }

        let verdict = classifier.verdict(&lookup);
        gaps.extend(lookup.refusal.filter(|_| verdict != Verdict::OtherSymbol));
        table.set_verdict([lookup.site.key()], verdict);
    }
}

pub(super) fn is_another_symbol(scope: &Scope<'_>, table: &MatchTable, lookup: &Lookup) -> bool {
    Classifier::new(scope, &table.matches, &table.symbol).verdict(lookup) == Verdict::OtherSymbol
}

/// Some servers have no definition for a declaration. It is then known by a use that leads to it.
fn name_declarations(lookups: &mut [Lookup]) {
    let destinations = lookups.iter().flat_map(|lookup| &lookup.destinations);
    let declared: HashSet<_> = destinations.filter_map(Destination::key).collect();

    for Lookup { site, destinations, .. } in lookups {
        if !credibility::has_known_servers(site)
            && destinations.is_empty()
            && declared.contains(&site.key())
        {
            destinations.push(Destination::Site(site.key()));
        }
    }
}

/// Takes a match for another symbol only if it led to a declaration that cannot be ours.
struct Classifier {
    own_name: Option<String>,
    /// The last folder and the name of the symbol's file, which an installed copy would share.
    own_path_end: Option<Utf8PathBuf>,
    is_injected: bool,
    /// Imports that were not followed, and stubs that may describe the symbol.
    inconclusive_sites: HashSet<SiteKey>,
}

impl Classifier {
    fn new(scope: &Scope<'_>, matches: &[Site], symbol: &Site) -> Classifier {
        let own_name = symbol.qualified_name();
        let inconclusive_sites = matches.iter().filter(|site| {
            let may_describe_it = site.is_declaration()
                && stubs::is_in_stub(site, scope.config)
                && site.qualified_name() == own_name;
            site.is_import() || may_describe_it
        });

        let file = symbol.file();
        let folder = file.name.parent().and_then(Utf8Path::file_name).filter(|_| !file.external);
        Classifier {
            inconclusive_sites: inconclusive_sites.map(Site::key).collect(),
            own_path_end: folder.map(|folder| Utf8Path::new(folder).join(file.file_name())),
            is_injected: scoping::is_injected(symbol, file.linkage(scope.config)),
            own_name,
        }
    }

    fn verdict(&self, Lookup { site, destinations, .. }: &Lookup) -> Verdict {
        // A declaration of the same qualified name may be this symbol on another platform.
        if site.role() == Some(Role::Declaration) && site.qualified_name() != self.own_name {
            return Verdict::OtherSymbol;
        }

        let may_be_injected =
            self.is_injected && !site.is_member() && function_with_parameter(site).is_some();
        let may_be_anything = destinations.iter().any(|to| matches!(to, Destination::Unknown));
        if destinations.is_empty() {
            Verdict::Nowhere
        } else if may_be_injected
            || may_be_anything
            || destinations.iter().all(|to| self.is_inconclusive(to))
        {
            Verdict::Unresolved
        } else {
            Verdict::OtherSymbol
        }
    }

    fn is_inconclusive(&self, destination: &Destination) -> bool {
        match destination {
            Destination::Site(key) => self.inconclusive_sites.contains(key),
            Destination::Outside(path) => self.is_installed_copy(path),
            Destination::Library | Destination::Built { .. } => false,
            Destination::Generated | Destination::Unknown => true,
        }
    }

    fn is_installed_copy(&self, path: &Utf8Path) -> bool {
        self.own_path_end.as_ref().is_some_and(|end| path.ends_with(end))
    }

    fn installed_copy_among<'a>(
        &self,
        destinations: &'a [Destination],
    ) -> Option<&'a WorkspacePath> {
        destinations.iter().find_map(|destination| match destination {
            Destination::Outside(path) if self.is_installed_copy(path) => Some(path),
            _ => None,
        })
    }
}
