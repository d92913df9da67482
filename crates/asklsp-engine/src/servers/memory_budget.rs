//! Keeps the servers of all workspaces within one budget of memory.
//!
//! Each pool lists its servers in a file of a shared folder. Each reads all the lists, comes to the
//! same choice of which servers must go, and stops those that are its own.

use std::{
    fs,
    io::{self, Seek, Write},
    sync::{Arc, Weak},
    time::{Duration, SystemTime},
};

use camino::Utf8Path;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use tokio::time::{Instant, MissedTickBehavior, interval};

use super::{Pool, measure_memory, status::machine_memory, supervisor::Supervisor};
use crate::{files::blocking, storage::disk};

const CHECK_INTERVAL: Duration = Duration::from_secs(2);
/// Measuring reads every process, so servers that have not been asked for this long are measured
/// only this often.
const QUIET_TIME: Duration = Duration::from_secs(60);
/// By default, servers may have one part in this many of the machine's memory.
const DEFAULT_PARTS: u64 = 2;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
struct Entry {
    last_used: SystemTime,
    pid: u32,
    megabytes: u64,
    is_in_use: bool,
}

/// Runs for as long as the pool is there.
pub(super) async fn enforce(pool: Weak<Pool>) {
    let mut ticks = interval(CHECK_INTERVAL);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut ledger = Ledger::default();

    loop {
        ticks.tick().await;
        let Some(pool) = pool.upgrade() else { return };
        let checking = move || {
            ledger.stop_what_is_too_much(&pool);
            ledger
        };
        ledger = blocking(checking).await;
    }
}

/// One pool's part in it.
#[derive(Default)]
struct Ledger {
    /// It is locked for as long as its process lives.
    file: Option<NamedTempFile>,
    entries: Vec<Entry>,
    measured: Option<Instant>,
}

impl Ledger {
    fn stop_what_is_too_much(&mut self, pool: &Pool) {
        let supervisors = pool.live();
        self.measure(&supervisors);
        if supervisors.is_empty() {
            self.file = None;
            return;
        }

        // With no list of its own or of others, a pool still keeps to the budget by itself.
        if let Err(error) = self.publish(&pool.ledger_folder) {
            tracing::debug!("cannot list the servers' memory: {error}");
        }
        let mut all = self.entries_of_others(&pool.ledger_folder);
        all.extend_from_slice(&self.entries);

        let configured = *pool.memory_megabytes.lock();
        let budget = configured.unwrap_or_else(|| machine_memory() / DEFAULT_PARTS / 1_000_000);
        for excess in over_budget(all, budget).iter().filter(|each| self.entries.contains(each)) {
            let own = supervisors.iter().find(|own| own.status().pid == Some(excess.pid));
            if let Some(own) = own.filter(|own| !own.is_in_use()) {
                tracing::info!("{} is stopped to save memory", own.plan.config().name);
                own.retire();
            }
        }
    }

    fn measure(&mut self, supervisors: &[Arc<Supervisor>]) {
        let is_quiet = supervisors.iter().all(|each| each.last_used().elapsed() > QUIET_TIME);
        let is_recent = self.measured.is_some_and(|time| time.elapsed() < QUIET_TIME);
        if is_quiet && is_recent && supervisors.len() == self.entries.len() {
            return;
        }

        let mut statuses: Vec<_> = supervisors.iter().map(|each| each.status()).collect();
        measure_memory(&mut statuses);
        let entries = supervisors.iter().zip(statuses).map(|(supervisor, status)| Entry {
            last_used: SystemTime::now() - supervisor.last_used().elapsed(),
            pid: status.pid.unwrap_or(0),
            megabytes: status.rss_bytes / 1_000_000,
            is_in_use: supervisor.is_in_use(),
        });
        self.entries = entries.collect();
        self.measured = Some(Instant::now());
    }

    fn publish(&mut self, folder: &Utf8Path) -> io::Result<()> {
        let file = match self.file.take().filter(|file| file.path().exists()) {
            Some(file) => file,
            None => {
                disk::create_private_folder(folder.as_std_path())?;
                let file = NamedTempFile::new_in(folder)?;
                file.as_file().lock_shared()?;
                file
            }
        };

        let mut file = self.file.insert(file).as_file();
        let list = serde_json::to_vec(&self.entries)?;
        file.rewind()?;
        file.write_all(&list)?;
        file.set_len(list.len() as u64)
    }

    /// A list that is being written is read the next time.
    fn entries_of_others(&self, folder: &Utf8Path) -> Vec<Entry> {
        let own = self.file.as_ref().map(NamedTempFile::path);
        let paths = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path());

        let mut entries = Vec::new();
        for path in paths.filter(|path| Some(path.as_path()) != own) {
            let Ok(file) = fs::File::open(&path) else { continue };
            if file.try_lock().is_ok() {
                // Its process was killed.
                _ = fs::remove_file(path);
            } else {
                let list: Result<Vec<Entry>, _> = serde_json::from_reader(io::BufReader::new(file));
                entries.extend(list.unwrap_or_default());
            }
        }
        entries
    }
}

/// The least recently used, without which the rest fit. The last to be used always stays.
fn over_budget(mut entries: Vec<Entry>, megabytes: u64) -> Vec<Entry> {
    entries.sort_by_key(|entry| (entry.last_used, entry.pid));
    let mut total: u64 = entries.iter().map(|entry| entry.megabytes).sum();
    entries.pop();

    entries.retain(|entry| {
        let must_go = total > megabytes && !entry.is_in_use;
        if must_go {
            total -= entry.megabytes;
        }
        must_go
    });
    entries
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Four servers of 100 MB, of which the first was used longest ago and the second is in use.
    fn stopped_within(megabytes: u64) -> Vec<u32> {
        let entries = [3, 1, 4, 2].map(|pid| Entry {
            last_used: SystemTime::UNIX_EPOCH + Duration::from_secs(pid.into()),
            pid,
            megabytes: 100,
            is_in_use: pid == 2,
        });
        over_budget(entries.into(), megabytes).iter().map(|entry| entry.pid).collect()
    }

    #[test]
    fn the_least_recently_used_go_but_never_the_last_nor_one_in_use() {
        assert_eq!(stopped_within(400), [0; 0]);
        assert_eq!(stopped_within(399), [1]);
        assert_eq!(stopped_within(0), [1, 3]);
    }
}
