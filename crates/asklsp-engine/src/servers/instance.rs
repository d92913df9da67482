//! One run of a server, and how far it has been told of changes on disk.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::{Arc, atomic::AtomicU32},
};

use asklsp_client::{Client, Document, Error, FileChange};
use asklsp_text::Text;
use parking_lot::Mutex;

use super::supervisor::Slot;
use crate::{
    bridge::utf8,
    config::{Knows, Row, fits},
    files::File,
};

/// A server that must be shown each changed file is restarted rather than shown more.
const MAX_SHOWN_CHANGES: usize = 200;

pub(crate) struct Instance {
    pub client: Arc<Client>,
    /// Each request holds this for reading. Whoever shows the server old text holds it
    /// for writing.
    pub gate: tokio::sync::RwLock<()>,
    /// Documents that were given old text, and must be put right before the next request.
    pub overlaid: Mutex<Vec<PathBuf>>,
    pub answers: AtomicU32,
    generation: tokio::sync::Mutex<u64>,
}

pub(super) fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// Text that is not, or not known to be, any version of the file on disk.
pub(crate) fn made_up(row: &Row, path: &Path, text: Arc<Text>) -> Document {
    let usual = || row.extensions.values().next().map(String::as_str);
    let language = row.language_id(file_name(path)).or_else(usual).unwrap_or("plaintext").into();
    Document { path: utf8(path), language, text, superseded: Arc::default() }
}

pub(super) fn document(row: &Row, file: &File, text: Arc<Text>) -> Document {
    Document { superseded: file.superseded.clone(), ..made_up(row, &file.path, text) }
}

impl Instance {
    pub fn new(client: Client, generation: u64) -> Instance {
        Instance {
            client: Arc::new(client),
            gate: Default::default(),
            overlaid: Mutex::default(),
            answers: AtomicU32::new(0),
            generation: generation.into(),
        }
    }

    /// Tells the server of every change that it has not heard of. If this is cut short,
    /// the next call tells it all again.
    pub async fn catch_up(&self, slot: &Slot) -> Result<(), Error> {
        let mut generation = self.generation.lock().await;
        let (journal, now) = slot.files.changes_since(*generation);
        let overlaid = self.overlaid.lock().clone();
        if now == *generation && overlaid.is_empty() {
            return Ok(());
        }
        let (mut changes, mut disguised) = (BTreeMap::new(), BTreeSet::new());
        for change in journal.iter().flatten() {
            let kind = changes.entry(change.path.clone()).or_insert(change.kind);
            // A file that was replaced may have come back with its old time.
            if change.is_disguised || *kind == FileChange::Deleted {
                disguised.insert(&change.path);
            }
            if (*kind, change.kind) != (FileChange::Created, FileChange::Changed) {
                *kind = change.kind;
            }
        }
        disguised.retain(|path| changes[*path] != FileChange::Deleted);
        let row = &slot.plan.row;
        let is_source = |path: &Path| row.language_id(file_name(path)).is_some();
        let names_any = |patterns: &[String]| {
            let mut names = changes.keys().map(|path| file_name(path));
            names.any(|name| patterns.iter().any(|pattern| fits(pattern, name)))
        };
        // Opening the file would help only until it is closed or moved.
        let is_fooled = row.trusts_mtime
            && journal.iter().flatten().any(|it| it.is_disguised && is_source(&it.path));
        // A file that was moved here may have been rewritten on the way.
        let is_old = |path: &Path| {
            row.trusts_mtime && slot.files.at(path).is_some_and(|it| it.stamp.is_backdated())
        };
        let must_be_shown = |path: &PathBuf| {
            is_source(path)
                && (!row.rereads_files || disguised.contains(path) || is_old(path))
                && (path.starts_with(&slot.plan.root) || row.knows == Knows::OpenFiles)
        };
        if journal.is_none()
            || is_fooled
            || names_any(&row.restart_on)
            || changes.keys().filter(|path| must_be_shown(path)).count() > MAX_SHOWN_CHANGES
        {
            slot.retire();
            return Err(Error::Stopped("too much changed under it".into()));
        }
        if names_any(&row.copies) {
            _ = slot.plan.prepare();
        }
        let told: Vec<_> = changes.iter().map(|(path, kind)| (utf8(path), *kind)).collect();
        self.client.files_changed(&told, |path| {
            is_source(path.as_ref()) || row.is_manifest(file_name(path.as_ref()))
        });
        for path in overlaid {
            changes.entry(path).or_insert(FileChange::Changed);
        }
        changes.retain(|path, _| self.client.is_open(&utf8(path)) || must_be_shown(path));
        self.show(slot, &changes).await?;
        self.overlaid.lock().clear();
        *generation = now;
        Ok(())
    }

    /// Puts the present text of changed files in front of the server.
    async fn show(
        &self,
        slot: &Slot,
        changes: &BTreeMap<PathBuf, FileChange>,
    ) -> Result<(), Error> {
        let (row, client) = (&slot.plan.row, &self.client);
        if changes.keys().any(|path| row.is_header(file_name(path))) {
            // What it made of any other file may rest on the old header.
            client.open_paths().iter().for_each(|path| client.close(path));
        }
        let mut shown = Vec::new();
        for path in changes.keys() {
            let file = slot.files.at(path).filter(|file| file.path == *path);
            match file.and_then(|file| Some(document(row, &file, file.text().ok()?))) {
                Some(document) if client.open(&document).is_ok() => shown.push((document, true)),
                // Only empty text makes such a server forget what the file declared.
                None if row.knows == Knows::OpenFiles => {
                    shown.push((made_up(row, path, Arc::new(String::new().into())), false));
                }
                _ => client.close(&utf8(path)),
            }
        }
        if row.knows == Knows::OpenFiles {
            for (document, exists) in shown {
                match client.load(&document).await {
                    Ok(()) | Err(Error::Superseded) if exists => {}
                    loaded => loaded.map(|()| client.close(&document.path))?,
                }
            }
        }
        Ok(())
    }
}
