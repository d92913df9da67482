//! A patch for `git apply`, in bytes, since a file need not be UTF-8.

use std::time::{Duration, Instant};

use similar::{Algorithm, ChangeTag, udiff::UnifiedHunkHeader};

use super::{
    Scope,
    edits::{Edits, FileEdits, Move},
};
use crate::{
    api::{Found, Gap, GapKind, Gaps, Item, Result},
    files::{Source, WorkspacePath},
    storage::{checkout, disk},
};

const CONTEXT_LINES: usize = 3;
/// Past this the patch is still right, but longer than it need be.
const DIFF_TIME: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Patch {
    pub bytes: Vec<u8>,
    /// The place of each edit.
    pub places: Vec<Item>,
}

/// A file that cannot be edited exactly keeps its text.
pub(crate) fn patch_of(scope: &Scope<'_>, edits: &Edits) -> Result<Found<Patch>> {
    let mut gaps = Gaps::new();
    let mut patch = Patch::default();

    // Only git's own form can move or create a file. Its paths start at the top of the work tree.
    let has_git_headers = !edits.moves.is_empty() || !edits.created.is_empty();
    let root = &scope.files.root;
    let top = checkout::work_tree_of(root).filter(|_| has_git_headers).unwrap_or(root);
    let path_of = |name: &WorkspacePath| disk::printed_path(&root.join(&**name), top).into_owned();

    for file in edits.changed_files().iter().filter(|file| !file.external) {
        let in_file = edits.files.get(&file.name);
        let bytes = in_file.map(old_and_new_bytes).transpose();
        let bytes = gaps.recover(bytes)?.flatten();
        let moved = edits.moves.get(&file.name);
        if bytes.is_none() && moved.is_none() {
            continue;
        }

        let old_path = path_of(&file.name);
        let new_path = path_of(&edits.new_name(&file.name));
        if has_git_headers {
            write_git_header(&mut patch.bytes, &old_path, &new_path);
        }
        if let Some(moved) = moved {
            patch.places.push(move_item(moved));
        }
        if let Some(((old, new), in_file)) = bytes.zip(in_file) {
            write_diff(&mut patch.bytes, &quoted("a/", &old_path), &new_path, &old, &new);
            let sites = in_file.replacements.values().map(|edit| in_file.source.site(edit.span));
            patch.places.extend(sites.map(|site| site.reference_item()));
        }
    }

    for (name, text) in &edits.created {
        let path = path_of(name);
        write_git_header(&mut patch.bytes, &path, &path);
        patch.bytes.extend(b"new file mode 100644\n");
        if !text.is_empty() {
            write_diff(&mut patch.bytes, "/dev/null", &path, b"", text.as_bytes());
        }
    }
    Ok(gaps.with(patch))
}

fn move_item(moved: &Move) -> Item {
    let path = moved.file.name.to_string();
    Item { path, line: 1, column: 1, text: format!("moves to {}", moved.to), ..Item::default() }
}

fn old_and_new_bytes(edits: &FileEdits) -> Result<(Vec<u8>, Vec<u8>)> {
    let Source { file, text, .. } = &edits.source;
    let old = file.bytes()?;

    // If decoding lost anything, encoding would change more than the edits.
    let round_trips = text.encode(text.as_str()).is_some_and(|bytes| bytes == old);
    match text.encode(&edits.new_text()).filter(|_| round_trips) {
        Some(new) => Ok((old, new)),
        None => {
            let message =
                format!("{} is left alone: its encoding cannot hold the edit exactly.", file.name);
            let gap = Gap::new(GapKind::Unedited, message).path(&file.name);
            Err(gap.remedy("Edit that file by hand.").into())
        }
    }
}

fn write_git_header(patch: &mut Vec<u8>, old_path: &str, new_path: &str) {
    let mut header = format!("diff --git {} {}\n", quoted("a/", old_path), quoted("b/", new_path));
    if old_path != new_path {
        header += &format!("rename from {}\n", quoted("", old_path));
        header += &format!("rename to {}\n", quoted("", new_path));
    }
    patch.extend(header.bytes());
}

fn write_diff(patch: &mut Vec<u8>, old_label: &str, new_path: &str, old: &[u8], new: &[u8]) {
    let old = lines_of(old);
    let new = lines_of(new);
    let deadline = Some(Instant::now() + DIFF_TIME);
    let operations =
        similar::capture_diff_slices_deadline(Algorithm::Patience, &old, &new, deadline);

    patch.extend(format!("--- {old_label}\n+++ {}\n", quoted("b/", new_path)).bytes());
    for hunk in similar::group_diff_ops(operations, CONTEXT_LINES) {
        patch.extend(format!("{}\n", UnifiedHunkHeader::new(&hunk)).bytes());
        for line in hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
            patch.push(match line.tag() {
                ChangeTag::Equal => b' ',
                ChangeTag::Delete => b'-',
                ChangeTag::Insert => b'+',
            });
            patch.extend(line.value());
            if !patch.ends_with(b"\n") {
                patch.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
}

/// To git only a line feed ends a line, which is not how `similar` splits or prints them.
fn lines_of(bytes: &[u8]) -> Vec<&[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n').collect()
}

/// A path as git quotes it.
fn quoted(side: &str, name: &str) -> String {
    if !name
        .contains(|letter: char| letter.is_ascii_control() || matches!(letter, '"' | '\\' | ' '))
    {
        return format!("{side}{name}");
    }

    let mut escaped = String::new();
    for letter in name.chars() {
        match letter {
            '"' | '\\' => escaped.extend(['\\', letter]),
            _ if letter.is_ascii_control() => escaped += &format!("\\{:03o}", letter as u8),
            _ => escaped.push(letter),
        }
    }
    format!("\"{side}{escaped}\"")
}
