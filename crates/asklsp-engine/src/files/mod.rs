//! The workspace's files, as the disk has them at the start of each query.
//!
//! [`Files`] lives as long as the workspace. Each query reads them through its own [`Reader`].

mod boundary;
mod checkouts;
mod dependency_folders;
mod file;
mod ignore_rules;
mod index;
mod memory;
mod minified;
mod path;
mod project_root;
mod reader;
mod repository;
mod scanner;
mod search;
mod site;
mod source;
mod sparse;
mod stamp;
mod syntax_cache;
mod table;
mod tasks;
mod terms;
mod walk;
mod watch;

use std::sync::Arc;

use camino::{Utf8Path, Utf8PathBuf};
use parking_lot::RwLock;

pub use self::memory::{release_free_memory, release_large_blocks_when_freed};
pub(crate) use self::{
    boundary::{Boundary, absolute_path},
    checkouts::{Checkout, Checkouts},
    dependency_folders::DependencyFolders,
    file::File,
    index::{Extractor, Letters, Selection},
    minified::drop_too_much_minified,
    path::WorkspacePath,
    project_root::{enclosing_root, is_listed_with},
    reader::Reader,
    repository::{GitIndex, Repository},
    search::Hit,
    site::{Site, SiteKey, by_file},
    source::{Source, bare_item, excerpt, module_item, snap_to_name},
    stamp::{Stamp, file_clock, now},
    syntax_cache::SyntaxCache,
    table::Change,
    tasks::blocking,
    terms::{Stemmer, Term, Terms, stem},
};
use self::{
    index::{Index, Indexer},
    scanner::Scanner,
    table::Table,
};
use crate::{
    api::{Gap, GapKind, Result},
    config::Config,
    storage::{disk, records::Records},
};

pub(crate) struct Files {
    /// Absolute, with no symlink in it.
    pub root: Utf8PathBuf,
    /// The folders that make up the workspace: the root, or several below it.
    pub roots: Vec<Utf8PathBuf>,
    table: Arc<RwLock<Table>>,
    scanner: Arc<tokio::sync::Mutex<Scanner>>,
    cache: Arc<SyntaxCache>,
    indexer: Indexer,
}

impl Files {
    /// The files in some folders, which are `root` or below it. Nothing is read until the first
    /// refresh. The `excluded` folders never are.
    pub fn new(
        root: Utf8PathBuf,
        roots: Vec<Utf8PathBuf>,
        excluded: Vec<Utf8PathBuf>,
        cache: Arc<SyntaxCache>,
    ) -> Files {
        let scanner = Scanner::new(root.clone(), roots.clone(), excluded, cache.clone());
        Files {
            root,
            roots,
            table: Arc::new(RwLock::new(Table::new())),
            scanner: Arc::new(scanner.into()),
            cache,
            indexer: Indexer::default(),
        }
    }

    /// Those of another folder, such as a copy of this one.
    pub fn of_folder(&self, root: Utf8PathBuf) -> Files {
        Files::new(root.clone(), vec![root], Vec::new(), self.cache.clone())
    }

    /// Another state of this workspace. It is not on disk, and so is never refreshed.
    pub fn with_contents(&self, mut contents: Vec<Arc<File>>) -> Files {
        contents.sort_by(|a, b| a.name.cmp(&b.name));

        let present = self.table.read();
        let mut index = present.index.clone();
        contents.iter().filter(|file| !present.holds(file)).for_each(|file| index.add(file));
        drop(present);

        let files = self.of_folder(self.root.clone());
        files.table.write().replace("", contents);
        files.table.write().index = index;
        files
    }

    #[cfg(test)]
    pub fn in_memory(root: &Utf8Path, contents: Vec<Arc<File>>) -> Files {
        Files::new(root.into(), Vec::new(), Vec::new(), Arc::default()).with_contents(contents)
    }

    /// Takes in every write that has finished. The `suspects` are looked at regardless.
    #[tracing::instrument(name = "refresh files", level = "debug", skip_all)]
    pub async fn refresh(&self, watch: bool, suspects: &[Arc<File>]) {
        let mut scanner = self.scanner.clone().lock_owned().await;
        if !watch {
            scanner.stop_watching();
        } else if !self.table.read().was_swept {
            scanner.start_watching();
        }

        for file in suspects.iter().filter(|file| file.path.starts_with(&self.root)) {
            scanner.suspect(file.name.as_str());
        }
        if scanner.poll(&self.table) {
            let table = self.table.clone();
            blocking(move || scanner.scan(&table)).await;
        }
    }

