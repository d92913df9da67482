//! Lua.

use super::Language;

pub(super) fn language() -> Language {
    Language {
        family: "lua",
        extensions: &["lua"],
        interpreters: &["luajit"],
        folder_modules: &["init"],
        ..Language::default()
    }
}
