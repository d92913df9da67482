//! Reads the head of a C or C++ declaration as types, names and what may be macros.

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

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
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
    pub role: Role,
    pub last_word: &'a str,
    pub span: Span,
    pub arguments: Option<Span>,
    pub ends_line: bool,
}

impl Part<'_> {
    pub fn is_macro_like(&self) -> bool {
        self.role == Role::MacroLike
    }
}

/// The part that the tokens start with, unless it counts for nothing, and how many it takes.
pub(super) fn read_part<'a>(
    tokens: &[Token<'a>],
    class: Option<&str>,
) -> (Option<Part<'a>>, usize) {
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
