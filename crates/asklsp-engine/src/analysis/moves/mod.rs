//! The edits that move a file or a folder.
