//! Finds a word in every file of the workspace.

use std::sync::Arc;

use asklsp_text::{Span, Text, words};
use memchr::memmem::Finder;
use rayon::prelude::*;

use super::{File, Files, word_filter::Needle};
use crate::{
    blocking,
    fault::{Fault, Outcome},
};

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

#[derive(Default, Clone)]
pub(crate) struct Matches {
    /// In order of name.
    pub hits: Vec<Hit>,
    /// The files that could not be read.
    pub failures: Vec<(Arc<File>, Fault)>,
}

impl Files {
    /// Every whole-word match of `name` in the files that are `wanted` and not ignored.
    pub async fn search(&self, name: &str, wanted: impl Fn(&File) -> bool) -> Matches {
        let (needle, name) = (Needle::new(name), name.to_owned());
        let mut candidates = self.table.read().words.candidates(&needle);
        candidates.retain(|file| wanted(file));
        let few = candidates.len() <= MAX_INLINE_READS
            && candidates.iter().map(|file| file.stamp.size).sum::<u64>() <= MAX_INLINE_BYTES;
        let finder = Finder::new(&name).into_owned();
        let look = move |file: Arc<File>| match find(&file, &name, &finder) {
            Ok(hit) => hit.map(Ok),
            Err(fault) => Some(Err((file, fault))),
        };
        let found: Vec<_> = if few {
            candidates.into_iter().filter_map(look).collect()
        } else {
            blocking(move || candidates.into_par_iter().filter_map(look).collect()).await
        };
        let mut matches = Matches::default();
        for outcome in found {
            match outcome {
                Ok(hit) => matches.hits.push(hit),
                Err(failure) => matches.failures.push(failure),
            }
        }
        matches
    }

    /// A note for each of the first few folders whose files are unknown.
    pub fn unlisted(&self) -> Vec<String> {
        let note = |name| {
            format!("Not searched: {name}/ cannot be listed, or is past the limit on files.")
        };
        self.table.read().unreadable.iter().take(3).map(note).collect()
    }
}

fn find(file: &Arc<File>, name: &str, finder: &Finder<'_>) -> Outcome<Option<Hit>> {
    let Some(text) = file.text_if_it_may_hold(finder)? else { return Ok(None) };
    let spans: Vec<_> = words::occurrences(text.as_str(), name).collect();
    Ok((!spans.is_empty()).then(|| Hit { file: file.clone(), text, spans }))
}
