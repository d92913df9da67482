//! The forms of a target.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Target<'a> {
    Name(&'a str),
    InFile(&'a str, Place<'a>),
}

/// Lines and columns are as written, so they count from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Place<'a> {
    Name(&'a str),
    Line(u32),
    NameOnLine(u32, &'a str),
    Position(u32, u32),
}

impl Target<'_> {
    /// Reads from the right, since a path may hold colons too.
    pub fn parse(text: &str) -> Target<'_> {
        let Some((head, last)) = split_last(text) else { return Target::Name(text.trim()) };
        let with_line = split_last(head).and_then(|(path, line)| Some((path, number(line)?)));
        match (with_line, number(last)) {
            (Some((path, line)), Some(column)) => {
                Target::InFile(path, Place::Position(line, column))
            }
            (Some((path, line)), None) => Target::InFile(path, Place::NameOnLine(line, last)),
            (None, Some(line)) => Target::InFile(head, Place::Line(line)),
            (None, None) => Target::InFile(head, Place::Name(last)),
        }
    }
}

/// Splits at the last colon that is not half of `::`, nor that of a drive or a URI.
fn split_last(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_suffix(':').unwrap_or(text);
    let mut splits = text.rmatch_indices(':').map(|(at, _)| (&text[..at], &text[at + 1..]));
    splits.find(|(head, tail)| {
        !(head.is_empty() || head.ends_with(':') || tail.starts_with([':', '/', '\\']))
    })
}

fn number(text: &str) -> Option<u32> {
    let digits = !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    digits.then(|| text.parse().unwrap_or(u32::MAX))
}

/// The qualifiers of `a.b::c`, outermost first, and its last name.
pub(crate) fn split_name(name: &str) -> (Vec<&str>, &str) {
    let name = name.strip_suffix("()").unwrap_or(name);
    let mut parts: Vec<_> =
        name.split(['.', ':', '\\', '(', ')', '*']).filter(|part| !part.is_empty()).collect();
    let last = parts.pop().unwrap_or(name);
    (parts, last)
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::*;

    #[test]
    fn every_form_is_told_apart() {
        for (text, target) in [
            ("total", Target::Name("total")),
            ("Shape::area", Target::Name("Shape::area")),
            ("a.rs:Shape::area", Target::InFile("a.rs", Place::Name("Shape::area"))),
            ("a.py:3", Target::InFile("a.py", Place::Line(3))),
            ("a.py:3:total", Target::InFile("a.py", Place::NameOnLine(3, "total"))),
            ("a.py:3:5:", Target::InFile("a.py", Place::Position(3, 5))),
            (r"C:\x\a.py:3", Target::InFile(r"C:\x\a.py", Place::Line(3))),
            ("12:30.py:total", Target::InFile("12:30.py", Place::Name("total"))),
            ("a.py:99999999999", Target::InFile("a.py", Place::Line(u32::MAX))),
        ] {
            assert_eq!(Target::parse(text), target);
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), ..Default::default() })]

        #[test]
        fn a_printed_place_reads_back(path in "[a-z:/ 0-9中#%]{0,12}[a-z0-9]", line: u32, column: u32) {
            let text = format!("{path}:{line}:{column}");
            prop_assert_eq!(Target::parse(&text), Target::InFile(&path, Place::Position(line, column)));
        }

        #[test]
        fn any_text_reads_as_parts_of_itself(text in "[:./\\\\0-9a中 ()]{0,12}") {
            let (Target::Name(part) | Target::InFile(part, _)) = Target::parse(&text);
            prop_assert!(text.contains(part) && text.contains(split_name(part).1));
        }
    }
}
