//! Vue, Svelte and Astro, whose files hold TypeScript beside their templates.

use super::{Language, Linkage, owned, typescript};

pub(super) fn language() -> Language {
    Language {
        extensions: &["vue", "svelte", "astro"],
        default_linkage: Linkage { refers_to: owned(&["typescript"]), ..Linkage::default() },
        import_rules: Some(&typescript::imports::Rules),
        folder_modules: &["index"],
        json_imports: Some(typescript::imported_paths),
        ..Language::default()
    }
}
