//! The syntax of files on disk. Only the latest used is in memory; the rest is in the records.

use std::{cmp::Reverse, sync::Arc};

use asklsp_syntax::{Grammar, Syntax};
use asklsp_text::Text;
use foldhash::HashMap;
use parking_lot::Mutex;

use crate::storage::records::{Key, Records};

/// Between queries, the syntax of this much text stays in memory.
const KEPT_TEXT_BYTES: usize = 600_000;

#[derive(Default)]
pub(crate) struct SyntaxCache {
    pub(super) records: Records,
    kept: Mutex<Kept>,
}

#[derive(Default)]
struct Kept {
    by_version: HashMap<u64, Entry>,
    text_bytes: usize,
    uses: u64,
}

struct Entry {
    syntax: Arc<Syntax>,
    text_bytes: usize,
    last_use: u64,
}

impl SyntaxCache {
    pub fn new(records: Records) -> SyntaxCache {
        SyntaxCache { records, kept: Mutex::default() }
    }

    /// From the records, or else from `parse`.
    pub(super) fn load(
        &self,
        grammar: &Grammar,
        text: &Text,
        parse: impl FnOnce() -> Syntax,
    ) -> Syntax {
        let key = Key::of("syntax").add(grammar.name()).add(text.as_str()).finish();
        if let Some(stored) = self.records.get(key) {
            return stored;
        }

        let syntax = parse();
        if !syntax.truncated {
            self.records.put(key, &syntax);
        }
        syntax
    }

    pub(super) fn kept(&self, version: u64) -> Option<Arc<Syntax>> {
        let kept = &mut *self.kept.lock();
        let entry = kept.by_version.get_mut(&version)?;
        kept.uses += 1;
        entry.last_use = kept.uses;
        Some(entry.syntax.clone())
    }

    pub(super) fn keep(&self, version: u64, text: &Text, syntax: Arc<Syntax>) {
        let kept = &mut *self.kept.lock();
        let text_bytes = text.as_str().len();
        kept.uses += 1;
        kept.text_bytes += text_bytes;
        kept.by_version.insert(version, Entry { syntax, text_bytes, last_use: kept.uses });
    }

    pub(super) fn holds_too_much(&self) -> bool {
        self.kept.lock().text_bytes > KEPT_TEXT_BYTES
    }

    /// Drops what was used longest ago.
    pub(super) fn shrink(&self) {
        if !self.holds_too_much() {
            return;
        }

        let mut kept = self.kept.lock();
        let mut entries = Vec::from_iter(std::mem::take(&mut kept.by_version));
        entries.sort_unstable_by_key(|(_, entry)| Reverse(entry.last_use));

        kept.text_bytes = 0;
        let mut dropped = Vec::new();
        for (version, entry) in entries {
            if kept.text_bytes + entry.text_bytes <= KEPT_TEXT_BYTES {
                kept.text_bytes += entry.text_bytes;
                kept.by_version.insert(version, entry);
            } else {
                dropped.push(entry);
            }
        }
        // Freeing them takes a while, and queries need the lock.
        drop(kept);
    }
}
