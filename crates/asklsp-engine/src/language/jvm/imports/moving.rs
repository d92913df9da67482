//! Mends Java after a move: a class's package follows its folder, and so does its full name.

use std::collections::{BTreeMap, BTreeSet};

use asklsp_text::{Span, words};

use super::{Classes, PACKAGE, needed_imports};
use crate::language::imports::{Code, Context, Mending, Move, Tree, paths};

/// The new package of each file whose package changes.
pub(super) type NewPackages<'a> = BTreeMap<&'a str, String>;

pub(super) fn check_class_name(tree: &dyn Tree, from: &str, to: &str) -> Result<(), String> {
    let (class, new_class) = (paths::stem(from), paths::stem(to));
    if !from.ends_with(".java") || class == new_class {
        return Ok(());
    }
    match tree.code(from).filter(|code| top_level_types(code).any(|name| name == class)) {
        Some(_) => Err(format!(
            "a Java file is named after its class; use `rename {from}:{class} {new_class}`, \
             which moves the file too"
        )),
        None => Ok(()),
    }
}

pub(super) fn top_level_types(code: &Code) -> impl Iterator<Item = &str> {
    let symbols = code.syntax.symbols.iter();
    let types = symbols.filter(|symbol| symbol.parent.is_none() && symbol.kind.is_type());
    types.map(|symbol| &*symbol.name)
}

pub(super) fn mend(moved: &Move, mending: &mut Mending) {
    let classes = Classes::new(&*moved.before);

    let mut new_packages = NewPackages::new();
    for name in moved.files.keys().filter(|name| name.ends_with(".java")) {
        let Some(code) = moved.before.code(name) else { continue };
        match new_package(moved, &classes, name) {
            Some(package) if package == classes.package_of(name) => {}
            Some(package) => {
                declare_package(name, &code, &package, mending);
                new_packages.insert(name, package);
            }
            None => {
                let reason = "The new folder is under no source root, or is no package name.";
                mending.doubt(name, code.syntax.package.unwrap_or_default().start, reason);
            }
        }
    }

    let renamed = renamed(&classes, &new_packages);
    for name in moved.mentioning.iter().chain(moved.files.keys()).collect::<BTreeSet<_>>() {
        if let Some(code) = moved.before.code(name) {
            respell_full_names(name, &code, &renamed, mending);
        }
    }
    for service in moved.before.below("").filter(|name| name.contains("META-INF/services/")) {
        if renamed.contains_key(paths::file_name(service)) {
            mending.doubt(service, 0, "This file is named after a class whose package changes.");
        }
    }
    needed_imports::add(moved, &classes, &new_packages, &renamed, mending);
}

/// `None` if the new folder does not tell.
fn new_package(moved: &Move, classes: &Classes, name: &str) -> Option<String> {
    let root_of = |name| {
        let package = classes.package_of(name).replace('.', "/");
        let folder = paths::folder(name);
        if package.is_empty() { Some(folder) } else { paths::without_tail(folder, &package) }
    };
    // A file that is not in its package's folder can be anywhere.
    let Some(own_root) = root_of(name) else { return Some(classes.package_of(name)) };

    let new_name = moved.new_path(name);
    let folder = paths::folder(&new_name);
    let others = moved.before.sources().into_iter().filter_map(root_of);
    let usual = paths::ancestors(&new_name).filter(|above| {
        paths::file_name(above) == "java"
            && paths::file_name(paths::folder(paths::folder(above))) == "src"
    });
    let roots = others.chain(usual).map(str::to_owned).chain([moved.new_path(own_root)]);
    let rest =
        roots.filter_map(|root| paths::inside(folder, &root)).min_by_key(|rest| rest.len())?;

    let is_name = rest.chars().all(|letter| letter == '/' || words::is_word_char(letter));
    is_name.then(|| rest.replace('/', "."))
}

fn declare_package(name: &str, code: &Code, package: &str, mending: &mut Mending) {
    let Some(clause) = PACKAGE.captures(&code.masked) else {
        return mending.insert(name, 0, format!("package {package};{0}{0}", code.line_break()));
    };
    match clause.get(1).filter(|_| !package.is_empty()) {
        Some(old) => mending.replace(name, old.range().into(), package),
        None => mending.replace(name, code.with_its_lines(clause.get_match().range().into()), ""),
    }
}

/// The new full name of each class that changes its package, and of each package that moves whole.
fn renamed(classes: &Classes, new_packages: &NewPackages) -> BTreeMap<String, String> {
    let mut renamed = BTreeMap::new();
    for (name, new) in new_packages {
        let old = classes.package_of(name);
        if old.is_empty() {
            continue;
        }

        for class in classes.tree.code(name).iter().flat_map(top_level_types) {
            let new_class = format!("{new}.{class}");
            renamed.insert(format!("{old}.{class}"), new_class.trim_start_matches('.').to_owned());
        }
        if classes.in_package(&old).iter().all(|mate| new_packages.get(mate) == Some(new)) {
            renamed.insert(old, new.clone());
        }
    }
    renamed
}

/// In imports, in code, in strings and in configuration alike.
fn respell_full_names(
    name: &str,
    code: &Code,
    renamed: &BTreeMap<String, String>,
    mending: &mut Mending,
) {
    for (old, new) in renamed {
        let is_class =
            old.rsplit('.').next().is_some_and(|last| last.starts_with(char::is_uppercase));
        for span in words::occurrences(code.as_str(), old) {
            let is_clause = code.syntax.package.is_some_and(|clause| clause.overlaps(span));
            let after = code.line_after(span.end);
            let goes_on =
                after.strip_prefix('.').is_some_and(|next| next.starts_with(words::is_word_char));
            if is_clause || code.line_before(span.start).ends_with('.') || goes_on && !is_class {
                continue;
            }

            match Context::at(name, code, span.start) {
                Context::Documentation => mending.note_document(name),
                Context::Code if is_class || names_a_package(code, span) => {
                    mend_name(name, span, new, code, mending)
                }
                Context::Code => {}
                _ if is_class => mending.replace(name, span, new),
                // It may as well be a group, a module or a logger.
                _ if old.contains('.') => {
                    mending.doubt(name, span.start, "These lines may name a package that moves.");
                }
                _ => {}
            }
        }
    }
}

fn names_a_package(code: &Code, span: Span) -> bool {
    let keyword = code.line_before(span.start).split_whitespace().next_back();
    matches!(keyword, Some("import" | "exports" | "opens"))
}

fn mend_name(name: &str, span: Span, new: &str, code: &Code, mending: &mut Mending) {
    if new.contains('.') || !new.is_empty() && !code.slice(span).ends_with(&format!(".{new}")) {
        mending.replace(name, span, new);
    } else {
        mending.doubt(name, span.start, "A class in the unnamed package cannot be imported.");
    }
}
