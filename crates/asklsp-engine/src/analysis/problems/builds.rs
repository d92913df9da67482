//! Hands files out to checkers, each in a build that has it.

use std::{collections::BTreeMap, sync::Arc};

use crate::{
    analysis::Scope,
    api::{Found, Gaps, Result},
    files::File,
    history::Difference,
    language::builds::BuildEnv,
    servers::Job,
};

pub(super) async fn check_jobs(
    scope: &Scope<'_>,
    files: &[Arc<File>],
    differences: &[&Difference],
) -> Result<Found<Vec<Job>>> {
    let mut gaps = Gaps::new();
    let mut jobs = Vec::new();
    for (build, files) in by_build(files, differences) {
        let found = if build.is_empty() {
            scope.servers.check_jobs(&files).await
        } else {
            scope.servers.for_build(&build).check_jobs(&files).await
        };
        jobs.extend(found?.take(&mut gaps));
    }
    Ok(gaps.with(jobs))
}

fn by_build(
    files: &[Arc<File>],
    differences: &[&Difference],
) -> BTreeMap<BuildEnv, Vec<Arc<File>>> {
    let mut builds = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        let mut build = nearest_build(file);
        if !build.is_empty() {
            // Each build costs a server.
            let known = builds.keys().find(|known| is_in(file, known));
            build = known.cloned().unwrap_or(build);
        }
        builds.entry(build).or_default().push(file.clone());
    }

    // All the other files see a change to such a file only in its build.
    let changed = differences.iter().flat_map(|difference| [&difference.old, &difference.new]);
    for build in changed.flatten().map(|file| nearest_build(file)) {
        if !build.is_empty() {
            let members = files.iter().filter(|file| is_in(file, &build)).cloned().collect();
            builds.insert(build, members);
        }
    }
    builds
}

/// A file that no build has, or that cannot be read, goes to the usual one, which says so.
fn nearest_build(file: &File) -> BuildEnv {
    let build = file.language().file_conditions.as_ref().and_then(|conditions| {
        (conditions.nearest_build)(file.file_name(), file.text().ok()?.as_str())
    });
    build.unwrap_or_default()
}

fn is_in(file: &File, build: &BuildEnv) -> bool {
    file.language().file_conditions.as_ref().is_some_and(|conditions| {
        file.text().is_ok_and(|text| (conditions.is_in)(file.file_name(), text.as_str(), build))
    })
}
