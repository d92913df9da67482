//! Takes a moved module's `mod` item to its new parent, which is created if need be.

use asklsp_text::{Span, words};

use super::{
    crates::Crates,
    declarations::Declaration,
    modules::{Module, ModulePath, Modules, SourceFile, loaded_by},
    moving::{Relocation, module_folder},
};
use crate::language::imports::{Code, Mending, Move, paths};

pub(super) fn mend(
    moved: &Move,
    modules: &Modules,
    after: &Crates,
    mending: &mut Mending,
) -> Vec<Relocation> {
    let mut relocations = Vec::new();
    for module in modules.all.iter().filter(|module| module.body.is_none()) {
        let Some((holder, item)) = &module.declared else { continue };
        let is_by_name = module_folder(&module.file.name) == module.folder && !item.has_fixed_path;
        if !is_by_name || !moved.moves(&module.file.name) && !moved.moves(&holder.name) {
            continue;
        }
        let new_file = moved.new_path(&module.file.name);
        if loaded_by(after, &*moved.after, &moved.new_path(&holder.name), item).contains(&new_file)
        {
            continue;
        }

        let redeclaration = Redeclaration { moved, modules, module, holder, item, new_file };
        match redeclaration.new_parent(after) {
            Ok((ancestor, missing)) => {
                relocations.push(redeclaration.apply(ancestor, &missing, mending))
            }
            Err(reason) => mending.doubt(&holder.name, item.name.start, reason),
        }
    }
    relocations
}

struct Redeclaration<'a> {
    moved: &'a Move<'a>,
    modules: &'a Modules<'a>,
    module: &'a Module,
    /// The file that has its `mod` item.
    holder: &'a SourceFile,
    item: &'a Declaration,
    new_file: String,
}

impl<'a> Redeclaration<'a> {
    /// The nearest module above the new place, and the folders below it that have no module yet,
    /// the outermost first.
    fn new_parent(&self, after: &Crates) -> Result<(&'a Module, Vec<&str>), &'static str> {
        const OTHER_CRATE: &str = "The module would be outside its crate's tree of modules.";
        if !self.moved.moves(&self.module.file.name) {
            return Err("These modules stay behind, while the file that declares them moves.");
        }
        if self.modules.at(&self.module.path).count() > 1 {
            return Err("Another module has this name under another `cfg`.");
        }
        if after.crates.iter().any(|known| known.root == self.new_file)
            || !self.new_file.ends_with(".rs")
        {
            return Err(OTHER_CRATE);
        }

        let own_folder = module_folder(&self.new_file);
        let mut missing = Vec::new();
        for folder in paths::ancestors(own_folder) {
            let mut owners = self.modules.all.iter().filter(|other| {
                other.folder == folder && other.path.below(&self.module.path).is_none()
            });
            let has_owner = owners.clone().next().is_some();
            let own = owners.find(|other| other.path.in_crate == self.module.path.in_crate);
            if let Some(ancestor) = own {
                let new_names = paths::inside(own_folder, folder).unwrap_or_default();
                let is_name =
                    new_names.chars().all(|letter| letter == '/' || words::is_word_char(letter));
                return if is_name {
                    Ok((ancestor, missing))
                } else {
                    Err("The new path is no module's name.")
                };
            }
            if has_owner {
                break;
            }
            missing.insert(0, folder);
        }
        Err(OTHER_CRATE)
    }

    fn apply(&self, ancestor: &Module, missing: &[&str], mending: &mut Mending) -> Relocation {
        let name = paths::file_name(module_folder(&self.new_file));
        let parent = missing
            .iter()
            .fold(ancestor.path.clone(), |path, folder| path.child(paths::file_name(folder)));
        let relocation = Relocation { old: self.module.path.clone(), new: parent.child(name) };
        if !relocation.changes_parent() {
            mending.replace(&self.holder.name, self.item.name, name);
            return relocation;
        }

        let code = &self.holder.code;
        let whole = with_comments(code, self.item.span);
        mending.replace(&self.holder.name, code.with_its_lines(whole), "");
        self.compare_conditions(ancestor, mending);
        if code.slice(whole).contains("```") {
            mending.doubt(
                &self.holder.name,
                whole.start,
                "The doc tests on this `mod` item move with their paths unchanged.",
            );
        }

        let attributes = code.slice(Span { start: whole.start, end: self.item.visibility.start });
        let mut text = format!("{attributes}{}mod {name};", self.visibility_in(&parent));
        let mut declared = parent;
        for folder in missing.iter().rev() {
            let lines: Vec<_> = text.lines().map(str::trim_start).collect();
            let file = mending.created.entry(self.new_module_file(folder)).or_default();
            let addition = lines.join(code.line_break()) + code.line_break();
            if !file.contains(&addition) {
                *file += &addition;
            }

            declared.names.pop();
            text = format!("{}mod {};", self.visibility_in(&declared), paths::file_name(folder));
        }
        insert_item(ancestor, &text, mending);
        self.open_the_way(ancestor, mending);
        relocation
    }

    /// The visibility that an item of `parent` needs, to be seen by all that saw the module.
    fn visibility_in(&self, parent: &ModulePath) -> &'static str {
        let old = self.holder.code.slice(self.item.visibility).trim();
        let is_seen_anyway = self.module.path.below(parent).is_some();
        match old {
            "pub" => "pub ",
            "" if is_seen_anyway => "",
            _ => "pub(crate) ",
        }
    }

