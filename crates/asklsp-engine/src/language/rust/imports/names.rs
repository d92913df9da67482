//! Follows a path through the modules that it names.
//!
//! A `use` inside a function counts for its whole module, which errs only if two give one name.

use super::{
    modules::{ModulePath, Modules},
    use_trees::{End, UseTree},
};
use crate::language::imports::Code;

/// What one segment of a path leads to.
pub(super) struct Step {
    pub module: ModulePath,
    pub by: By,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum By {
    /// `crate`, `self`, or a library's name.
    Anchor,
    Super,
    /// The name that its `mod` gives it, whether in the parent or through a glob.
    Declaration,
    /// The same name, which a `use` has brought in.
    Import,
    Alias,
}

/// A name that a `use` brings in, or a glob.
struct Binding<'a> {
    /// `None` for a glob.
    name: Option<&'a str>,
    path: Vec<&'a str>,
    is_alias: bool,
}

/// The look-ups under way. Imports can form cycles, and one that comes round again has no answer.
type Pending = Vec<(ModulePath, String)>;

/// The steps of a path in `scope`, for as far as it names modules. In a `use` group, `base` is
/// the module that the path before the brace names.
pub(super) fn walk(
    modules: &Modules,
    scope: &ModulePath,
    base: Option<&ModulePath>,
    segments: &[&str],
) -> Vec<Step> {
    Lookup { modules, pending: Pending::new() }.walk(scope, base, segments)
}

/// Whether a module has something else by the name of its child, as after `pub use fee::fee`.
pub(super) fn has_namesake(modules: &Modules, child: &ModulePath) -> bool {
    let Some(parent) = child.parent() else { return false };
    let is_declared = modules.at(&parent).any(|module| {
        let mut symbols = module.file.code.syntax.symbols.iter();
        symbols.any(|symbol| {
            *symbol.name == *child.name() && symbol.kind.is_callable() && symbol.parent.is_none()
        })
    });
    is_declared
        || bindings(modules, &parent).iter().any(|binding| binding.name == Some(child.name()))
}

struct Lookup<'a> {
    modules: &'a Modules<'a>,
    pending: Pending,
}

impl Lookup<'_> {
    fn walk(
        &mut self,
        scope: &ModulePath,
        base: Option<&ModulePath>,
        segments: &[&str],
    ) -> Vec<Step> {
        let mut steps: Vec<Step> = Vec::new();
        for segment in segments {
            let at = steps.last().map(|step| &step.module).or(base);
            let name = segment.trim_start_matches("r#");
            let step = self.step(at.unwrap_or(scope), name);
            let library = || self.library(scope, name).filter(|_| at.is_none());
            match step.or_else(library) {
                Some(step) => steps.push(step),
                None => break,
            }
        }
        steps
    }

    fn step(&mut self, at: &ModulePath, name: &str) -> Option<Step> {
        match name {
            "crate" | "$crate" => {
                Some(Step { module: ModulePath::root(at.in_crate), by: By::Anchor })
            }
            "self" => Some(Step { module: at.clone(), by: By::Anchor }),
            "super" => Some(Step { module: at.parent()?, by: By::Super }),
            _ => self.member(at, name),
        }
    }

    fn library(&self, scope: &ModulePath, name: &str) -> Option<Step> {
        let crates = &self.modules.crates;
        let libraries = crates.libraries_of(&crates.crates[scope.in_crate]);
        let (_, library) = libraries.into_iter().find(|(known, _)| known == name)?;
        let index = crates.crates.iter().position(|known| known.root == library.root)?;
        Some(Step { module: ModulePath::root(index), by: By::Anchor })
    }

    fn member(&mut self, at: &ModulePath, name: &str) -> Option<Step> {
        let child = at.child(name);
        if self.modules.at(&child).next().is_some() {
            return Some(Step { module: child, by: By::Declaration });
        }

        let question = (at.clone(), name.to_owned());
        // Types start with a capital, and most paths start with a type.
        if name.starts_with(char::is_uppercase) || self.pending.contains(&question) {
            return None;
        }
        // It stays pending if it has no answer, which spares asking again.
        self.pending.push(question.clone());
        let step = self.imported(at, name)?;
        self.pending.retain(|pending| *pending != question);
        Some(step)
    }

    fn imported(&mut self, at: &ModulePath, name: &str) -> Option<Step> {
        let all = bindings(self.modules, at);
        let named: Vec<_> = all.iter().filter(|binding| binding.name == Some(name)).collect();
        for binding in &named {
            if let Some(last) = self.whole_path(at, &binding.path) {
                let is_alias = binding.is_alias || last.by == By::Alias;
                return Some(Step { by: if is_alias { By::Alias } else { By::Import }, ..last });
            }
        }

        let mut globs = all.iter().filter(|binding| binding.name.is_none() && named.is_empty());
        globs.find_map(|glob| {
            let source = self.whole_path(at, &glob.path)?;
            self.member(&source.module, name)
        })
    }

    fn whole_path(&mut self, scope: &ModulePath, path: &[&str]) -> Option<Step> {
        let mut steps = self.walk(scope, None, path);
        if steps.len() == path.len() { steps.pop() } else { None }
    }
}

fn bindings<'a>(modules: &'a Modules, path: &ModulePath) -> Vec<Binding<'a>> {
    let mut bindings = Vec::new();
    for module in modules.at(path) {
        for item in module.uses() {
            add_bindings(&module.file.code, &item.tree, Vec::new(), &mut bindings);
        }
    }
    bindings
}

fn add_bindings<'a>(
    code: &'a Code,
    tree: &UseTree,
    mut path: Vec<&'a str>,
    to: &mut Vec<Binding<'a>>,
) {
    path.extend(tree.segments.iter().map(|segment| code.slice(*segment)));
    match &tree.end {
        End::Glob => to.push(Binding { name: None, path, is_alias: false }),
        End::Group(trees) => {
            trees.iter().for_each(|tree| add_bindings(code, tree, path.clone(), to))
        }
        End::Name { alias } => {
            path.pop_if(|last| *last == "self");
            let name = alias.map(|alias| code.slice(alias)).or(path.last().copied());
            to.push(Binding {
                name: Some(name.unwrap_or("self")),
                path,
                is_alias: alias.is_some(),
            });
        }
    }
}
