//! Lua.

use super::{Language, surface::SurfaceRules};

pub(super) fn language() -> Language {
    Language {
        family: "lua",
        extensions: &["lua"],
        interpreters: &["luajit"],
        script_name: Some("script.lua"),
        folder_modules: &["init"],
        surface: SurfaceRules {
            is_typed_comment: Some(|_, comment| {
                comment.starts_with("---") && comment.contains('@')
            }),
            ..SurfaceRules::default()
        },
        ..Language::default()
    }
}
