//! A file with its text and syntax, a word in it, and how each becomes an [`Item`].

use std::sync::Arc;

use asklsp_syntax::{Symbol, Syntax};
use asklsp_text::{Kind, Span, Text, Unit, words};

use crate::{
    Item, Role,
    files::{File, is_test_path},
    limits::MAX_LINE_CHARS,
};

#[derive(Clone)]
pub(crate) struct Source {
    pub file: Arc<File>,
    pub text: Arc<Text>,
    pub syntax: Arc<Syntax>,
}

/// A name, at one place.
#[derive(Clone)]
pub(crate) struct Site {
    pub source: Source,
    pub span: Span,
}

/// A file's name and an offset, which tell one site from another.
pub(crate) type Key = (Arc<str>, u32);

impl Source {
    pub fn new(file: Arc<File>, text: Arc<Text>) -> Source {
        Source { syntax: file.syntax(&text), file, text }
    }

    pub fn site(&self, span: Span) -> Site {
        Site { source: self.clone(), span }
    }

    pub fn symbol_site(&self, index: usize) -> Site {
        self.site(self.syntax.symbols[index].name_span)
    }

    /// The name that starts at `offset`, with any sigil.
    pub fn name_at(&self, offset: u32) -> Site {
        let rest = &self.text.as_str()[offset as usize..];
        let after = rest
            .trim_start_matches(['#', '@'])
            .trim_start_matches(|c| c == '$' || words::is_word_char(c));
        self.site(Span { start: offset, end: offset + (rest.len() - after.len()) as u32 })
    }

    /// The site of a word; of a declaration, its whole name, as in `#private` or `stream$`.
    pub fn whole_site(&self, word: Span) -> Site {
        let declared =
            self.syntax.declared_at(word.start).map(|it| self.syntax.symbols[it].name_span);
        self.site(
            declared
                .filter(|name| !self.syntax.is_prose(name.start) && word != Span::default())
                .unwrap_or(word),
        )
    }

    /// The identifiers of `span` that are not in comments or strings.
    pub fn identifiers(&self, span: Span) -> impl Iterator<Item = Span> {
        let shift = move |it: Span| Span { start: span.start + it.start, end: span.start + it.end };
        words::all(self.text.slice(span)).map(shift).filter(|word| {
            !self.syntax.is_prose(word.start)
                && !self.text.slice(*word).starts_with(|first: char| first.is_ascii_digit())
        })
    }

    /// The symbol at an index, and each one that it is inside.
    pub fn lineage(&self, index: Option<usize>) -> impl Iterator<Item = (usize, &Symbol)> {
        let symbols = &self.syntax.symbols;
        let parent = |&index: &usize| symbols[index].parent.map(|parent| parent as usize);
        std::iter::successors(index, parent).map(|index| (index, &symbols[index]))
    }

    /// Whether it imports every name of some module.
    pub fn has_wildcard_import(&self) -> bool {
        self.syntax.imports.iter().any(|import| self.text.slice(*import).contains('*'))
    }

    pub fn is_test(&self, offset: u32) -> bool {
        is_test_path(&self.file.name)
            || self.lineage(self.syntax.enclosing(offset)).any(|(_, symbol)| symbol.is_test)
    }

    pub fn item_at(&self, offset: u32) -> Item {
        let container = self.syntax.enclosing(offset).map(|index| self.syntax.qualified(index));
        Item { container, ..place(&self.file, &self.text, offset) }
    }

    pub fn symbol_item(&self, index: usize) -> Item {
        let symbol = &self.syntax.symbols[index];
        Item {
            name: Some(symbol.name.to_string()),
            kind: Some(symbol.kind),
            container: self.syntax.container(index),
            signature: Some(one_line(self.text.slice(symbol.signature))),
            end_line: Some(self.text.line_of(symbol.span.end.saturating_sub(1)) + 1),
            test: self.is_test(symbol.name_span.start),
            ..place(&self.file, &self.text, symbol.name_span.start)
        }
    }
}

impl Site {
    pub fn name(&self) -> &str {
        self.source.text.slice(self.span)
    }

    pub fn file(&self) -> &Arc<File> {
        &self.source.file
    }

    pub fn key(&self) -> Key {
        (self.file().name.clone(), self.span.start)
    }

    /// The index of the symbol that is declared here.
    pub fn declared(&self) -> Option<usize> {
        self.source.syntax.declared_at(self.span.start)
    }

    pub fn symbol(&self) -> Option<&Symbol> {
        Some(&self.source.syntax.symbols[self.declared()?])
    }

    pub fn qualified_name(&self) -> Option<String> {
        Some(self.source.syntax.qualified(self.declared()?))
    }

