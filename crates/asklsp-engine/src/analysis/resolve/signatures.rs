//! Which overload a list of parameter types means.

use asklsp_text::words;

use crate::files::Site;

/// Keeps the declarations that fit best. If none fits, all stay: a stack trace has values or a
/// place between its parentheses, and `name()` may only say that it is a function.
pub(super) fn keep_fitting(declarations: &mut Vec<Site>, parameters: &str) {
    let wanted = split_list(parameters);
    let misfit_of = |site: &Site| misfit(&parameters_of(site)?, &wanted);
    if let Some(least) = declarations.iter().filter_map(misfit_of).min() {
        declarations.retain(|site| misfit_of(site) == Some(least));
    }
}

fn parameters_of(site: &Site) -> Option<Vec<&str>> {
    Some(split_list(site.header_after_name().split_once('(')?.1))
}

/// How many marks, such as `*` or `[`, differ. `None` if a wanted type is not there at all.
fn misfit(declared: &[&str], wanted: &[&str]) -> Option<usize> {
    if declared.len() != wanted.len() {
        return None;
    }

    let mut differing_marks = 0;
    for (declared, wanted) in declared.iter().zip(wanted) {
        // The declaration may leave out the `java.lang` of `java.lang.String`.
        let mut names = words::all(wanted)
            .filter(|word| !wanted[word.end as usize..].starts_with(['.', ':']))
            .map(|word| &wanted[word.range()]);
        if !names.all(|name| words::occurrences(declared, name).next().is_some()) {
            return None;
        }

        for mark in ['*', '&', '[', '<'] {
            differing_marks +=
                declared.matches(mark).count().abs_diff(wanted.matches(mark).count());
        }
    }
    Some(differing_marks)
}

/// The items of a list, up to the parenthesis that closes it.
fn split_list(text: &str) -> Vec<&str> {
    let mut items = Vec::new();
    let mut start = 0;
    let mut end = text.len();
    let mut depth = 0_usize;

    for (at, character) in text.char_indices() {
        match character {
            ')' if depth == 0 => {
                end = at;
                break;
            }
            ',' if depth == 0 => {
                items.push(&text[start..at]);
                start = at + 1;
            }
            '(' | '<' | '[' | '{' => depth += 1,
            ')' | '>' | ']' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    items.push(&text[start..end]);
    items.retain(|item| !matches!(item.trim(), "" | "void"));
    items
}
