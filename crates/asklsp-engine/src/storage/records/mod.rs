//! What has been worked out from files, kept for every workspace under the hash of its inputs.
//!
//! A record may be missing at any time, and is then worked out again. Each has a checksum, so one
//! that is damaged is missing too. No failure here can change an answer.

mod database;
#[cfg(test)]
mod tests;

use std::{
    sync::{Arc, LazyLock},
    time::{Duration, SystemTime},
};

use camino::{Utf8Path, Utf8PathBuf};
use foldhash::HashMap;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use self::database::Database;

/// Past this, the oldest records go.
const MAX_DATABASE_BYTES: i64 = 1_000_000_000;
/// Records are written once there are this many bytes of them.
const BATCH_BYTES: usize = 256_000;
/// While they cannot be written, no more than this are kept in memory.
const MAX_UNWRITTEN_BYTES: usize = 16_000_000;
const CHECKSUM_BYTES: usize = size_of::<u64>();

const QUERY_PATIENCE: Duration = Duration::from_millis(20);
const BACKGROUND_PATIENCE: Duration = Duration::from_secs(1);

/// The hash is cryptographic, so that no checkout can pass its records off as another's.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Key([u8; 16]);

pub(crate) struct KeyBuilder(blake3::Hasher);

impl Key {
    /// Starts the key of a record of this kind.
    pub fn of(kind: &str) -> KeyBuilder {
        // Another build may read a file differently, so it has records of its own.
        static BUILD: LazyLock<String> = LazyLock::new(|| {
            let program = std::env::current_exe().and_then(std::fs::metadata);
            let stamp = program.and_then(|program| Ok((program.len(), program.modified()?)));
            let stamp = stamp.unwrap_or((0, SystemTime::now()));
            format!("{} {stamp:?}", env!("CARGO_PKG_VERSION"))
        });

        let mut builder = KeyBuilder(blake3::Hasher::new());
        builder.add(&*BUILD).add(kind);
        builder
    }

    /// The key of another kind of record about the same inputs.
    pub fn for_kind(self, kind: &str) -> Key {
        Key::of(kind).add(self.0).finish()
    }

    fn checksum(self, content: &[u8]) -> [u8; CHECKSUM_BYTES] {
        xxh3_64_with_seed(content, u128::from_le_bytes(self.0) as u64).to_le_bytes()
    }
}

impl KeyBuilder {
    pub fn add(&mut self, input: impl AsRef<[u8]>) -> &mut KeyBuilder {
        let input = input.as_ref();
        self.0.update(&(input.len() as u64).to_le_bytes()).update(input);
        self
    }

    pub fn finish(&self) -> Key {
        let mut key = [0; 16];
        self.0.finalize_xof().fill(&mut key);
        Key(key)
    }
}

/// By default, they are kept in memory alone.
#[derive(Default)]
pub(crate) struct Records {
    folder: Option<Utf8PathBuf>,
    reader: Mutex<Option<Database>>,
    unwritten: Mutex<Unwritten>,
    /// Held by the one thread that is writing.
    writing: Mutex<()>,
}

#[derive(Default)]
struct Unwritten {
    records: HashMap<Key, Arc<Vec<u8>>>,
    bytes: usize,
    /// Those that came since the last try at writing.
    new_bytes: usize,
}

impl Records {
    /// The folder is its own, and may be deleted whole.
    pub fn in_folder(folder: Utf8PathBuf) -> Records {
        Records { folder: Some(folder), ..Records::default() }
    }

    pub fn get<T: DeserializeOwned>(&self, key: Key) -> Option<T> {
        let unwritten = self.unwritten.lock().records.get(&key).cloned();
        let record = unwritten.or_else(|| self.read(key).map(Arc::new))?;

        let (content, checksum) = record.split_last_chunk()?;
        if *checksum != key.checksum(content) {
            tracing::debug!("a record of the index is damaged");
            return None;
        }
        postcard::from_bytes(content).ok()
    }

    pub fn put(&self, key: Key, value: &impl Serialize) {
        if self.is_full() {
            return;
        }
        let mut record = postcard::to_stdvec(value).expect("a record is plain data");
        record.extend(key.checksum(&record));

        let mut unwritten = self.unwritten.lock();
        unwritten.bytes += record.len();
        unwritten.new_bytes += record.len();
        unwritten.records.insert(key, record.into());
        let is_due = unwritten.new_bytes >= BATCH_BYTES;
        drop(unwritten);

        if is_due && let Some(_writing) = self.writing.try_lock() {
            self.write(QUERY_PATIENCE, None);
        }
    }

    /// Whether it takes no more, since those before could not be written.
    pub fn is_full(&self) -> bool {
        self.unwritten.lock().bytes > MAX_UNWRITTEN_BYTES
    }

    pub fn has_unwritten(&self) -> bool {
        self.folder.is_some() && self.unwritten.lock().bytes > 0
    }

    /// Writes all that is left. It may take a while, so it is not for a query.
    pub fn flush(&self) {
        let _writing = self.writing.lock();
        if self.has_unwritten() {
            self.write(BACKGROUND_PATIENCE, Some(MAX_DATABASE_BYTES));
        }
    }

    fn read(&self, key: Key) -> Option<Vec<u8>> {
        let folder = self.folder.as_ref()?;
        let mut reader = self.reader.lock();
        let database = reader.take().map_or_else(|| Database::open(folder, QUERY_PATIENCE), Ok);

        match database.and_then(|database| Ok((database.read(key)?, database))) {
            Ok((record, database)) => {
                if record.is_some() || database.is_in(folder) {
                    *reader = Some(database);
                }
                record
            }
            Err(error) => {
                database::recover_from(&error, folder);
                None
            }
        }
    }

    /// What cannot be written stays, for the next try.
    fn write(&self, patience: Duration, max_bytes: Option<i64>) {
        let Some(folder) = &self.folder else { return };
        let batch = {
            let mut unwritten = self.unwritten.lock();
            unwritten.new_bytes = 0;
            unwritten.records.clone()
        };

        if let Err(error) = write_batch(folder, &batch, patience, max_bytes) {
            // Windows deletes no file that is open.
            self.reader.lock().take();
            return database::recover_from(&error, folder);
        }

        let mut unwritten = self.unwritten.lock();
        let was_written = |key: &Key, record: &Arc<Vec<u8>>| {
            batch.get(key).is_some_and(|written| Arc::ptr_eq(written, record))
        };
        unwritten.records.retain(|key, record| !was_written(key, record));
        unwritten.bytes = unwritten.records.values().map(|record| record.len()).sum();
    }
}

fn write_batch(
    folder: &Utf8Path,
    batch: &HashMap<Key, Arc<Vec<u8>>>,
    patience: Duration,
    max_bytes: Option<i64>,
) -> rusqlite::Result<()> {
    let mut database = Database::open(folder, patience)?;
    database.write(batch.iter().map(|(key, record)| (*key, record.as_slice())))?;
    max_bytes.map_or(Ok(()), |max_bytes| database.shrink_to(max_bytes))
}
