//! Mends the code that reaches a moved module as an attribute of its package, as `a.b.f()` does.

use std::collections::BTreeSet;

use asklsp_text::Span;

use super::{
    moving::FileMender,
    respelling::Meaning,
    statements::{self, Name, Statement},
};
use crate::language::imports::paths;

/// Whether the file has an `import variable.module`, so that its uses spell out full names.
pub(super) fn spells_in_full(statements: &[Statement], variable: &str) -> bool {
    plain_imports(statements).any(|name| name.bound() == variable && name.dotted != variable)
}

/// The modules of each `import a.b` that has no alias.
fn plain_imports(statements: &[Statement]) -> impl Iterator<Item = &Name> {
    let plain = statements.iter().filter(|statement| statement.from.is_none());
    plain.flat_map(|statement| &statement.names).filter(|name| name.alias.is_none())
}

pub(super) fn mend(file: &mut FileMender) {
    let mut chains: Vec<_> =
        statements::attribute_chains(file.code, file.statements).into_iter().collect();
    chains.sort();

    for (variable, chains) in chains {
        let Some(bound) = module_in(file, variable) else { continue };
        let needed: BTreeSet<_> = if spells_in_full(file.statements, variable) {
            mend_full_names(file, variable, &bound, &chains)
        } else {
            chains.iter().filter_map(|chain| mend_attributes(file, &bound, *chain)).collect()
        };

        let mut plain = file.statements.iter().filter(|statement| statement.from.is_none());
        let sets_it = |name: &Name| name.alias.is_none() && name.bound() == variable;
        if let Some(statement) = plain.find(|statement| statement.names.iter().any(sets_it)) {
            file.add_before(statement, needed.iter().map(|module| format!("import {module}")));
        }
    }
}

/// The module that an imported variable holds.
fn module_in(file: &FileMender, variable: &str) -> Option<Meaning> {
    file.statements.iter().find_map(|statement| {
        let name = statement.names.iter().find(|name| name.bound() == variable)?;
        let Some(from) = &statement.from else {
            let mut meaning = file.speller.meaning(file.name, &name.dotted)?;
            if name.alias.is_none() {
                meaning.module = paths::child(&meaning.start, variable);
            }
            return Some(meaning);
        };
        let package = file.speller.meaning(file.name, &from.dotted)?;
        Some(Meaning { module: file.speller.submodule(&package.module, &name.dotted)?, ..package })
    })
}

/// The last module that a chain goes through, and the part of the chain that names it.
fn last_module(file: &FileMender, start: &str, chain: Span) -> (String, Span) {
    let mut names = file.code.slice(chain).split('.');
    let mut module = start.to_owned();
    let mut end = chain.start + names.next().unwrap_or_default().len() as u32;
    for name in names {
        let Some(submodule) = file.speller.submodule(&module, name) else { break };
        module = submodule;
        end += name.len() as u32 + 1;
    }
    (module, Span { start: chain.start, end })
}

/// The variable goes on holding the same package, which may not hold the module any more. Gives
/// the module's new name if it is in a new subpackage, which the package itself does not import.
fn mend_attributes(file: &mut FileMender, bound: &Meaning, chain: Span) -> Option<String> {
    let (module, span) = last_module(file, &bound.module, chain);
    let (variable, attributes) = file.code.slice(span).split_once('.')?;
    let package = paths::folder(&module);
    let new_module = file.speller.new_module(&module);
    let new_holder = file.speller.new_module(&bound.module);
    let new_attributes = paths::inside(&new_module, &new_holder).map(|rest| rest.replace('/', "."));
    if new_attributes.as_deref() == Some(attributes) {
        return None;
    }

    let is_exported = file.speller.binding_in(package, paths::file_name(&module)).is_some();
    if is_exported && file.speller.new_module(package) == package {
        return None;
    }
    let Some(new_attributes) = new_attributes else {
        let reason = "These lines reach a module through a package that it would leave.";
        file.mending.doubt(file.name, span.start, reason);
        return None;
    };

    let new = format!("{variable}.{new_attributes}");
    file.mending.replace(file.name, span, &new);
    (paths::folder(&new_module) != package && new_holder == bound.module).then_some(new)
}

/// After `import a.b`, each use follows the new name of the module that it goes through. Gives
/// the modules that no import would bring in any more.
fn mend_full_names(
    file: &mut FileMender,
    variable: &str,
    bound: &Meaning,
    chains: &[Span],
) -> BTreeSet<String> {
    let new_name = |file: &FileMender, module: &str| {
        file.speller.spell(file.name, &file.speller.new_module(module), bound)
    };
    let top_of = |name: &str| name.split('.').next().unwrap_or_default().to_owned();

    let imports: Vec<_> = plain_imports(file.statements).collect();
    let tops_after: Vec<_> = imports
        .iter()
        .map(|import| {
            let meaning = file.speller.meaning(file.name, &import.dotted);
            let new = meaning.and_then(|meaning| new_name(file, &meaning.module));
            top_of(&new.unwrap_or(import.dotted.clone()))
        })
        .collect();

    let mut lost_imports = BTreeSet::new();
    for chain in chains {
        let (module, span) = last_module(file, &bound.module, *chain);
        let Some(new) = new_name(file, &module) else { continue };
        let top = top_of(&new);

        let is_new_variable = imports.iter().all(|import| import.bound() != top);
        let is_taken = is_new_variable
            && file.code.unqualified(&top).any(|word| !file.code.syntax.is_import(word.start));
        // With no attribute after it, it may be a local variable of the same name.
        let is_bare = file.code.slice(*chain) == variable && new != variable;
        if is_taken || is_bare {
            let reason = "The module's new name may mean something else in these lines.";
            file.mending.doubt(file.name, span.start, reason);
        }
        if !is_bare {
            file.mending.respell(file.name, file.code, span, &new);
        }
        if !tops_after.contains(&top) {
            lost_imports.insert(new);
        }
    }

    lost_imports
}
