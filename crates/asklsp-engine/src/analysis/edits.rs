//! What a patch changes: text in files, where files are, and which there are.

use std::{collections::BTreeMap, sync::Arc};

use asklsp_client::{Edit, Resource};
use asklsp_text::{Span, words};
use camino::Utf8Path;

use super::Scope;
use crate::{
    api::{Found, Gap, GapKind, Gaps, Result},
    config::IndexScope,
    files::{File, SiteKey, Source, WorkspacePath},
    servers::Server,
};

/// Files go by the paths that they have now.
#[derive(Default, Clone)]
pub(crate) struct Edits {
    /// An ignored file among these is tried with the rest, but is no part of the patch.
    pub files: BTreeMap<WorkspacePath, FileEdits>,
    pub moves: BTreeMap<WorkspacePath, Move>,
    /// New files, each with its text.
    pub created: BTreeMap<WorkspacePath, String>,
}

#[derive(Clone)]
pub(crate) struct Move {
    pub file: Arc<File>,
    pub to: WorkspacePath,
}

#[derive(Clone)]
pub(crate) struct FileEdits {
    pub source: Source,
    /// By where they start. None overlaps another.
    pub replacements: BTreeMap<u32, Replacement>,
}

#[derive(Clone, PartialEq)]
pub(crate) struct Replacement {
    pub span: Span,
    pub text: String,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.files.is_empty() && self.moves.is_empty() && self.created.is_empty()
    }

    /// Gives a gap, and changes nothing, if it contradicts a replacement that is there.
    #[must_use]
    pub fn replace(&mut self, source: &Source, span: Span, text: impl Into<String>) -> Option<Gap> {
        let entry = self.files.entry(source.file.name.clone());
        let in_file = entry
            .or_insert_with(|| FileEdits { source: source.clone(), replacements: BTreeMap::new() });
        in_file.add(Replacement { span, text: text.into() })
    }

    /// Whether a replacement changes part of `span`, or inserts text at either end of it.
    pub fn touches(&self, file: &File, span: Span) -> bool {
        let Some(in_file) = self.files.get(&file.name) else { return false };
        in_file.touching(span).next().is_some()
    }

    /// Takes back each replacement that [`Edits::touches`] the span.
    pub fn undo(&mut self, file: &File, span: Span) {
        let Some(in_file) = self.files.get_mut(&file.name) else { return };
        let starts: Vec<_> = in_file.touching(span).map(|edit| edit.span.start).collect();
        in_file.replacements.retain(|start, _| !starts.contains(start));
        if in_file.replacements.is_empty() {
            self.files.remove(&file.name);
        }
    }

    /// Moves a file, or each file in a folder that is not ignored.
    pub fn move_path(&mut self, scope: &Scope<'_>, from: &str, to: &str) {
        for file in scope.files.below(from) {
            let rest = &file.name.as_str()[from.len()..];
            let to = WorkspacePath::from(format!("{to}{rest}").as_str());
            self.moves.insert(file.name.clone(), Move { file, to });
        }
    }

    pub fn new_name(&self, name: &WorkspacePath) -> WorkspacePath {
        self.moves.get(name).map_or(name, |moved| &moved.to).clone()
    }

    pub fn old_name(&self, name: &WorkspacePath) -> WorkspacePath {
        let moved = self.moves.iter().find(|(_, moved)| moved.to == *name);
        moved.map_or(name, |(old, _)| old).clone()
    }

    /// Where the text at a place ends up.
    pub fn new_place(&self, old: &SiteKey) -> SiteKey {
        let in_file = self.files.get(&old.file);
        let offset = in_file.map_or(old.offset, |in_file| in_file.new_offset(old.offset));
        SiteKey { file: self.new_name(&old.file), offset }
    }

    /// Where the text at a place in the patched state came from.
    pub fn old_place(&self, new: &SiteKey) -> SiteKey {
        let file = self.old_name(&new.file);
        let in_file = self.files.get(&file);
        let offset = in_file.map_or(new.offset, |in_file| in_file.old_offset(new.offset));
        SiteKey { file, offset }
    }

    /// The files that are edited or moved, as they are now.
    pub fn changed_files(&self) -> Vec<Arc<File>> {
        let edited = self.files.values().map(|in_file| &in_file.source.file);
        let only_moved = self.moves.values().map(|moved| &moved.file);
        let only_moved = only_moved.filter(|file| !self.files.contains_key(&file.name));
        edited.chain(only_moved).cloned().collect()
    }

    /// The files that are edited, moved or created, as they would be below `root`.
    pub fn patched_files(&self, root: &Utf8Path) -> Result<Vec<Arc<File>>> {
        let mut patched = Vec::new();
        for file in self.changed_files() {
            let text = match self.files.get(&file.name) {
                Some(in_file) => in_file.new_text(),
                None => file.text()?.as_str().to_owned(),
            };
            let name = self.new_name(&file.name);
            let mut new = File::in_memory(root.join(&*name), name, text.into());
            new.external = file.external;
            patched.push(Arc::new(new));
        }

        for (name, text) in &self.created {
            let new = File::in_memory(root.join(&**name), name.clone(), text.clone().into());
            patched.push(Arc::new(new));
        }
        Ok(patched)
    }
}

