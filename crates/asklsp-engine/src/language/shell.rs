//! Bash, and the POSIX shell.

use super::Language;

pub(super) fn language() -> Language {
    Language {
        family: "bash",
        extensions: &["sh", "bash"],
        interpreters: &["sh"],
        script_name: Some("script.sh"),
        ..Language::default()
    }
}
