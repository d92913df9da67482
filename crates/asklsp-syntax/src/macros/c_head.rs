//! Which words in the head of a C or C++ declaration can only be macros.
//!
//! A declaration has one type and one name. A word beyond those that is spelled like a macro is
//! taken for one. Where that could be wrong nothing is hidden, and the outline is in doubt.

use asklsp_text::Span;

use super::{
    c_parts::{Part, Role, read_part},
    c_tokens::Token,
};

/// What follows these is a value, a list of bases or a further name.
const ENDS: &[&str] = &["=", ",", ":", "->", "requires"];

pub(super) struct Head<'a> {
    parts: Vec<Part<'a>>,
    has_value: bool,
    has_pointer: bool,
}

/// What the brace after a head opens.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Block<'a> {
    Namespace,
    Class(&'a str),
    /// Statements, values or enumerators.
    Code,
}

/// What is to be hidden of a head.
#[derive(Default)]
pub(super) struct Surplus<'a> {
    pub macros: Vec<Part<'a>>,
    /// The arguments of a macro that stands for the type, as in `EXPORTED(int) f(void)`.
    pub type_arguments: Option<Span>,
}

impl<'a> Head<'a> {
    /// `class` is the name of the class in whose body it stands.
    pub fn read(mut tokens: &[Token<'a>], class: Option<&str>) -> Head<'a> {
        let mut parts = Vec::new();
        let mut has_pointer = false;
        while tokens.first().is_some_and(|first| !ENDS.contains(&first.text)) {
            has_pointer |= matches!(tokens[0].text, "*" | "&");
            let (part, length) = read_part(tokens, class);
            parts.extend(part);
            tokens = &tokens[length..];
        }
        Head { parts, has_pointer, has_value: tokens.first().is_some_and(|end| end.text == "=") }
    }

    pub fn is_all_macros(&self) -> bool {
        self.parts.iter().all(Part::is_macro_like)
    }

    /// Whether it is nothing but `NAME(..)`, once or more.
    pub fn is_all_invocations(&self) -> bool {
        self.is_all_macros()
            && !self.parts.is_empty()
            && !self.has_value
            && self.parts.iter().all(|part| part.arguments.is_some())
    }

    pub fn all(&self) -> Surplus<'a> {
        self.macros_except(None)
    }

    pub fn block(&self) -> Block<'a> {
        if self.parts.iter().any(|part| part.last_word == "namespace") {
            return Block::Namespace;
        }
        match self.class_key().filter(|&key| self.parts[key].last_word != "enum") {
            Some(key) => {
                Block::Class(self.class_name(key).map_or("", |at| self.parts[at].last_word))
            }
            None => Block::Code,
        }
    }

    /// `has_body` says that a brace follows it.
    pub fn surplus(&self, has_body: bool) -> Surplus<'a> {
        let key = self.class_key();
        let declares_class = key.is_some_and(|key| {
            has_body || self.parts[key].last_word == "class" && self.count_names_after(key) == 1
        });
        if let Some(key) = key.filter(|_| declares_class) {
            return self.macros_except(self.class_name(key));
        }

