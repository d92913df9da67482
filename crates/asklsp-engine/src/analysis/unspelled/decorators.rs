//! Decorators, annotations and attributes, to which a function is handed where it is declared.

use asklsp_text::{Kind, Span, words};

use crate::files::Site;

/// The last name of each decorator that may keep the function or the class, and call it later.
pub(crate) fn registering_decorators(function: &Site) -> Vec<Site> {
    let can_run = |kind: Kind| kind.is_callable() || kind == Kind::Class;
    let Some(symbol) = function.symbol().filter(|symbol| can_run(symbol.kind)) else {
        return Vec::new();
    };
    let source = &function.source;
    let transparent = function.file().language().unspelled.transparent_decorators;
    if transparent.is_empty() {
        return Vec::new();
    }

    let in_path = |letter| matches!(letter, '.' | ':') || words::is_word_char(letter);
    let mut decorators = Vec::new();
    for first in source.identifiers(Span { start: symbol.span.start, end: symbol.signature.start })
    {
        let before = &source.text.as_str()[..first.start as usize];
        if !before.ends_with('@') && !before.ends_with("#[") {
            continue;
        }

        let rest = &source.text.as_str()[first.start as usize..];
        let path = rest.split(|letter| !in_path(letter)).next().unwrap_or_default();
        let names: Vec<_> = words::all(path).map(|name| name.shifted(first.start)).collect();
        if !names.iter().any(|&name| transparent.contains(&source.text.slice(name))) {
            decorators.extend(names.last().map(|&name| source.site(name)));
        }
    }
    decorators
}

/// Its whole name as written, such as `web.get`.
pub(crate) fn decorator_name(last_name: &Site) -> &str {
    let through_it = &last_name.source.text.as_str()[..last_name.span.end as usize];
    through_it.rsplit(['@', '[']).next().unwrap_or_default()
}
