//! TypeScript and JavaScript, which are one family.

pub(super) mod imports;

use std::sync::LazyLock;

use regex::Regex;

use super::{Language, Linkage, Overloads, captured, pattern, strings};

pub(super) fn language() -> Language {
    Language {
        family: "typescript",
        import_rules: Some(&imports::Rules),
        interpreters: &["node", "nodejs", "deno", "bun", "tsx"],
        default_linkage: Linkage {
            stubs: strings(&[".d.ts", ".d.mts", ".d.cts"]),
            ..Linkage::default()
        },
        folder_modules: &["index"],
        json_imports: Some(imported_paths),
        overloads: Overloads::OneFunction,
        super_prefixes: &["super."],
        filler_qualifiers: &["module", "exports"],
        package_folders: &["node_modules"],
        generated_folders: &["node_modules"],
        ..Language::default()
    }
}

/// Any import can be of JSON, since `require` adds the extension by itself.
pub(super) fn imported_paths(text: &str) -> Vec<&str> {
    static IMPORT: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#"(?-u:\b)(?:from|import|require)\s*\(?\s*["']([^"'\n]+)["']"#));
    captured(&IMPORT, text)
}
