//! Bounds the memory that large and minified files take. A parser needs some 50 times their size.

use std::{
    collections::HashSet,
    fs,
    io::{Read, Seek, SeekFrom},
    sync::{Arc, LazyLock},
};

use camino::Utf8Path;
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::{File, WorkspacePath, release_free_memory};
use crate::api::{Gap, GapKind, limits::MAX_MINIFIED_BYTES};

/// A smaller file costs little, whatever its lines are like.
const MIN_BYTES: u64 = 32_000;
const SAMPLE_BYTES: u64 = 8000;
/// The lines of a minified file are at least this long, on average.
const MIN_LINE_BYTES: usize = 400;
/// Other files are parsed one at a time from this size on.
const LARGE_BYTES: u64 = 300_000;

/// By the middle of the file, since a licence often comes first. One that cannot be read is not.
pub(super) fn is_minified(path: &Utf8Path, size: u64) -> bool {
    let sample_of = || {
        let mut file = fs::File::open(path).ok()?;
        file.seek(SeekFrom::Start(size / 2)).ok()?;
        let mut sample = Vec::new();
        file.take(SAMPLE_BYTES).read_to_end(&mut sample).ok()?;
        Some(sample)
    };

    size >= MIN_BYTES
        && sample_of().is_some_and(|sample| {
            let breaks = memchr::memchr2_iter(b'\n', b'\r', &sample).count();
            sample.len() > breaks * MIN_LINE_BYTES
        })
}

/// The minified files among these that one query cannot afford. The smallest are read.
pub(super) fn past_the_limit(files: &[Arc<File>]) -> HashSet<WorkspacePath> {
    // One that is too large to be read at all has a gap of its own.
    let readable = files.iter().filter(|file| !file.is_too_large());
    let mut minified: Vec<_> = readable.filter(|file| file.is_minified()).collect();
    minified.sort_by_key(|file| (file.stamp.size, &file.name));

    let mut total = 0;
    let past = minified.into_iter().skip_while(|file| {
        total += file.stamp.size;
        total <= MAX_MINIFIED_BYTES
    });
    past.map(|file| file.name.clone()).collect()
}

/// Takes those files out, and gives a gap for each.
pub(crate) fn drop_too_much_minified(files: &mut Vec<Arc<File>>) -> Vec<Gap> {
    let too_much = past_the_limit(files);
    let dropped = files.extract_if(.., |file| too_much.contains(&file.name));
    dropped.map(|file| left_unread(&file)).collect()
}

pub(super) fn left_unread(file: &File) -> Gap {
    let gap = Gap::new(GapKind::Limit, "Some minified files were too much to read.");
    gap.path(&file.name).remedy("Search them with grep, or have git ignore them.")
}

/// Runs a file's parse. Dear ones share one thread, since each thread keeps the memory that it frees.
pub(super) fn in_turn<T: Send>(file: &File, parse: impl FnOnce() -> T + Send) -> T {
    static THREAD: LazyLock<Option<ThreadPool>> =
        LazyLock::new(|| ThreadPoolBuilder::new().num_threads(1).build().ok());

    if file.stamp.size < LARGE_BYTES && !file.is_minified() {
        return parse();
    }
    let parsed = match &*THREAD {
        Some(thread) => thread.install(parse),
        None => parse(),
    };
    if file.stamp.size >= LARGE_BYTES {
        release_free_memory();
    }
    parsed
}