    pub async fn is_watching(&self) -> bool {
        self.scanner.lock().await.is_watching()
    }

    /// Has the index brought up to date in the background.
    pub fn index_later(&self) {
        self.indexer.wake_if_needed(&self.table, &self.cache);
    }

    pub fn records(&self) -> &Records {
        &self.cache.records
    }

    /// Writes what has been worked out and is only in memory so far.
    pub fn save_index(&self) {
        self.cache.records.flush();
    }

    /// The files that are not ignored and may hold a word, in order of name.
    pub fn that_may_hold(&self, word: &str) -> Vec<Arc<File>> {
        let table = self.table.read();
        let Selection { mut likely, unindexed } =
            table.index.select_by_word(word, &self.cache.records);
        likely.extend(unindexed);
        table.present_among(likely)
    }

    /// The same for a declaration whose name `fits`. Any that does must have the `letters`.
    pub fn that_may_declare(&self, letters: Letters, fits: impl Fn(&str) -> bool) -> Selection {
        let table = self.table.read();
        let Selection { likely, unindexed } =
            table.index.select_by_name(letters, &fits, &self.cache.records);
        Selection { likely: table.present_among(likely), unindexed: table.present_among(unindexed) }
    }

    /// Each file's fact, if a query has stored it. A [`Reader`] works out the others too.
    pub fn stored_facts<E: Extractor>(
        &self,
        files: &[Arc<File>],
        extractor: &E,
    ) -> Vec<Option<E::Fact>> {
        self.index().stored_facts(files, extractor, &self.cache.records)
    }

    fn index(&self) -> Index {
        self.table.read().index.clone()
    }

    /// Grows with every change.
    pub fn generation(&self) -> u64 {
        self.table.read().generation()
    }

    /// The changes after a generation, and the generation that they lead to. `None` if
    /// they are too many to have been kept.
    pub fn changes_since(&self, generation: u64) -> (Option<Vec<Change>>, u64) {
        let table = self.table.read();
        (table.changes_since(generation), table.generation())
    }

    /// Every followed file in order of name, ignored ones included.
    pub fn all(&self) -> Arc<[Arc<File>]> {
        self.table.read().listing()
    }

    /// The files in a folder that are not ignored.
    pub fn below(&self, folder: &str) -> Vec<Arc<File>> {
        let table = self.table.read();
        let files = table::subtree(&table.files, folder).map(|(_, file)| file);
        files.filter(|file| !file.external).cloned().collect()
    }

    /// The followed file that answers print under this name.
    pub fn named(&self, name: &str) -> Option<Arc<File>> {
        self.table.read().files.get(name).cloned()
    }

    /// The regular file at an absolute path, wherever that leads.
    pub fn at(&self, path: &Utf8Path) -> Option<Arc<File>> {
        if let Some(known) = self.known_at(path) {
            return Some(known);
        }

        let path = disk::real_path(path).ok().filter(|_| path.is_absolute())?;
        self.known_at(&path).or_else(|| {
            let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
            let name = self.name_of(&path);
            let file = File::on_disk(path.clone(), name, &metadata, true, self.cache.clone());
            Some(self.table.write().unfollowed_files.entry(path).or_insert(file.into()).clone())
        })
    }

    fn known_at(&self, path: &Utf8Path) -> Option<Arc<File>> {
        let table = self.table.read();
        let followed = table.files.get(&*disk::printed_path(path, &self.root));
        followed.or_else(|| table.unfollowed_files.get(path)).cloned()
    }

    pub fn path_of(&self, name: &WorkspacePath) -> Utf8PathBuf {
        self.root.components().chain(name.components()).collect()
    }

    pub fn name_of(&self, path: &Utf8Path) -> WorkspacePath {
        WorkspacePath::from(&*disk::printed_path(path, &self.root))
    }