impl FileEdits {
    fn add(&mut self, new: Replacement) -> Option<Gap> {
        let mut others = self.touching(new.span);
        if others.any(|other| *other != new && other.span.overlaps(new.span)) {
            let name = &self.source.file.name;
            let gap = Gap::new(GapKind::Unedited, format!("Two edits to {name} overlap."));
            return Some(gap.path(name).remedy("Edit that file by hand."));
        }
        drop(others);

        match self.replacements.get_mut(&new.span.start) {
            None => _ = self.replacements.insert(new.span.start, new),
            Some(known) if *known == new => {}
            // Text may be inserted at the place where a replacement starts.
            Some(known) if known.span.range().is_empty() => {
                known.text += &new.text;
                known.span = new.span;
            }
            Some(known) => known.text.insert_str(0, &new.text),
        }
        None
    }

    fn touching(&self, span: Span) -> impl Iterator<Item = &Replacement> {
        let started = self.replacements.range(..=span.end).rev().map(|(_, edit)| edit);
        let near = started.take_while(move |edit| edit.span.end >= span.start);
        near.filter(move |edit| edit.span.overlaps(span) || edit.span.range().is_empty())
    }

    pub fn new_text(&self) -> String {
        let old = self.source.text.as_str();
        let mut new = String::new();
        let mut copied = 0;
        for replacement in self.replacements.values() {
            new.extend([&old[copied..replacement.span.start as usize], &replacement.text]);
            copied = replacement.span.end as usize;
        }
        new + &old[copied..]
    }

    /// Each replacement, with the span of its text in the new file.
    pub fn placed(&self) -> impl Iterator<Item = (&Replacement, Span)> {
        let mut old_end = 0;
        let mut new_end = 0;
        self.replacements.values().map(move |replacement| {
            let start = new_end + replacement.span.start - old_end;
            old_end = replacement.span.end;
            new_end = start + replacement.text.len() as u32;
            (replacement, Span { start, end: new_end })
        })
    }

    fn new_offset(&self, offset: u32) -> u32 {
        translate(offset, self.placed().map(|(replacement, new)| (replacement.span, new)))
    }

    fn old_offset(&self, offset: u32) -> u32 {
        translate(offset, self.placed().map(|(replacement, new)| (new, replacement.span)))
    }
}

/// Each pair is a span in the text that `offset` is in, and what stands for it in the other text.
/// An offset inside such a span goes to its start.
fn translate(offset: u32, pairs: impl Iterator<Item = (Span, Span)>) -> u32 {
    match pairs.take_while(|(own, _)| own.start <= offset).last() {
        None => offset,
        Some((own, other)) if offset < own.end => other.start,
        Some((own, other)) => other.end + offset - own.end,
    }
}

/// One of a server's edits, in the present text.
pub(crate) struct Proposal {
    pub source: Source,
    pub span: Span,
    pub text: String,
}

impl Proposal {
    /// jdtls joins nearby edits into one. Its parts show which words really change.
    pub fn into_parts(self) -> Vec<Proposal> {
        let old_text = self.source.text.slice(self.span);
        if [old_text, &self.text].iter().any(|text| words::all(text).count() < 2) {
            return vec![self];
        }

        let old = tokens(old_text);
        let new = tokens(&self.text);
        let starts = old.iter().scan(self.span.start, |end, token| {
            Some(std::mem::replace(end, *end + token.len() as u32))
        });
        let starts: Vec<_> = starts.chain([self.span.end]).collect();

        let mut changes = similar::capture_diff_slices(similar::Algorithm::Myers, &old, &new);
        changes.retain(|change| change.tag() != similar::DiffTag::Equal);
        let parts = changes.iter().map(|change| Proposal {
            source: self.source.clone(),
            span: Span {
                start: starts[change.old_range().start],
                end: starts[change.old_range().end],
            },
            text: new[change.new_range()].concat(),
        });
        parts.collect()
    }
}

