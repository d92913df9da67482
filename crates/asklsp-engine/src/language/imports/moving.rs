//! A move of files, as a language's rules see it.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{Tree, paths};

pub(crate) struct Move<'a> {
    /// The file or folder that was asked for.
    pub from: &'a str,
    pub to: &'a str,
    /// The new name of each file that moves, companions included.
    pub files: &'a BTreeMap<String, String>,
    /// The files of any kind that spell the name of what moves.
    pub mentioning: &'a BTreeSet<String>,
    pub before: Arc<dyn Tree>,
    /// The files in their new places, with manifests mended but imports as they were.
    pub after: Arc<dyn Tree>,
}

#[derive(Default)]
pub(crate) struct Companions {
    /// Files or folders, each with its new path.
    pub moves: Vec<(String, String)>,
    pub empty_files: Vec<String>,
}

impl Move<'_> {
    pub fn moves(&self, name: &str) -> bool {
        self.files.contains_key(name)
    }

    /// Where a file or a folder will be, whether or not it moves.
    pub fn new_path(&self, path: &str) -> String {
        match self.files.get(path) {
            Some(new) => new.clone(),
            None => paths::moved(path, self.from, self.to),
        }
    }

    /// The source files that move, or that spell the name of what does.
    pub fn concerned_sources(&self) -> Vec<&str> {
        let mut sources = self.before.sources();
        sources.retain(|name| self.moves(name) || self.mentioning.contains(*name));
        sources
    }

    /// The way from the new folder of `file` to what `relative` leads to from its old one.
    pub fn rebased(&self, file: &str, relative: &str) -> Option<String> {
        let target = self.new_path(&paths::join(paths::folder(file), relative)?);
        let new_file = self.new_path(file);
        let folder = paths::folder(&new_file);

        if paths::join(folder, relative).as_ref() == Some(&target) {
            Some(relative.to_owned())
        } else {
            Some(paths::respelled(relative, folder, &target))
        }
    }
}
