//! What a move needs done, and what cannot be done for it.

use std::collections::{BTreeMap, BTreeSet};

use asklsp_text::Span;

use super::Code;

/// Files go by the names that they have before the move.
#[derive(Default)]
pub(crate) struct Mending {
    pub edits: Vec<TextEdit>,
    /// New files, each with its text.
    pub created: BTreeMap<String, String>,
    pub doubts: Vec<Doubt>,
    /// The files whose comments or prose still give the old name.
    pub stale_documents: BTreeSet<String>,
}

pub(crate) struct TextEdit {
    pub file: String,
    pub span: Span,
    pub text: String,
}

/// A place that needs a hand, or may.
pub(crate) struct Doubt {
    pub file: String,
    pub offset: u32,
    /// A sentence that is true of every place with this doubt.
    pub reason: String,
}

impl Mending {
    pub fn replace(&mut self, file: &str, span: Span, text: impl Into<String>) {
        self.edits.push(TextEdit { file: file.to_owned(), span, text: text.into() });
    }

    pub fn insert(&mut self, file: &str, offset: u32, text: impl Into<String>) {
        self.replace(file, Span { start: offset, end: offset }, text);
    }

    /// Replaces `span`, unless that would change nothing.
    pub fn respell(&mut self, file: &str, code: &Code, span: Span, text: &str) {
        if code.slice(span) != text {
            self.replace(file, span, text);
        }
    }

    /// Takes items out of a list, with their commas. `items` are all that it has, in order.
    pub fn remove_items(&mut self, file: &str, items: &[Span], removed: &[Span]) {
        let last_kept = items.iter().rposition(|item| !removed.contains(item));
        for (index, item) in items.iter().enumerate().filter(|(_, item)| removed.contains(item)) {
            let span = if last_kept.is_some_and(|last| last < index) {
                Span { start: items[index - 1].end, end: item.end }
            } else {
                Span {
                    start: item.start,
                    end: items.get(index + 1).map_or(item.end, |next| next.start),
                }
            };
            self.replace(file, span, "");
        }
    }

    /// Whether an edit so far changes any of `span`.
    pub fn replaces(&self, file: &str, span: Span) -> bool {
        self.edits.iter().any(|edit| edit.span.overlaps(span) && edit.file == file)
    }

    pub fn doubt(&mut self, file: &str, offset: u32, reason: impl Into<String>) {
        self.doubts.push(Doubt { file: file.to_owned(), offset, reason: reason.into() });
    }

    pub fn note_document(&mut self, file: &str) {
        self.stale_documents.insert(file.to_owned());
    }
}
