//! A symbol's name as people and tools spell it: in code, in docs, in a stack trace.

use std::sync::LazyLock;

use regex::Regex;

/// A name such as `shop.Cart::checkout`, taken apart.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct QualifiedName<'a> {
    /// The outermost comes first.
    pub qualifiers: Vec<&'a str>,
    pub name: &'a str,
    /// `Debug` in `<Plain as Debug>::fmt`.
    pub of_trait: Option<&'a str>,
    /// `String, int` in `Pen.put(String, int)`.
    pub parameters: Option<&'a str>,
}

impl<'a> QualifiedName<'a> {
    pub fn parse(text: &'a str) -> QualifiedName<'a> {
        let (path, operator, parameters) = match split_at_operator(text) {
            Some((path, operator, rest)) => (path, Some(operator), split_parameters(rest).1),
            None => {
                let (path, parameters) = split_parameters(text);
                (path, None, parameters)
            }
        };

        let mut qualifiers = Vec::new();
        let mut of_trait = None;
        let mut rest = path;
        if let Some((self_type, implemented, after)) = split_trait_path(path) {
            qualifiers.extend(parts(self_type).pop());
            of_trait = parts(implemented).pop();
            rest = after;
        }
        qualifiers.extend(parts(rest));

        let name = operator.or_else(|| qualifiers.pop()).unwrap_or(text);
        // A class's methods are on its `prototype`, and the JVM nests classes with `$`.
        qualifiers.retain(|qualifier| *qualifier != "prototype");
        let qualifiers = qualifiers.into_iter().flat_map(nested_classes).collect();
        QualifiedName { qualifiers, name, of_trait, parameters }
    }

    /// `a.b` for `a.b.c`.
    pub fn owner(&self) -> Option<QualifiedName<'a>> {
        let (name, qualifiers) = self.qualifiers.split_last()?;
        Some(QualifiedName { qualifiers: qualifiers.to_vec(), name, ..QualifiedName::default() })
    }
}

/// What comes before a C++ operator's name, the name, and what follows it.
fn split_at_operator(text: &str) -> Option<(&str, &str, &str)> {
    // A conversion, such as `operator bool`, goes by the keyword alone.
    static OPERATOR: LazyLock<Regex> = LazyLock::new(|| {
        let symbols = r"\(\)|\[\]|[-+*/%^&|~!=<>,]+|\s(?:new|delete)\b(?:\[\])?";
        pattern(&format!(r"(?:^|[.:])(?:(operator(?:{symbols}))|(operator)\s)"))
    });
    let found = OPERATOR.captures(text)?;
    let name = found.get(1).or(found.get(2))?;
    Some((&text[..name.start()], name.as_str(), &text[name.end()..]))
}

/// Splits off a last list in parentheses. That of Go's `(*Clock).Tick` is not last.
fn split_parameters(text: &str) -> (&str, Option<&str>) {
    let Some(inside) = text.trim_end_matches(" const").strip_suffix(')') else {
        return (text, None);
    };

    let mut depth = 0;
    for (at, character) in inside.char_indices().rev() {
        match character {
            '(' if depth == 0 => return (&inside[..at], Some(&inside[at + 1..])),
            '(' => depth -= 1,
            ')' => depth += 1,
            _ => {}
        }
    }
    (text, None)
}

/// The type, the trait and the rest of `<Plain as Debug>::fmt` or `<impl Debug for Plain>::fmt`.
fn split_trait_path(text: &str) -> Option<(&str, &str, &str)> {
    static TRAIT_PATH: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"<(?:impl (.+?) for (.+)|(.+) as (.+))>::(.+)"));
    let found = TRAIT_PATH.captures(text)?;
    let self_type = found.get(2).or(found.get(3))?;
    let implemented = found.get(1).or(found.get(4))?;
    Some((self_type.as_str(), implemented.as_str(), found.get(5)?.as_str()))
}

/// The names of a path, without type arguments or what a compiler adds.
fn parts(path: &str) -> Vec<&str> {
    static MADE_UP: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(\{.*\}|h[0-9a-f]{16})$"));

    let mut names = Vec::new();
    for piece in outside_type_arguments(path) {
        let separated =
            piece.split("->").flat_map(|part| part.split(['.', ':', '\\', '(', ')', '*', '&']));
        names.extend(separated.flat_map(split_at_hash));
    }
    names.retain(|name| !name.is_empty() && !MADE_UP.is_match(name));
    names
}

