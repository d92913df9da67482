//! Which declarations a name fits.

use asklsp_syntax::{Form, Symbol};
use asklsp_text::{Kind, words};

use crate::{
    api::QualifiedName,
    files::{Site, Source},
};

/// One of the names that a symbol is inside.
struct Container<'a> {
    name: &'a str,
    /// Whether code can name the symbol without it.
    is_optional: bool,
    is_type: bool,
}

/// The declarations of that name, tests' titles aside.
pub(super) fn declarations_of(sources: &[Source], wanted: &QualifiedName<'_>) -> Vec<Site> {
    let mut found = fitting(sources, wanted);
    found.retain(|site| !site.has_form(Form::Title));

    prefer(&mut found, |site| wanted.is_of_type() && site.declares(Kind::is_type));
    prefer(&mut found, |site| wanted.is_of_instance() && !site.is_static_member());
    for instantiation in wanted.instantiations() {
        prefer(&mut found, |site| is_written_for(site, &instantiation));
    }

    // A constructor that is named after its type is meant by `Pen.Pen` and by `Pen(int)`.
    let is_constructor = |site: &Site| site.declares(|kind| kind == Kind::Constructor);
    let is_doubled = wanted.qualifiers.last() == Some(&wanted.name);
    if (is_doubled || wanted.parameters.is_some()) && found.iter().any(is_constructor) {
        let is_in_namesake =
            |site: &Site| site.parent().is_some_and(|outer| outer.name() == site.name());
        found.retain(|site| !site.declares(Kind::is_type) || is_doubled && is_in_namesake(site));
    } else if found.iter().any(|site| site.declares(Kind::is_type)) {
        found.retain(|site| !is_constructor(site));
    }
    found
}

/// Keeps those that fit, if any does.
fn prefer(found: &mut Vec<Site>, fits: impl Fn(&Site) -> bool) {
    if found.iter().any(&fits) {
        found.retain(fits);
    }
}

/// Whether it is in an `impl` block or a specialisation for such as `Tape<u8>`. A type parameter,
/// as in `Tape<T>`, picks none.
fn is_written_for(site: &Site, instantiation: &str) -> bool {
    let mut headers = site.enclosing().take(2).map(|(_, symbol)| {
        let header = site.source.text.slice(symbol.signature);
        header.split('(').next().unwrap_or_default().replace(' ', "")
    });
    let arguments = instantiation.split_once('<').map_or("", |(_, arguments)| arguments);
    let is_parameter = words::all(arguments).any(|word| word.range().len() == 1);
    !is_parameter && headers.any(|header| header.contains(instantiation))
}

pub(super) fn titles_of(sources: &[Source], wanted: &QualifiedName<'_>) -> Vec<Site> {
    let mut found = fitting(sources, wanted);
    found.retain(|site| site.has_form(Form::Title));
    found
}

fn fitting(sources: &[Source], wanted: &QualifiedName<'_>) -> Vec<Site> {
    let mut found = Vec::new();
    for source in sources {
        for (index, symbol) in source.symbols().filter(|(_, symbol)| symbol.kind != Kind::Impl) {
            let fits_by_parts = is_named(source, symbol, wanted)
                && is_within(source, index, &wanted.qualifiers)
                && wanted.of_trait.is_none_or(|name| implements(source, index, name));
            if fits_by_parts || is_printed_as(source, index, wanted.text) {
                found.push(source.symbol_site(index));
            }
        }
    }
    found
}

/// Whether the symbol's own name is the wanted one, with or without its sigil.
pub(crate) fn is_named(source: &Source, symbol: &Symbol, wanted: &QualifiedName<'_>) -> bool {
    let (before, from_name) = source.text.as_str().split_at(symbol.name_span.start as usize);
    if let Some(operator) = wanted.operator {
        return from_name.strip_prefix("operator").is_some_and(|rest| is_operator(rest, operator));
    }

    let name = Some(&*symbol.name);
    Some(wanted.name) == name
        || symbol.kind == Kind::Macro && wanted.name.strip_suffix('!') == name
        || before.ends_with('$') && wanted.name.strip_prefix('$') == name
}

