//! Which files may hold a word, found without looking at each file.

use std::sync::{Arc, Weak, atomic::Ordering::SeqCst};

use super::{
    File,
    word_filter::{Needle, WordFilter},
};

pub(super) const SHARD_FILES: usize = 128;

/// Files under one filter of all their words. Versions that are gone just drop out.
struct Shard {
    files: Vec<Weak<File>>,
    words: WordFilter,
}

/// Every file that is not ignored is in a shard, or is waiting for one.
#[derive(Default)]
pub(super) struct WordIndex {
    shards: Vec<Shard>,
    waiting: Vec<Weak<File>>,
}

fn current(file: &Weak<File>) -> Option<Arc<File>> {
    file.upgrade().filter(|file| !file.superseded.load(SeqCst))
}

impl WordIndex {
    pub fn add(&mut self, file: &Arc<File>) {
        self.waiting.extend((!file.external).then(|| Arc::downgrade(file)));
    }

    /// In order of name.
    pub fn candidates(&self, needle: &Needle) -> Vec<Arc<File>> {
        let shards = self.shards.iter().filter(|shard| shard.words.may_hold(needle));
        let files = shards.flat_map(|shard| &shard.files).chain(&self.waiting).filter_map(current);
        let may_hold =
            |file: &Arc<File>| file.words.get().is_none_or(|words| words.may_hold(needle));
        let mut found: Vec<_> = files.filter(may_hold).collect();
        found.sort_by(|a, b| a.name.cmp(&b.name));
        found
    }

    /// Forgets the versions that are gone, and gives those that wait.
    pub fn waiting(&mut self) -> Vec<Arc<File>> {
        self.waiting.retain(|file| current(file).is_some());
        self.waiting.iter().filter_map(Weak::upgrade).collect()
    }

    /// Moves each group of waiting files into a shard.
    pub fn seal(&mut self, groups: Vec<(Vec<Arc<File>>, WordFilter)>) {
        let sealed: foldhash::HashSet<_> =
            groups.iter().flat_map(|it| &it.0).map(Arc::as_ptr).collect();
        self.waiting.retain(|file| !sealed.contains(&file.as_ptr()));
        self.shards.retain(|shard| shard.files.iter().any(|file| file.strong_count() > 0));
        let shard = |(files, words): (Vec<_>, _)| Shard {
            files: files.iter().map(Arc::downgrade).collect(),
            words,
        };
        self.shards.extend(groups.into_iter().map(shard));
    }
}
