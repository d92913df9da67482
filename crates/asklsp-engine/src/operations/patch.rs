//! A patch for `git apply`, in bytes, since a file need not be UTF-8.

use std::{
    io::Write,
    time::{Duration, Instant},
};

use similar::{Algorithm, ChangeTag, udiff::UnifiedHunkHeader};

const CONTEXT_LINES: usize = 3;
/// Past this the patch is still right, but longer than it need be.
const DIFF_TIME: Duration = Duration::from_secs(1);

pub(super) fn write(patch: &mut Vec<u8>, name: &str, old: &[u8], new: &[u8]) {
    // To git only a line feed ends a line, which is not how `similar` splits or prints them.
    let [old, new] =
        [old, new].map(|it| it.split_inclusive(|&byte| byte == b'\n').collect::<Vec<_>>());
    let deadline = Some(Instant::now() + DIFF_TIME);
    let operations =
        similar::capture_diff_slices_deadline(Algorithm::Patience, &old, &new, deadline);
    _ = writeln!(patch, "--- {}\n+++ {}", quoted('a', name), quoted('b', name));
    for hunk in similar::group_diff_ops(operations, CONTEXT_LINES) {
        _ = writeln!(patch, "{}", UnifiedHunkHeader::new(&hunk));
        for change in hunk.iter().flat_map(|operation| operation.iter_changes(&old, &new)) {
            patch.push(match change.tag() {
                ChangeTag::Equal => b' ',
                ChangeTag::Delete => b'-',
                ChangeTag::Insert => b'+',
            });
            patch.extend(change.value());
            if !patch.ends_with(b"\n") {
                patch.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
}

fn quoted(side: char, name: &str) -> String {
    if !name.contains(|c: char| c.is_ascii_control() || matches!(c, '"' | '\\' | ' ')) {
        return format!("{side}/{name}");
    }
    let escaped = name.chars().map(|c| match c {
        '"' | '\\' => format!("\\{c}"),
        c if c.is_ascii_control() => format!("\\{:03o}", c as u8),
        c => c.to_string(),
    });
    format!("\"{side}/{}\"", escaped.collect::<String>())
}
