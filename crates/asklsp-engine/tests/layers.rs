//! Holds the engine to its layers, by reading its source.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
};

use regex::Regex;

/// Each may use only those before it, so there can be no cycle between them.
const LAYERS: [&str; 11] = [
    "api",
    "storage",
    "language",
    "config",
    "files",
    "history",
    "servers",
    "analysis",
    "operations",
    "render",
    "workspace",
];

/// `answer.to_text(..)` has to be a method, and `api` cannot use `render`.
const IMPLEMENTED_ELSEWHERE: [(&str, &str); 1] = [("Answer", "render")];

struct SourceFile {
    layer: &'static str,
    /// How many modules deep it is. A layer's `mod.rs` is at 1.
    depth: usize,
    path: PathBuf,
    /// Without comments.
    code: String,
}

fn source_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("src")
}

fn source_files() -> Vec<SourceFile> {
    let mut files = Vec::new();
    for layer in LAYERS {
        for entry in
            ignore::WalkBuilder::new(source_folder().join(layer)).standard_filters(false).build()
        {
            let entry = entry.unwrap();
            if entry.path().is_file() {
                let text = fs::read_to_string(entry.path()).unwrap();
                let code: Vec<_> =
                    text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
                let depth = entry.depth() + usize::from(entry.file_name() != "mod.rs");
                files.push(SourceFile {
                    layer,
                    depth,
                    path: entry.into_path(),
                    code: code.join("\n"),
                });
            }
        }
    }
    files
}

/// The first name of each path that starts with `crate::`, those in braces included.
fn used_from_crate_root(code: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for path in code.split("crate::").skip(1) {
        match path.strip_prefix('{') {
            Some(group) => names.extend(outermost_items(group).into_iter().map(first_name)),
            None => names.push(first_name(path)),
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

/// The items of a list in braces, given the text after its opening brace.
fn outermost_items(group: &str) -> Vec<&str> {
    let mut items = vec![group];
    let mut depth = 0;
    for (at, letter) in group.char_indices() {
        match letter {
            '{' => depth += 1,
            '}' if depth == 0 => break,
            '}' => depth -= 1,
            ',' if depth == 0 => items.push(&group[at + 1..]),
            _ => {}
        }
    }
    items
}

fn first_name(path: &str) -> &str {
    path.trim_start()
        .split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .next()
        .unwrap()
}

/// What the file uses of the crate's root that is not a layer before its own, or its own.
fn forbidden_uses(file: &SourceFile) -> Vec<&str> {
    let own = LAYERS.iter().position(|layer| *layer == file.layer).unwrap();
    let mut names = used_from_crate_root(&file.code);
    names.retain(|name| !LAYERS[..=own].contains(name));

    // Enough `super`s reach the root too. An inline test module is one deeper than its file.
    let outside_tests = file.code.split("mod tests {").next().unwrap();
    if outside_tests.contains(&"super::".repeat(file.depth)) {
        names.push("super");
    }
    names
}

#[test]
fn the_root_holds_only_the_layers() {
    let entries = fs::read_dir(source_folder()).unwrap();
    let mut names: Vec<_> =
        entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.retain(|name| name != "lib.rs" && !LAYERS.contains(&name.as_str()));

    assert_eq!(names, [""; 0]);
}

#[test]
fn each_layer_uses_only_those_before_it() {
    let files = source_files();
    assert!(files.len() > 100);

    // These fixtures are Rust too, and have a `crate::` of their own.
    for file in files.iter().filter(|file| !file.path.ends_with("moves/tests/rust.rs")) {
        assert_eq!(forbidden_uses(file), [""; 0], "in {}", file.path.display());
    }
}

#[test]
fn a_use_of_a_later_layer_is_found_however_it_is_written() {
    for (code, found) in [
        ("use crate::{api::{Gap, Item}, render::Style};", "render"),
        ("let style = crate::render::Style::default();", "render"),
        ("use crate::Style;", "Style"),
        ("use super::super::render;", "super"),
    ] {
        let file = SourceFile { layer: "files", depth: 2, path: PathBuf::new(), code: code.into() };
        assert_eq!(forbidden_uses(&file), [found]);
    }
}

#[test]
fn no_type_has_methods_in_another_layer() {
    let declaration = Regex::new(r"(?m)^\s*(?:pub(?:\(.+?\))? )?(?:struct|enum) (\w+)").unwrap();
    let inherent_impl = Regex::new(r"(?m)^\s*impl(?:<[^>]*>)? (\w+)(?:<[^>]*>)? \{").unwrap();
    let files = source_files();

    let mut declared_in = BTreeMap::<&str, Vec<&str>>::new();
    for file in &files {
        for found in declaration.captures_iter(&file.code) {
            declared_in.entry(found.extract::<1>().1[0]).or_default().push(file.layer);
        }
    }

    let mut elsewhere = Vec::new();
    for file in &files {
        for found in inherent_impl.captures_iter(&file.code) {
            let (_, [name]) = found.extract();
            if !declared_in[name].contains(&file.layer) {
                elsewhere.push((name, file.layer));
            }
        }
    }
    assert_eq!(elsewhere, IMPLEMENTED_ELSEWHERE);
}
