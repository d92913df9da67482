//! Tries a patch without applying it.

mod problems;

use std::{collections::HashSet, sync::Arc};

pub(crate) use self::problems::{PatchedProblems, breaks, new_problems};
use super::{Scope, edits::Edits, imports::ImportGraph};
use crate::{
    api::{Found, Gaps, Result},
    config::IndexScope,
    files::{File, Reader},
    history::{Difference, Export, History},
    servers::Semantics,
};

/// The workspace as it would be with a patch. While this lives, ask nothing of the present one:
/// its servers may be showing the patched text.
pub(crate) struct Trial {
    files: Reader,
    servers: Box<dyn Semantics>,
    copy: Option<Export>,
}

/// What is to find the problems of a patch.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Judge {
    /// The running servers, wherever they can be shown the patch.
    Quickest,
    /// It sees into macros, but needs a copy on disk.
    Compiler,
}

impl Trial {
    #[tracing::instrument(name = "start a trial", level = "debug", skip_all)]
    pub async fn of(
        scope: &Scope<'_>,
        history: &dyn History,
        edits: &Edits,
        judge: Judge,
    ) -> Result<Trial> {
        let patched = edits.patched_files(&scope.files.root)?;
        // What cannot be read is a gap of the search for the patch's edits.
        let is_on_disk = judge == Judge::Compiler
            || needs_a_copy(scope, edits).await
            || are_read_from_disk(scope, &edits.changed_files()).await?.take(&mut Gaps::new());
        Trial::with_files(scope, history, edits.changed_files(), patched, is_on_disk, File::emptied)
            .await
    }

    /// The old side of each difference is the present file.
    pub async fn of_differences(
        scope: &Scope<'_>,
        history: &dyn History,
        differences: &[Difference],
        is_on_disk: bool,
    ) -> Result<Trial> {
        let replaced = differences.iter().filter_map(|each| each.old.clone()).collect();
        let patched: Vec<_> = differences.iter().filter_map(|each| each.new.clone()).collect();

        // One that has moved may still be found, by an include path.
        let namesakes: HashSet<_> =
            patched.iter().map(|file| file.file_name().to_owned()).collect();
        let stand_in = |gone: &File| match gone.language().deleted_text {
            Some(text) if !namesakes.contains(gone.file_name()) => {
                File::in_memory(gone.path.clone(), gone.name.clone(), text.to_owned().into())
            }
            _ => gone.emptied(),
        };
        Trial::with_files(scope, history, replaced, patched, is_on_disk, stand_in).await
    }

    async fn with_files(
        scope: &Scope<'_>,
        history: &dyn History,
        replaced: Vec<Arc<File>>,
        mut patched: Vec<Arc<File>>,
        is_on_disk: bool,
        stand_in: impl Fn(&File) -> File,
    ) -> Result<Trial> {
        let replaced_names: HashSet<_> = replaced.iter().map(|file| &file.name).collect();
        let mut contents = scope.files.all().to_vec();
        contents.retain(|file| !replaced_names.contains(&file.name));
        contents.extend_from_slice(&patched);

        if is_on_disk {
            let copy = history.preview(contents).await?;
            let files = scope.files.over(copy.files.clone());
            let servers = scope.servers.over(copy.files.clone());
            return Ok(Trial { files, servers, copy: Some(copy) });
        }

        // An overlay cannot take a file away, but it can put a stand-in there.
        let files = scope.files.with_contents(contents);
        let gone = replaced.iter().filter(|file| files.named(file.name.as_str()).is_none());
        patched.extend(gone.map(|file| Arc::new(stand_in(file))));

        let patched = scope.files.with_other_paths(patched)?;
        let files = scope.files.over(Arc::new(files));
        Ok(Trial { files, servers: scope.servers.under(&patched), copy: None })
    }

    /// Its files have the names that they would have in the workspace.
    pub fn scope<'a>(&'a self, present: &Scope<'a>) -> Scope<'a> {
        Scope { files: &self.files, servers: &*self.servers, ..*present }
    }

    /// The patched versions of these files.
    pub fn versions_of(&self, files: &[Arc<File>], edits: &Edits) -> Vec<Arc<File>> {
        files
            .iter()
            .filter_map(|file| self.files.named(edits.new_name(&file.name).as_str()))
            .collect()
    }

    /// Whether a compiler checks the patched tree, where the language has one.
    pub fn is_on_disk(&self) -> bool {
        self.copy.is_some()
    }

    /// Gives the servers back. A file that changed meanwhile is a gap.
    pub fn end(self) -> Found<()> {
        let mut gaps = Gaps::new();
        self.files.finish().take(&mut gaps);
        gaps.with(())
    }
}

/// Most servers look on the disk to see which files there are. One that knows only the files
/// that it is given does not, and its compile commands would not fit a copy.
async fn needs_a_copy(scope: &Scope<'_>, edits: &Edits) -> bool {
    if edits.moves.is_empty() && edits.created.is_empty() {
        return false;
    }

    for file in edits.changed_files().iter().filter(|file| file.is_source(scope.config)) {
        // A file with no server is a gap when it is handed out for checking.
        if let Ok(project) = scope.servers.project_of(file).await
            && project.config.loading.index_scope == IndexScope::OpenFiles
        {
            return false;
        }
    }
    true
}

/// Whether a server that could see a change to these files would miss other text laid over them.
pub(crate) async fn are_read_from_disk(
    scope: &Scope<'_>,
    changed: &[Arc<File>],
) -> Result<Found<bool>> {
    let mut gaps = Gaps::new();
    let reads_the_disk = async |file: &File| {
        scope.servers.project_of(file).await.is_ok_and(|own| own.config.checks.imports_from_disk)
    };
    for file in changed {
        if reads_the_disk(file).await {
            return Ok(gaps.with(true));
        }
    }

    // A component in another package has another server.
    let routes = &scope.config.routes;
    let may_read_it = |file: &File| {
        file.is_component()
            && routes
                .servers_for(file.routing_name())
                .iter()
                .any(|own| own.checks.imports_from_disk)
    };
    let all = scope.files.all();
    let Some(sample) = all.iter().find(|file| may_read_it(file)) else {
        return Ok(gaps.with(false));
    };
    let is_related =
        changed.iter().any(|file| file.family(scope.config) == sample.family(scope.config));
    if !is_related || !reads_the_disk(sample).await {
        return Ok(gaps.with(false));
    }

    let graph = ImportGraph::of(scope, sample).await?.take(&mut gaps);
    Ok(gaps.with(graph.dependents(changed).iter().any(|file| may_read_it(file))))
}
