//! Hands files out to checkers, each in a build that has it.

use std::{collections::BTreeMap, sync::Arc};

use crate::{
    analysis::Scope,
    api::{Found, Gaps, Result},
    files::File,
    history::Difference,
    language::builds::BuildEnv,
    servers::{Job, Project},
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

    for file in deleted_from_a_compiled_project(scope, differences).await {
        for mut job in scope.servers.check_jobs(&[file]).await?.take(&mut gaps) {
            let root = &job.checker.project().root;
            let has_a_job = jobs.iter().any(|known: &Job| {
                known.checker.is_compiler() && known.checker.project().root == *root
            });
            if job.checker.is_compiler() && !has_a_job {
                job.files.clear();
                jobs.push(job);
            }
        }
    }
    Ok(gaps.with(jobs))
}

/// A manifest can name a file that no code imports, such as a program's first.
async fn deleted_from_a_compiled_project(
    scope: &Scope<'_>,
    differences: &[&Difference],
) -> Vec<Arc<File>> {
    let mut files = Vec::new();
    for difference in differences.iter().filter(|difference| difference.is_deletion()) {
        let Ok(Project { config, root }) = scope.servers.project_of(difference.file()).await else {
            continue;
        };
        let is_still_there =
            config.project.root_markers.iter().any(|name| root.join(name).exists());
        if config.checks.checker.is_some() && is_still_there {
            files.push(difference.file().clone());
        }
    }
    files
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