/// The words of a text, and what is between them.
fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    let mut end = 0;
    for word in words::all(text) {
        tokens.extend([&text[end..word.start as usize], &text[word.range()]]);
        end = word.end as usize;
    }
    tokens.push(&text[end..]);
    tokens
}

/// An edit to a file that is not the workspace's own is a gap.
pub(crate) async fn proposals(
    scope: &Scope<'_>,
    server: &dyn Server,
    edits: Vec<Edit>,
) -> Result<Found<Vec<Proposal>>> {
    let mut gaps = Gaps::new();
    let mut proposals: Vec<Proposal> = Vec::new();

    for Edit { location, text } in edits {
        let (name, file) = match &location.resource {
            Resource::File(path) => (scope.files.name_of(path), scope.files.at(path)),
            Resource::Other(uri) => (uri.as_str().into(), None),
        };
        // Such a server's word on a file that is not open may be out of date.
        let is_open = file.as_ref().is_some_and(|file| server.is_open(file));
        if server.index_scope() == IndexScope::OpenFiles && !is_open {
            continue;
        }
        let Some(file) = file.filter(|file| !file.external) else {
            gaps.add(left_alone(&name));
            continue;
        };

        let source = match proposals.last() {
            Some(last) if last.source.file.name == file.name => last.source.clone(),
            _ => scope.files.source(&file).await?,
        };
        proposals.push(Proposal { span: location.extent.span(&source.text), source, text });
    }
    Ok(gaps.with(proposals))
}

fn left_alone(name: &WorkspacePath) -> Gap {
    let message = format!("{name} is left alone, being ignored or outside the workspace.");
    let gap = Gap::new(GapKind::Unedited, message).path(name);
    gap.remedy("Generate or edit it. If it is a dependency, keep the name.")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::analysis::testing::Fixture;

    async fn source(text: &str) -> Source {
        let fixture = Fixture::new(&format!("//- a.py\n{text}"));
        let parse = async |scope: &Scope<'_>, _: crate::analysis::problems::Past<'_>| {
            Ok(Gaps::new().with(scope.files.source(fixture.file("a.py")).await?))
        };
        fixture.run(parse).await.whole()
    }

    fn at(offset: u32) -> SiteKey {
        SiteKey { file: "a.py".into(), offset }
    }

    #[tokio::test]
    async fn a_place_is_followed_through_the_edits_and_back() {
        let source = source("ab = ab + c\n").await;
        let mut edits = Edits::default();
        assert_eq!(edits.replace(&source, Span::from(0..2), "long"), None);
        assert_eq!(edits.replace(&source, Span::from(5..7), "x"), None);

        assert_eq!(edits.files["a.py"].new_text(), "long = x + c\n");
        for (old, new) in [(0, 0), (3, 5), (5, 7), (10, 11)] {
            assert_eq!(edits.new_place(&at(old)), at(new));
            assert_eq!(edits.old_place(&at(new)), at(old));
        }
    }

    #[tokio::test]
    async fn a_joined_edit_is_split_into_the_words_that_change() {
        let source = source("x = a('a', a)\n").await;
        let joined = Proposal { source, span: Span::from(4..12), text: "bb('a', bb".into() };

        let parts = joined.into_parts();

        let parts: Vec<_> = parts.iter().map(|part| (part.span.range(), &*part.text)).collect();
        assert_eq!(parts, [(4..5, "bb"), (11..12, "bb")]);
    }

    #[tokio::test]
    async fn an_edit_that_overlaps_another_is_a_gap_but_a_repeated_one_is_not() {
        let source = source("abc\n").await;
        let mut edits = Edits::default();
        assert_eq!(edits.replace(&source, Span::from(0..2), "x"), None);
        assert_eq!(edits.replace(&source, Span::from(0..2), "x"), None);
        assert_eq!(edits.replace(&source, Span::from(0..0), "y"), None);

        assert!(edits.replace(&source, Span::from(1..3), "z").is_some());
        assert_eq!(edits.files["a.py"].new_text(), "yxc\n");
    }
}
