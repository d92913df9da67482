//! The code of a workspace outside git as it was first seen, in one file: the contents, an
//! index in JSON, and the index's offset.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    ops::Range,
    time::SystemTime,
};

use asklsp_text::Text;
use camino::Utf8Path;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use super::{credentials::may_hold_credentials, imported_json::UnimportedJson};
use crate::{
    api::{Gap, GapKind, Result, limits::MAX_SNAPSHOT_BYTES},
    config::Config,
    files::{File, Files, Stamp},
    storage::disk,
};

pub(super) struct Snapshot {
    index: Index,
    file: Mutex<fs::File>,
    /// Whether it was taken, rather than opened.
    pub is_new: bool,
}

#[derive(Serialize, Deserialize)]
struct Index {
    taken: String,
    entries: BTreeMap<String, Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// Where the file's bytes are, if it was copied.
    bytes: Option<Range<u64>>,
    /// Its stamp, unless that could have missed a write.
    stamp: Option<Stamp>,
}

impl Snapshot {
    /// A snapshot that is damaged is taken afresh. Each answer says when it was taken.
    pub fn open_or_take(path: &Utf8Path, files: &Files, config: &Config) -> io::Result<Snapshot> {
        let _lock = disk::lock(path.with_extension("lock"))?;
        Snapshot::open(path).or_else(|_| Snapshot::take(path, files, config))
    }

    fn open(path: &Utf8Path) -> io::Result<Snapshot> {
        let mut file = fs::File::open(path)?;
        let index_end = file.seek(SeekFrom::End(-8))?;
        let mut offset = [0; 8];
        file.read_exact(&mut offset)?;

        let index_start = file.seek(SeekFrom::Start(u64::from_le_bytes(offset)))?;
        let json = (&file).take(index_end.saturating_sub(index_start));
        let index = serde_json::from_reader(BufReader::new(json))?;
        Ok(Snapshot { index, file: file.into(), is_new: false })
    }

    /// Copies sources, manifests and the JSON that they import. Of other JSON, and of whatever may
    /// hold credentials, only the stamp is kept.
    fn take(path: &Utf8Path, files: &Files, config: &Config) -> io::Result<Snapshot> {
        let all = files.all();
        let routes = &config.routes;
        let checkouts = files.checkouts();
        let relevant = all.iter().filter(|file| {
            let is_in_git = checkouts.of(file.name.as_str()).is_in_git();
            !file.external && !is_in_git && routes.bears_on_code(file.routing_name())
        });
        let (mut uncopied, json): (Vec<_>, Vec<_>) =
            relevant.map(|file| &**file).partition(|file| {
                routes.is_code(file.routing_name()) || routes.is_manifest(file.file_name())
            });
        check_size(uncopied.iter().map(|file| file.stamp.size).sum())?;

        let draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        let mut writer = Writer::new(draft.as_file());
        let mut unimported = UnimportedJson::new(json);
        while let Some(file) = uncopied.pop() {
            // Without its content, a file counts as new once it changes, which hides no problem.
            let bytes = file.bytes().ok().filter(|_| !may_hold_credentials(file.name.as_str()));
            writer.add(file, bytes.as_deref())?;
            if let Some(bytes) = bytes.filter(|_| !unimported.is_empty()) {
                uncopied.extend(unimported.take_imported(file, &Text::decode(bytes)));
            }
        }
        for file in unimported.into_files() {
            writer.add(file, None)?;
        }

        let index = writer.finish()?;
        Ok(Snapshot { index, file: draft.persist(path)?.into(), is_new: true })
    }

    /// When it was taken.
    pub fn time(&self) -> &str {
        &self.index.taken
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.index.entries.keys().map(String::as_str)
    }

    pub fn vouches_for(&self, file: &File) -> bool {
        let entry = self.index.entries.get(file.name.as_str());
        entry.is_some_and(|entry| entry.stamp == Some(file.stamp))
    }

    /// Whether the file was there, but was not copied.
    pub fn left_out(&self, name: &str) -> bool {
        self.index.entries.get(name).is_some_and(|entry| entry.bytes.is_none())
    }

    pub fn bytes(&self, name: &str) -> Result<Option<Vec<u8>>> {
        let Some(Entry { bytes: Some(range), .. }) = self.index.entries.get(name) else {
            return Ok(None);
        };
        self.read(range).map(Some).map_err(|error| {
            let gap =
                Gap::new(GapKind::Unreadable, format!("Cannot read the old {name}: {error}."));
            gap.remedy("Run `asklsp cache --clear`.").into()
        })
    }

    fn read(&self, range: &Range<u64>) -> io::Result<Vec<u8>> {
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(range.start))?;

        let mut bytes = Vec::new();
        (&*file).take(range.end.saturating_sub(range.start)).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}

struct Writer<'a> {
    output: BufWriter<&'a fs::File>,
    written: u64,
    entries: BTreeMap<String, Entry>,
}

impl<'a> Writer<'a> {
    fn new(file: &'a fs::File) -> Writer<'a> {
        Writer {
            output: BufWriter::with_capacity(1 << 18, file),
            written: 0,
            entries: BTreeMap::new(),
        }
    }

    fn add(&mut self, file: &File, content: Option<&[u8]>) -> io::Result<()> {
        let start = self.written;
        if let Some(content) = content {
            self.written += content.len() as u64;
            check_size(self.written)?;
            self.output.write_all(content)?;
        }

        let stamp = Some(file.stamp).filter(|stamp| !stamp.is_racy_at(SystemTime::now()));
        let entry = Entry { bytes: content.map(|_| start..self.written), stamp };
        self.entries.insert(file.name.to_string(), entry);
        Ok(())
    }

    fn finish(mut self) -> io::Result<Index> {
        let index =
            Index { taken: format!("{:.0}", jiff::Timestamp::now()), entries: self.entries };
        serde_json::to_writer(&mut self.output, &index)?;
        self.output.write_all(&self.written.to_le_bytes())?;
        self.output.flush()?;
        Ok(index)
    }
}

fn check_size(bytes: u64) -> io::Result<()> {
    if bytes > MAX_SNAPSHOT_BYTES {
        let limit = MAX_SNAPSHOT_BYTES / 1_000_000;
        return Err(io::Error::other(format!("outside git the limit is {limit} MB of code")));
    }
    Ok(())
}
