//! The code of a workspace outside git as it was first seen, in one file: the contents, an
//! index in JSON, and the index's offset.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
    io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write},
    path::Path,
    time::SystemTime,
};

use asklsp_text::Text;
use parking_lot::Mutex;

use super::imported_json::imported_by;
use crate::{
    config::Config,
    files::{File, Files, Stamp},
    home,
    limits::MAX_SNAPSHOT_BYTES,
};

/// Where a file's bytes are if they were copied, and its stamp unless that could have missed a write.
type Entry = (Option<u64>, u64, Option<Stamp>);

pub(super) struct Snapshot {
    pub taken: String,
    entries: BTreeMap<String, Entry>,
    file: Mutex<fs::File>,
}

impl Snapshot {
    pub fn open_or_take(path: &Path, files: &Files, config: &Config) -> io::Result<Snapshot> {
        let _lock = home::lock(&path.with_extension("lock"))?;
        Snapshot::open(path).or_else(|_| Snapshot::take(path, files, config))
    }

    fn open(path: &Path) -> io::Result<Snapshot> {
        let (mut file, mut offset) = (fs::File::open(path)?, [0; 8]);
        let end = file.seek(SeekFrom::End(-8))?;
        file.read_exact(&mut offset)?;
        let start = file.seek(SeekFrom::Start(u64::from_le_bytes(offset)))?;
        let (taken, entries) =
            serde_json::from_reader(BufReader::new((&file).take(end.saturating_sub(start))))?;
        Ok(Snapshot { taken, entries, file: file.into() })
    }

    fn take(path: &Path, files: &Files, config: &Config) -> io::Result<Snapshot> {
        let all = files.all();
        let relevant = all.iter().filter(|it| !it.external && config.bears_on_code(&it.name));
        let (mut code, json): (Vec<_>, Vec<_>) = relevant.partition(|file| {
            config.is_code(file.file_name()) || config.is_manifest(file.file_name())
        });
        let mut uncopied: BTreeSet<&str> = json.iter().map(|file| &*file.name).collect();
        if code.iter().map(|file| file.stamp.size).sum::<u64>() > MAX_SNAPSHOT_BYTES {
            let limit = MAX_SNAPSHOT_BYTES / 1_000_000;
            return Err(io::Error::other(format!("outside git the limit is {limit} MB of code")));
        }
        let draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path))?;
        let (mut output, mut entries, mut offset) =
            (BufWriter::with_capacity(1 << 18, &draft), BTreeMap::new(), 0);
        while let Some(file) = code.pop() {
            let stamp = (!file.stamp.is_racy_at(SystemTime::now())).then_some(file.stamp);
            // A file that cannot be read now counts as new later, which hides no problem.
            if let Ok(bytes) = file.bytes() {
                output.write_all(&bytes)?;
                entries.insert(file.name.to_string(), (Some(offset), bytes.len() as u64, stamp));
                offset += bytes.len() as u64;
                for name in imported_by(&file.name, Text::decode(bytes).as_str(), &uncopied) {
                    uncopied.remove(name.as_str());
                    code.extend(json.iter().find(|json| *json.name == name));
                }
            }
        }
        for file in json.iter().filter(|file| uncopied.contains(&*file.name)) {
            entries.insert(file.name.to_string(), (None, 0, Some(file.stamp)));
        }
        let taken = format!("{:.0}", jiff::Timestamp::now());
        serde_json::to_writer(&mut output, &(&taken, &entries))?;
        output.write_all(&offset.to_le_bytes())?;
        output.into_inner()?;
        Ok(Snapshot { taken, entries, file: draft.persist(path)?.into() })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.keys().map(String::as_str)
    }

    pub fn vouches_for(&self, file: &File) -> bool {
        self.entries.get(&*file.name).is_some_and(|&(.., stamp)| stamp == Some(file.stamp))
    }

    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>, String> {
        let Some(&(Some(offset), length, _)) = self.entries.get(name) else { return Ok(None) };
        let (mut file, mut bytes) = (self.file.lock(), Vec::new());
        let read = file
            .seek(SeekFrom::Start(offset))
            .and_then(|_| (&*file).take(length).read_to_end(&mut bytes));
        read.map(|_| Some(bytes)).map_err(|error| format!("cannot read the old {name}: {error}"))
    }
}
