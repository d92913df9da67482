//! PHP.

use super::{Language, surface::SurfaceRules};

pub(super) fn language() -> Language {
    Language {
        family: "php",
        script_name: Some("script.php"),
        super_prefixes: &["parent::"],
        surface: SurfaceRules {
            is_typed_comment: Some(|_, comment| {
                comment.starts_with("/**") && comment.contains('@')
            }),
            ..SurfaceRules::default()
        },
        ..Language::default()
    }
}
