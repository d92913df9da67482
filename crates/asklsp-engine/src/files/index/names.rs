//! The names that a file may declare, so that `find` reads only the files that may match.

use std::{cmp::Reverse, collections::BTreeSet};

use asklsp_syntax::{Grammar, Syntax};
use asklsp_text::{Text, words};
use serde::{Deserialize, Serialize};

use crate::files::File;

/// Larger files are mostly generated, and are parsed only when a query needs them.
const MAX_PARSED_AHEAD_BYTES: u64 = 500_000;
/// With more than this, testing the sets saves little over testing the names.
const MAX_LETTER_SETS: usize = 2000;
const SEPARATOR: char = '\0';

#[derive(Serialize, Deserialize)]
pub(super) struct Names(String);

impl Names {
    /// `None` if it cannot be read, or has no grammar.
    pub fn of(file: &File) -> Option<Names> {
        let grammar = file.grammar?;
        let text = file.text().ok()?;

        let is_worth_parsing = file.stamp.size <= MAX_PARSED_AHEAD_BYTES && !file.is_minified();
        let syntax = is_worth_parsing.then(|| file.parsed().unwrap_or_else(|| file.parse(&text)));
        let names = match syntax.as_deref() {
            Some(syntax) if !syntax.truncated => declared_or_in_doubt(&text, syntax),
            _ => likely_declared(&text, grammar).collect(),
        };
        Some(Names(Vec::from_iter(names).join(&SEPARATOR.to_string())))
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.split_terminator(SEPARATOR)
    }
}

fn declared_or_in_doubt<'a>(text: &'a Text, syntax: &'a Syntax) -> BTreeSet<&'a str> {
    let mut names: BTreeSet<_> = syntax.symbols.iter().map(|symbol| &*symbol.name).collect();
    for &span in syntax.damaged.iter().chain(&syntax.macro_arguments) {
        let code = text.slice(span);
        names.extend(words::all(code).map(|word| &code[word.range()]));
    }
    names
}

/// Every word that may be a symbol's name, as far as can be told with no parse.
fn likely_declared<'a>(text: &'a Text, grammar: &Grammar) -> impl Iterator<Item = &'a str> {
    let all = words::all(text.as_str());
    let likely =
        all.filter(|&word| grammar.has_macros() || grammar.may_declare(text.as_str(), word));
    likely.map(|word| text.slice(word))
}

/// Which letters and digits a name has, whatever their case, and roughly which it has twice.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Letters(#[serde(with = "postcard::fixint::le")] u64);

impl Letters {
    pub fn of(name: &str) -> Letters {
        const KINDS: u32 = 36;

        let mut bits = 0_u64;
        for kind in name.bytes().filter_map(|byte| char::from(byte).to_digit(KINDS)) {
            let is_repeated = bits & 1 << kind != 0;
            bits |= 1 << if is_repeated { KINDS + kind % (u64::BITS - KINDS) } else { kind };
        }
        Letters(bits)
    }

    fn are_among(self, others: Letters) -> bool {
        self.0 & others.0 == self.0
    }
}

/// The letters of each name in a shard, but for those that another name has too.
#[derive(Serialize, Deserialize)]
pub(super) struct LetterSets(Box<[Letters]>);

impl LetterSets {
    pub fn of<'a>(names: impl Iterator<Item = &'a str>) -> LetterSets {
        let distinct: BTreeSet<_> = names.map(Letters::of).collect();
        let mut all = Vec::from_iter(distinct);
        all.sort_by_key(|letters| Reverse(letters.0.count_ones()));

        let mut widest = Vec::new();
        for letters in all {
            if widest.len() == MAX_LETTER_SETS {
                return LetterSets([Letters(u64::MAX)].into());
            }
            if !widest.iter().any(|&wider| letters.are_among(wider)) {
                widest.push(letters);
            }
        }
        LetterSets(widest.into())
    }

    /// Whether one name may have all of these.
    pub fn may_have(&self, letters: Letters) -> bool {
        self.0.iter().any(|&own| letters.are_among(own))
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, sample::subsequence, test_runner::RngSeed};

    use super::*;

    #[test]
    fn letters_that_no_one_name_has_are_ruled_out() {
        let sets = LetterSets::of(["total", "price"].into_iter());

        assert!(sets.may_have(Letters::of("TOT")));
        assert!(!sets.may_have(Letters::of("top")));
        assert!(!sets.may_have(Letters::of("all")));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..Default::default() })]

        #[test]
        fn any_letters_of_a_name_are_let_through(
            others in prop::collection::vec("[a-zA-Z0-9_é]{1,20}", 0..20),
            (name, typed) in prop::collection::vec("[a-zA-Z0-9_é]", 1..30)
                .prop_flat_map(|name| (Just(name.clone()), subsequence(name.clone(), 0..=name.len()))),
        ) {
            let name = name.concat();
            let sets = LetterSets::of(others.iter().chain([&name]).map(String::as_str));

            prop_assert!(sets.may_have(Letters::of(&typed.concat().to_ascii_uppercase())));
        }
    }
}
