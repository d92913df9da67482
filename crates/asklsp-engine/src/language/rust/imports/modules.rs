//! The modules of every crate, each with the text that it is made of.

use std::rc::Rc;

use asklsp_text::Span;
use foldhash::HashMap;

use super::{
    crates::Crates,
    declarations::{self, Declaration},
    use_trees::{self, Use},
};
use crate::language::imports::{Code, Resolver, Tree, paths};

/// Deeper than this, `#[path]` has made a cycle.
const MAX_DEPTH: usize = 32;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) struct ModulePath {
    /// An index into the crates.
    pub in_crate: usize,
    pub names: Vec<String>,
}

impl ModulePath {
    pub fn root(in_crate: usize) -> ModulePath {
        ModulePath { in_crate, names: Vec::new() }
    }

    pub fn name(&self) -> &str {
        self.names.last().map_or("", String::as_str)
    }

    pub fn child(&self, name: &str) -> ModulePath {
        let mut child = self.clone();
        child.names.push(name.to_owned());
        child
    }

    pub fn parent(&self) -> Option<ModulePath> {
        Some(ModulePath { in_crate: self.in_crate, names: self.names.split_last()?.1.to_vec() })
    }

    /// The names that lead here from `ancestor`, which may be this very module.
    pub fn below(&self, ancestor: &ModulePath) -> Option<&[String]> {
        self.names.strip_prefix(&*ancestor.names).filter(|_| self.in_crate == ancestor.in_crate)
    }

    /// This module and those above it, without the root.
    pub fn outward(&self) -> impl Iterator<Item = ModulePath> {
        let all = std::iter::successors(Some(self.clone()), ModulePath::parent);
        all.filter(|module| !module.names.is_empty())
    }
}

pub(super) struct SourceFile {
    pub name: String,
    pub code: Code,
    pub declarations: Vec<Declaration>,
    pub uses: Vec<Use>,
}

pub(super) struct Module {
    pub path: ModulePath,
    pub file: Rc<SourceFile>,
    /// The braces of an inline module.
    pub body: Option<Span>,
    /// Its `mod` item, and the file that has it.
    pub declared: Option<(Rc<SourceFile>, Declaration)>,
    /// Where its children's files are.
    pub folder: String,
}

impl Module {
    /// Whether an offset of its file is in it, and not in a module inside it.
    pub fn holds(&self, offset: u32) -> bool {
        let innermost = declarations::around(&self.file.declarations, offset).last();
        innermost.and_then(|inline| inline.body) == self.body
    }

    pub fn uses(&self) -> impl Iterator<Item = &Use> {
        self.file.uses.iter().filter(|item| self.holds(item.tree.span.start))
    }
}

pub(super) struct Modules<'a> {
    tree: &'a dyn Tree,
    pub crates: Crates<'a>,
    pub all: Vec<Module>,
    /// A path has several modules if `cfg` chooses among them.
    by_path: HashMap<ModulePath, Vec<usize>>,
    files: HashMap<String, Rc<SourceFile>>,
}

impl<'a> Modules<'a> {
    pub fn new(tree: &'a dyn Tree) -> Modules<'a> {
        let crates = Crates::new(tree);
        let roots: Vec<_> = crates.crates.iter().map(|known| known.root.clone()).collect();
        let mut modules = Modules {
            tree,
            crates,
            all: Vec::new(),
            by_path: HashMap::default(),
            files: HashMap::default(),
        };

        for (index, root) in roots.iter().enumerate() {
            modules.add_file(ModulePath::root(index), root, None);
        }
        modules
    }

    pub fn at(&self, path: &ModulePath) -> impl Iterator<Item = &Module> {
        self.by_path.get(path).into_iter().flatten().map(|&index| &self.all[index])
    }

    fn source_file(&mut self, name: &str) -> Option<Rc<SourceFile>> {
        if !self.files.contains_key(name) {
            let code = self.tree.code(name)?;
            let declarations = declarations::read(&code);
            let uses = use_trees::read(&code);
            let file = SourceFile { name: name.to_owned(), code, declarations, uses };
            self.files.insert(name.to_owned(), file.into());
        }
        self.files.get(name).cloned()
    }

    fn add_file(
        &mut self,
        path: ModulePath,
        name: &str,
        declared: Option<(Rc<SourceFile>, Declaration)>,
    ) {
        if let Some(file) = self.source_file(name).filter(|_| path.names.len() < MAX_DEPTH) {
            let folder = self.crates.children_folder(name).to_owned();
            self.add(Module { path, file, body: None, declared, folder });
        }
    }

    fn add(&mut self, module: Module) {
        let file = module.file.clone();
        let parent = module.path.clone();
        let folder = module.folder.clone();
        let children: Vec<_> =
            file.declarations.iter().filter(|child| module.holds(child.name.start)).collect();
        self.by_path.entry(parent.clone()).or_default().push(self.all.len());
        self.all.push(module);

        for child in children {
            let path = parent.child(file.code.slice(child.name));
            let declared = Some((file.clone(), child.clone()));
            if child.body.is_some() {
                let folder = paths::child(&folder, child.folder(&file.code));
                self.add(Module { path, file: file.clone(), body: child.body, declared, folder });
                continue;
            }
            for name in loaded_by(&self.crates, self.tree, &file.name, child) {
                self.add_file(path.clone(), &name, declared.clone());
            }
        }
    }
}

/// The files that a `mod` item in `file` loads.
pub(super) fn loaded_by(
    crates: &Crates,
    tree: &dyn Tree,
    file: &str,
    item: &Declaration,
) -> Vec<String> {
    let written = tree.written(file);
    let imports = written.iter().flat_map(|written| &written.imports);
    let own = imports.filter(|import| item.span.covers(import.span));
    own.flat_map(|import| crates.resolve(file, import).files).collect()
}
