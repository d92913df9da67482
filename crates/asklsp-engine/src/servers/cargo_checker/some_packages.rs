//! Checks some packages of a workspace, and none that rests on them.

use std::{
    collections::{BTreeSet, HashSet},
    sync::Arc,
};

use camino::Utf8Path;

use super::CargoChecker;
use crate::{
    api::{Found, Gaps, Result},
    files::File,
    servers::{
        Report,
        cargo_packages::{owner_of, packages_in},
        variables::Variables,
    },
};

impl CargoChecker {
    /// `None` if that leaves one of the files unchecked, as when its package is only a dependency.
    pub(super) async fn check_packages_of(
        &self,
        files: &[Arc<File>],
    ) -> Result<Option<Found<Report>>> {
        let packages = packages_in(&self.launcher.files);
        let owner = |name: &Utf8Path| Some(&owner_of(name, &packages)?.name);
        let own: HashSet<_> = files.iter().filter_map(|file| owner(&file.name)).collect();

        let others =
            packages.iter().map(|package| &package.name).filter(|name| !own.contains(name));
        let exclusions = self.args_that_exclude(others);
        if exclusions.is_empty() {
            return Ok(None);
        }

        let mut gaps = Gaps::new();
        let mut report = match self.check_each_configuration(&exclusions).await {
            Ok(found) => found.take(&mut gaps),
            // The whole run meets the cause again, if it is not the exclusions.
            Err(error) => return error.into_gap().map(|_| None),
        };
        if !files.iter().all(|file| report.checked.contains(&file.name)) {
            return Ok(None);
        }

        // The others were compiled without their tests, if at all.
        let is_own = |name: &Utf8Path| owner(name).is_some_and(|owner| own.contains(owner));
        report.checked.retain(|name| is_own(name));
        report.diagnostics.retain(|in_file| is_own(&in_file.file.name));
        Ok(Some(gaps.with(report)))
    }

    fn args_that_exclude<'a>(&self, packages: impl Iterator<Item = &'a String>) -> Vec<String> {
        let Some(config) = &self.plan.config().checks.checker else { return Vec::new() };

        let mut args = BTreeSet::new();
        for package in packages {
            let mut variables = Variables::default();
            variables.set("package", package);
            args.extend(variables.fill_all(&config.exclusion_args));
        }
        Vec::from_iter(args)
    }
}
