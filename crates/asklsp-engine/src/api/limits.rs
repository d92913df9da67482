//! The bounds on size, depth and count. `docs/limits.md` lists them for users.

/// The largest file that is read.
pub const MAX_FILE_BYTES: u64 = 10_000_000;
/// The most files of a workspace that are listed.
pub const MAX_FILES: usize = 1_000_000;
/// The largest configuration file.
pub const MAX_CONFIG_BYTES: u64 = 1_000_000;
/// The longest target, path, name or revision.
pub const MAX_ARGUMENT_BYTES: usize = 4096;
/// The longest question that `explore` takes.
pub const MAX_QUESTION_BYTES: usize = 64_000;
/// The longest patch that `check` takes.
pub const MAX_PATCH_BYTES: usize = 1_000_000;
/// The most paths in one query.
pub const MAX_ARGUMENTS: usize = 10_000;
/// The longest deadline of a query, in seconds.
pub const MAX_TIMEOUT_SECONDS: f64 = 86_400.0;
/// The deepest tree of calls.
pub const MAX_DEPTH: usize = 10;
/// The most functions whose calls one tree looks up.
pub const MAX_TREE_NODES: usize = 200;
/// Once `impact` has reached tests in more files than this, it goes on by imports alone.
pub const MAX_TRACED_TEST_FILES: usize = 100;
/// `impact` does the same for a user whose name is in more files than this.
pub const MAX_TRACED_NAMESAKE_FILES: usize = 100;
/// How many matches of a name are checked one by one, when none turns out to be a reference.
pub const MAX_FRUITLESS_CHECKS: usize = 1000;
/// How many files those matches may be in.
pub const MAX_FRUITLESS_FILES: usize = 200;
/// The most characters of a source line in a result.
pub const MAX_LINE_CHARS: usize = 400;
/// The most characters of a problem's message.
pub const MAX_MESSAGE_CHARS: usize = 2000;
/// The size at which the audit log is rotated. One older file is kept.
pub const MAX_AUDIT_BYTES: u64 = 10_000_000;
/// The most source that is kept as the first-seen state of a workspace outside git.
pub const MAX_SNAPSHOT_BYTES: u64 = 300_000_000;
/// The default length of an answer's text.
pub const TEXT_CHARS: usize = 8000;
/// Less than this would not hold a header and a summary.
pub const MIN_TEXT_CHARS: usize = 500;
/// The length of an unasked report of new problems.
pub const NEWS_CHARS: usize = 2000;
/// How deep folders are listed.
pub const MAX_FOLDER_DEPTH: usize = 128;
/// The most minified code that one search reads.
pub const MAX_MINIFIED_BYTES: u64 = 1_000_000;
/// The most lines of context on each side of a use.
pub const MAX_CONTEXT_LINES: usize = 50;
/// The most targets in one call of the MCP tool.
pub const MAX_TOOL_TARGETS: usize = 20;
