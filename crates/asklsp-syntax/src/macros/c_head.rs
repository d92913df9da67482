//! Which words in the head of a C or C++ declaration can only be macros.
//!
//! A declaration has one type and one name. A word beyond those that is spelled like a macro is
//! taken for one. Where that could be wrong nothing is hidden, and the outline is in doubt.

use asklsp_text::Span;

use super::c_tokens::{Token, bracketed_length, is_spelled_like_a_macro};

const BUILT_IN_TYPES: &[&str] = &[
    "void",
    "char",
    "short",
    "int",
    "long",
    "float",
    "double",
    "signed",
    "unsigned",
    "bool",
    "auto",
    "decltype",
    "typeof",
    "__typeof__",
    "__int64",
    "__int128",
    // It ends a struct's body, after which come variables of that type.
    "}",
];
const CLASS_KEYS: &[&str] = &["class", "struct", "union", "enum"];
/// No type can come before these.
const OPENERS: &[&str] =
    &["template", "namespace", "using", "typedef", "explicit", "static_assert"];
const SPECIFIERS: &[&str] = &[
    "static",
    "extern",
    "inline",
    "const",
    "volatile",
    "constexpr",
    "consteval",
    "constinit",
    "virtual",
    "friend",
    "typename",
    "mutable",
    "thread_local",
    "register",
    "restrict",
    "override",
    "final",
    "try",
    "export",
    "_Noreturn",
    "_Thread_local",
    "_Atomic",
    "_Complex",
];
const SPECIFIERS_WITH_ARGUMENTS: &[&str] =
    &["noexcept", "throw", "alignas", "asm", "__attribute__", "__declspec"];
/// What follows these is a value, a list of bases or a further name.
const ENDS: &[&str] = &["=", ",", ":", "->", "requires"];

#[derive(Clone, Copy, PartialEq)]
enum Role {
    BuiltInType,
    ClassKey,
    Opener,
    Name,
    /// The name of a constructor, a destructor or a conversion.
    NameWithoutType,
    MacroLike,
}

/// A word or a qualified name, with any list in parentheses after it.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    role: Role,
    last_word: &'a str,
    pub span: Span,
    pub arguments: Option<Span>,
    pub ends_line: bool,
}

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

impl Part<'_> {
    fn is_macro_like(&self) -> bool {
        self.role == Role::MacroLike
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

/// The part that the tokens start with, unless it counts for nothing, and how many it takes.
fn read_part<'a>(tokens: &[Token<'a>], class: Option<&str>) -> (Option<Part<'a>>, usize) {
    let first = tokens[0];
    let (role, length) = match first.text {
        "[" => return (None, bracketed_length(tokens, "[", "]")),
        "template" => (Role::Opener, 1 + length_if_opens(&tokens[1..], "<", ">")),
        "(" => (Role::Name, bracketed_length(tokens, "(", ")")),
        word if SPECIFIERS.contains(&word) => return (None, 1),
        word if SPECIFIERS_WITH_ARGUMENTS.contains(&word) => {
            return (None, 1 + length_if_opens(&tokens[1..], "(", ")"));
        }
        word if BUILT_IN_TYPES.contains(&word) => (Role::BuiltInType, 1),
        word if CLASS_KEYS.contains(&word) => (Role::ClassKey, 1),
        word if OPENERS.contains(&word) => (Role::Opener, 1),
        word if first.is_word() || word == "::" || word == "~" => read_name(tokens, class),
        _ => return (None, 1),
    };

    let rest = &tokens[length..];
    let mut list_length = length_if_opens(rest, "(", ")");
    // In `type (name)(..)`, the first list is the name.
    if length_if_opens(&rest[list_length..], "(", ")") > 0 {
        list_length = 0;
    }

    let last = tokens[length + list_length - 1];
    let end = last.span.end;
    let last_word = tokens[..length].iter().rfind(|token| token.is_word());
    let part = Part {
        role,
        last_word: last_word.map_or("", |word| word.text),
        span: Span { start: first.span.start, end },
        arguments: (list_length > 0).then(|| Span { start: rest[0].span.start, end }),
        ends_line: last.ends_line,
    };
    (Some(part), length + list_length)
}

/// The role and the length of a name such as `f`, `a::B<T>::~B` or `B::operator+=`.
fn read_name(tokens: &[Token], class: Option<&str>) -> (Role, usize) {
    let mut length = 0;
    let mut owner = class;
    let mut is_destructor = false;

    while let Some(token) = tokens.get(length) {
        length += 1;
        match token.text {
            "::" => continue,
            "~" => is_destructor = true,
            "operator" => {
                let (role, rest) = read_operator(&tokens[length..]);
                return (role, length + rest);
            }
            word => {
                length += length_if_opens(&tokens[length..], "<", ">");
                let next = tokens.get(length).map(|next| next.text);
                if next == Some("::") {
                    owner = Some(word);
                    continue;
                }

                let is_constructor = owner == Some(word) && next == Some("(");
                if is_constructor || is_destructor {
                    return (Role::NameWithoutType, length);
                }
                let is_macro_like = length == 1 && is_spelled_like_a_macro(word);
                return (if is_macro_like { Role::MacroLike } else { Role::Name }, length);
            }
        }
    }
    (Role::Name, length)
}

/// What follows the keyword `operator`, up to the parameters.
fn read_operator(tokens: &[Token]) -> (Role, usize) {
    let Some(first) = tokens.first() else { return (Role::Name, 0) };
    let is_conversion = first.is_word() && !matches!(first.text, "new" | "delete");
    let role = if is_conversion { Role::NameWithoutType } else { Role::Name };

    // The first token may be the `(` of `operator()`.
    let further = tokens[1..].iter().take_while(|token| token.text != "(").count();
    (role, 1 + further)
}

fn length_if_opens(tokens: &[Token], open: &str, close: &str) -> usize {
    let opens = tokens.first().is_some_and(|first| first.text == open);
    if opens { bracketed_length(tokens, open, close) } else { 0 }
}
