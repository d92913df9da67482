//! Names whose outer qualifiers the file does not show: a package's name, which no folder need
//! share, or a namespace that a macro opens.

use std::{collections::HashMap, slice, sync::Arc};

use asklsp_text::Kind;

use super::declarations::{declarations_of, outside_containers};
use crate::{
    analysis::Scope,
    api::{Found, Gaps, QualifiedName, Result},
    files::{File, Site, Source},
};

/// The declarations that the name fits once the name of their package is taken off its start.
pub(super) fn in_package(
    scope: &Scope<'_>,
    sources: &[Source],
    wanted: &QualifiedName<'_>,
) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let mut found = Vec::new();
    let mut names = HashMap::new();

    for source in sources.iter().filter(|_| !wanted.qualifiers.is_empty()) {
        let Some(manifest) = manifest_of(scope, &source.file) else { continue };
        if !names.contains_key(&manifest.name) {
            let name = gaps.recover(package_name(scope, &source.file, &manifest))?.flatten();
            names.insert(manifest.name.clone(), name);
        }
        let Some(package) = &names[&manifest.name] else { continue };

        let package = QualifiedName::parse(package);
        let package = [package.qualifiers, vec![package.name]].concat();
        if let Some(rest) = wanted.qualifiers.strip_prefix(package.as_slice()) {
            let inside = QualifiedName { qualifiers: rest.to_vec(), ..wanted.clone() };
            found.extend(declarations_of(slice::from_ref(source), &inside));
        }
    }
    Ok(gaps.with(found))
}

/// The nearest manifest above the file.
pub(crate) fn manifest_of(scope: &Scope<'_>, file: &File) -> Option<Arc<File>> {
    let manifest = file.language().package_manifest.as_ref()?;
    let folders = file.name.ancestors().skip(1);
    let mut paths = folders.map(|folder| [folder.as_str(), manifest.file_name].join("/"));
    paths.find_map(|path| scope.files.named(path.trim_start_matches('/')))
}

/// The name of the package that a file is in, as code spells it.
pub(crate) fn package_name_of(scope: &Scope<'_>, file: &File) -> Result<Option<String>> {
    match manifest_of(scope, file) {
        Some(manifest) => package_name(scope, file, &manifest),
        None => Ok(None),
    }
}

fn package_name(scope: &Scope<'_>, file: &File, manifest: &Arc<File>) -> Result<Option<String>> {
    let text = scope.files.text(manifest)?;
    let reader = file.language().package_manifest.as_ref();
    Ok(reader.and_then(|reader| (reader.package_name)(text.as_str())))
}

/// The declarations whose outer qualifiers are namespaces that only the server knows of.
pub(super) async fn in_hidden_namespace(
    scope: &Scope<'_>,
    sources: &[Source],
    wanted: &QualifiedName<'_>,
) -> Result<Found<Vec<Site>>> {
    let mut gaps = Gaps::new();
    let mut found = Vec::new();
    let unqualified = QualifiedName { qualifiers: Vec::new(), ..wanted.clone() };

    for source in sources.iter().filter(|source| source.syntax.may_lack_scopes) {
        let mut unexplained = Vec::new();
        for site in declarations_of(slice::from_ref(source), &unqualified) {
            let Some(index) = site.symbol_index() else { continue };
            let outer = outside_containers(source, index, &wanted.qualifiers);
            unexplained.extend(outer.map(|outer| (site, outer)));
        }
        if unexplained.is_empty() {
            continue;
        }

        let namespaces = gaps.recover_found(namespaces_of(scope, source).await)?;
        for (site, outer) in unexplained {
            let is_around = |name: &&str| namespaces.iter().flatten().any(|own| own == name);
            if outer.iter().all(is_around) {
                found.push(site);
            }
        }
    }
    Ok(gaps.with(found))
}

/// A server does not say how far a namespace reaches if a macro opens it.
async fn namespaces_of(scope: &Scope<'_>, source: &Source) -> Result<Found<Vec<String>>> {
    let server = scope.servers.server_for(&source.file).await?;
    Ok(server.document_symbols(source).await?.map(|symbols| {
        let namespaces = symbols.into_iter().filter(|symbol| symbol.kind == Kind::Module);
        namespaces.map(|namespace| namespace.name).collect()
    }))
}
