//! The audit log: one JSON line for each query, in a private file outside the workspace.

use std::{
    fs,
    io::{self, Write},
    path::{Path, PathBuf},
    time::Duration,
};

use serde::Serialize;
use serde_json::value::RawValue;

use crate::{Answer, Home, Operation, Query, Status, home, limits::MAX_AUDIT_BYTES};

const FORMAT_VERSION: u32 = 1;
const MAX_LOGGED_RESULTS: usize = 200;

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
    /// What the servers said, before any filtering.
    replies: &'a [Box<RawValue>],
}

/// The older file, the current one, and the lock that guards both.
fn paths(home: &Home, root: &Path) -> [PathBuf; 3] {
    let folder = home.state_of(root);
    ["audit.1.jsonl", "audit.jsonl", "audit.lock"].map(|name| folder.join(name))
}

pub(crate) struct Entry<'a> {
    pub client: &'a str,
    pub query: &'a Query,
    pub answer: &'a Answer,
    pub duration: Duration,
    pub replies: &'a [Box<RawValue>],
}

pub(crate) fn append(home: &Home, root: &Path, entry: Entry<'_>) -> io::Result<()> {
    let Entry { client, query, answer, duration, replies } = entry;
    let mut line = serde_json::to_vec(&Record {
        version: FORMAT_VERSION,
        ts: format!("{:.3}", jiff::Timestamp::now()),
        client,
        operation: query.operation,
        input: query,
        status: answer.status,
        source: &answer.source,
        duration_ms: duration.as_micros() as f64 / 1000.0,
        result_count: answer.result_count,
        results: answer.results.iter().take(MAX_LOGGED_RESULTS).map(|it| it.target()).collect(),
        notes: &answer.notes,
        replies,
    })?;
    line.push(b'\n');
    let [older, current, lock] = paths(home, root);
    let _lock = home::lock(&lock)?;
    if current.metadata().is_ok_and(|log| log.len() + line.len() as u64 > MAX_AUDIT_BYTES) {
        fs::rename(&current, older)?;
    }
    home::open_private(&current)?.write_all(&line)
}

/// A workspace's records, oldest first, each one JSON object.
pub fn read(home: &Home, root: &Path) -> io::Result<Vec<String>> {
    let [older, current, lock] = paths(home, root);
    let (_lock, mut records) = (home::lock(&lock), Vec::new());
    for path in [older, current].iter().filter(|path| path.exists()) {
        let bytes = fs::read(path)?;
        let text = String::from_utf8_lossy(&bytes);
        // A full disk can leave half a line.
        let whole = text.lines().filter(|line| serde_json::from_str::<&RawValue>(line).is_ok());
        records.extend(whole.map(str::to_owned));
    }
    Ok(records)
}