    /// The private modules above the new place would hide it from those that use it.
    fn open_the_way(&self, ancestor: &Module, mending: &mut Mending) {
        for path in ancestor.path.outward().filter(|path| self.module.path.below(path).is_none()) {
            let Some(parent) = path.parent() else { continue };
            let needed = self.visibility_in(&parent);
            for (holder, item) in self.modules.at(&path).filter_map(|above| above.declared.as_ref())
            {
                let present = holder.code.slice(item.visibility).trim();
                let is_root_anyway = parent.names.is_empty() && needed != "pub ";
                let is_enough = present == "pub" || present == needed.trim() || needed.is_empty();
                if is_enough || is_root_anyway {
                    continue;
                }
                if needed == "pub " && self.is_exported() {
                    let reason = "This module is not public, and would hide one that is.";
                    mending.doubt(&holder.name, item.name.start, reason);
                } else if !parent.names.is_empty() {
                    mending.respell(&holder.name, &holder.code, item.visibility, "pub(crate) ");
                }
            }
        }
    }

    /// Whether other crates can name the module.
    fn is_exported(&self) -> bool {
        let above =
            self.module.path.outward().flat_map(|path| self.modules.at(&path).collect::<Vec<_>>());
        let mut items = above.filter_map(|module| module.declared.as_ref());
        items.all(|(holder, item)| holder.code.slice(item.visibility).trim() == "pub")
    }

    /// The compiler checks one configuration, so it would not see that a `cfg` was gained or lost.
    fn compare_conditions(&self, ancestor: &Module, mending: &mut Mending) {
        let conditions = |path: &ModulePath| {
            let modules =
                path.outward().flat_map(|path| self.modules.at(&path).collect::<Vec<_>>());
            let items = modules.filter_map(|module| module.declared.as_ref());
            let lines = items.flat_map(|(holder, item)| holder.code.slice(item.span).lines());
            lines.map(str::trim).filter(|line| line.starts_with("#[cfg(")).collect::<Vec<_>>()
        };

        let old_parent = self.module.path.parent().unwrap_or_else(|| self.module.path.clone());
        if conditions(&old_parent) != conditions(&ancestor.path) {
            let reason =
                "The module's new parent is compiled under another `cfg` than its old one.";
            mending.doubt(&self.holder.name, self.item.name.start, reason);
        }
    }

    /// `folder/mod.rs` or `folder.rs`, as most of the crate has it.
    fn new_module_file(&self, folder: &str) -> String {
        let files = &self.modules.crates.crates[self.module.path.in_crate].files;
        let inside = files.iter().filter(|name| paths::file_name(name) == "mod.rs").count();
        let beside = files
            .iter()
            .filter(|name| self.moved.before.has_folder(paths::without_extension(name)));

        let name = format!("{folder}.rs");
        if inside >= beside.count() || self.moved.before.has_file(&name) {
            format!("{folder}/mod.rs")
        } else {
            name
        }
    }
}

/// An item with the comments directly above it.
fn with_comments(code: &Code, item: Span) -> Span {
    let mut start = item.start;
    while code.line_before(start).trim().is_empty()
        && let Some(above) = code.text.line_of(start).checked_sub(1)
    {
        let line = code.text.line_span(above);
        let comment = code.slice(line).trim_start();
        if !comment.starts_with("///") {
            break;
        }
        start = line.end - comment.len() as u32;
    }
    Span { start, end: item.end }
}

/// After the module's last `mod name;`, else before its first item.
fn insert_item(module: &Module, text: &str, mending: &mut Mending) {
    let SourceFile { name, code, declarations, .. } = &*module.file;
    let lines: Vec<_> = text.lines().map(str::trim_start).collect();

    let last = declarations.iter().rfind(|other| {
        let starts_line = code.line_before(other.span.start).trim().is_empty();
        let is_in_macro = code.syntax.is_macro_argument(other.name.start);
        other.body.is_none() && module.holds(other.name.start) && starts_line && !is_in_macro
    });
    let offset = match (last, module.body) {
        (Some(last), _) => code.text.line_span(code.text.line_of(last.span.end) + 1).start,
        (None, Some(body)) => {
            return mending.insert(name, body.start + 1, format!(" {} ", lines.join("\n")));
        }
        (None, None) => after_inner_attributes(code),
    };

    let line_break = code.line_break();
    let indent = last.map_or("", |last| code.line_before(last.span.start));
    let mut item: String = lines.iter().map(|line| format!("{indent}{line}{line_break}")).collect();
    if !code.line_before(offset).is_empty() {
        item.insert_str(0, line_break);
    }
    if last.is_none() && !code.as_str()[offset as usize..].is_empty() {
        item += line_break;
    }
    mending.insert(name, offset, item);
}

/// Where the file's first item starts, with its documentation.
fn after_inner_attributes(code: &Code) -> u32 {
    let mut rest = code.masked.trim_start();
    while let Some(attribute) = rest.strip_prefix("#![") {
        let mut depth = 1;
        let end = attribute.find(|bracket| {
            depth += i32::from(bracket == '[') - i32::from(bracket == ']');
            depth == 0
        });
        rest = attribute[end.map_or(attribute.len(), |end| end + 1)..].trim_start();
    }

    let start = (code.masked.len() - rest.len()) as u32;
    with_comments(code, Span { start, end: start }).start
}
