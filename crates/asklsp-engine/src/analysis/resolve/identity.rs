//! How many symbols some declarations of one name are.

use std::collections::{BTreeMap, HashMap, HashSet};

use asklsp_syntax::Form;
use asklsp_text::Kind;

use super::{Subject, declarations::is_inline_namespace};
use crate::{
    analysis::{
        overloads,
        signatures::{self, Signature},
        stubs,
    },
    api::{Item, QualifiedName},
    config::Config,
    files::Site,
    language::Overloads,
};

/// Declarations of one name in one scope are one symbol. Where headers are pasted, all files
/// share a scope.
pub(super) fn into_symbols(
    declarations: Vec<Site>,
    wanted: &QualifiedName<'_>,
    config: &Config,
) -> Vec<Subject> {
    let names: HashSet<_> = declarations.iter().map(name_in_code).collect();
    let mut by_scope = BTreeMap::<_, Vec<Site>>::new();
    for site in declarations {
        let is_static = site.symbol().is_some_and(|symbol| symbol.is_static);
        let is_global = !is_static && site.file().linkage(config).has_headers();
        let parent = site.symbol().and_then(|symbol| symbol.parent);
        let scope = (!is_global).then(|| (site.file().name.clone(), parent));
        // Without overloads, a class and its objects can each have a member of one name.
        let is_apart =
            site.is_static_member() && site.file().language().overloads != Overloads::Distinct;
        by_scope.entry((scope, full_name(&site, &names), is_apart)).or_default().push(site);
    }

    let fitting = by_scope.into_values().map(|namesakes| match wanted.parameters {
        Some(parameters) => with_parameters(namesakes, parameters, wanted.text.ends_with(" const")),
        None => namesakes,
    });
    let subjects: Vec<_> = fitting.flat_map(symbols_of).collect();

    // The uses of a stub are found from the code that it describes, if it is clear which that is.
    let is_stub = |stub: &Subject| {
        subjects.iter().any(|code| stubs::describes(&stub.site, &code.site, config))
    };
    let code: Vec<_> = subjects.iter().filter(|subject| !is_stub(subject)).cloned().collect();
    if code.len() == 1 { code } else { subjects }
}

/// The list that an ambiguous target gives: the likeliest first.
pub(super) fn candidate_items(subjects: &[Subject]) -> Vec<Item> {
    let mut listed = Vec::new();
    for subject in subjects {
        let items = subject.definitions().into_iter().map(|site| site.declaration_item());
        listed.extend(items.map(|item| (subject.is_local(), item)));
    }
    listed.sort_by_cached_key(|(is_local, item)| {
        (item.test, *is_local, item.path.clone(), item.line, item.column)
    });
    listed.into_iter().map(|(_, item)| item).collect()
}

/// Its qualified name without inline namespaces, and with an alias of a namespace spelled out.
fn name_in_code(site: &Site) -> String {
    let source = &site.source;
    let mut name = site.qualified_name().unwrap_or_default();
    for (_, namespace) in site.enclosing().filter(|(_, outer)| is_inline_namespace(source, outer)) {
        name = format!(".{name}").replacen(&format!(".{}.", namespace.name), ".", 1)[1..].into();
    }
    for alias in &source.syntax.aliases {
        if let Some(rest) = name.strip_prefix(&format!("{}.", source.text.slice(alias.local))) {
            return format!("{}.{rest}", source.text.slice(alias.original));
        }
    }
    name
}

/// A C++ method's definition may leave out a namespace that its file is `using`. It then goes by
/// the longer name, if that is one of those `declared`.
fn full_name(site: &Site, declared: &HashSet<String>) -> String {
    let written = name_in_code(site);
    let Some(opened_by) = site.file().language().opened_namespace.filter(|_| site.has_owner())
    else {
        return written;
    };

    let class = written.split('.').next().unwrap_or_default();
    let namespaces = site.source.imports().filter_map(|import| opened_by(import, class));
    let mut longer = namespaces.map(|namespace| format!("{namespace}.{written}"));
    longer.find(|name| declared.contains(name)).unwrap_or_else(|| written.clone())
}

