//! What a map needs to know of one file, for the index to keep.

use std::sync::Arc;

use asklsp_syntax::Syntax;
use asklsp_text::{Kind, Span, words};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    analysis::{outlines::words_in, symbols::is_listed},
    api::Result,
    files::{Extractor, File, Source},
};

/// The hash of a name. Two that collide share their credit, which changes only the order.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(super) struct NameHash(#[serde(with = "postcard::fixint::le")] u32);

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Usage {
    pub listed: Vec<Listed>,
    /// The names that it imports, calls, or uses as types or constants.
    pub used: Vec<NameHash>,
    /// Whether the grammar may have missed a symbol, so that the server must be asked.
    pub is_in_doubt: bool,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Listed {
    /// Its place among the file's symbols.
    pub index: u32,
    pub name: NameHash,
    pub name_length: u32,
    /// The place of the first symbol that has its qualified name.
    pub first_overload: u32,
    pub kind: Kind,
    pub is_top_level: bool,
    /// Whether it is a public type or function.
    pub is_main: bool,
    pub is_test: bool,
}

#[derive(Clone)]
pub(super) struct UsageReader;

impl Extractor for UsageReader {
    type Fact = Usage;

    const PARSES: bool = true;

    fn kind(&self) -> String {
        "usage".into()
    }

    fn extract(&mut self, file: &Arc<File>) -> Result<Usage> {
        let source = Source::for_one_use(file)?;
        Ok(Usage {
            listed: listed_in(&source),
            used: if file.is_minified() { Vec::new() } else { names_used_in(&source) },
            is_in_doubt: !doubts_in(&source).is_empty(),
        })
    }
}

pub(super) fn doubts_in(source: &Source) -> Vec<Span> {
    words_in(source, &source.syntax.damaged, |_| true)
}

pub(super) fn listed_in(source: &Source) -> Vec<Listed> {
    let mut first_by_name = foldhash::HashMap::default();
    let mut listed = Vec::new();
    for (index, symbol) in source.symbols().filter(|(_, symbol)| is_listed(symbol)) {
        let is_type_or_function = symbol.kind.is_type() || symbol.kind.is_callable();
        listed.push(Listed {
            index: index as u32,
            name: hash(&symbol.name),
            name_length: symbol.name.len() as u32,
            first_overload: *first_by_name
                .entry(source.syntax.qualified(index))
                .or_insert(index as u32),
            kind: symbol.kind,
            is_top_level: is_top_level(source, index),
            is_main: is_type_or_function && !symbol.name.starts_with('_'),
            is_test: source.is_test(symbol.name_span.start),
        });
    }
    listed
}

fn hash(name: &str) -> NameHash {
    NameHash(xxh3_64(name.as_bytes()) as u32)
}

fn is_top_level(source: &Source, index: usize) -> bool {
    source.symbol(index).owner.is_none()
        && source.ancestors(index).all(|(_, ancestor)| ancestor.kind == Kind::Module)
}

fn names_used_in(source: &Source) -> Vec<NameHash> {
    let text = source.text.as_str();
    let uses = words::all(text).filter(|&word| is_use(text, word, &source.syntax));

    let mut names: Vec<_> = uses.map(|word| hash(&text[word.range()])).collect();
    names.sort_unstable();
    names.dedup();
    names
}

fn is_use(text: &str, word: Span, syntax: &Syntax) -> bool {
    let after = &text[word.end as usize..];
    let counts = if syntax.is_import(word.start) {
        let is_module_on_the_way = after.starts_with(['.', ':']) || after.starts_with(" import");
        !is_module_on_the_way
    } else if text[word.range()].starts_with(char::is_uppercase) {
        syntax.declared_at(word.start).is_none()
    } else {
        syntax.is_call(word.start) && !text[..word.start as usize].ends_with('.')
    };
    counts && !syntax.is_prose(word.start)
}
