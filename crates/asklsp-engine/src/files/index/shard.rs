//! A run of files whose facts are stored together, so that one read serves them all.
//!
//! A *column* is a record with one kind of fact for each file. A *summary* is small enough to keep
//! in memory, and says whether a column is worth reading.

use std::sync::{
    Arc, OnceLock,
    atomic::{AtomicBool, Ordering::Relaxed},
};

use serde::{Deserialize, Serialize, de::DeserializeOwned};

use super::{
    Extractor, Selection,
    names::{LetterSets, Letters, Names},
    words::{self, BITS_IN_A_FILE, BITS_IN_A_SHARD, Needle, WordFilter, Words},
};
use crate::{
    api::Result,
    files::File,
    storage::records::{Key, Records},
};

/// A file has no fact if it could not be read, or nobody has asked yet.
type Column<T> = Vec<Option<T>>;

pub(super) struct Shard {
    /// Some may have been superseded since.
    pub files: Box<[Arc<File>]>,
    /// The hash of their names and their texts.
    key: OnceLock<Key>,
    words: Summarised<WordFilter>,
    names: Summarised<LetterSets>,
}

/// A column that the indexer fills.
struct Summarised<S> {
    kind: &'static str,
    summary: OnceLock<Summary<S>>,
    /// Set if a query found the summary, but not the column.
    is_lost: AtomicBool,
}

#[derive(Serialize, Deserialize)]
struct Summary<S> {
    of_the_rest: S,
    /// The places of the files that have no fact.
    unknown: Box<[usize]>,
}

impl<S> Summarised<S> {
    fn new(kind: &'static str) -> Summarised<S> {
        Summarised { kind, summary: OnceLock::new(), is_lost: AtomicBool::new(false) }
    }

    fn summary_key(&self, shard: Key) -> Key {
        shard.for_kind(self.kind).for_kind("summary")
    }

    fn is_ready(&self) -> bool {
        self.summary.get().is_some() && !self.is_lost.load(Relaxed)
    }
}

/// Its key.
impl Shard {
    pub fn new(files: &[Arc<File>]) -> Shard {
        Shard {
            files: files.into(),
            key: OnceLock::new(),
            words: Summarised::new("words"),
            names: Summarised::new("names"),
        }
    }

    /// The key, if it can be had without reading the files.
    fn known_key(&self, records: &Records) -> Option<Key> {
        if let Some(known) = self.key.get() {
            return Some(*known);
        }
        let stored = records.get(self.key_of_stamps()?)?;
        Some(*self.key.get_or_init(|| stored))
    }

    fn key(&self, records: &Records) -> Key {
        if let Some(known) = self.known_key(records) {
            return known;
        }

        let mut key = Key::of("shard");
        for file in &self.files {
            key.add(file.name.as_str());
            match file.text() {
                Ok(text) => key.add("text").add(text.as_str()),
                // It may be read later, and what is stored then must be of this version alone.
                Err(_) => key.add(file.path.as_str()).add(file.stamp.to_bytes()),
            };
        }
        let key = key.finish();

        if self.files.iter().all(|file| file.is_told_by_its_stamp())
            && let Some(of_stamps) = self.key_of_stamps()
        {
            records.put(of_stamps, &key);
        }
        *self.key.get_or_init(|| key)
    }

    /// Under this, the next process finds the key.
    fn key_of_stamps(&self) -> Option<Key> {
        let mut listing = self.files.first()?.path.as_str().as_bytes().to_vec();
        for file in &self.files {
            if !file.is_on_disk() {
                return None;
            }
            listing.push(0);
            listing.extend(file.name.as_str().as_bytes());
            listing.push(0);
            listing.extend(file.stamp.to_bytes());
        }
        Some(Key::of("stamps").add(listing).finish())
    }
}

/// What queries ask of it.
impl Shard {
    pub fn select_by_word(&self, needle: &Needle, records: &Records, selection: &mut Selection) {
        let may_hold = |words: &WordFilter| words.may_hold(needle);
        self.select(&self.words, records, may_hold, may_hold, selection);
    }

    pub fn select_by_name(
        &self,
        letters: Letters,
        fits: &impl Fn(&str) -> bool,
        records: &Records,
        selection: &mut Selection,
    ) {
        let has_one = |names: &Names| names.iter().any(fits);
        self.select(&self.names, records, |sets| sets.may_have(letters), has_one, selection);
    }

