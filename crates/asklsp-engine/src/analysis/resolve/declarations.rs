//! Which declarations a name fits, and how many symbols those are.

use std::collections::{BTreeMap, HashSet};

use asklsp_text::Kind;

use super::{Subject, signatures};
use crate::{
    analysis::stubs,
    api::{Error, QualifiedName, Result},
    config::Config,
    files::{Hit, Site, Source},
};

/// Whether a file has to be parsed to know that it does not declare the name.
pub(crate) fn may_declare(hit: &Hit) -> bool {
    let Some(grammar) = hit.file.grammar else { return true };
    hit.spans.iter().any(|&span| grammar.may_declare(hit.text.as_str(), span))
}

/// Whether the qualifiers name the symbol's nearest containers, and then its file and folders.
pub(crate) fn is_within(source: &Source, index: usize, qualifiers: &[&str]) -> bool {
    if qualifiers.is_empty() {
        return true;
    }
    let mut wanted = qualifiers.iter().rev().filter(|qualifier| **qualifier != "crate");

    let containers = source.syntax.container(index).unwrap_or_default();
    for container in containers.rsplit('.').filter(|container| !container.is_empty()) {
        if wanted.next().is_some_and(|qualifier| *qualifier != container) {
            return false;
        }
    }

    let mut modules = source.file.name.iter().rev().filter_map(|part| part.split('.').next());
    wanted.all(|qualifier| modules.any(|module| module.replace('-', "_") == *qualifier))
}

/// The one symbol of that name that `sources` declare, if they declare any.
pub(super) fn declared_in(
    sources: &[Source],
    wanted: &QualifiedName<'_>,
    config: &Config,
) -> Result<Option<Subject>> {
    let mut subjects = group_into_symbols(declarations_of(sources, wanted), wanted, config);

    // The uses of a stub are found from the code that it describes.
    let sites: Vec<_> = subjects.iter().map(|subject| subject.site.clone()).collect();
    subjects
        .retain(|subject| !sites.iter().any(|code| stubs::describes(&subject.site, code, config)));

    if subjects.len() > 1 {
        let mut candidates: Vec<_> =
            subjects.iter().map(|subject| subject.site.declaration_item()).collect();
        candidates.sort_by(|a, b| (a.test, a.place()).cmp(&(b.test, b.place())));
        return Err(Error::Ambiguous(candidates));
    }
    Ok(subjects.pop())
}

/// A local is meant only if nothing else is, and a constructor only if no type is.
fn declarations_of<'a>(
    sources: &'a [Source],
    wanted: &QualifiedName<'_>,
) -> Vec<(&'a Source, usize)> {
    let mut found = Vec::new();
    for source in sources {
        for (index, symbol) in source.symbols() {
            let is_namesake = *symbol.name == *wanted.name && symbol.kind != Kind::Impl;
            if is_namesake
                && is_within(source, index, &wanted.qualifiers)
                && wanted.of_trait.is_none_or(|name| implements(source, index, name))
            {
                found.push((source, index));
            }
        }
    }

    if found.iter().any(|(source, index)| !source.symbol(*index).is_local) {
        found.retain(|(source, index)| !source.symbol(*index).is_local);
    }
    if found.iter().any(|(source, index)| source.symbol(*index).kind.is_type()) {
        found.retain(|(source, index)| source.symbol(*index).kind != Kind::Constructor);
    }
    found
}

/// Whether the symbol is in an `impl` block of this trait.
fn implements(source: &Source, index: usize, trait_name: &str) -> bool {
    let mut traits = source.ancestors(index).take(1).flat_map(|(_, block)| &block.bases);
    traits.any(|&base| source.text.slice(base) == trait_name)
}

/// Declarations of one name in one scope are one symbol. Where headers are pasted, all files
/// share a scope.
fn group_into_symbols(
    declarations: Vec<(&Source, usize)>,
    wanted: &QualifiedName<'_>,
    config: &Config,
) -> Vec<Subject> {
    let mut by_scope = BTreeMap::<_, Vec<Site>>::new();
    let names: HashSet<_> =
        declarations.iter().map(|(source, index)| source.syntax.qualified(*index)).collect();
    for (source, index) in declarations {
        let symbol = source.symbol(index);
        let is_global = !symbol.is_static && source.file.linkage(config).has_headers();
        let scope = (!is_global).then_some((&source.file.name, symbol.parent));
        by_scope
            .entry((scope, full_name(source, index, &names)))
            .or_default()
            .push(source.symbol_site(index));
    }

    if let Some(parameters) = wanted.parameters {
        let distinct = by_scope.values_mut();
        for overloads in distinct.filter(|sites| !sites[0].file().language().overloads_are_one) {
            signatures::keep_fitting(overloads, parameters);
        }
    }
    by_scope.into_values().flat_map(symbols_of).collect()
}

/// A C++ method's definition may leave out a namespace that its file is `using`. It then goes by
/// the longer name, if that is one of those `declared`.
fn full_name(source: &Source, index: usize, declared: &HashSet<String>) -> String {
    let written = source.syntax.qualified(index);
    if source.symbol(index).owner.is_none() {
        return written;
    }

    let used = source.imports().filter_map(|import| import.strip_prefix("using "));
    let mut candidates = used.filter_map(|used| {
        let used = used.trim_end_matches(';').trim();
        let namespace = match used.strip_prefix("namespace ") {
            Some(namespace) => namespace,
            None => {
                let (namespace, class) = used.rsplit_once("::")?;
                let is_its_class = written.split('.').next() == Some(class);
                is_its_class.then_some(namespace)?
            }
        };
        Some(format!("{}.{written}", namespace.trim().trim_start_matches("::").replace("::", ".")))
    });
    candidates.find(|name| declared.contains(name)).unwrap_or_else(|| written.clone())
}

/// If several files define it, each has its own.
fn symbols_of(mut declarations: Vec<Site>) -> Vec<Subject> {
    declarations.sort_by_key(|site| (!site.has_body(), site.is_overload_stub()));

    let mut definitions: Vec<_> =
        declarations.iter().filter(|site| site.has_body()).cloned().collect();
    definitions.dedup_by(|a, b| a.is_in_file_of(b));
    if definitions.len() > 1 {
        return definitions.into_iter().map(Subject::from).collect();
    }
    vec![Subject { site: declarations.remove(0), other_declarations: declarations }]
}
