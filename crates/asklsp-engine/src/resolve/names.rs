//! Matches part of a name against every symbol of the workspace.

use std::{collections::BTreeSet, sync::Arc};

use asklsp_syntax::Symbol;
use asklsp_text::{Kind, words};
use rayon::prelude::*;

use crate::{blocking, context::Context, fault::Fault, files::File, source::Source};

const MAX_SUGGESTIONS: usize = 5;

/// How well `name` fits `query`, the best being 0: exact, prefix, camel-case, substring.
pub(crate) fn rank(query: &str, name: &str) -> Option<u8> {
    let (wanted, bytes) = (query.as_bytes(), name.as_bytes());
    let mut windows = bytes.windows(wanted.len().max(1));
    match windows.position(|window| window.eq_ignore_ascii_case(wanted)) {
        Some(0) => {
            Some(2 * u8::from(name.len() > query.len()) + u8::from(!name.starts_with(query)))
        }
        _ if bytes.len() > wanted.len() && follows_humps(wanted, bytes) => Some(4),
        position => position.map(|_| 5),
    }
}

/// Whether each letter of `query` starts a word of `name`, or continues the one before,
/// as `gObj404` and `getobj` do in `get_object_or_404`.
fn follows_humps(query: &[u8], name: &[u8]) -> bool {
    let name = &name[..name.len().min(127)];
    if !name.first().zip(query.first()).is_some_and(|(a, b)| a.eq_ignore_ascii_case(b)) {
        return false;
    }
    let starts_word = |at: usize| {
        let (before, here) = (name[at - 1], name[at]);
        !before.is_ascii_alphanumeric()
            || here == b'_'
            || here.is_ascii_uppercase()
            || here.is_ascii_digit() != before.is_ascii_digit()
    };
    // Each set bit is a position where the letter before could have matched.
    let mut ends = 1_u128;
    for letter in &query[1..] {
        let positions = (ends.trailing_zeros() as usize + 1..name.len())
            .filter(|&at| name[at].eq_ignore_ascii_case(letter))
            .filter(|&at| ends >> (at - 1) & 1 == 1 || starts_word(at));
        ends = positions.fold(0, |ends, at| ends | 1 << at);
    }
    ends != 0
}

/// The symbols whose names fit.
#[derive(Default)]
pub(crate) struct Hunt {
    pub found: Vec<(Source, Vec<usize>)>,
    /// Files with no grammar that hold a fitting word.
    pub unparsed: Vec<Source>,
    pub failures: Vec<(Arc<File>, Fault)>,
}

pub(crate) fn is_listed(symbol: &Symbol) -> bool {
    !symbol.is_local && symbol.kind != Kind::Impl
}

/// Parses only the files in which a fitting word looks like a declaration.
pub(crate) async fn hunt(
    context: &Context,
    fits: impl Fn(&str) -> bool + Send + Sync + 'static,
) -> Hunt {
    let (all, config, filter) =
        (context.files.all(), context.config.clone(), context.filter.clone());
    let look = move |file: &Arc<File>| -> Result<Option<(Source, Vec<usize>)>, Fault> {
        let wanted = |symbol: &Symbol| is_listed(symbol) && fits(&symbol.name);
        if file.external
            || file.grammar.is_none() && !config.is_code(file.file_name())
            || file
                .grammar
                .and(file.parsed())
                .is_some_and(|it| !it.truncated && !it.symbols.iter().any(wanted))
            || !filter.keeps_file(&file.name)
        {
            return Ok(None);
        }
        let text = file.text()?;
        let may_declare = |word| file.grammar.is_none_or(|it| it.may_declare(text.as_str(), word));
        if file.grammar.and(file.parsed()).is_none()
            && !words::all(text.as_str()).any(|word| fits(text.slice(word)) && may_declare(word))
        {
            return Ok(None);
        }
        let source = Source::new(file.clone(), text);
        let symbols = source.syntax.symbols.iter().enumerate();
        let indices =
            symbols.filter(|(_, symbol)| wanted(symbol)).map(|(index, _)| index).collect();
        Ok(Some((source, indices)))
    };
    let outcomes: Vec<_> = blocking(move || {
        let outcome = |file: &Arc<File>| look(file).map_err(|it| (file.clone(), it)).transpose();
        all.par_iter().filter_map(outcome).collect()
    })
    .await;
    let mut hunt = Hunt::default();
    for outcome in outcomes {
        if let Ok((source, _)) = &outcome
            && source.syntax.truncated
        {
            let why = format!("part of {}, which took too long to parse", source.file.name);
            hunt.failures.push((source.file.clone(), Fault::Invalid(why)));
        }
        match outcome {
            Ok((source, _)) if source.file.grammar.is_none() => hunt.unparsed.push(source),
            Ok(found) => hunt.found.push(found),
            Err(failure) => hunt.failures.push(failure),
        }
    }
    hunt
}

/// A sentence that suggests names close to one that was not found, or nothing.
pub(crate) async fn near_names(context: &Context, name: &str) -> String {
    let (wanted, slack) = (name.to_lowercase(), (name.len() / 4).clamp(1, 3));
    let letters = |word: &str| word.bytes().fold(0_u32, |set, byte| set | 1 << (byte & 31));
    let own_letters = letters(name);
    let distance = move |word: &str| {
        // Two cheap tests spare most words the third.
        (word.len().abs_diff(wanted.len()) <= slack
            && (letters(word) ^ own_letters).count_ones() as usize <= 2 * slack)
            .then(|| strsim::osa_distance(&word.to_lowercase(), &wanted))
            .filter(|&distance| distance <= slack)
    };
    let is_near = distance.clone();
    let hunt = hunt(context, move |word| is_near(word).is_some()).await;
    let mut near = BTreeSet::new();
    for (source, indices) in &hunt.found {
        for &index in indices {
            let found = &source.syntax.symbols[index].name;
            let shown =
                if **found == *name { source.syntax.qualified(index) } else { found.to_string() };
            near.insert((distance(found), shown));
        }
    }
    let near: Vec<_> = near.into_iter().take(MAX_SUGGESTIONS).map(|(_, name)| name).collect();
    if near.is_empty() { String::new() } else { format!(" Near names: {}.", near.join(", ")) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exact_beats_prefix_beats_camel_case_beats_substring() {
        let names =
            ["query", "Query", "query_set", "QuerySet", "quickEraseYak", "subquery", "other"];
        let ranks = names.map(|name| rank("query", name));
        assert_eq!(ranks, [Some(0), Some(1), Some(2), Some(3), Some(4), Some(5), None]);
        assert_eq!(rank("gObj404", "get_object_or_404"), Some(4));
        assert_eq!(rank("gbj", "get_object"), None);
    }
}
