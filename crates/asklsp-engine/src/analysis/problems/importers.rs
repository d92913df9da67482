//! What one file takes of the changed surface of another.

use std::collections::BTreeSet;

use asklsp_text::{Span, words};

use super::{
    module_variables::ModuleVariables,
    surface::{HeldModules, ReturnTypes, Surface, resting_on, spellings},
};
use crate::{
    analysis::imports::Import,
    files::{File, Site, Source},
};

/// A file whose surface has changed, as one of those that see it does.
pub(super) struct Seen<'a> {
    pub file: &'a File,
    pub surface: &'a Surface,
    /// The viewer's imports of it. There are none if it is seen without.
    pub imports: Vec<&'a Import>,
}

pub(super) struct Effect {
    pub may_break: bool,
    /// What may have changed of the viewer's own.
    pub surface: Surface,
}

pub(super) fn effect_on(viewer: &Source, seen: &Seen<'_>, returns: ReturnTypes) -> Effect {
    let Surface::Names(names, held) = seen.surface else {
        return Effect { may_break: true, surface: Surface::Whole };
    };
    let mut taken = Taken::default();

    for import in &seen.imports {
        match viewer.syntax.imports.iter().find(|span| span.contains(import.span.start)) {
            Some(&statement) => taken.add_statement(viewer, statement, import.span, seen.file),
            // It is an expression, whose value is the whole module.
            None => taken.sites.push(viewer.name_at(import.span.start)),
        }
    }

    let takes_any = taken.has_whole_module
        || seen.imports.is_empty()
        || !viewer.file.language().has_module_scope;
    let names_taken: Vec<_> = names.iter().filter(|name| takes_any || taken.names(name)).collect();
    taken.sites.extend(names_taken.into_iter().flat_map(|name| spellings(viewer, name)));

    let own_held = taken.follow_modules(viewer, names, held);

    // Where the syntax is in doubt, so is what the file takes.
    let may_break =
        !taken.sites.is_empty() || taken.has_wildcard || !viewer.syntax.damaged.is_empty();
    let mut surface =
        if may_break { resting_on(viewer, taken.sites, returns) } else { Surface::default() };
    surface.add(Surface::Names(BTreeSet::new(), own_held));
    if taken.has_wildcard {
        surface.add(seen.surface.clone());
    }
    Effect { may_break, surface }
}

#[derive(Default)]
struct Taken<'a> {
    /// The words of the statements.
    named: BTreeSet<&'a str>,
    /// The variables that hold the module, which other files can import in turn.
    modules: BTreeSet<String>,
    /// The name that it has as a member of the viewer's package.
    submodule: Option<String>,
    has_whole_module: bool,
    has_wildcard: bool,
    /// The places that rest on all of the module.
    sites: Vec<Site>,
}

impl<'a> Taken<'a> {
    /// A name such as `$a` is more than a word, and `$` is none.
    fn names(&self, name: &str) -> bool {
        words::all(name).all(|word| self.named.contains(&name[word.range()]))
    }

    /// Adds the places that use a changed module through a variable, and gives the modules that
    /// the viewer holds in turn. `names` and `held` are those of the file that it sees.
    fn follow_modules(
        &mut self,
        viewer: &Source,
        names: &BTreeSet<String>,
        held: &HeldModules,
    ) -> HeldModules {
        let holds_the_file = !self.modules.is_empty() || self.submodule.is_some();
        let is_taken = |variable: &&String| self.has_wildcard || self.names(variable);
        let mut own_variables = self.modules.clone();
        own_variables.extend(held.variables.iter().filter(is_taken).cloned());
        if !holds_the_file && own_variables.is_empty() {
            return HeldModules::default();
        }

        let modules = ModuleVariables::new(viewer, own_variables, &held.variables);
        self.sites.extend(modules.uses_as_a_whole());
        self.sites.extend(modules.uses_of_members(&held.members));

        let mut variables = modules.into_names();
        variables.extend(self.submodule.clone());
        let mut members = held.members.clone();
        if holds_the_file {
            members.extend(names.iter().cloned());
        }
        HeldModules { variables, members }
    }

    fn add_statement(&mut self, viewer: &'a Source, statement: Span, path: Span, module: &File) {
        let text = viewer.text.slice(statement);
        // In `import a.b` the path is a variable too, and in `from a.b import c` it is not.
        let mut spans: Vec<_> = viewer.identifiers(statement).collect();
        spans.retain(|span| !text.starts_with("from") || !path.covers(*span));
        self.named.extend(spans.iter().map(|&span| viewer.text.slice(span)));

        for &name in viewer.syntax.default_imports.iter().filter(|name| statement.covers(**name)) {
            self.sites.extend(spellings(viewer, viewer.text.slice(name)));
        }

        let after_star = text.split_once('*').map(|(_, after)| after.trim_start());
        let namespace =
            after_star.and_then(|after| after.strip_prefix("as")?.split_whitespace().next());
        self.has_wildcard |= text.contains('*') && namespace.is_none();
        self.has_whole_module |= text.contains('*');

        let mut variables = Vec::from_iter(namespace);
        for &span in &spans {
            let alias = viewer.syntax.aliases.iter().find(|alias| alias.original == span);
            let word = viewer.text.slice(span);
            // `import a.b` binds `a`.
            let is_its_package =
                span.start == path.start && viewer.site(span).text_after().starts_with('.');
            if word == module.module_name() || is_its_package {
                variables.push(alias.map_or(word, |alias| viewer.text.slice(alias.local)));
            } else if word == "default" {
                // That of a CommonJS module is all of it.
                self.sites.push(viewer.site(span));
            }
        }
        if viewer.file.language().has_module_scope {
            self.has_whole_module |= !variables.is_empty();
            self.modules.extend(variables.into_iter().map(str::to_owned));
        }

        // A package gets a variable for each of its modules that is imported.
        let marker = viewer.file.language().package_marker;
        let is_a_package = marker.is_some_and(|marker| viewer.file.file_name().starts_with(marker));
        if is_a_package && module.name.starts_with(viewer.file.name.folder()) {
            self.submodule = Some(module.module_name().into());
        }
    }
}
