//! How the files of a language import one another.

/// One language's rules for imports.
pub(crate) trait ImportRules: Sync {}
