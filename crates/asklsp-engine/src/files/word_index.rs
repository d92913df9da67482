//! Which files may hold a word, found without looking at each file.

use std::sync::{Arc, Weak};

use super::{
    File,
    word_filter::{Needle, WordFilter},
};

pub(super) const SHARD_FILES: usize = 128;

/// Files under one filter of all their words. Versions that are gone just drop out.
pub(super) struct Shard {
    files: Vec<Weak<File>>,
    words: WordFilter,
}

/// Every file that is not ignored is in a shard, or is waiting for one.
#[derive(Default)]
pub(super) struct WordIndex {
    shards: Vec<Shard>,
    waiting: Vec<Weak<File>>,
}

impl Shard {
    pub fn new(files: &[Arc<File>], words: WordFilter) -> Shard {
        Shard { files: files.iter().map(Arc::downgrade).collect(), words }
    }
}

impl WordIndex {
    pub fn add(&mut self, file: &Arc<File>) {
        if !file.external {
            self.waiting.push(Arc::downgrade(file));
        }
    }

    /// In order of name.
    pub fn candidates(&self, needle: &Needle) -> Vec<Arc<File>> {
        let shards = self.shards.iter().filter(|shard| shard.words.may_hold(needle));
        let files = shards.flat_map(|shard| &shard.files).chain(&self.waiting).filter_map(current);

        let mut candidates: Vec<_> = files
            .filter(|file| file.words.get().is_none_or(|words| words.may_hold(needle)))
            .collect();
        candidates.sort_by(|a, b| a.name.cmp(&b.name));
        candidates
    }

    /// Forgets the versions that are gone, and gives those that wait.
    pub fn waiting(&mut self) -> Vec<Arc<File>> {
        self.waiting.retain(|file| current(file).is_some());
        self.waiting.iter().filter_map(Weak::upgrade).collect()
    }

    /// Takes shards of files that were waiting.
    pub fn add_shards(&mut self, shards: Vec<Shard>) {
        let files = shards.iter().flat_map(|shard| &shard.files);
        let sharded: foldhash::HashSet<_> = files.map(Weak::as_ptr).collect();
        self.waiting.retain(|file| !sharded.contains(&file.as_ptr()));

        self.shards.retain(|shard| shard.files.iter().any(|file| file.strong_count() > 0));
        self.shards.extend(shards);
    }
}

fn current(file: &Weak<File>) -> Option<Arc<File>> {
    file.upgrade().filter(|file| !file.is_superseded())
}
