//! The edits that move a file or a folder, and the proof that they break nothing.
//!
//! Paths in manifests are mended first, since an import that goes through an alias or a package's
//! entry may then need no change. Each language's rules mend its imports, and the server adds what
//! they left.

mod own_folder;
mod patterns;
mod proof;
mod request;
mod same_imports;
mod server;
#[cfg(test)]
mod tests;
mod written_paths;

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

pub(crate) use self::{
    proof::prove,
    request::{Request, name_in_workspace},
};
use super::{
    Scope,
    edits::Edits,
    imports::{FileTree, ImportGraph},
};
use crate::{
    api::{Error, Found, Gap, GapKind, Gaps, Result, count},
    files::{File, bare_item},
    language::imports::{self, Mending, Move, paths},
};

const MAX_NAMED_DOCUMENTS: usize = 5;

pub(crate) struct Plan {
    pub edits: Edits,
    /// The families of languages that the move bears on.
    families: Vec<Family>,
    /// The files that spell the name of what moves.
    mentioning: BTreeSet<String>,
}

/// One family's files and imports before the move.
struct Family {
    tree: Arc<FileTree>,
    graph: ImportGraph,
}

#[tracing::instrument(name = "plan the move", level = "debug", skip_all)]
pub(crate) async fn plan(scope: &Scope<'_>, request: &Request) -> Result<Found<Plan>> {
    let mut gaps = Gaps::new();
    request.tell_what_stays(scope, &mut gaps);

    let trees = imports::all_rules().into_iter().map(|rules| Arc::new(FileTree::new(scope, rules)));
    let trees: Vec<_> = trees.collect();
    let mut edits = moves_with_companions(scope, request, &trees)?;
    let files = edits.moves.iter().map(|(old, moved)| (old.to_string(), moved.to.to_string()));
    let files: BTreeMap<_, _> = files.collect();
    let mentioning = files_mentioning(scope, request, &edits).await?.take(&mut gaps);

    let mut families = Vec::new();
    for tree in trees.iter().filter(|tree| is_concerned(tree, &edits, &mentioning)) {
        let graph = ImportGraph::of_tree(scope, tree).await?.take(&mut gaps);
        families.push(Family { tree: tree.clone(), graph });
    }

    let move_in = |before: &Arc<FileTree>, patched: &Arc<[Arc<File>]>| Move {
        from: &request.from,
        to: &request.to,
        files: &files,
        mentioning: &mentioning,
        before: before.clone(),
        after: Arc::new(FileTree::of_files(scope, before.rules, patched.clone())),
    };

    let mut mending = Mending::default();
    // Paths are read alike whatever rules a tree has.
    let for_paths = move_in(&trees[0], &patched_listing(scope, &edits)?);
    written_paths::mend(&for_paths, &trees, &mut mending);
    patterns::check(&for_paths, &mut mending);
    take_edits(scope, &mut mending, &mut edits, &mut gaps).await?;

    let patched = patched_listing(scope, &edits)?;
    for family in &families {
        let _span =
            tracing::debug_span!("mend imports", family = family.tree.rules.family()).entered();
        family.tree.rules.mend(&move_in(&family.tree, &patched), &mut mending);
    }
    take_edits(scope, &mut mending, &mut edits, &mut gaps).await?;
    server::add_edits(scope, request, &mentioning, &mut edits).await?.take(&mut gaps);

    report(scope, mending, &mut gaps)?;
    for tree in &trees {
        tree.report_failures(scope, &mut gaps)?;
    }
    Ok(gaps.with(Plan { edits, families, mentioning }))
}

fn moves_with_companions(
    scope: &Scope<'_>,
    request: &Request,
    trees: &[Arc<FileTree>],
) -> Result<Edits> {
    let mut edits = Edits::default();
    edits.move_path(scope, &request.from, &request.to);

    let mut companions_moved = Vec::new();
    for tree in trees {
        let companions = tree.rules.companions(&**tree, &request.from, &request.to);
        let companions = companions.map_err(Error::Invalid)?;
        for (from, to) in companions.moves {
            request::check_free(scope, &to)?;
            edits.move_path(scope, &from, &to);
            companions_moved.push(from);
        }
        for name in companions.empty_files {
            edits.created.insert(name.as_str().into(), String::new());
        }
    }

    if let Some(first) = companions_moved.first() {
        let files = count(companions_moved.len(), "file");
        scope
            .notes
            .add(format!("The patch also moves what belongs with it: {files}, such as {first}."));
    }
    Ok(edits)
}

