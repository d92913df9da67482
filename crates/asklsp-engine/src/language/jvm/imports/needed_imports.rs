//! Imports the classes that a file saw through its package or a wildcard, and would see no more.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    Classes,
    moving::{NewPackages, top_level_types},
};
use crate::language::imports::{Code, ImportForm, Mending, Move, Written};

/// A top-level class in a package that some file leaves or joins.
struct Class {
    name: String,
    old_package: String,
    new_package: String,
    is_public: bool,
}

/// `renamed` has the packages that move whole, whose wildcard imports follow them.
pub(super) fn add(
    moved: &Move,
    classes: &Classes,
    new_packages: &NewPackages,
    renamed: &BTreeMap<String, String>,
    mending: &mut Mending,
) {
    let affected = affected_classes(classes, new_packages);

    for name in moved.before.sources() {
        let Some(written) = moved.before.written(name) else { continue };
        let old_package = classes.package_of(name);
        let new_package = new_packages.get(name).unwrap_or(&old_package);
        let wildcards: Vec<_> =
            imported(&written).filter_map(|path| path.strip_suffix(".*")).collect();

        let saw = |class: &Class| {
            class.old_package == old_package || wildcards.contains(&&*class.old_package)
        };
        let sees = |class: &Class| {
            let mut opened =
                wildcards.iter().map(|old| renamed.get(*old).map_or(*old, String::as_str));
            class.new_package == *new_package
                || class.old_package != old_package && opened.any(|new| new == class.new_package)
        };
        let mut changed: Vec<_> =
            affected.iter().filter(|class| saw(class) != sees(class)).collect();
        changed.retain(|class| {
            !imported(&written).any(|path| path.rsplit('.').next() == Some(&class.name))
        });
        let Some(code) = (!changed.is_empty()).then(|| moved.before.code(name)).flatten() else {
            continue;
        };

        let mut needed = BTreeSet::new();
        for class in changed {
            let Some(offset) = first_use(&code, &class.name) else { continue };
            if !saw(class) {
                mending.doubt(name, offset, "A class of this name would come into the package.");
            } else if class.is_public && !class.new_package.is_empty() {
                needed.insert(format!("{}.{}", class.new_package, class.name));
            } else {
                mending.doubt(name, offset, "These classes would be private to another package.");
            }
        }
        insert_imports(name, &code, &needed, mending);
    }
}

fn imported(written: &Written) -> impl Iterator<Item = &str> {
    let imports = written.imports.iter().filter(|import| import.form == ImportForm::Static);
    imports.map(|import| import.module.as_str())
}

fn affected_classes(classes: &Classes, new_packages: &NewPackages) -> Vec<Class> {
    let left = new_packages.keys().map(|name| classes.package_of(name));
    let packages: BTreeSet<_> = left.chain(new_packages.values().cloned()).collect();

    let mut affected = Vec::new();
    for package in &packages {
        for file in classes.in_package(package) {
            let Some(code) = classes.tree.code(file) else { continue };
            for name in top_level_types(&code) {
                let symbol = code.syntax.symbols.iter().find(|symbol| *symbol.name == *name);
                let header = symbol.map(|symbol| symbol.span.start..symbol.name_span.start);
                let header = header
                    .map_or("", |header| &code.masked[header.start as usize..header.end as usize]);
                affected.push(Class {
                    name: name.to_owned(),
                    old_package: package.clone(),
                    new_package: new_packages.get(file).unwrap_or(package).clone(),
                    is_public: !file.ends_with(".java")
                        || header.split_whitespace().any(|word| word == "public"),
                });
            }
        }
    }
    affected
}

/// `None` too if the file has a type of its own by that name.
fn first_use(code: &Code, class: &str) -> Option<u32> {
    let mut symbols = code.syntax.symbols.iter();
    if symbols.any(|symbol| *symbol.name == *class && symbol.kind.is_type()) {
        return None;
    }
    code.unqualified(class).next().map(|word| word.start)
}

/// Each goes before the first plain import that sorts after it, else after the last import.
fn insert_imports(name: &str, code: &Code, classes: &BTreeSet<String>, mending: &mut Mending) {
    let line_break = code.line_break();
    let end_mark = if name.ends_with(".java") { ";" } else { "" };

    let mut by_offset = BTreeMap::<u32, String>::new();
    for class in classes {
        let statement = format!("import {class}{end_mark}");
        let mut later = code.syntax.imports.iter().filter(|import| {
            let other = code.slice(**import);
            !other.starts_with("import static") && other > statement.as_str()
        });

        if let Some(next) = later.next() {
            *by_offset.entry(next.start).or_default() += &format!("{statement}{line_break}");
        } else if let Some(last) = code.syntax.imports.last() {
            let end = code.line_at(last.end).end;
            *by_offset.entry(end).or_default() += &format!("{line_break}{statement}");
        } else if let Some(clause) = code.syntax.package {
            let text = by_offset.entry(code.line_at(clause.end).end).or_insert(line_break.into());
            *text += &format!("{line_break}{statement}");
        } else {
            *by_offset.entry(0).or_default() += &format!("{statement}{line_break}");
        }
    }
    for (offset, text) in by_offset {
        mending.insert(name, offset, text);
    }
}
