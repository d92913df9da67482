//! Fills in each file's word filter and outline while nothing else wants the processor.
//! No answer depends on it.

use std::sync::{
    Arc, OnceLock, Weak,
    atomic::{AtomicU64, Ordering::Relaxed},
    mpsc::{self, Receiver, SyncSender},
};

use parking_lot::RwLock;

use super::{
    File,
    table::Table,
    word_filter::{WordFilter, Words, hashes},
    word_index::{SHARD_FILES, Shard},
};

/// Larger files are mostly generated, and are parsed only when a query needs them.
const MAX_PARSED_AHEAD_BYTES: u64 = 500_000;

#[derive(Default)]
pub(super) struct Indexer {
    wake_up: OnceLock<SyncSender<()>>,
    /// One more than the table's generation at the last wake-up.
    woken_for: AtomicU64,
}

impl Indexer {
    pub fn wake(&self, table: &Arc<RwLock<Table>>) {
        let mark = table.read().generation() + 1;
        if self.woken_for.swap(mark, Relaxed) == mark {
            return;
        }

        let wake_up = self.wake_up.get_or_init(|| start_thread(Arc::downgrade(table)));
        // If the channel is full, a wake-up is on its way already.
        _ = wake_up.try_send(());
    }
}

fn start_thread(table: Weak<RwLock<Table>>) -> SyncSender<()> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let thread = std::thread::Builder::new().name("indexer".into());
    if let Err(error) = thread.spawn(move || run(&table, &receiver)) {
        tracing::warn!("files are not indexed, so searches are slower: {error}");
    }
    sender
}

fn run(table: &Weak<RwLock<Table>>, wake_ups: &Receiver<()>) {
    // On Linux this sets the priority of the calling thread alone.
    #[cfg(target_os = "linux")]
    let _ = rustix::process::setpriority_process(None, 19);

    for () in wake_ups {
        let Some(files) = table.upgrade().map(|table| table.write().words.waiting()) else {
            return;
        };
        let is_still_wanted = |_: &&Arc<File>| table.strong_count() > 0;

        let fills_a_shard = files.len() >= SHARD_FILES;
        let unindexed = files.iter().filter(|file| fills_a_shard || file.words.get().is_none());
        let shards = index_words(unindexed.take_while(is_still_wanted));
        if let Some(table) = table.upgrade().filter(|_| !shards.is_empty()) {
            table.write().words.add_shards(shards);
        }

        let small = files.iter().filter(|file| file.stamp.size <= MAX_PARSED_AHEAD_BYTES);
        for file in small.take_while(is_still_wanted) {
            file.parse_ahead();
        }
    }
}

/// Gives each file its word filter, and gives the full shards that the files make.
fn index_words<'a>(files: impl Iterator<Item = &'a Arc<File>>) -> Vec<Shard> {
    let mut shards = Vec::new();
    let mut shard_files = Vec::new();
    let mut shard_words = Words::default();

    for file in files {
        // A file that cannot be read keeps waiting, so that every search hears of it.
        let Ok(text) = file.text() else { continue };
        let words: Words = hashes(text.as_str()).collect();
        file.words.get_or_init(|| WordFilter::new(&words));

        shard_words.extend(words);
        shard_files.push(file.clone());
        if shard_files.len() == SHARD_FILES {
            shards.push(Shard::new(&shard_files, WordFilter::new(&shard_words)));
            shard_files.clear();
            shard_words.clear();
        }
    }
    shards
}
