//! Fills in each file's word filter and outline while nothing else wants the processor.
//! No answer depends on it.

use std::mem::take;
use std::sync::{
    Arc, OnceLock, Weak,
    atomic::{AtomicU64, Ordering::Relaxed},
    mpsc::{self, SyncSender},
};

use parking_lot::RwLock;

use super::{
    table::Table,
    word_filter::{WordFilter, Words, hashes},
    word_index::SHARD_FILES,
};

/// Larger files are mostly generated, and are parsed only when a query needs them.
const MAX_PARSED_AHEAD_BYTES: u64 = 500_000;

#[derive(Default)]
pub(super) struct Indexer {
    alarm: OnceLock<SyncSender<()>>,
    /// One more than the generation at the last wake.
    woken_for: AtomicU64,
}

impl Indexer {
    pub fn wake(&self, table: &Arc<RwLock<Table>>) {
        let mark = table.read().generation() + 1;
        if self.woken_for.swap(mark, Relaxed) == mark {
            return;
        }
        let alarm = self.alarm.get_or_init(|| {
            let ((alarm, rings), table) = (mpsc::sync_channel(1), Arc::downgrade(table));
            _ = std::thread::Builder::new().name("indexer".into()).spawn(move || {
                // On Linux this sets the priority of the calling thread alone.
                #[cfg(target_os = "linux")]
                let _ = rustix::process::setpriority_process(None, 19);
                rings.iter().for_each(|()| _ = index(&table));
            });
            alarm
        });
        _ = alarm.try_send(());
    }
}

fn index(table: &Weak<RwLock<Table>>) -> Option<()> {
    let files = table.upgrade()?.write().words.waiting();
    let (mut groups, mut group, mut all_words) = (Vec::new(), Vec::new(), Words::default());
    let will_seal = files.len() >= SHARD_FILES;
    for file in files.iter().filter(|file| will_seal || file.words.get().is_none()) {
        table.upgrade()?;
        // One that cannot be read keeps waiting, so that every search hears of it.
        let Ok(text) = file.text() else { continue };
        let words: Words = hashes(text.as_str()).collect();
        _ = file.words.set(WordFilter::new(&words));
        all_words.extend(words);
        group.push(file.clone());
        if group.len() == SHARD_FILES {
            groups.push((take(&mut group), WordFilter::new(&take(&mut all_words))));
        }
    }
    if !groups.is_empty() {
        table.upgrade()?.write().words.seal(groups);
    }
    for file in files.iter().filter(|file| file.grammar.is_some() && file.parsed().is_none()) {
        table.upgrade()?;
        if file.stamp.size <= MAX_PARSED_AHEAD_BYTES
            && let Ok(text) = file.text()
        {
            file.syntax(&text);
        }
    }
    Some(())
}