        // Whatever comes before an opener is a macro, and the rest is a declaration of its own.
        let opener = self.parts.iter().rposition(|part| part.role == Role::Opener);
        let (before, rest) = self.parts.split_at(opener.map_or(0, |opener| opener + 1));
        let mut surplus = surplus_of(&with_tags_joined(rest));
        surplus.macros.splice(0..0, before.iter().copied().filter(Part::is_macro_like));
        surplus
    }

    /// Where `class` or its like stands, unless it is only part of a function's or a variable's type.
    fn class_key(&self) -> Option<usize> {
        let key = self.parts.iter().position(|part| part.role == Role::ClassKey)?;
        let after_key = &self.parts[key + 1..];

        // A macro with arguments comes before a class's name, and a function's name after it.
        let is_plain_function = |part: &Part| !part.is_macro_like() && part.arguments.is_some();
        let is_function = after_key.iter().any(is_plain_function)
            || after_key.last().is_some_and(|last| last.arguments.is_some());
        (!self.has_value && !self.has_pointer && !is_function).then_some(key)
    }

    fn count_names_after(&self, key: usize) -> usize {
        self.parts[key..].iter().filter(|part| part.role == Role::Name).count()
    }

    /// The one plain name after the key, else the last word in capitals.
    fn class_name(&self, key: usize) -> Option<usize> {
        let after = || key..self.parts.len();
        let plain = after().find(|&at| self.parts[at].role == Role::Name);
        let is_bare = |part: &Part| part.is_macro_like() && part.arguments.is_none();
        plain.or_else(|| after().rfind(|&at| is_bare(&self.parts[at])))
    }

    fn macros_except(&self, kept: Option<usize>) -> Surplus<'a> {
        macros_except(&self.parts, kept)
    }
}

/// Makes one type of `struct TAG`, and of `unsigned long`.
fn with_tags_joined<'a>(parts: &[Part<'a>]) -> Vec<Part<'a>> {
    let mut joined: Vec<Part> = Vec::new();
    for &part in parts {
        match joined.last_mut() {
            Some(last) if last.role == Role::ClassKey => last.role = Role::BuiltInType,
            Some(last) if last.role == Role::BuiltInType && part.role == last.role => {}
            _ => joined.push(part),
        }
    }
    joined
}

/// The macros beyond a type and a name.
fn surplus_of<'a>(parts: &[Part<'a>]) -> Surplus<'a> {
    let plain: Vec<_> = (0..parts.len()).filter(|&at| !parts[at].is_macro_like()).collect();
    let only = match plain[..] {
        [] => {
            let leading = &parts[..parts.len().saturating_sub(2)];
            return macros_except(leading, None);
        }
        [only] => only,
        _ => {
            let mut surplus = macros_except(parts, None);
            let plain: Vec<_> = plain.iter().map(|&at| parts[at]).collect();
            surplus.macros.extend(lower_case_macro(&plain));
            return surplus;
        }
    };

    // One part is plain, so one of the others is the type or the name, and stays.
    let before = only.checked_sub(1);
    let after = (only + 1 < parts.len()).then_some(only + 1);
    let part = parts[only];

    // `API Pen(int) NOEXCEPT`
    if part.role == Role::NameWithoutType {
        return macros_except(parts, None);
    }
    // `API int LIMIT`
    if part.role == Role::BuiltInType {
        return macros_except(parts, after);
    }
    // `API BOOL open(void) NOEXCEPT`, and `API BOOL flag`
    if part.arguments.is_some() || before.is_some() && after.is_none() {
        let type_arguments = before.and_then(|at| parts[at].arguments);
        return Surplus { type_arguments, ..macros_except(parts, before) };
    }
    // In `A b C`, either could be the macro.
    if before.is_some() {
        return Surplus::default();
    }
    // `Size LIMIT UNUSED`
    macros_except(parts, after)
}

/// In `a b f(..)` one of the two words is a macro, however it is spelled. At the end of a line it
/// is more likely the last word of a declaration that lacks its semicolon.
fn lower_case_macro<'a>(plain: &[Part<'a>]) -> Option<Part<'a>> {
    let [first, second, function] = plain else { return None };
    function.arguments?;
    let is_bare_name = |part: &&Part| part.role == Role::Name && part.arguments.is_none();
    [first, second].into_iter().find(is_bare_name).filter(|part| !part.ends_line).copied()
}

fn macros_except<'a>(parts: &[Part<'a>], kept: Option<usize>) -> Surplus<'a> {
    let others = parts.iter().enumerate().filter(|(at, _)| Some(*at) != kept);
    let macros = others.map(|(_, part)| *part).filter(Part::is_macro_like).collect();
    Surplus { macros, type_arguments: None }
}