/// The files that spell the name of what moves, or the name by which it is imported.
async fn files_mentioning(
    scope: &Scope<'_>,
    request: &Request,
    edits: &Edits,
) -> Result<Found<BTreeSet<String>>> {
    let mut words = BTreeSet::from([first_part(&request.from)]);
    for file in edits.moves.values().map(|moved| &moved.file) {
        if !request.is_folder || paths::inside(file.name.as_str(), &request.from).is_none() {
            words.extend([first_part(file.name.as_str()), file.module_name()]);
        }
    }

    let mut gaps = Gaps::new();
    let mut names = BTreeSet::new();
    for word in words.into_iter().filter(|word| !word.is_empty()) {
        let hits = scope.files.search_everywhere(word, |file| file.is_source(scope.config)).await?;
        let sources = scope.files.sources(hits.take(&mut gaps)).await;
        names.extend(sources.iter().map(|source| source.file.name.to_string()));
    }
    Ok(gaps.with(names))
}

/// A file's name up to its first extension.
fn first_part(path: &str) -> &str {
    paths::file_name(path).split('.').find(|part| !part.is_empty()).unwrap_or_default()
}

/// Code in any language may load a file that is not code.
fn is_concerned(tree: &FileTree, edits: &Edits, mentioning: &BTreeSet<String>) -> bool {
    let moves_other_files = edits.moves.values().any(|moved| moved.file.grammar.is_none());
    edits.moves.keys().any(|name| tree.is_member(name.as_str()))
        || moves_other_files && mentioning.iter().any(|name| tree.is_member(name))
}

/// Every file as it would be with the edits, in order of name.
fn patched_listing(scope: &Scope<'_>, edits: &Edits) -> Result<Arc<[Arc<File>]>> {
    let mut files = scope.files.all().to_vec();
    files.retain(|file| {
        !edits.moves.contains_key(&file.name) && !edits.files.contains_key(&file.name)
    });
    files.extend(edits.patched_files(&scope.files.root)?);
    files.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(files.into())
}

async fn take_edits(
    scope: &Scope<'_>,
    mending: &mut Mending,
    edits: &mut Edits,
    gaps: &mut Gaps,
) -> Result<()> {
    for edit in mending.edits.drain(..) {
        let source = match edits.files.get(&*edit.file) {
            Some(in_file) => in_file.source.clone(),
            None => scope.files.source(&present_file(scope, &edit.file)?).await?,
        };
        gaps.extend(edits.replace(&source, edit.span, edit.text));
    }
    for (name, text) in std::mem::take(&mut mending.created) {
        request::check_free(scope, &name)?;
        edits.created.insert(name.as_str().into(), text);
    }
    Ok(())
}

fn present_file(scope: &Scope<'_>, name: &str) -> Result<Arc<File>> {
    let gap =
        || Gap::new(GapKind::Changed, format!("{name} went away.")).path(name).remedy("Ask again.");
    scope.files.named(name).ok_or_else(|| Error::Retry(gap()))
}

fn report(scope: &Scope<'_>, mending: Mending, gaps: &mut Gaps) -> Result<()> {
    for doubt in mending.doubts {
        let file = present_file(scope, &doubt.file)?;
        let place = bare_item(&file, &*scope.files.text(&file)?, doubt.offset);
        let gap = Gap::new(GapKind::Unedited, doubt.reason);
        gaps.add_unresolved(
            gap.remedy("Look at the unresolved lines, and mend them by hand."),
            [place],
        );
    }

    let documents = mending.stale_documents;
    if !documents.is_empty() {
        let named: Vec<_> =
            documents.iter().take(MAX_NAMED_DOCUMENTS).map(String::as_str).collect();
        let files = count(documents.len(), "file");
        scope.notes.add(format!(
            "Comments or documents give the old name in {files}: {}.",
            named.join(", ")
        ));
    }
    Ok(())
}
