//! Declarations that stand in comments, such as JSDoc's `@typedef` and PHP's `@method`.

use asklsp_text::{Kind, Span};
use regex::bytes::{Regex, RegexBuilder};

use crate::{
    Symbol,
    query::{Role, Tagged},
};

/// What a tag declares, and a regular expression for it whose one group is the name.
pub(crate) type DocTag = (Kind, &'static str);

pub(crate) struct DocTags {
    tags: Vec<(Kind, Regex)>,
}

impl DocTags {
    pub fn new(tags: &[DocTag]) -> DocTags {
        let compile = |pattern| RegexBuilder::new(pattern).unicode(false).build();
        let compiled = tags.iter().map(|&(kind, pattern)| (kind, compile(pattern)));
        let tags = compiled.map(|(kind, regex)| (kind, regex.expect("built-in tags are valid")));
        DocTags { tags: tags.collect() }
    }

    /// A member belongs to the one of `declared`, which are in order, that its comment documents.
    pub fn symbols(&self, tree: &Tagged, declared: &[Symbol]) -> Vec<Symbol> {
        let mut symbols = Vec::new();
        if self.tags.is_empty() {
            return symbols;
        }

        for comment in tree.all(Role::Comment).filter(|&id| tree.text_of(id).contains('@')) {
            let span = tree[comment].span;
            let next = declared.get(declared.partition_point(|other| other.span.start < span.end));
            let documented = next.filter(|next| next.doc_start <= span.start);

            for (kind, regex) in &self.tags {
                for found in regex.captures_iter(tree.text_of(comment).as_bytes()) {
                    let (Some(tag), Some(name)) = (found.get(0), found.get(1)) else { continue };
                    let tag = Span::from(tag.range()).shifted(span.start);
                    let name = Span::from(name.range()).shifted(span.start);

                    // `@class Cart` above `local Cart` only gives that variable a type.
                    if documented.is_some_and(|next| *next.name == tree.text[name.range()]) {
                        continue;
                    }
                    symbols.push(symbol(tree.text, *kind, tag, name, span, documented));
                }
            }
        }
        symbols
    }
}

/// It runs to the end of its line, or for a type, whose fields may follow, of its comment.
fn symbol(
    text: &str,
    kind: Kind,
    tag: Span,
    name: Span,
    comment: Span,
    documented: Option<&Symbol>,
) -> Symbol {
    let rest = text[name.end as usize..comment.end as usize].trim_end();
    let rest_of_line = rest.lines().next().unwrap_or_default().trim_end();
    let signature = Span { start: tag.start, end: name.end + rest_of_line.len() as u32 };
    let end = if kind.is_type() { name.end + rest.len() as u32 } else { signature.end };

    Symbol {
        signature,
        owner: documented.filter(|_| !kind.is_type()).map(|class| class.name.clone()),
        ..Symbol::new(&text[name.range()], kind, name, Span { start: tag.start, end })
    }
}