    /// The symbols around it, the innermost first.
    pub fn surroundings(&self) -> impl Iterator<Item = (usize, &Symbol)> {
        self.source.lineage(self.source.syntax.enclosing(self.span.start))
    }

    pub fn is_prose(&self) -> bool {
        self.source.syntax.is_prose(self.span.start)
    }

    pub fn is_import(&self) -> bool {
        self.source.syntax.is_import(self.span.start)
    }

    /// Whether an import gives it another name here.
    pub fn is_renamed(&self) -> bool {
        let syntax = &self.source.syntax;
        syntax.aliases.iter().any(|alias| alias.original == self.span)
            || syntax.default_imports.contains(&self.span)
            || syntax.default_export == Some(self.span)
    }

    pub fn is_call(&self) -> bool {
        self.source.syntax.is_call(self.span.start)
    }

    pub fn is_shorthand(&self) -> bool {
        self.source.syntax.shorthands.binary_search(&self.span.start).is_ok()
    }

    /// Whether it comes after `.` or `->`.
    pub fn is_member(&self) -> bool {
        let before = self.text_before();
        before.ends_with("->") || before.ends_with('.') && !before.ends_with("..")
    }

    /// Whether it comes after `self.` or `this.`.
    pub fn is_own_member(&self) -> bool {
        ["self.", "this."].iter().any(|receiver| self.text_before().ends_with(receiver))
    }

    pub fn text_before(&self) -> &str {
        &self.source.text.as_str()[..self.span.start as usize]
    }

    /// The text after it, from the first character that is not a space.
    pub fn rest(&self) -> &str {
        self.source.text.as_str()[self.span.end as usize..].trim_start_matches(' ')
    }

    pub fn role(&self) -> Option<Role> {
        let written = self.source.syntax.is_write(self.span.start);
        let roles = [
            (self.declared().is_some(), Role::Declaration),
            (self.is_import(), Role::Import),
            (self.is_call(), Role::Call),
            (written, Role::Write),
        ];
        roles.into_iter().find_map(|(holds, role)| holds.then_some(role))
    }

    /// As a use of a symbol.
    pub fn reference(&self) -> Item {
        let mut item = Item { role: self.role(), ..self.source.item_at(self.span.start) };
        if let Some(index) = self.declared() {
            item.container = self.source.syntax.container(index);
        }
        item
    }

    /// As the symbol itself.
    pub fn declaration(&self) -> Item {
        let in_impl_header = || {
            let (index, symbol) = self.surroundings().next()?;
            (symbol.kind == Kind::Impl && symbol.signature.covers(self.span)).then_some(index)
        };
        match self.declared().or_else(in_impl_header) {
            Some(index) => self.source.symbol_item(index),
            None if self.span == Span::default() => Item {
                name: Some(crate::files::module_name(&self.file().name).into()),
                kind: Some(Kind::Module),
                ..place(self.file(), &self.source.text, 0)
            },
            None => Item { name: Some(self.name().into()), ..self.source.item_at(self.span.start) },
        }
    }
}

/// The bare place, with its source line.
pub(crate) fn place(file: &File, text: &Text, offset: u32) -> Item {
    let (line, column) = text.position(offset, Unit::Scalar);
    let span = text.line_span(line);
    let whole = text.slice(span);
    let text = if whole.len() <= MAX_LINE_CHARS {
        whole.to_owned()
    } else {
        let at = (offset.saturating_sub(span.start) as usize).min(whole.len());
        match whole.floor_char_boundary(at.saturating_sub(MAX_LINE_CHARS / 8)) {
            start if start > 0 && at > MAX_LINE_CHARS / 4 => {
                format!("…{}", clip(&whole[start..], MAX_LINE_CHARS - 1))
            }
            _ => clip(whole, MAX_LINE_CHARS),
        }
    };
    let (path, external) = (file.name.to_string(), file.external);
    Item { path, line: line + 1, column: column + 1, text, external, ..Item::default() }
}

/// At most `limit` characters, the last of them `…` if any were cut.
pub(crate) fn clip(text: &str, limit: usize) -> String {
    let mut ends = text.char_indices().map(|(at, _)| at).skip(limit.saturating_sub(1));
    match (ends.next(), ends.next()) {
        (Some(end), Some(_)) => format!("{}…", &text[..end]),
        _ => text.to_owned(),
    }
}

fn one_line(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(8 * MAX_LINE_CHARS)];
    let joined = start.split_whitespace().collect::<Vec<_>>().join(" ");
    clip(&joined.replace("( ", "(").replace(", )", ")").replace(" )", ")"), MAX_LINE_CHARS)
}
