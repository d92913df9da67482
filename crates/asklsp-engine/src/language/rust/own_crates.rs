//! Describes a workspace's own crates to rust-analyzer, in the form of its `rust-project.json`.
//!
//! Cargo gives no graph of crates until it has every dependency, so without this no crate of a
//! fresh clone would see another.

use std::collections::{BTreeSet, HashMap, HashSet};

use camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Dependency, DependencyKind, Metadata, Package, Target};
use serde_json::{Value, json};

/// A package, by its place in the metadata.
type PackageIndex = usize;

/// Where the toolchain is.
#[derive(Clone, Copy)]
pub(crate) struct Sysroot<'a> {
    pub folder: &'a Utf8Path,
    /// The source of the standard library, if the user has it elsewhere.
    pub moved_sources: Option<&'a Utf8Path>,
}

impl Sysroot<'_> {
    fn sources(self) -> Utf8PathBuf {
        self.moved_sources
            .map_or_else(|| self.folder.join("lib/rustlib/src/rust/library"), Into::into)
    }
}

struct Workspace<'a> {
    packages: &'a [Package],
    /// The place of each package's library among all the crates.
    libraries: HashMap<PackageIndex, usize>,
}

/// `metadata` is what Cargo gives with `--no-deps`.
pub(crate) fn describe(metadata: &Metadata, sysroot: Sysroot<'_>, has_all_features: bool) -> Value {
    let packages = &metadata.packages;
    let targets: Vec<_> = (0..packages.len())
        .flat_map(|index| packages[index].targets.iter().map(move |target| (index, target)))
        .collect();
    let libraries = targets.iter().enumerate().filter(|(_, (_, target))| is_library(target));
    let libraries = libraries.map(|(place, (index, _))| (*index, place)).collect();
    let workspace = Workspace { packages, libraries };
    let features = workspace.features(has_all_features);

    // Crates that may share a file must name the same folders.
    let mut folders = BTreeSet::from([&*metadata.workspace_root]);
    let homes = packages.iter().filter_map(|package| package.manifest_path.parent());
    folders.extend(homes.filter(|home| !home.starts_with(&metadata.workspace_root)));
    let outputs = [metadata.workspace_root.join("target"), metadata.workspace_root.join(".git")];

    let crates = targets.iter().map(|&(index, target)| {
        let package = &packages[index];
        let own_features = features.iter().filter(|(owner, _)| *owner == index);
        let options = own_features.map(|(_, name)| format!("feature=\"{name}\""));
        let dependencies = workspace.libraries_for(index, target).into_iter().map(|(name, library)| {
            json!({"name": name.replace('-', "_"), "crate": workspace.libraries[&library]})
        });
        json!({
            "display_name": target.name.replace('-', "_"),
            "root_module": target.src_path,
            "edition": target.edition,
            "deps": dependencies.collect::<Vec<_>>(),
            "cfg": options.chain(["test".into()]).collect::<Vec<_>>(),
            "env": {
                "CARGO_MANIFEST_DIR": package.manifest_path.parent(),
                "CARGO_PKG_NAME": package.name,
                "CARGO_PKG_VERSION": package.version,
            },
            "is_workspace_member": true,
            "is_proc_macro": target.is_proc_macro(),
            "source": {"include_dirs": folders, "exclude_dirs": outputs},
        })
    });
    json!({"sysroot": sysroot.folder, "sysroot_src": sysroot.sources(), "crates": crates.collect::<Vec<_>>()})
}

impl<'a> Workspace<'a> {
    /// Its dependencies on other packages here.
    fn links(&self, index: PackageIndex) -> impl Iterator<Item = (&'a Dependency, PackageIndex)> {
        let packages = self.packages;
        packages[index].dependencies.iter().filter_map(move |dependency| {
            let folder = dependency.path.as_deref()?;
            let is_it = |package: &Package| package.manifest_path.parent() == Some(folder);
            Some((dependency, packages.iter().position(is_it)?))
        })
    }

    /// The libraries that a target can name, each with that name.
    fn libraries_for(
        &self,
        index: PackageIndex,
        target: &Target,
    ) -> BTreeSet<(&'a str, PackageIndex)> {
        let links = self.links(index).filter(|&(dependency, other)| match dependency.kind {
            DependencyKind::Build => target.is_custom_build(),
            // rust-analyzer breaks a cycle at any edge, which may be one that the product needs.
            DependencyKind::Development if is_library(target) => !self.reaches(other, index),
            _ => !target.is_custom_build(),
        });
        let mut named: Vec<_> =
            links.map(|(dependency, other)| (dependency.rename.as_deref(), other)).collect();
        if !is_library(target) && !target.is_custom_build() {
            named.push((None, index));
        }

        let with_library = named.into_iter().filter_map(|(rename, other)| {
            let library = self.packages[other].targets.iter().find(|target| is_library(target))?;
            Some((rename.unwrap_or(&library.name), other))
        });
        with_library.collect()
    }

    fn reaches(&self, from: PackageIndex, to: PackageIndex) -> bool {
        let mut seen = HashSet::new();
        let mut pending = vec![from];
        while let Some(index) = pending.pop() {
            if seen.insert(index) {
                pending.extend(self.links(index).map(|(_, other)| other));
            }
        }
        seen.contains(&to)
    }

    /// The features that are on when the whole workspace is built.
    fn features(&self, has_all_features: bool) -> BTreeSet<(PackageIndex, &'a str)> {
        let mut pending = Vec::new();
        for (index, package) in self.packages.iter().enumerate() {
            let own = package.features.keys().filter(|name| has_all_features || *name == "default");
            pending.extend(own.map(|name| (index, name.as_str())));
            for (dependency, other) in self.links(index) {
                pending.extend(dependency.features.iter().map(|name| (other, name.as_str())));
            }
        }

        let mut features = BTreeSet::new();
        while let Some((index, name)) = pending.pop() {
            if let Some((holder, feature)) = name.split_once('/') {
                // `a/b` turns on the feature `a` as well, and `a?/b` does not.
                pending.push((index, holder));
                let is_meant = |(dependency, _): &(&Dependency, _)| {
                    dependency.rename.as_ref().unwrap_or(&dependency.name)
                        == holder.trim_end_matches('?')
                };
                pending
                    .extend(self.links(index).filter(is_meant).map(|(_, other)| (other, feature)));
            } else if let Some(implied) = self.packages[index].features.get(name)
                && features.insert((index, name))
            {
                pending.extend(implied.iter().map(|name| (index, name.as_str())));
            }
        }
        features
    }
}

fn is_library(target: &Target) -> bool {
    let is_program = target.is_bin() || target.is_example() || target.is_custom_build();
    !is_program && !target.is_test() && !target.is_bench()
}

/// Whether Cargo would take a file there for a target of its own, though no manifest lists it.
pub(crate) fn may_be_a_target(path: &Utf8Path) -> bool {
    let folder = path.parent().and_then(|folder| folder.file_name());
    path.extension() == Some("rs")
        && (matches!(path.file_name(), Some("lib.rs" | "main.rs" | "build.rs"))
            || matches!(folder, Some("bin" | "tests" | "examples" | "benches")))
}
