//! The audit log: one JSON line for each query, in a private file outside the workspace.

use std::{
    fs,
    io::{self, Write},
    path::Path,
    time::Duration,
};

use serde::Serialize;
use serde_json::value::RawValue;

use super::{WorkspaceFolders, disk, home::Home};
use crate::api::{Answer, Item, Operation, Query, Status, limits::MAX_AUDIT_BYTES};

const FORMAT_VERSION: u32 = 1;
const MAX_LOGGED_RESULTS: usize = 200;

const CURRENT_FILE: &str = "audit.jsonl";
const OLDER_FILE: &str = "audit.1.jsonl";
const LOCK_FILE: &str = "audit.lock";

/// One query, and how it ended.
pub(crate) struct Entry<'a> {
    pub client: &'a str,
    pub query: &'a Query,
    pub answer: &'a Answer,
    pub duration: Duration,
    /// What the servers said, before any filtering.
    pub replies: &'a [Box<RawValue>],
}

/// An [`Entry`] as it is stored.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Record<'a> {
    version: u32,
    ts: String,
    client: &'a str,
    operation: Operation,
    input: &'a Query,
    status: Status,
    source: &'a str,
    duration_ms: f64,
    result_count: usize,
    results: Vec<String>,
    notes: &'a [String],
    replies: &'a [Box<RawValue>],
}

impl<'a> From<Entry<'a>> for Record<'a> {
    fn from(entry: Entry<'a>) -> Record<'a> {
        let answer = entry.answer;
        Record {
            version: FORMAT_VERSION,
            ts: format!("{:.3}", jiff::Timestamp::now()),
            client: entry.client,
            operation: entry.query.operation,
            input: entry.query,
            status: answer.status,
            source: &answer.source,
            duration_ms: entry.duration.as_micros() as f64 / 1000.0,
            result_count: answer.result_count,
            results: answer.results.iter().take(MAX_LOGGED_RESULTS).map(Item::target).collect(),
            notes: &answer.notes,
            replies: entry.replies,
        }
    }
}

pub(crate) fn append(folders: &WorkspaceFolders, entry: Entry<'_>) -> io::Result<()> {
    let mut line = serde_json::to_vec(&Record::from(entry))?;
    line.push(b'\n');

    let _lock = disk::lock(folders.state.join(LOCK_FILE))?;
    let current = folders.state.join(CURRENT_FILE);
    if current.metadata().is_ok_and(|log| log.len() + line.len() as u64 > MAX_AUDIT_BYTES) {
        fs::rename(&current, folders.state.join(OLDER_FILE))?;
    }
    disk::open_private(current.as_std_path())?.write_all(&line)
}

/// A workspace's records, oldest first, each one JSON object.
pub fn read(home: &Home, root: &Path) -> io::Result<Vec<String>> {
    let folder = home.state_of(root);
    // Where the lock cannot be made, nobody can be writing either.
    let _lock = disk::lock(folder.join(LOCK_FILE));

    let mut records = Vec::new();
    for path in [folder.join(OLDER_FILE), folder.join(CURRENT_FILE)] {
        if path.exists() {
            let bytes = fs::read(path)?;
            let text = String::from_utf8_lossy(&bytes);
            records.extend(text.lines().filter(|line| is_whole(line)).map(str::to_owned));
        }
    }
    Ok(records)
}

/// A full disk can leave half a line.
fn is_whole(line: &str) -> bool {
    serde_json::from_str::<&RawValue>(line).is_ok()
}