/// The pieces of text around each `<T>` and `[T]`. A bracket that never closes is part of a name,
/// as in Ruby's `<<`, and so is one that follows no name, as in `[Symbol.iterator]`.
fn outside_type_arguments(text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    let mut piece_start = 0;
    let mut opened_at = 0;
    let mut depth = 0;

    for (at, character) in text.char_indices() {
        let before = &text[..at];
        let opens = match character {
            '<' => text[at + 1..].starts_with(|next| !matches!(next, '<' | '=')),
            '[' => depth > 0 || before.ends_with(char::is_alphanumeric),
            _ => false,
        };
        let closes = depth > 0 && (character == ']' || character == '>' && !before.ends_with('-'));

        if opens {
            if depth == 0 {
                opened_at = at;
            }
            depth += 1;
        } else if closes {
            depth -= 1;
            if depth == 0 {
                pieces.push(&text[piece_start..opened_at]);
                piece_start = at + 1;
            }
        }
    }
    pieces.push(&text[piece_start..]);
    pieces
}

/// `Cart#checkout` is two names, but `#secret` and `r#type` are one each.
fn split_at_hash(part: &str) -> [&str; 2] {
    match part.split_once('#') {
        Some((owner, member)) if !owner.is_empty() && owner != "r" => [owner, member],
        _ => ["", part],
    }
}

/// `Outer$Inner` is two names, but `$scope` and `stream$` are one each.
fn nested_classes(name: &str) -> Vec<&str> {
    let names: Vec<_> = name.split('$').collect();
    if names.contains(&"") { vec![name] } else { names }
}

fn pattern(regex: &str) -> Regex {
    Regex::new(regex).expect("a test uses each pattern")
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    /// The parts with spaces between, then any `as Trait` and `(parameters)`.
    fn read(text: &str) -> String {
        let parsed = QualifiedName::parse(text);
        let mut words: Vec<_> = parsed.qualifiers.iter().map(ToString::to_string).collect();
        words.push(parsed.name.into());
        words.extend(parsed.of_trait.map(|name| format!("as {name}")));
        words.extend(parsed.parameters.map(|list| format!("({list})")));
        words.join(" ")
    }

    #[test]
    fn each_languages_spelling_comes_down_to_its_names() {
        for (text, parts) in [
            ("shop.Cart::checkout", "shop Cart checkout"),
            ("Cart#checkout", "Cart checkout"),
            ("Cart->checkout()", "Cart checkout ()"),
            (r"\App\Cart::checkout", "App Cart checkout"),
            ("Cart.prototype.checkout", "Cart checkout"),
            ("Outer$Inner.run", "Outer Inner run"),
            ("outer.<locals>.inner", "outer inner"),
            ("test_b[a-1.5]", "test_b"),
            ("main.(*Stack[...]).Push(0x1, {0x2})", "main Stack Push (0x1, {0x2})"),
            ("Tape<T>::rewind", "Tape rewind"),
            ("Tape<fn(a::B) -> [u8; 2]>::rewind::<T>", "Tape rewind"),
            ("demo::run::{{closure}}::h0123456789abcdef", "demo run"),
            ("<Plain as Debug>::fmt", "Plain fmt as Debug"),
            ("<&demo::Tape<T> as core::convert::From<u8>>::from", "Tape from as From"),
            ("demo::<impl Debug for Plain>::fmt", "Plain fmt as Debug"),
            ("Pen.put(List<String>, int)", "Pen put (List<String>, int)"),
            ("Gate::operator()", "Gate operator()"),
            ("Gate<T>::operator()(int) const", "Gate operator() (int)"),
            ("operator<<", "operator<<"),
            ("Gate::operator new[]", "Gate operator new[]"),
            ("Gate::operator bool", "Gate operator"),
            ("operator.add", "operator add"),
        ] {
            assert_eq!(read(text), parts, "{text}");
        }
    }

    #[test]
    fn punctuation_that_belongs_to_a_name_stays() {
        for name in ["#secret", "r#type", "~Gate", "<<", "<=>", "[]", "valid?", "a$b", "prototype"]
        {
            assert_eq!(read(&format!("stream$.{name}")), format!("stream$ {name}"));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..Default::default() })]

        #[test]
        fn any_text_has_a_name_from_itself(text in r"(operator| as |[-:.#$<>\[\](),a中 ]){1,12}") {
            let name = QualifiedName::parse(&text).name;
            prop_assert!(!name.is_empty() && text.contains(name));
        }
    }
}
