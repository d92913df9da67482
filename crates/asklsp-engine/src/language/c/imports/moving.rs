//! Respells includes after a move.
//!
//! An include stays relative to what it was relative to: its own file, or a folder on the include
//! path. Those folders are known by the includes that start at them.

use std::collections::{BTreeMap, BTreeSet};

use asklsp_text::Span;

use super::Includes;
use crate::language::imports::{ImportForm, Mending, Move, Resolver, WrittenImport, paths};

struct Include<'a> {
    file: &'a str,
    written: WrittenImport,
    /// The likeliest first.
    headers: Vec<String>,
    is_guess: bool,
}

/// Each folder on the include path, with the headers that are found through it.
type SearchFolders<'a> = BTreeMap<&'a str, BTreeSet<&'a str>>;

impl Include<'_> {
    fn is_beside(&self) -> bool {
        let beside = paths::join(paths::folder(self.file), &self.written.module);
        self.written.form == ImportForm::Path && beside.as_ref() == self.headers.first()
    }

    /// `<poll.h>` is no evidence that the folder of the workspace's `poll.h` is searched.
    fn may_be_the_systems(&self) -> bool {
        self.written.form != ImportForm::Path && !self.written.module.contains('/')
    }

    fn search_folder(&self) -> Option<&str> {
        let folder = paths::without_tail(self.headers.first()?, &self.written.module);
        folder.filter(|_| !self.is_beside())
    }
}

pub(super) fn mend(moved: &Move, mending: &mut Mending) {
    let includes = all_includes(moved);
    let mut folders = SearchFolders::new();
    for include in
        includes.iter().filter(|include| !include.is_guess && !include.may_be_the_systems())
    {
        if let Some(folder) = include.search_folder() {
            folders.entry(folder).or_default().insert(&include.headers[0]);
        }
    }

    for include in &includes {
        let header_moves = include.headers.iter().any(|header| moved.moves(header));
        let climbs = include.written.module.starts_with("../");
        if include.is_beside() || climbs && include.headers.is_empty() {
            mend_relative(moved, include, mending);
        } else if header_moves {
            mend_searched(moved, include, &folders, mending);
        }
    }
}

fn all_includes<'a>(moved: &'a Move) -> Vec<Include<'a>> {
    let resolver = Includes::new(&*moved.before);

    let mut includes = Vec::new();
    for file in moved.before.sources() {
        for written in moved.before.written(file).iter().flat_map(|written| &written.imports) {
            let found = resolver.resolve(file, written);
            let written = written.clone();
            includes.push(Include {
                file,
                written,
                headers: found.files,
                is_guess: found.is_guess,
            });
        }
    }
    includes
}

fn mend_relative(moved: &Move, include: &Include, mending: &mut Mending) {
    let old = &include.written.module;
    let Some(new) = moved.rebased(include.file, old).filter(|new| new != old) else { return };
    let keeps_dot = old.starts_with("./");
    let new = new.strip_prefix("./").filter(|_| !keeps_dot).unwrap_or(&new);
    mending.replace(include.file, include.written.span, new);
}

fn mend_searched(moved: &Move, include: &Include, folders: &SearchFolders, mending: &mut Mending) {
    let span = include.written.span;
    let is_unchanged = |header: &String| {
        let folder = paths::without_tail(header, &include.written.module);
        let found =
            folder.map(|folder| paths::child(&moved.new_path(folder), &include.written.module));
        !moved.moves(header) || found == Some(moved.new_path(header))
    };
    if include.headers.iter().all(is_unchanged) {
        return;
    }

    let folder = include.search_folder().filter(|_| !include.is_guess);
    let Some(folder) = folder.filter(|folder| is_searched(include, folder, folders)) else {
        let reason = "Only the include path can tell whether these includes mean what moves.";
        return mending.doubt(include.file, span.start, reason);
    };

    let header = moved.new_path(&include.headers[0]);
    let others = folders.iter().rev().filter(|(_, headers)| headers.len() > 1);
    let mut usable = std::iter::once(folder).chain(others.map(|(other, _)| *other));
    // Another folder may be on the path of another target only, unless this file uses it too.
    let in_reach = usable.find_map(|other| {
        let is_in_reach = other == folder || paths::inside(include.file, other).is_some();
        paths::inside(&header, &moved.new_path(other)).filter(|_| is_in_reach)
    });
    match in_reach {
        Some(path) => mending.replace(include.file, span, path),
        None => {
            let path = paths::relative(paths::folder(&moved.new_path(include.file)), &header);
            let (span, text) = quoted(span, &path);
            mending.replace(include.file, span, text);
        }
    }
}

/// The edit that gives the include at `span` this path, in quotes whatever it was in.
pub(super) fn quoted(span: Span, path: &str) -> (Span, String) {
    (Span { start: span.start - 1, end: span.end + 1 }, format!("\"{path}\""))
}

/// `<time.h>` is the system's, unless something shows that the folder is searched.
fn is_searched(include: &Include, folder: &str, folders: &SearchFolders) -> bool {
    include.written.form == ImportForm::Path
        || folder.is_empty()
        || paths::file_name(folder) == "include"
        || folders.get(folder).is_some_and(|headers| headers.len() > 1)
}
