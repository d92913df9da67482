//! Fills in each file's word filter and outline while nothing else wants the processor.
//! No answer depends on it.

use std::sync::{
    Arc, OnceLock, Weak,
    atomic::{AtomicU64, Ordering::Relaxed},
    mpsc::{self, SyncSender},
};

use parking_lot::RwLock;

use super::{File, table::Table, word_filter::WordFilter};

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
                rings.iter().for_each(|()| index(&table));
            });
            alarm
        });
        _ = alarm.try_send(());
    }
}

fn index(table: &Weak<RwLock<Table>>) {
    let Some(files) = table.upgrade().map(|table| table.read().listing()) else { return };
    let each = |work: fn(&File)| {
        let wanted = files.iter().take_while(|_| table.strong_count() > 0);
        wanted.filter(|file| !file.external).for_each(|file| work(file));
    };
    each(|file| {
        if file.words.get().is_none()
            && let Ok(text) = file.text()
        {
            _ = file.words.set(WordFilter::new(text.as_str()));
        }
    });
    each(|file| {
        if file.grammar.is_some()
            && file.parsed().is_none()
            && file.stamp.size <= MAX_PARSED_AHEAD_BYTES
            && let Ok(text) = file.text()
        {
            file.syntax(&text);
        }
    });
}