    /// Whether a folder was listed, and has no entry of this name but perhaps an empty folder.
    pub fn is_known_to_lack(&self, folder: &Utf8Path, entry: &str) -> bool {
        // Other systems may ignore the case of a name.
        let is_listed = cfg!(target_os = "linux") && entry != ".git" && self.is_whole();
        let table = self.table.read();
        let folder = self.name_of(folder);
        let name = folder.child(entry);

        is_listed
            && table::subtree(&table.files, folder.as_str()).next().is_some()
            && table.unlisted.is_empty()
            && table::subtree(&table.files, name.as_str()).next().is_none()
            && table::subtree(&table.unfollowed_entries, name.as_str()).next().is_none()
    }

    /// The folders and symlinks that are not followed.
    pub fn unfollowed_entries(&self) -> Vec<WorkspacePath> {
        self.table.read().unfollowed_entries.keys().cloned().collect()
    }

    /// Each symlink that leads to somewhere in the workspace, and where. The paths are absolute.
    pub fn inner_links(&self) -> Vec<(Utf8PathBuf, Utf8PathBuf)> {
        let entries = self.unfollowed_entries().into_iter().map(|name| self.root.join(&*name));
        let links = entries.filter(|path| path.is_symlink());
        let links =
            links.filter_map(|link| Some((link.clone(), disk::real_or_former_path(&link).ok()?)));
        links.filter(|(_, target)| target.starts_with(&self.root)).collect()
    }

    /// These versions of files, and the same texts at each path that a symlink gives them.
    pub fn with_other_paths(&self, mut versions: Vec<Arc<File>>) -> Result<Vec<Arc<File>>> {
        let mut others = Vec::new();
        for (link, target) in self.inner_links() {
            for file in &versions {
                let Ok(below) = file.path.strip_prefix(&target) else { continue };
                let path: Utf8PathBuf = link.components().chain(below.components()).collect();
                let text = file.text()?.as_str().to_owned();
                others.push(File::in_memory(path.clone(), self.name_of(&path), text.into()).into());
            }
        }
        versions.extend(others);
        Ok(versions)
    }

    /// Whether the root itself is a part of the workspace, and not only the folder above its parts.
    pub fn is_whole(&self) -> bool {
        self.roots.contains(&self.root)
    }

    pub fn checkouts(&self) -> Checkouts {
        self.table.read().checkouts.clone()
    }

    /// A gap for each place in a folder that may hold source files which are not in the table.
    pub fn listing_gaps(&self, folder: &str, config: &Config) -> Vec<Gap> {
        let table = self.table.read();

        let mut gaps = Vec::new();
        for (name, unlisted) in table::subtree(&table.unlisted, folder) {
            if unlisted.is_folder || config.routes.is_code(name.file_name().unwrap_or_default()) {
                gaps.push(unlisted.gap(name));
            }
        }

        for checkout in table.checkouts.all() {
            gaps.extend(checkout.left_out().and_then(|left_out| left_out.gap(folder, config)));
            gaps.extend(ignored_that_may_be_tracked(&table, checkout, folder, config));
        }
        gaps.extend(table.checkouts.absent_submodules(folder));
        gaps.extend(config.absent_roots().filter(|_| folder.is_empty()).map(absent_root));
        gaps
    }

    /// How many entries of a folder, at any depth, could not be listed.
    pub fn unlisted_count(&self, folder: &str) -> usize {
        table::subtree(&self.table.read().unlisted, folder).count()
    }
}

fn absent_root(root: &Utf8PathBuf) -> Gap {
    let message = format!("{root}, which the setting `workspaces` lists, is not a folder.");
    Gap::new(GapKind::Unreadable, message).path(root).remedy("Clone it, or take it off that list.")
}

/// A tracked file counts even if a rule ignores it, and only git's index can tell.
fn ignored_that_may_be_tracked(
    table: &Table,
    checkout: &Checkout,
    folder: &str,
    config: &Config,
) -> Option<Gap> {
    let cause = checkout.why_no_index()?;
    let files = table::subtree(&table.files, folder).map(|(_, file)| file);
    let ignored: Vec<_> = files
        .filter(|file| {
            file.external && file.is_source(config) && file.name.starts_with(&*checkout.folder)
        })
        .collect();
    ignored.first()?;

    let message = format!("Ignored files were left out, though git may track them. {cause}");
    let gap = Gap::new(GapKind::Unreadable, message).remedy("See what `git status` says.");
    Some(gap.paths(ignored.iter().map(|file| &file.name)))
}
