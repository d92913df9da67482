//! Which files import which.
//!
//! The graph may have an edge too many, but lacks none: where a search path is only known at run
//! time, an import leads to every file that it could mean.

#[cfg(test)]
mod tests;
mod tree;
mod written;

use std::{cell::RefCell, rc::Rc, sync::Arc};

use asklsp_text::Span;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

pub(crate) use self::tree::FileTree;
use super::Scope;
use crate::{
    api::{Found, Gaps, Result},
    files::{File, WorkspacePath, blocking},
    language::imports::{ImportForm, Resolver, Tree, Visibility, WrittenImport},
};

pub(crate) struct Import {
    /// The module's path as written.
    pub span: Span,
    /// The workspace files that it loads by name, the likeliest first; empty for a dependency.
    pub files: Vec<Arc<File>>,
    /// The files that run on the way to those, as `a/__init__.py` does for `import a.b`.
    pub on_the_way: Vec<Arc<File>>,
    /// Whether the path is computed, so that `files` are all those that start as it does.
    pub is_computed: bool,
    /// Whether `files` are only those that it could mean.
    pub is_guess: bool,
    /// Whether it names a whole package, as Go's imports do, rather than a file.
    pub is_package: bool,
}

#[derive(Default)]
pub(crate) struct ImportGraph {
    is_known: bool,
    imports: HashMap<WorkspacePath, Vec<Import>>,
    declaring_globals: HashSet<WorkspacePath>,
    /// Sets of files that see something. A crate's or a package's is kept once, not for each file.
    viewers: Vec<Vec<Arc<File>>>,
    /// For each file, the indices of the sets that see it.
    seen_by: HashMap<WorkspacePath, Vec<usize>>,
}

/// The graphs that one query has built, by family of languages.
#[derive(Default)]
struct Graphs(RefCell<HashMap<&'static str, Found<Rc<ImportGraph>>>>);

impl ImportGraph {
    /// The graph of the family of languages that `like` is in.
    pub async fn of(scope: &Scope<'_>, like: &File) -> Result<Found<Rc<ImportGraph>>> {
        let Some(rules) = like.language().import_rules else {
            return Ok(Gaps::new().with(Rc::default()));
        };
        let graphs = scope.files.memo::<Graphs>();
        if let Some(known) = graphs.0.borrow().get(rules.family()) {
            return Ok(known.clone());
        }

        let tree = FileTree::new(scope, rules).into();
        let graph = ImportGraph::of_tree(scope, &tree).await?.map(Rc::new);
        graphs.0.borrow_mut().insert(rules.family(), graph.clone());
        Ok(graph)
    }

    /// The same of any tree, such as a patched one.
    #[tracing::instrument(name = "import graph", level = "debug", skip_all)]
    pub async fn of_tree(scope: &Scope<'_>, tree: &Arc<FileTree>) -> Result<Found<ImportGraph>> {
        let mut gaps = Gaps::new();
        gaps.extend(scope.files.listing_gaps("", scope.config));

        tree.read_all_imports(scope).await?.take(&mut gaps);

        let own_tree = tree.clone();
        let graph = blocking(move || ImportGraph::build(&own_tree)).await;

        tree.report_failures(scope, &mut gaps)?;
        Ok(gaps.with(graph))
    }

    fn build(tree: &Arc<FileTree>) -> ImportGraph {
        let shown: Arc<dyn Tree> = tree.clone();
        let resolver = tree.rules.resolver(&shown);
        let mut graph = ImportGraph { is_known: true, ..ImportGraph::default() };
        for visibility in resolver.visibility() {
            graph.add_visibility(tree, &visibility);
        }

        // An ignored file, such as generated code, counts once another file sees it.
        loop {
            let unresolved: Vec<_> = tree
                .members()
                .iter()
                .filter(|file| {
                    let counts = !file.external || graph.seen_by.contains_key(&file.name);
                    counts && !graph.imports.contains_key(&file.name)
                })
                .collect();
            if unresolved.is_empty() {
                return graph;
            }

            let resolved: Vec<_> =
                unresolved.par_iter().map(|file| resolve_all(tree, &*resolver, file)).collect();
            for (file, imports) in unresolved.into_iter().zip(resolved) {
                graph.add_imports(file, imports);
                if tree.written(file.name.as_str()).is_some_and(|all| all.declares_globals) {
                    graph.declaring_globals.insert(file.name.clone());
                }
            }
        }
    }

    fn add_visibility(&mut self, tree: &FileTree, visibility: &Visibility) {
        let seen = files_named(tree, &visibility.seen);
        self.add_viewers(files_named(tree, &visibility.viewers), seen.iter());
    }

    fn add_imports(&mut self, file: &Arc<File>, imports: Vec<Import>) {
        let seen = imports.iter().flat_map(|import| import.files.iter().chain(&import.on_the_way));
        self.add_viewers(vec![file.clone()], seen);
        self.imports.insert(file.name.clone(), imports);
    }

    fn add_viewers<'a>(
        &mut self,
        viewers: Vec<Arc<File>>,
        seen: impl Iterator<Item = &'a Arc<File>>,
    ) {
        let index = self.viewers.len();
        self.viewers.push(viewers);
        for file in seen {
            let sets = self.seen_by.entry(file.name.clone()).or_default();
            if sets.last() != Some(&index) {
                sets.push(index);
            }
        }
    }

    /// Whether the language has rules for imports. If not, the graph is empty and says nothing.
    pub fn is_known(&self) -> bool {
        self.is_known
    }

    /// Whether the file declares names that other files see with no import.
    pub fn declares_globals(&self, file: &File) -> bool {
        self.declaring_globals.contains(&file.name)
    }

    /// In order of position.
    pub fn imports_in(&self, file: &File) -> &[Import] {
        self.imports.get(&file.name).map_or(&[], Vec::as_slice)
    }

    /// The other files that import this one, or see it with no import, in order of name.
    pub fn importers(&self, file: &File) -> Vec<Arc<File>> {
        let viewers = self.sets_that_see(file).iter().flat_map(|&index| &self.viewers[index]);
        in_order(viewers.filter(|viewer| viewer.name != file.name).cloned().collect())
    }

    /// These files, and all that reach one of them through any number of imports, in order of name.
    pub fn dependents(&self, files: &[Arc<File>]) -> Vec<Arc<File>> {
        let mut dependents = files.to_vec();
        let mut known: HashSet<_> = files.iter().map(|file| &file.name).collect();
        let mut visited_sets = HashSet::default();

        let mut next = 0;
        while let Some(file) = dependents.get(next) {
            next += 1;
            for &index in self.sets_that_see(file) {
                if visited_sets.insert(index) {
                    let viewers = self.viewers[index].iter();
                    dependents.extend(viewers.filter(|viewer| known.insert(&viewer.name)).cloned());
                }
            }
        }
        in_order(dependents)
    }

    /// Whether `viewer` imports `file`, sees it with no import, or is that file.
    pub fn sees(&self, viewer: &File, file: &File) -> bool {
        let imports = self.imports_in(viewer).iter();
        let mut imported = imports.flat_map(|import| import.files.iter().chain(&import.on_the_way));
        let mut viewers = self.sets_that_see(file).iter().flat_map(|&index| &self.viewers[index]);
        viewer.name == file.name
            || imported.any(|other| other.name == file.name)
            || viewers.any(|other| other.name == viewer.name)
    }

    fn sets_that_see(&self, file: &File) -> &[usize] {
        self.seen_by.get(&file.name).map_or(&[], Vec::as_slice)
    }
}