/// Whether `written` starts with the operator. A conversion's type arguments are not compared.
fn is_operator(written: &str, operator: &str) -> bool {
    let generic_type =
        operator.split_once('<').filter(|_| operator.starts_with(char::is_alphabetic));
    let (operator, next) = generic_type.map_or((operator, '('), |(name, _)| (name, '<'));

    let mut written = written.chars().filter(|letter| !letter.is_whitespace());
    let mut wanted = operator.chars().filter(|letter| !letter.is_whitespace()).chain([next]);
    wanted.all(|letter| written.next() == Some(letter))
}

/// A title or a quoted key may hold any character, so that its printed name cannot be taken apart.
fn is_printed_as(source: &Source, index: usize, text: &str) -> bool {
    if text.is_empty() || !text.ends_with(&*source.symbol(index).name) {
        return false;
    }
    let qualified = source.syntax.qualified(index);
    let outer = qualified.strip_suffix(text);
    outer.is_some_and(|outer| outer.is_empty() || outer.ends_with('.'))
}

/// Whether the qualifiers name the symbol's nearest containers, and then its package, or its file
/// and folders.
pub(crate) fn is_within(source: &Source, index: usize, qualifiers: &[&str]) -> bool {
    qualifiers.is_empty()
        || outside_containers(source, index, qualifiers).is_some_and(|outer| is_in(source, &outer))
}

/// The qualifiers that are left beyond the symbol's containers, if the others name those.
pub(super) fn outside_containers<'a>(
    source: &Source,
    index: usize,
    qualifiers: &[&'a str],
) -> Option<Vec<&'a str>> {
    let containers = containers(source, index);
    let fillers = source.file.language().filler_qualifiers;
    let mut left = qualifiers.to_vec();
    left.retain(|name| !fillers.contains(name) || containers.iter().any(|own| own.name == *name));

    for container in containers {
        let Some(&qualifier) = left.last() else { break };
        // The JVM numbers the anonymous classes in a method or a field.
        let is_numbered = !container.is_type && qualifier.parse::<u32>().is_ok();
        if qualifier == container.name || is_numbered {
            left.pop();
        } else if !container.is_optional {
            return None;
        }
    }
    Some(left)
}

/// The innermost comes first.
fn containers(source: &Source, index: usize) -> Vec<Container<'_>> {
    fn owners(symbol: &Symbol) -> impl Iterator<Item = Container<'_>> {
        let names = symbol.owner.iter().flat_map(|owner| owner.rsplit('.'));
        names.map(|name| Container { name, is_optional: false, is_type: true })
    }

    let mut containers: Vec<_> = owners(source.symbol(index)).collect();
    for (outer, symbol) in source.ancestors(index) {
        let is_optional = symbol.form == Form::Title
            || is_inline_namespace(source, symbol)
            || source.symbol_site(outer).is_nameless_export();
        containers.push(Container {
            name: &symbol.name,
            is_optional,
            is_type: symbol.holds_members(),
        });
        containers.extend(owners(symbol));
    }
    containers
}

pub(super) fn is_inline_namespace(source: &Source, symbol: &Symbol) -> bool {
    symbol.kind == Kind::Module && source.text.slice(symbol.signature).starts_with("inline ")
}

/// Whether the qualifiers end the name of the file's package, or are among its folders and itself.
pub(super) fn is_in(source: &Source, qualifiers: &[&str]) -> bool {
    let mut modules = source.file.name.iter().rev().filter_map(|part| part.split('.').next());
    let mut innermost_first = qualifiers.iter().rev();
    let is_module = |module: &str, name: &str| module.replace('-', "_") == name.replace('-', "_");
    if innermost_first.all(|qualifier| modules.any(|module| is_module(module, qualifier))) {
        return true;
    }

    // Kotlin puts a file's functions into a class such as `ShopKt`.
    let file_class = format!("{}Kt", source.file.module_name());
    let qualifiers = match qualifiers {
        [outer @ .., last] if last.eq_ignore_ascii_case(&file_class) => outer,
        all => all,
    };
    let package = source.text.slice(source.syntax.package.unwrap_or_default());
    let names: Vec<_> = words::all(package).map(|word| &package[word.range()]).collect();
    names.ends_with(qualifiers)
}

/// Whether the symbol is in an `impl` block of this trait.
fn implements(source: &Source, index: usize, trait_name: &str) -> bool {
    let mut traits = source.ancestors(index).take(1).flat_map(|(_, block)| &block.bases);
    traits.any(|&base| source.text.slice(base) == trait_name)
}
