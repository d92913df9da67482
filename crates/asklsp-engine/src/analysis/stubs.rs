//! Files such as `shop.pyi` and `shop.d.ts`, which servers read in place of the code itself.

use camino::Utf8Path;

use super::{Scope, definitions::declarations_named, resolve::manifest_of};
use crate::{
    api::{Found, Gaps, Result},
    config::Config,
    files::{File, Site},
    language,
    storage::checkout,
};

pub(super) fn is_in_stub(site: &Site, config: &Config) -> bool {
    stub_stem(site.file(), config).is_some()
}

/// Whether `stub` declares, in a stub file, what `code` defines in the file beside it.
pub(super) fn describes(stub: &Site, code: &Site, config: &Config) -> bool {
    let Some(stem) = stub_stem(stub.file(), config) else { return false };
    let code_stem = code.file().name.as_str().rsplit_once('.').map(|(stem, _)| stem);

    code_stem == Some(stem)
        && !is_in_stub(code, config)
        && stub.is_declaration()
        && stub.qualified_name() == code.qualified_name()
}

fn stub_stem<'a>(file: &'a File, config: &Config) -> Option<&'a str> {
    file.linkage(config).stub_stem(file.name.as_str())
}

/// An ignored file is that, unless it is an installed package or another repository's.
pub(super) fn is_build_output(file: &File, root: &Utf8Path) -> bool {
    file.external
        && file.path.starts_with(root)
        && !file.path.iter().any(language::is_package_folder)
        && checkout::work_tree_of(&file.path).is_none_or(|tree| root.starts_with(tree))
}

pub(super) fn is_built_stub(scope: &Scope<'_>, file: &File) -> bool {
    stub_stem(file, scope.config).is_some() && is_build_output(file, &scope.files.root)
}

/// For a declaration in a stub that a build wrote, the one that it was built from: the only one of
/// its name in the same package, or the only one there in a file of the same name.
pub(super) async fn source_of(scope: &Scope<'_>, built: &Site) -> Result<Found<Option<Site>>> {
    let mut gaps = Gaps::new();
    if !built.is_declaration() || !is_built_stub(scope, built.file()) {
        return Ok(gaps.with(None));
    }

    let package_of = |site: &Site| manifest_of(scope, site.file()).map(|file| file.name.clone());
    let mut sources = declarations_named(scope, built).await?.take(&mut gaps);
    sources.retain(|site| {
        site.qualified_name() == built.qualified_name()
            && !site.is_local()
            && !site.file().is_test()
            && package_of(site) == package_of(built)
    });
    sources.dedup_by(|a, b| a.is_in_file_of(b));

    if sources.len() > 1 {
        sources.retain(|site| site.file().module_name() == built.file().module_name());
    }
    Ok(gaps.with(sources.pop().filter(|_| sources.is_empty())))
}
