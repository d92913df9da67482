//! Lets Cargo check a copy of the workspace at the cost of only the packages that differ.
//!
//! The workspace and its copies have one build folder, in which Cargo knows a package by its
//! relative path and its profile. A package that is compiled from the copy gets a harmless change
//! of profile, which keeps its output apart. Any other is read through a link to the workspace, so
//! its output is shared, and can never be that of another text.

use std::{collections::BTreeSet, fs, io};

use camino::{Utf8Path, Utf8PathBuf};

use super::cargo_packages::{Package, manifests_in, owner_of, packages_in};
use crate::{
    files::{Files, WorkspacePath},
    language::rust::cargo,
    storage::{cache::EXPORT, disk},
};

/// Each differs from Cargo's default, and has no effect on a check.
const EXPORT_CODEGEN_UNITS: u32 = 255;
const PREVIEW_CODEGEN_UNITS: u32 = 254;

pub(super) struct CargoCopy {
    copy: Utf8PathBuf,
    workspace: Utf8PathBuf,
    /// The folder in which to lay it out.
    data: Utf8PathBuf,
    packages: Vec<Package>,
    /// The names of those that are compiled from the copy. A profile goes by name.
    apart: BTreeSet<String>,
    /// How many folders above the workspace the paths of its dependencies reach.
    levels_above: usize,
}

impl CargoCopy {
    /// With no list of the files that may fare differently in the copy, any may.
    pub fn new(
        copy: &Files,
        workspace: &Utf8Path,
        data: &Utf8Path,
        at_risk: Option<&[WorkspacePath]>,
    ) -> CargoCopy {
        let manifests = manifests_in(copy);
        let reaches = manifests.iter().map(|(folder, text)| {
            cargo::levels_above(text.as_str()).saturating_sub(folder.iter().count())
        });
        // A macro out there could depend on a patched crate, and so run it.
        let reach = reaches.max().filter(|_| is_export(&copy.root));
        let levels_above = reach.unwrap_or(0).min(workspace.iter().count() - 1);

        let packages = packages_in(copy);
        let apart: Vec<_> = match at_risk {
            Some(at_risk) => at_risk.iter().filter_map(|name| owner_of(name, &packages)).collect(),
            None => packages.iter().collect(),
        };
        CargoCopy {
            copy: copy.root.clone(),
            workspace: workspace.into(),
            data: data.into(),
            apart: apart.into_iter().map(|package| package.name.clone()).collect(),
            packages,
            levels_above,
        }
    }

    /// A file of Cargo's configuration.
    pub fn profile_file(&self) -> Utf8PathBuf {
        self.data.join("profile.toml")
    }

    /// The folder that stands for the copy's root.
    pub fn root(&self) -> Utf8PathBuf {
        if !self.needs_links() {
            return self.copy.clone();
        }
        let parts: Vec<_> = self.workspace.iter().collect();
        let mut root = self.tree();
        root.extend(&parts[parts.len() - self.levels_above..]);
        root
    }

    /// No compiler may be running meanwhile.
    pub fn lay_out(&self) -> io::Result<()> {
        disk::replace(self.profile_file(), self.profile().as_bytes())?;
        if !self.needs_links() {
            return Ok(());
        }

        let root = self.root();
        disk::remove(self.tree())?;
        self.link_entries(Utf8Path::new(""), &root)?;

        for (real, stand_in) in
            self.workspace.ancestors().zip(root.ancestors()).take(self.levels_above)
        {
            link_neighbours(real, stand_in)?;
        }
        Ok(())
    }

    fn needs_links(&self) -> bool {
        self.levels_above > 0 || self.packages.iter().any(|package| self.is_shared(package))
    }

    fn is_shared(&self, package: &Package) -> bool {
        !self.apart.contains(&package.name)
    }

    fn tree(&self) -> Utf8PathBuf {
        self.data.join("tree")
    }

    fn profile(&self) -> String {
        let units =
            if is_export(&self.copy) { EXPORT_CODEGEN_UNITS } else { PREVIEW_CODEGEN_UNITS };

        let line = |name| format!("profile.dev.package.'{name}'.codegen-units = {units}\n");
        self.apart.iter().map(line).collect()
    }

    /// Each entry becomes one link, unless it holds packages from both sides.
    fn link_entries(&self, folder: &Utf8Path, root: &Utf8Path) -> io::Result<()> {
        fs::create_dir_all(root.join(folder))?;

        for entry in self.copy.join(folder).read_dir_utf8()? {
            let name = folder.join(entry?.file_name());
            let is_shared =
                owner_of(&name, &self.packages).is_some_and(|owner| self.is_shared(owner));
            let mut inside = self.packages.iter().filter(|inner| inner.folder.starts_with(&name));

            if inside.any(|inner| self.is_shared(inner) != is_shared) {
                self.link_entries(&name, root)?;
            } else {
                let side = if is_shared { &self.workspace } else { &self.copy };
                disk::symlink(side.join(&name).as_std_path(), &root.join(&name))?;
            }
        }
        Ok(())
    }
}

/// The other kind of copy is that of a patched state.
fn is_export(copy: &Utf8Path) -> bool {
    copy.ends_with(EXPORT)
}

/// Puts a link beside `stand_in` to each of the folders and files that are beside `real`.
fn link_neighbours(real: &Utf8Path, stand_in: &Utf8Path) -> io::Result<()> {
    // A name that is not UTF-8 is in no manifest.
    for entry in real.parent().unwrap_or(real).read_dir_utf8()?.flatten() {
        if entry.path() != real {
            disk::symlink(entry.path().as_std_path(), &stand_in.with_file_name(entry.file_name()))?;
        }
    }
    Ok(())
}
