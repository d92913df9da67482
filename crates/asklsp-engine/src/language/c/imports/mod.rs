//! `#include`. The include path is the build's secret, so any file whose path ends so may be meant.

mod moving;

use std::{
    cmp::Reverse,
    sync::{Arc, LazyLock},
};

use asklsp_text::Span;
use camino::Utf8Path;
use foldhash::HashMap;
use regex::Regex;

use crate::language::{
    imports::{
        Code, ImportForm, ImportRules, Mending, Move, Resolution, Resolver, Tree, Written,
        WrittenImport, paths,
    },
    pattern,
};

pub(super) struct Rules;

impl ImportRules for Rules {
    fn family(&self) -> &'static str {
        "c"
    }

    fn other_extensions(&self) -> &'static [&'static str] {
        &["inc", "def", "ipp", "tcc", "tpp", "S", "cu", "cuh", "m", "mm", "y", "l"]
    }

    fn pastes_text(&self) -> bool {
        true
    }

    /// A quoted include has the form of a path, since it is first looked for beside its file.
    fn read(&self, code: &Code) -> Written {
        static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
            let directive = r"#[ \t]*(?:include|include_next|import|embed)";
            let operator = r"__has_include[ \t]*\(";
            // A macro that holds a header's name is there to be included.
            let definition = r#"#[ \t]*define[ \t]+\w+[ \t]+["<]([\w./-]+\.(?:h|hh|hpp|hxx))[">]"#;
            let path = r#"[ \t]*["<]([^">\r\n]+)[">]"#;
            pattern(&format!("(?:{directive}|{operator}){path}|{definition}"))
        });

        let mut imports = Vec::new();
        for found in INCLUDE.captures_iter(code.as_str()) {
            let Some(path) = found.get(1).or(found.get(2)) else { continue };
            if code.syntax.is_prose(found.get_match().start() as u32) {
                continue;
            }
            let is_quoted = code.as_str()[path.end()..].starts_with('"');
            let form = if is_quoted { ImportForm::Path } else { ImportForm::Static };
            imports.push(code.import_at(path, form));
        }
        Written { imports, ..Written::default() }
    }

    fn resolver<'a>(&self, tree: &'a Arc<dyn Tree>) -> Box<dyn Resolver + 'a> {
        Box::new(Includes::new(&**tree))
    }

    fn by_absolute_path(&self, span: Span, path: &Utf8Path) -> Option<(Span, String)> {
        Some(moving::quoted(span, path.as_str()))
    }

    fn mend(&self, moved: &Move, mending: &mut Mending) {
        moving::mend(moved, mending);
    }
}

struct Includes<'a> {
    tree: &'a dyn Tree,
    by_file_name: HashMap<&'a str, Vec<&'a str>>,
}

impl<'a> Includes<'a> {
    fn new(tree: &'a dyn Tree) -> Includes<'a> {
        let mut by_file_name = HashMap::<_, Vec<_>>::default();
        for name in tree.below("") {
            by_file_name.entry(paths::file_name(name)).or_default().push(name);
        }
        Includes { tree, by_file_name }
    }
}

impl Resolver for Includes<'_> {
    fn resolve(&self, from: &str, import: &WrittenImport) -> Resolution {
        let path = import.module.replace('\\', "/");
        let beside = paths::join(paths::folder(from), &path);
        if import.form == ImportForm::Path
            && let Some(file) = beside.and_then(|name| self.tree.file_at(&name))
        {
            return Resolution::of([file]);
        }

        let tail = path.trim_start_matches(['.', '/']);
        let namesakes = self.by_file_name.get(paths::file_name(tail)).into_iter().flatten();
        let mut files: Vec<_> = namesakes.clone().copied().collect();
        files.retain(|name| paths::ends_with(name, tail));
        if files.is_empty() {
            // A build may lay its headers out in a folder of symlinks.
            let linked = paths::ancestors(from)
                .flat_map(|folder| [folder.to_owned(), paths::child(folder, "include")])
                .filter_map(|folder| self.tree.file_at(&paths::child(&folder, tail)));
            return Resolution::of(linked.take(namesakes.count().min(1)));
        }

        files.sort_by_key(|name| {
            (self.tree.is_ignored(name), Reverse(paths::shared_depth(name, from)), name.len())
        });
        let is_guess = files.iter().filter(|name| !self.tree.is_ignored(name)).count() > 1;
        Resolution { is_guess, ..Resolution::of(files) }
    }
}
