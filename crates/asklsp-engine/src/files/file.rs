//! One version of one file, and what has been worked out from it.

use std::{
    fs::{self, Metadata},
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{
        Arc, OnceLock, Weak,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::SystemTime,
};

use asklsp_syntax::{Grammar, Syntax};
use asklsp_text::Text;
use memchr::memmem::Finder;
use parking_lot::Mutex;
use xxhash_rust::xxh3::xxh3_64;

use super::{Stamp, stamp::has_other_links, word_filter::WordFilter};
use crate::{
    fault::{Fault, Outcome},
    limits::{MAX_CONFIG_BYTES, MAX_FILE_BYTES},
};

/// How far into a file a NUL byte marks it as binary; git's rule.
const BINARY_PROBE_BYTES: usize = 8000;

pub(crate) struct File {
    pub path: PathBuf,
    /// The path as answers print it.
    pub name: Arc<str>,
    pub stamp: Stamp,
    /// Ignored, or outside the workspace.
    pub external: bool,
    pub grammar: Option<&'static Grammar>,
    pub superseded: Arc<AtomicBool>,
    pub(super) has_other_links: bool,
    /// The content's hash, for as long as the stamp could miss a write.
    racy_hash: Mutex<Option<u64>>,
    text: Mutex<Weak<Text>>,
    pub(super) words: OnceLock<WordFilter>,
    syntax: OnceLock<Arc<Syntax>>,
}

impl File {
    pub fn new(path: PathBuf, name: Arc<str>, metadata: &Metadata, external: bool) -> File {
        let (stamp, has_other_links) = (Stamp::of(metadata), has_other_links(metadata));
        let racy_hash =
            Mutex::new(stamp.is_racy_at(SystemTime::now()).then(|| content_hash(&path)));
        File { stamp, external, has_other_links, racy_hash, ..File::past(path, name) }
    }

    /// A version that is not on disk, whose text the caller has.
    pub fn past(path: PathBuf, name: Arc<str>) -> File {
        File {
            racy_hash: Mutex::default(),
            grammar: Grammar::for_path(&path),
            has_other_links: false,
            path,
            name,
            stamp: Stamp::default(),
            external: false,
            superseded: Arc::default(),
            text: Mutex::default(),
            words: OnceLock::new(),
            syntax: OnceLock::new(),
        }
    }

    pub fn file_name(&self) -> &str {
        self.name.rsplit(['/', std::path::MAIN_SEPARATOR]).next().unwrap_or_default()
    }

    pub fn is_too_large(&self) -> bool {
        self.stamp.size > MAX_FILE_BYTES
    }

    /// Whether this version is the one on disk, which has `stamp`.
    pub(super) fn matches(&self, stamp: Stamp) -> bool {
        if stamp != self.stamp || self.superseded.load(SeqCst) {
            return false;
        }
        let (mut racy_hash, now) = (self.racy_hash.lock(), SystemTime::now());
        let same = racy_hash.is_none_or(|hash| hash == content_hash(&self.path));
        if same && !stamp.is_racy_at(now) {
            *racy_hash = None;
        }
        same
    }

    pub fn is_current(&self) -> bool {
        Stamp::at(&self.path).is_some_and(|stamp| self.matches(stamp))
    }

    pub fn changed_meanwhile(&self) -> Fault {
        Fault::Disturbed(format!("{} kept changing", self.name))
    }

    pub fn bytes(&self) -> Outcome<Vec<u8>> {
        match read(&self.path, self.stamp.size, MAX_FILE_BYTES) {
            Ok((bytes, stamp))
                if stamp == self.stamp
                    && self.racy_hash.lock().is_none_or(|hash| hash == xxh3_64(&bytes)) =>
            {
                Ok(bytes)
            }
            Err(error) if error.kind() != io::ErrorKind::NotFound => {
                Err(Fault::Invalid(format!("cannot read {}: {error}", self.name)))
            }
            _ => Err(self.changed_meanwhile()),
        }
    }

    /// A binary file of no known language has no text.
    pub fn text(&self) -> Outcome<Arc<Text>> {
        if let Some(text) = self.text.lock().upgrade() {
            return Ok(text);
        }
        Ok(self.decode(self.bytes()?))
    }

    /// The text, unless the bytes show without decoding that `word` is not in it.
    pub(super) fn text_if_it_may_hold(&self, word: &Finder<'_>) -> Outcome<Option<Arc<Text>>> {
        if let Some(text) = self.text.lock().upgrade() {
            return Ok(Some(text));
        }
        let bytes = self.bytes()?;
        let may_hold = !word.needle().is_ascii() || is_utf16(&bytes) || word.find(&bytes).is_some();
        Ok(may_hold.then(|| self.decode(bytes)))
    }

    fn decode(&self, bytes: Vec<u8>) -> Arc<Text> {
        let blank = self.grammar.is_none() && is_binary(&bytes);
        let text = Arc::new(Text::decode(if blank { Vec::new() } else { bytes }));
        *self.text.lock() = Arc::downgrade(&text);
        text
    }

    pub fn parsed(&self) -> Option<&Arc<Syntax>> {
        self.syntax.get()
    }

    /// Empty for a language with no grammar.
    pub fn syntax(&self, text: &Text) -> Arc<Syntax> {
        // Parsed outside the cell, so that no query waits for the low-priority indexer.
        self.parsed().cloned().unwrap_or_else(|| {
            let syntax = self.grammar.map(|grammar| grammar.parse(&text.unambiguous()));
            self.syntax.get_or_init(|| Arc::new(syntax.unwrap_or_default())).clone()
        })
    }
}

fn is_utf16(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0xFF, 0xFE]) || bytes.starts_with(&[0xFE, 0xFF])
}

fn is_binary(bytes: &[u8]) -> bool {
    !is_utf16(bytes) && memchr::memchr(0, &bytes[..bytes.len().min(BINARY_PROBE_BYTES)]).is_some()
}

fn content_hash(path: &Path) -> u64 {
    let size = Stamp::at(path).unwrap_or_default().size;
    read(path, size, MAX_FILE_BYTES).map_or(0, |(bytes, _)| xxh3_64(&bytes))
}

/// A file's bytes, and its stamp once they were read.
fn read(path: &Path, size: u64, limit: u64) -> io::Result<(Vec<u8>, Stamp)> {
    if size > limit {
        let megabytes = limit / 1_000_000;
        return Err(io::Error::other(format!("it is over the limit of {megabytes} MB")));
    }
    let (mut file, mut bytes) = (fs::File::open(path)?, vec![0; size as usize]);
    // A file that shrank has another stamp, which the caller sees.
    file.read_exact(&mut bytes).or_else(|error| {
        if error.kind() == io::ErrorKind::UnexpectedEof { Ok(()) } else { Err(error) }
    })?;
    Ok((bytes, Stamp::of(&file.metadata()?)))
}

/// Reads a configuration file, which in a checkout could be a pipe or have no end.
pub(crate) fn read_small(path: &Path) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    Ok(read(path, metadata.len(), MAX_CONFIG_BYTES)?.0)
}
