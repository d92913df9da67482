//! A patch for `git apply`, in bytes, since a file need not be UTF-8.

use std::time::{Duration, Instant};

use similar::{Algorithm, ChangeTag, udiff::UnifiedHunkHeader};

use super::rename::{Edits, FileEdits};
use crate::api::{Found, Gap, GapKind, Gaps, Item, Result};

const CONTEXT_LINES: usize = 3;
/// Past this the patch is still right, but longer than it need be.
const DIFF_TIME: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Patch {
    pub bytes: Vec<u8>,
    /// The place of each edit.
    pub places: Vec<Item>,
}

/// A file that cannot be edited exactly is left out whole.
pub(crate) fn patch_of(edits: &Edits) -> Result<Found<Patch>> {
    let mut gaps = Gaps::new();
    let mut patch = Patch::default();

    for (name, in_file) in edits {
        let old = in_file.source.file.bytes()?;
        let Some(new) = gaps.recover(edited_bytes(in_file, &old))? else { continue };
        write_diff(&mut patch.bytes, name.as_str(), &old, &new);

        let sites = in_file.replacements.values().map(|edit| in_file.source.site(edit.span));
        patch.places.extend(sites.map(|site| site.reference_item()));
    }
    Ok(gaps.with(patch))
}

fn edited_bytes(edits: &FileEdits, old_bytes: &[u8]) -> Result<Vec<u8>> {
    let text = &edits.source.text;
    let mut edited = String::new();
    let mut copied = 0;
    for replacement in edits.replacements.values() {
        let kept = text.as_str().get(copied..replacement.span.start as usize);
        edited.extend([kept.ok_or_else(|| edits.overlap())?, &replacement.text]);
        copied = replacement.span.end as usize;
    }
    edited += &text.as_str()[copied..];

    // If decoding lost anything, encoding would change more than the edits.
    let round_trips = text.encode(text.as_str()).is_some_and(|bytes| bytes == old_bytes);
    text.encode(&edited).filter(|_| round_trips).ok_or_else(|| {
        let name = &edits.source.file.name;
        let message = format!("{name} is left alone: its encoding cannot hold the edit exactly.");
        Gap::new(GapKind::Unedited, message).path(name).remedy("Edit that file by hand.").into()
    })
}

fn write_diff(patch: &mut Vec<u8>, name: &str, old: &[u8], new: &[u8]) {
    let old = lines_of(old);
    let new = lines_of(new);
    let deadline = Some(Instant::now() + DIFF_TIME);
    let operations =
        similar::capture_diff_slices_deadline(Algorithm::Patience, &old, &new, deadline);

    patch.extend(format!("--- {}\n+++ {}\n", quoted('a', name), quoted('b', name)).bytes());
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
fn quoted(side: char, name: &str) -> String {
    if !name
        .contains(|letter: char| letter.is_ascii_control() || matches!(letter, '"' | '\\' | ' '))
    {
        return format!("{side}/{name}");
    }

    let mut escaped = String::new();
    for letter in name.chars() {
        match letter {
            '"' | '\\' => escaped.extend(['\\', letter]),
            _ if letter.is_ascii_control() => escaped += &format!("\\{:03o}", letter as u8),
            _ => escaped.push(letter),
        }
    }
    format!("\"{side}/{escaped}\"")
}
