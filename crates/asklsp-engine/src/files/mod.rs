//! The workspace's files, as the disk has them at the start of each query.

mod file;
mod indexer;
mod scanner;
mod search;
mod stamp;
mod table;
mod walk;
mod watch;
mod word_filter;
mod word_index;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::RwLock;

pub(crate) use self::{
    file::{File, read_small},
    search::{Hit, Matches},
    stamp::{Stamp, nanos},
    table::Change,
};
use self::{indexer::Indexer, scanner::Scanner, table::Table};
use crate::{
    blocking,
    git::{Git, Index},
};

pub(crate) struct Files {
    /// Absolute, with no symlink in it.
    pub root: PathBuf,
    table: Arc<RwLock<Table>>,
    scanner: Arc<tokio::sync::Mutex<Scanner>>,
    indexer: Indexer,
}

impl Files {
    pub fn new(root: PathBuf, excluded: Vec<PathBuf>) -> Files {
        let scanner = Arc::new(Scanner::new(root.clone(), excluded).into());
        Files { root, table: Arc::new(Table::new().into()), scanner, indexer: Indexer::default() }
    }

    /// Takes in every write that has finished. `doubted` files are looked at regardless.
    pub async fn refresh(&self, watch: bool, doubted: &[Arc<File>]) {
        let mut scanner = self.scanner.clone().lock_owned().await;
        let first = !self.table.read().swept;
        scanner.set_watching(watch, first);
        for file in doubted.iter().filter(|file| file.path.starts_with(&self.root)) {
            scanner.suspect(&file.name);
        }
        if scanner.poll(&self.table) {
            let table = self.table.clone();
            blocking(move || scanner.scan(&table)).await;
        }
    }

    pub async fn is_watching(&self) -> bool {
        self.scanner.lock().await.is_watching()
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
        let names = table::subtree(&table.files, folder);
        let files = names.iter().filter_map(|name| table.files.get(name));
        files.filter(|file| !file.external).cloned().collect()
    }

    pub fn named(&self, name: &str) -> Option<Arc<File>> {
        self.table.read().files.get(name).cloned()
    }

    /// The folders and symlinks that are not followed.
    pub fn closed(&self) -> Vec<Arc<str>> {
        self.table.read().closed.keys().cloned().collect()
    }

    pub fn git(&self) -> Result<Option<Arc<Git>>, String> {
        self.table.read().git.clone()
    }

    pub fn git_index(&self) -> Option<Arc<Index>> {
        self.table.read().index.clone()
    }

    pub fn name_of(&self, path: &Path) -> String {
        display(path, &self.root)
    }

    /// The regular file at an absolute path, wherever that leads.
    pub fn at(&self, path: &Path) -> Option<Arc<File>> {
        let known = |path: &Path| {
            let table = self.table.read();
            let walked = table.files.get(self.name_of(path).as_str());
            walked.or_else(|| table.loose.get(path)).cloned()
        };
        known(path).or_else(|| {
            let path = dunce::canonicalize(path).ok().filter(|_| path.is_absolute())?;
            known(&path).or_else(|| {
                let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
                let file = File::new(path.clone(), self.name_of(&path).into(), &metadata, true);
                Some(self.table.write().loose.entry(path).or_insert(file.into()).clone())
            })
        })
    }

    /// Has the files indexed in the background, if any changed since the last time.
    pub fn index_later(&self) {
        self.indexer.wake(&self.table);
    }
}

/// A path as answers print it: relative with forward slashes under `root`, else absolute.
pub(crate) fn display(path: &Path, root: &Path) -> String {
    match path.strip_prefix(root) {
        Ok(below) if cfg!(windows) => below.to_string_lossy().replace('\\', "/"),
        Ok(below) => below.to_string_lossy().into_owned(),
        Err(_) => path.to_string_lossy().into_owned(),
    }
}

/// The word by which other files import this one.
pub(crate) fn module_name(name: &str) -> &str {
    let mut parts = name.rsplit('/');
    let stem = parts.next().and_then(|file| file.split('.').next()).unwrap_or_default();
    let stands_for_folder = matches!(stem, "index" | "mod" | "lib" | "__init__" | "init");
    parts.find(|folder| stands_for_folder && *folder != "src").unwrap_or(stem)
}

/// Whether a file's path says that it holds tests.
pub(crate) fn is_test_path(name: &str) -> bool {
    let (folders, file) = name.rsplit_once('/').unwrap_or(("", name));
    let stem = file.rsplit_once('.').map_or(file, |(stem, _)| stem);
    folders.split('/').any(|it| matches!(it, "tests" | "__tests__" | "spec" | "testdata"))
        || folders.split('/').next() == Some("test")
        || format!("/{folders}/").contains("/src/test/")
        || matches!(stem, "test" | "tests" | "conftest")
        || stem.starts_with("test_")
        || ["_test", "_tests", ".test", ".spec", "_spec", "Test", "Tests"]
            .iter()
            .any(|suffix| stem.ends_with(suffix))
}
