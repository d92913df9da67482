//! Takes `use` items apart.

use std::sync::LazyLock;

use asklsp_text::Span;
use regex::Regex;

use super::declarations::{ATTRIBUTES, VISIBILITY};
use crate::language::{imports::Code, pattern};

pub(super) struct Use {
    /// From its first attribute to its `;`.
    pub span: Span,
    pub tree: UseTree,
}

pub(super) struct UseTree {
    pub span: Span,
    pub segments: Vec<Span>,
    pub end: End,
}

/// What follows a tree's segments.
pub(super) enum End {
    Name { alias: Option<Span> },
    Glob,
    Group(Vec<UseTree>),
}

/// One that does not parse, such as one with a macro's repetition in it, is left out.
pub(super) fn read(code: &Code) -> Vec<Use> {
    static HEAD: LazyLock<Regex> =
        LazyLock::new(|| pattern(&format!(r"{ATTRIBUTES}(?-u:\b){VISIBILITY}use\s+")));

    let uses = HEAD.find_iter(&code.masked).filter_map(|head| {
        let mut parser = Parser { text: &code.masked, at: head.end() };
        let tree = parser.tree()?;
        parser.eat(";").then(|| Use { span: (head.start()..parser.at).into(), tree })
    });
    uses.collect()
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
}

impl Parser<'_> {
    fn next_start(&self) -> usize {
        self.text.len() - self.text[self.at..].trim_start().len()
    }

    fn eat(&mut self, token: &str) -> bool {
        let start = self.next_start();
        let is_next = self.text[start..].starts_with(token);
        if is_next {
            self.at = start + token.len();
        }
        is_next
    }

    fn name(&mut self) -> Option<Span> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"\A(?:\$|r#)?\w+"));
        let start = self.next_start();
        self.at = start + NAME.find(&self.text[start..])?.end();
        Some((start..self.at).into())
    }

    fn tree(&mut self) -> Option<UseTree> {
        let start = self.next_start();
        self.eat("::");

        let mut segments = Vec::new();
        let end = loop {
            if self.eat("*") {
                break End::Glob;
            }
            if self.eat("{") {
                break End::Group(self.group()?);
            }
            segments.push(self.name()?);
            if !self.eat("::") {
                break End::Name { alias: if self.eat("as") { Some(self.name()?) } else { None } };
            }
        };
        Some(UseTree { span: (start..self.at).into(), segments, end })
    }

    fn group(&mut self) -> Option<Vec<UseTree>> {
        let mut trees = Vec::new();
        while !self.eat("}") {
            trees.push(self.tree()?);
            self.eat(",");
        }
        Some(trees)
    }
}
