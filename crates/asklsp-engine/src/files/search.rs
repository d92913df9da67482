//! Finds a word in the workspace's files.

use std::{collections::HashSet, sync::Arc};

use asklsp_text::{Span, Text, words};
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::{File, Files, WorkspacePath, blocking, minified};
use crate::api::{Error, Result};

/// Up to this many indexed files are read on the spot, which is quicker than waking threads.
const MAX_INLINE_READS: usize = 32;
const MAX_INLINE_BYTES: u64 = 1 << 20;

/// A file that holds the word.
#[derive(Clone)]
pub(crate) struct Hit {
    pub file: Arc<File>,
    pub text: Arc<Text>,
    pub spans: Vec<Span>,
}

/// What came of reading one file, or the file and why it could not be read.
pub(super) type Attempt<T> = Result<T, (Arc<File>, Error)>;

/// Every whole-word match of `word` in the files that are `wanted` and not ignored, in order of
/// name.
#[tracing::instrument(level = "debug", skip(files, wanted))]
pub(super) async fn search(
    files: &Files,
    word: &str,
    wanted: impl Fn(&File) -> bool,
) -> Vec<Attempt<Hit>> {
    let mut candidates = files.that_may_hold(word);
    candidates.retain(|file| wanted(file));

    let bytes: u64 = candidates.iter().map(|file| file.stamp.size).sum();
    let searcher = Searcher {
        word: word.to_owned(),
        finder: Finder::new(word).into_owned(),
        too_much: minified::past_the_limit(&candidates),
    };
    if candidates.len() <= MAX_INLINE_READS && bytes <= MAX_INLINE_BYTES {
        return candidates.into_iter().filter_map(|file| searcher.search(file)).collect();
    }
    blocking(move || candidates.into_par_iter().filter_map(|file| searcher.search(file)).collect())
        .await
}

struct Searcher {
    word: String,
    finder: Finder<'static>,
    /// A match in one of these files is a gap.
    too_much: HashSet<WorkspacePath>,
}

impl Searcher {
    fn search(&self, file: Arc<File>) -> Option<Attempt<Hit>> {
        let text = match file.text_if_it_may_hold(&self.finder) {
            Ok(text) => text?,
            Err(error) => return Some(Err((file, error))),
        };
        if self.too_much.contains(&file.name) {
            words::occurrences(text.as_str(), &self.word).next()?;
            let error = minified::left_unread(&file).into();
            return Some(Err((file, error)));
        }

        let spans: Vec<_> = words::occurrences(text.as_str(), &self.word).collect();
        (!spans.is_empty()).then_some(Ok(Hit { file, text, spans }))
    }
}
