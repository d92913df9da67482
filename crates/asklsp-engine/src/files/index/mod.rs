//! Finds files by their words and names without reading them, and stores other facts of them.
//!
//! The files are split into shards, whose facts are in the records under the hash of their
//! content. Another branch or work tree finds there all that it has in common with this one.

mod indexer;
mod names;
mod shard;
#[cfg(test)]
mod tests;
mod words;

use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;
use serde::{Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64;

pub(super) use self::indexer::Indexer;
pub(crate) use self::names::Letters;
use self::{shard::Shard, words::Needle};
use super::File;
use crate::{api::Result, storage::records::Records};

/// A shard ends where a name's hash says so. A new file then changes one shard, and shifts none.
const MEAN_SHARD_FILES: u64 = 64;
const MAX_SHARD_FILES: usize = 192;
/// A larger file has a shard to itself, so that a change beside it does not have it read again.
const MAX_SHARED_FILE_BYTES: u64 = 500_000;

/// Works out one kind of fact from a file. Each shard gets a clone.
pub(crate) trait Extractor: Clone + Send + Sync + 'static {
    /// It may depend on nothing but the file's name and its text.
    type Fact: Serialize + DeserializeOwned + Send + 'static;

    /// Whether it needs the syntax, so that a parse which ran out of time is a gap.
    const PARSES: bool;

    /// The name that the facts are stored under.
    fn kind(&self) -> String;

    fn extract(&mut self, file: &Arc<File>) -> Result<Self::Fact>;
}

/// Every file that is not ignored is in a shard. So are some versions that are gone.
#[derive(Default, Clone)]
pub(super) struct Index {
    shards: Vec<Arc<Shard>>,
    /// One for each file that came or changed after those were formed.
    additions: Vec<Arc<Shard>>,
}

/// The files that the index cannot rule out.
#[derive(Default)]
pub(crate) struct Selection {
    pub likely: Vec<Arc<File>>,
    /// It knows nothing of these.
    pub unindexed: Vec<Arc<File>>,
}

/// Some of the files that were asked about, all in one shard.
struct Wanted<'a> {
    shard: &'a Shard,
    places_in_shard: Vec<usize>,
    places_in_list: Vec<usize>,
}

impl Index {
    /// `files` are in order of name.
    pub fn of(files: &[Arc<File>]) -> Index {
        let followed = files.iter().filter(|file| !file.external).cloned();
        // Most facts are of code alone, and are read sooner with nothing between.
        let (code, others): (Vec<_>, Vec<_>) = followed.partition(|file| file.grammar.is_some());

        let runs = code.chunk_by(share_a_shard).chain(others.chunk_by(share_a_shard));
        let shards = runs.flat_map(|run| run.chunks(MAX_SHARD_FILES)).map(Shard::new);
        Index { shards: shards.map(Arc::new).collect(), additions: Vec::new() }
    }

    pub fn add(&mut self, file: &Arc<File>) {
        if !file.external {
            self.additions.push(Shard::new(std::slice::from_ref(file)).into());
        }
    }

    fn all_shards(&self) -> impl Iterator<Item = &Arc<Shard>> {
        self.additions.iter().chain(&self.shards)
    }

    /// What the indexer would come to later, on every core.
    pub fn index_words(&self, records: &Records) {
        let shards: Vec<_> = self.all_shards().collect();
        shards.into_par_iter().for_each(|shard| shard.index_words(records));
    }

    pub fn select_by_word(&self, word: &str, records: &Records) -> Selection {
        let needle = Needle::new(word);
        let mut selection = Selection::default();
        for shard in self.all_shards() {
            shard.select_by_word(&needle, records, &mut selection);
        }
        selection
    }

    /// Any name that `fits` must have the `letters`.
    pub fn select_by_name(
        &self,
        letters: Letters,
        fits: &impl Fn(&str) -> bool,
        records: &Records,
    ) -> Selection {
        let mut selection = Selection::default();
        for shard in self.all_shards() {
            shard.select_by_name(letters, fits, records, &mut selection);
        }
        selection
    }

    /// What `take` makes of each file's fact, in the order of the files.
    pub fn facts<E: Extractor, T: Send>(
        &self,
        files: &[Arc<File>],
        extractor: &E,
        take: impl Fn(&Arc<File>, E::Fact) -> T + Sync,
        records: &Records,
    ) -> Vec<Result<T>> {
        let take_at = |place: usize, fact: Result<E::Fact>| {
            (place, fact.map(|fact| take(&files[place], fact)))
        };
        let (by_shard, in_none) = self.locate(files);

        let indexed = by_shard.into_par_iter().flat_map_iter(|wanted| {
            let facts = wanted.shard.facts(&wanted.places_in_shard, extractor.clone(), records);
            wanted.places_in_list.into_iter().zip(facts).map(|(place, fact)| take_at(place, fact))
        });
        let others = in_none
            .into_par_iter()
            .map(|place| take_at(place, extractor.clone().extract(&files[place])));

        let mut all: Vec<_> = indexed.chain(others).collect();
        all.sort_unstable_by_key(|(place, _)| *place);
        all.into_iter().map(|(_, taken)| taken).collect()
    }

    /// Each file's fact, if it is stored. This reads no file and starts no thread.
    pub fn stored_facts<E: Extractor>(
        &self,
        files: &[Arc<File>],
        extractor: &E,
        records: &Records,
    ) -> Vec<Option<E::Fact>> {
        let kind = extractor.kind();
        let mut facts: Vec<_> = files.iter().map(|_| None).collect();
        for wanted in self.locate(files).0 {
            let Some(mut column) = wanted.shard.stored(&kind, records) else { continue };
            for (in_list, in_shard) in wanted.places_in_list.into_iter().zip(wanted.places_in_shard)
            {
                facts[in_list] = column[in_shard].take();
            }
        }
        facts
    }

    /// Also gives the places of the files that are in no shard, such as ignored ones.
    fn locate(&self, files: &[Arc<File>]) -> (Vec<Wanted<'_>>, Vec<usize>) {
        let mut unlocated: HashMap<_, _> = files.iter().map(Arc::as_ptr).zip(0..).collect();

        let mut by_shard = Vec::new();
        for shard in self.all_shards() {
            let own = shard.files.iter().enumerate();
            let found = own
                .filter_map(|(place, file)| Some((place, unlocated.remove(&Arc::as_ptr(file))?)));
            let (places_in_shard, places_in_list): (Vec<_>, Vec<usize>) = found.unzip();
            if !places_in_shard.is_empty() {
                by_shard.push(Wanted { shard, places_in_shard, places_in_list });
            }
        }
        (by_shard, unlocated.into_values().collect())
    }
}

fn share_a_shard(file: &Arc<File>, next: &Arc<File>) -> bool {
    let is_a_boundary = xxh3_64(next.name.as_str().as_bytes()).is_multiple_of(MEAN_SHARD_FILES);
    !is_a_boundary && file.stamp.size.max(next.stamp.size) <= MAX_SHARED_FILE_BYTES
}
