//! Shows the workspace's files to a language's rules for imports.

use std::{
    collections::BTreeMap,
    sync::{Arc, LazyLock},
};

use asklsp_text::Text;
use camino::{Utf8Path, Utf8PathBuf};
use foldhash::HashSet;
use parking_lot::Mutex;
use regex::Regex;

use crate::{
    analysis::Scope,
    api::{Error, Gap, GapKind, Gaps, Result},
    files::{File, WorkspacePath},
    language::imports::{Code, ImportRules, Tree, Written, paths},
    storage::disk,
};

pub(crate) struct FileTree {
    pub rules: &'static dyn ImportRules,
    root: Utf8PathBuf,
    /// In order of name.
    files: Arc<[Arc<File>]>,
    /// The files whose imports the rules read, ignored ones included.
    members: Vec<Arc<File>>,
    unlisted: HashSet<WorkspacePath>,
    failures: Mutex<BTreeMap<String, Error>>,
}

impl FileTree {
    pub fn new(scope: &Scope<'_>, rules: &'static dyn ImportRules) -> FileTree {
        FileTree::of_files(scope, rules, scope.files.all())
    }

    /// A tree with other files than the workspace has, which must be in order of name.
    pub fn of_files(
        scope: &Scope<'_>,
        rules: &'static dyn ImportRules,
        files: Arc<[Arc<File>]>,
    ) -> FileTree {
        let members = files.iter().filter(|file| is_member(scope, rules, file));
        FileTree {
            rules,
            root: scope.files.root.clone(),
            members: members.cloned().collect(),
            files,
            unlisted: scope.files.unfollowed_entries().into_iter().collect(),
            failures: Mutex::default(),
        }
    }

    pub fn file(&self, name: &str) -> Option<&Arc<File>> {
        find(&self.files, name)
    }

    pub fn members(&self) -> &[Arc<File>] {
        &self.members
    }

    pub fn is_member(&self, name: &str) -> bool {
        find(&self.members, name).is_some()
    }

    /// What was read before. A minified bundle with no relative path in it imports nothing of ours.
    pub fn imports_without_parsing(&self, file: &File) -> Option<Arc<Written>> {
        static RELATIVE_IMPORT: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r#"(?:from|import|require)\s*\(?\s*["'`]\."#).expect("it is valid")
        });

        file.known_imports(self.rules).or_else(|| {
            let is_a_bundle = file.is_minified() && file.name.as_str().ends_with("js");
            if !is_a_bundle || RELATIVE_IMPORT.is_match(file.text().ok()?.as_str()) {
                return None;
            }
            Some(file.read_imports(
                self.rules,
                &Code::new(Arc::new(String::new().into()), Arc::default()),
            ))
        })
    }

    /// Makes gaps of the files that could not be read. One that changed ends the run.
    pub fn report_failures(&self, scope: &Scope<'_>, gaps: &mut Gaps) -> Result<()> {
        for (name, error) in std::mem::take(&mut *self.failures.lock()) {
            if let (Error::Retry(_), Some(file)) = (&error, self.file(&name)) {
                scope.files.rely_on(file);
            }
            gaps.add(error.into_gap()?);
        }
        Ok(())
    }
}

fn find<'a>(files: &'a [Arc<File>], name: &str) -> Option<&'a Arc<File>> {
    let index = files.binary_search_by(|file| file.name.as_str().cmp(name)).ok()?;
    Some(&files[index])
}

fn is_member(scope: &Scope<'_>, rules: &dyn ImportRules, file: &File) -> bool {
    let family = rules.family();
    if file.grammar.is_some_and(|grammar| grammar.family() == family) {
        return true;
    }

    rules.other_extensions().contains(&paths::extension(file.name.as_str()))
        || file.language().default_linkage.refers_to.iter().any(|other| other == family)
            && file.can_use(Some(family), scope.config)
}

impl Tree for FileTree {
    fn root(&self) -> &Utf8Path {
        &self.root
    }

    fn has_file(&self, name: &str) -> bool {
        self.file(name).is_some()
    }

    fn is_ignored(&self, name: &str) -> bool {
        self.file(name).is_some_and(|file| file.external)
    }

    fn starting_with(&self, prefix: &str) -> Box<dyn Iterator<Item = &str> + '_> {
        let rest = &self.files[self.files.partition_point(|file| file.name.as_str() < prefix)..];
        let count = rest.partition_point(|file| file.name.as_str().starts_with(prefix));
        Box::new(rest[..count].iter().map(|file| file.name.as_str()))
    }

    fn sources(&self) -> Vec<&str> {
        let sources = self.members.iter().filter(|file| !file.external);
        sources.map(|file| file.name.as_str()).collect()
    }

    fn is_unlisted(&self, name: &str) -> bool {
        paths::ancestors(name).chain([name]).any(|path| self.unlisted.contains(path))
    }

    fn unlisted(&self) -> Vec<&str> {
        self.unlisted.iter().map(|name| name.as_str()).collect()
    }

    fn text(&self, name: &str) -> Option<Arc<Text>> {
        let text = self.file(name)?.text();
        text.map_err(|error| self.failures.lock().insert(name.to_owned(), error)).ok()
    }

    fn code(&self, name: &str) -> Option<Code> {
        let text = self.text(name)?;
        let syntax = self.file(name)?.syntax(&text);
        Some(Code::new(text, syntax))
    }

    fn written(&self, name: &str) -> Option<Arc<Written>> {
        let file = find(&self.members, name)?;
        self.imports_without_parsing(file)
            .or_else(|| Some(file.read_imports(self.rules, &self.code(name)?)))
    }

    fn report_malformed(&self, name: &str, cause: &str) {
        let message = format!("Imports may be misread, since {name} does not parse: {cause}.");
        let gap = Gap::new(GapKind::Setup, message).path(name).remedy("Mend that file.");
        self.failures.lock().insert(name.to_owned(), gap.into());
    }

    fn through_links(&self, name: &str) -> Option<String> {
        if !self.is_unlisted(name) {
            return None;
        }

        // The path's end may exist only in this tree, or not at all.
        let mut starts = std::iter::once(name).chain(paths::ancestors(name));
        let (start, real) = starts.find_map(|start| {
            Some((start, disk::real_or_former_path(&self.root.join(start)).ok()?))
        })?;
        if !real.starts_with(&self.root) {
            return None;
        }
        let real = paths::join(&disk::printed_path(&real, &self.root), paths::inside(name, start)?);
        real.filter(|real| real != name)
    }
}
