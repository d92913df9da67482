//! The ways to point at a symbol.

use std::fmt;

use super::Item;

/// The symbol that a query is about. Text such as `"shop.py:total"` converts into one, and so
/// does any [`Item`] of an answer.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// `name` or `Type.method`, anywhere in the workspace.
    Name(String),
    /// Something in one file.
    InFile {
        /// The file, absolute or from the workspace's root.
        path: String,
        /// What is meant in it.
        selector: Selector,
    },
}

/// What a [`Target`] means in its file. Lines and columns count from 1.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Selector {
    /// The symbol that the file declares, or else uses, under this name.
    Name(String),
    /// What this line declares, else what it calls, else its one identifier.
    Line(u32),
    /// A line, and a name on it.
    NameOnLine(u32, String),
    /// A line and a column, which counts Unicode scalar values.
    Position(u32, u32),
}

impl Target {
    /// The one symbol of this name, which may be qualified, as in `Cart.checkout`.
    pub fn name(name: impl Into<String>) -> Target {
        Target::Name(name.into())
    }

    /// The symbol that a file declares, or else uses, under this name.
    pub fn name_in(path: impl Into<String>, name: impl Into<String>) -> Target {
        Target::in_file(path, Selector::Name(name.into()))
    }

    /// What a line declares, else what it calls, else its one identifier.
    pub fn line(path: impl Into<String>, line: u32) -> Target {
        Target::in_file(path, Selector::Line(line))
    }

    /// A name on a line.
    pub fn name_on_line(path: impl Into<String>, line: u32, name: impl Into<String>) -> Target {
        Target::in_file(path, Selector::NameOnLine(line, name.into()))
    }

    /// The identifier at a line and column.
    pub fn position(path: impl Into<String>, line: u32, column: u32) -> Target {
        Target::in_file(path, Selector::Position(line, column))
    }

    fn in_file(path: impl Into<String>, selector: Selector) -> Target {
        Target::InFile { path: path.into(), selector }
    }
}

impl From<&str> for Target {
    /// Reads from the right, since a path may hold colons too.
    fn from(text: &str) -> Target {
        let Some((head, last)) = split_at_last_colon(text) else {
            return match split_test_id(text) {
                Some((path, name)) => Target::name_in(path, name),
                None => Target::name(text.trim()),
            };
        };
        let path_and_line =
            split_at_last_colon(head).and_then(|(path, line)| Some((path, number(line)?)));

        match (path_and_line, number(last)) {
            (Some((path, line)), Some(column)) => Target::position(path, line, column),
            (Some((path, line)), None) => Target::name_on_line(path, line, last),
            (None, Some(line)) => Target::line(head, line),
            (None, None) => Target::name_in(head, last),
        }
    }
}

impl From<String> for Target {
    fn from(text: String) -> Target {
        text.as_str().into()
    }
}

impl From<&Item> for Target {
    fn from(item: &Item) -> Target {
        Target::position(&item.path, item.line, item.column)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Target::Name(name) => formatter.write_str(name),
            Target::InFile { path, selector } => match selector {
                Selector::Name(name) => write!(formatter, "{path}:{name}"),
                Selector::Line(line) => write!(formatter, "{path}:{line}"),
                Selector::NameOnLine(line, name) => write!(formatter, "{path}:{line}:{name}"),
                Selector::Position(line, column) => write!(formatter, "{path}:{line}:{column}"),
            },
        }
    }
}

/// Splits pytest's `tests/test_a.py::test_b`.
fn split_test_id(text: &str) -> Option<(&str, &str)> {
    text.split_once("::").filter(|(path, name)| path.ends_with(".py") && !name.is_empty())
}

/// Splits at the last colon that is not half of `::`, nor in brackets, nor that of a drive or a URI.
fn split_at_last_colon(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_suffix(':').unwrap_or(text);
    let mut splits = text.rmatch_indices(':').map(|(at, _)| (&text[..at], &text[at + 1..]));
    splits.find(|(head, tail)| {
        let is_in_brackets = tail.matches([')', ']']).count() > tail.matches(['(', '[']).count();
        !is_in_brackets
            && !head.is_empty()
            && !head.ends_with(':')
            && !tail.starts_with([':', '/', '\\'])
    })
}

/// A number too large to hold is still a number, so that the error is about the line.
fn number(text: &str) -> Option<u32> {
    let is_number = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| text.parse().unwrap_or(u32::MAX))
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn every_form_is_told_apart_and_reads_back() {
        for (text, target) in [
            ("total", Target::name("total")),
            ("Shape::area", Target::name("Shape::area")),
            ("a.rs:Shape::area", Target::name_in("a.rs", "Shape::area")),
            ("t/test_a.py::A::test_b[1:2]", Target::name_in("t/test_a.py", "A::test_b[1:2]")),
            ("Pen.put(Pen.java:12)", Target::name("Pen.put(Pen.java:12)")),
            ("app/(a)/[id].ts:run", Target::name_in("app/(a)/[id].ts", "run")),
            ("a.py:3", Target::line("a.py", 3)),
            ("a.py:3:total", Target::name_on_line("a.py", 3, "total")),
            ("a.py:3:5:", Target::position("a.py", 3, 5)),
            (r"C:\x\a.py:3", Target::line(r"C:\x\a.py", 3)),
            ("12:30.py:total", Target::name_in("12:30.py", "total")),
            ("a.py:99999999999", Target::line("a.py", u32::MAX)),
        ] {
            assert_eq!(Target::from(text), target);
            assert_eq!(Target::from(target.to_string()), target);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..Default::default() })]

        #[test]
        fn a_printed_place_reads_back(path in "[a-z:/ 0-9中#%]{0,12}[a-z0-9]", line: u32, column: u32) {
            let target = Target::position(path, line, column);
            prop_assert_eq!(Target::from(target.to_string()), target);
        }

        #[test]
        fn any_text_reads_as_parts_of_itself(text in "[:./\\\\0-9a中 ()]{0,12}") {
            let (Target::Name(part) | Target::InFile { path: part, .. }) = Target::from(&*text);
            prop_assert!(text.contains(&part));
        }
    }
}