/// The overloads that fit best. Values, as in a stack trace, and a mere `()` need fit none.
fn with_parameters(namesakes: Vec<Site>, parameters: &str, is_const: bool) -> Vec<Site> {
    let has_overloads = namesakes[0].file().language().overloads == Overloads::Distinct;
    let are_functions = namesakes.iter().all(Site::is_function);
    if !has_overloads || !are_functions {
        return namesakes;
    }
    if !signatures::is_list_of_types(parameters) {
        return at_line(namesakes, signatures::line_in(parameters));
    }

    let misfit = |overload: &Vec<Site>| {
        let least =
            overload.iter().filter_map(|site| signatures::misfit(site, parameters)).min()?;
        let differs_in_const = Signature::of(&overload[0]).is_const() != is_const;
        Some(2 * least + usize::from(differs_in_const))
    };
    let mut overloads = overloads::split(namesakes);
    let least = overloads.iter().filter_map(misfit).min();
    if least.is_some() || !parameters.trim().is_empty() {
        overloads.retain(|overload| least.is_some() && misfit(overload) == least);
    }
    overloads.concat()
}

/// The overload that holds a stack trace's line, or else all.
fn at_line(mut overloads: Vec<Site>, line: Option<u32>) -> Vec<Site> {
    let holds_line = |site: &Site| {
        let item = site.declaration_item();
        line.is_some_and(|line| item.line <= line && Some(line) <= item.end_line)
    };
    if overloads.iter().any(holds_line) {
        overloads.retain(holds_line);
    }
    overloads
}

/// The symbols that the namesakes of one scope are.
fn symbols_of(namesakes: Vec<Site>) -> Vec<Subject> {
    let implementations: Vec<_> =
        namesakes.iter().filter(|site| site.is_implementation()).cloned().collect();

    // Syntax does not tell one block, or one table, from another in the same function.
    let stands_apart = |site: &Site| {
        let is_accessor = site.declares(|kind| kind == Kind::Property);
        !is_accessor && (site.is_local() || site.has_form(Form::Inline))
    };
    if implementations.len() > 1 && implementations.iter().all(stands_apart) {
        return implementations.into_iter().map(overloads::whole_function).collect();
    }

    // If several files or specialisations of a template define it, each has its own.
    if overloads::split(namesakes.clone()).iter().any(|overload| is_defined_twice(overload)) {
        let defining =
            namesakes.chunk_by(are_together).filter(|together| together.iter().any(is_definition));
        return defining.filter_map(|together| subject_of(together.to_vec())).collect();
    }
    Vec::from_iter(subject_of(namesakes))
}

/// A static member is declared in its class, and defined once more outside it.
fn is_defined_twice(declarations: &[Site]) -> bool {
    let mut first_seen = HashMap::new();
    declarations.iter().filter(|site| is_definition(site)).any(|site| {
        let first = first_seen.entry(site.has_owner() && !site.is_function()).or_insert(site);
        !are_together(first, site)
    })
}

/// Whether they are in one file, and not in two classes.
fn are_together(a: &Site, b: &Site) -> bool {
    let class_of = |site: &Site| site.parent().filter(|outer| outer.declares(Kind::is_type));
    let classes = class_of(a).zip(class_of(b));
    a.is_in_file_of(b) && classes.is_none_or(|(of_a, of_b)| of_a.is_at(&of_b))
}

/// Whether it makes the thing, rather than says that another declaration does.
fn is_definition(site: &Site) -> bool {
    let is_typedef_of_namesake = site
        .aliased()
        .any(|original| original.name() == site.name() && !original.text_before().ends_with("::"));
    let only_announces = site.is_prototype()
        || site.has_form(Form::Forward)
        || site.is_marked(&["extern"])
        || is_typedef_of_namesake;
    site.has_body() || !only_announces
}

fn subject_of(mut declarations: Vec<Site>) -> Option<Subject> {
    declarations.sort_by_key(|site| {
        (site.has_form(Form::Assigned), !site.is_implementation(), site.has_form(Form::Forward))
    });
    let mut declarations = declarations.into_iter();
    Some(Subject { site: declarations.next()?, other_declarations: declarations.collect() })
}