    fn select<S: DeserializeOwned, T: DeserializeOwned>(
        &self,
        column: &Summarised<S>,
        records: &Records,
        any_may_match: impl Fn(&S) -> bool,
        may_match: impl Fn(&T) -> bool,
        selection: &mut Selection,
    ) {
        let Some(summary) = self.summary(column, records) else {
            return selection.unindexed.extend_from_slice(&self.files);
        };
        if !any_may_match(&summary.of_the_rest) {
            let unknown = summary.unknown.iter().map(|&place| self.files[place].clone());
            return selection.unindexed.extend(unknown);
        }

        let Some(facts) = self.stored(column.kind, records) else {
            column.is_lost.store(true, Relaxed);
            return selection.unindexed.extend_from_slice(&self.files);
        };
        for (file, fact) in self.files.iter().zip(facts) {
            match fact {
                Some(fact) if may_match(&fact) => selection.likely.push(file.clone()),
                Some(_) => {}
                None => selection.unindexed.push(file.clone()),
            }
        }
    }

    fn summary<'a, S: DeserializeOwned>(
        &self,
        column: &'a Summarised<S>,
        records: &Records,
    ) -> Option<&'a Summary<S>> {
        column.summary.get().or_else(|| {
            let stored = records.get(column.summary_key(self.known_key(records)?))?;
            Some(column.summary.get_or_init(|| stored))
        })
    }

    pub fn stored<T: DeserializeOwned>(&self, kind: &str, records: &Records) -> Option<Column<T>> {
        records.get(self.known_key(records)?.for_kind(kind))
    }

    /// The facts of the files at these places. Those that are not stored yet are worked out.
    pub fn facts<E: Extractor>(
        &self,
        places: &[usize],
        mut extractor: E,
        records: &Records,
    ) -> Vec<Result<E::Fact>> {
        let key = self.key(records).for_kind(&extractor.kind());
        let stored: Option<Column<E::Fact>> = records.get(key);
        let mut column = stored.unwrap_or_else(|| self.files.iter().map(|_| None).collect());

        let mut has_grown = false;
        let mut unstorable = Vec::new();
        for &place in places {
            let file = &self.files[place];
            let fact = column[place].is_none().then(|| extractor.extract(file));
            match fact {
                Some(Ok(fact)) if file.unfinished_syntax().is_none() => {
                    column[place] = Some(fact);
                    has_grown = true;
                    unstorable.push(None);
                }
                failed_or_partial => unstorable.push(failed_or_partial),
            }
        }
        if has_grown {
            records.put(key, &column);
            self.files.iter().for_each(|file| file.forget_unused_text());
        }

        let each = places.iter().zip(unstorable);
        each.filter_map(|(&place, other)| other.or_else(|| column[place].take().map(Ok))).collect()
    }
}

/// What the indexer does with it.
impl Shard {
    pub fn is_indexed(&self) -> bool {
        self.words.is_ready() && self.names.is_ready()
    }

    pub fn index_words(&self, records: &Records) {
        self.index(&self.words, records, || {
            let mut all = Words::default();
            let mut column = Vec::new();
            for file in &self.files {
                let own: Option<Words> =
                    file.text().ok().map(|text| words::hashes(text.as_str()).collect());
                column.push(own.as_ref().map(|own| WordFilter::new(own, BITS_IN_A_FILE)));
                all.extend(own.into_iter().flatten());
            }
            (column, WordFilter::new(&all, BITS_IN_A_SHARD))
        });
    }

    /// This parses its files, and so stores their syntax too.
    pub fn index_names(&self, records: &Records) {
        self.index(&self.names, records, || {
            let column: Column<_> = self.files.iter().map(|file| Names::of(file)).collect();
            let sets = LetterSets::of(column.iter().flatten().flat_map(Names::iter));
            (column, sets)
        });
    }

    fn index<S: Serialize + DeserializeOwned, T: Serialize>(
        &self,
        column: &Summarised<S>,
        records: &Records,
        work_out: impl FnOnce() -> (Column<T>, S),
    ) {
        if column.is_ready() {
            return;
        }

        let key = self.key(records);
        if column.is_lost.swap(false, Relaxed) || self.summary(column, records).is_none() {
            let (facts, of_the_rest) = work_out();
            let unknown = (0..facts.len()).filter(|&place| facts[place].is_none()).collect();
            let summary = Summary { of_the_rest, unknown };

            records.put(key.for_kind(column.kind), &facts);
            records.put(column.summary_key(key), &summary);
            column.summary.get_or_init(|| summary);
        }
        self.files.iter().for_each(|file| file.forget_unused_text());
    }
}