/// What a module's name in the language of `like` means in `from`, which may be any kind of file.
pub(crate) fn module_files(
    scope: &Scope<'_>,
    like: &File,
    from: &File,
    module: &str,
) -> Vec<Arc<File>> {
    let Some(rules) = like.language().import_rules else { return Vec::new() };
    let tree = Arc::new(FileTree::new(scope, rules));
    let shown: Arc<dyn Tree> = tree.clone();

    let import = WrittenImport::new(Span::default(), module, ImportForm::Dynamic);
    let resolution = rules.resolver(&shown).resolve(from.name.as_str(), &import);
    files_named(&tree, &resolution.files)
}

fn resolve_all(tree: &FileTree, resolver: &dyn Resolver, file: &File) -> Vec<Import> {
    let Some(written) = tree.written(file.name.as_str()) else { return Vec::new() };

    let mut imports = Vec::new();
    for import in &written.imports {
        let resolution = resolver.resolve(file.name.as_str(), import);
        if import.form == ImportForm::Qualified && resolution.files.is_empty() {
            continue;
        }
        imports.push(Import {
            span: import.span,
            files: files_named(tree, &resolution.files),
            on_the_way: files_named(tree, &resolution.on_the_way),
            is_computed: import.form == ImportForm::Computed,
            is_guess: resolution.is_guess,
            is_package: resolution.is_package,
        });
    }
    imports
}

/// Each file once, in the order given.
fn files_named(tree: &FileTree, names: &[String]) -> Vec<Arc<File>> {
    let mut seen = HashSet::default();
    let distinct = names.iter().filter(|name| names.len() == 1 || seen.insert(*name));
    distinct.filter_map(|name| tree.file(name)).cloned().collect()
}

fn in_order(mut files: Vec<Arc<File>>) -> Vec<Arc<File>> {
    files.sort_by(|a, b| a.name.cmp(&b.name));
    files.dedup_by(|a, b| a.name == b.name);
    files
}
