//! Fills the index and tidies memory, while nothing else wants the processor. No answer depends
//! on it.

use std::sync::{
    Arc, OnceLock, Weak,
    mpsc::{self, Receiver, SyncSender},
};

use foldhash::HashSet;
use parking_lot::RwLock;

use super::{Index, Shard};
use crate::{
    files::{SyntaxCache, release_free_memory, table::Table},
    storage::records::Records,
};

/// The shards are formed anew when the additions are more than this, and than a share of all files.
const MIN_ADDITIONS: usize = 256;
const FILES_PER_ADDITION: usize = 16;

#[derive(Default)]
pub(in crate::files) struct Indexer {
    wake_up: OnceLock<SyncSender<()>>,
}

impl Indexer {
    pub fn wake_if_needed(&self, table: &Arc<RwLock<Table>>, cache: &Arc<SyntaxCache>) {
        let is_indexed = table.read().index.all_shards().all(|shard| shard.is_indexed());
        if is_indexed && !cache.holds_too_much() && !cache.records.has_unwritten() {
            return;
        }

        let worker = || Worker { table: Arc::downgrade(table), cache: cache.clone() };
        let wake_up = self.wake_up.get_or_init(|| start_thread(worker()));
        // If the channel is full, a wake-up is on its way already.
        _ = wake_up.try_send(());
    }
}

fn start_thread(worker: Worker) -> SyncSender<()> {
    let (sender, receiver) = mpsc::sync_channel(1);
    let thread = std::thread::Builder::new().name("indexer".into());
    if let Err(error) = thread.spawn(move || worker.run(&receiver)) {
        tracing::warn!("files are not indexed, so searches are slower: {error}");
    }
    sender
}

pub(super) struct Worker {
    pub table: Weak<RwLock<Table>>,
    pub cache: Arc<SyntaxCache>,
}

impl Worker {
    fn run(&self, wake_ups: &Receiver<()>) {
        // On Linux this sets the priority of the calling thread alone.
        #[cfg(target_os = "linux")]
        let _ = rustix::process::setpriority_process(None, 19);

        for () in wake_ups {
            self.catch_up();
        }
    }

    /// `None` if the workspace was closed meanwhile.
    pub fn catch_up(&self) -> Option<()> {
        self.cache.shrink();
        self.cache.records.flush();

        let index = self.without_old_additions()?;
        let unindexed: Vec<_> = index.all_shards().filter(|shard| !shard.is_indexed()).collect();
        self.for_each(&unindexed, Shard::index_words);
        self.for_each(&unindexed, Shard::index_names);

        let file_count = self.table.upgrade()?.read().files.len();
        if index.additions.len() > MIN_ADDITIONS.max(file_count / FILES_PER_ADDITION) {
            self.form_shards_anew()?;
        }
        if unindexed.len() > 1 {
            release_free_memory();
        }
        Some(())
    }

    fn without_old_additions(&self) -> Option<Index> {
        let table = self.table.upgrade()?;
        let index = &mut table.write().index;
        index.additions.retain(|shard| !shard.files[0].is_superseded());
        Some(index.clone())
    }

    fn for_each(&self, shards: &[&Arc<Shard>], step: fn(&Shard, &Records)) {
        let records = &self.cache.records;
        for shard in shards {
            if self.table.strong_count() == 0 || records.is_full() {
                break;
            }
            step(shard, records);
            // Queries go on meanwhile, and this may take minutes.
            self.cache.shrink();
        }
        records.flush();
    }

    /// Queries use the old shards until the new ones are ready.
    fn form_shards_anew(&self) -> Option<()> {
        let (files, old) = {
            let table = self.table.upgrade()?;
            let table = table.read();
            (table.listing(), table.index.clone())
        };

        let mut new = Index::of(&files);
        let shards: Vec<_> = new.shards.iter().collect();
        self.for_each(&shards, Shard::index_words);
        self.for_each(&shards, Shard::index_names);

        let taken_in: HashSet<_> = old.additions.iter().map(Arc::as_ptr).collect();
        let table = self.table.upgrade()?;
        let index = &mut table.write().index;
        let later = index.additions.iter().filter(|shard| !taken_in.contains(&Arc::as_ptr(shard)));
        new.additions = later.cloned().collect();
        *index = new;
        Some(())
    }
}
