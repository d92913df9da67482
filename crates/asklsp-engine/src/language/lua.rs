//! Lua.

use super::Language;

pub(super) fn language() -> Language {
    Language {
        family: "lua",
        extensions: &["lua"],
        interpreters: &["luajit"],
        script_name: Some("script.lua"),
        folder_modules: &["init"],
        ..Language::default()
    }
}
