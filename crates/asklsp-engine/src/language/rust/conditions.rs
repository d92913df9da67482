//! The code that `#[cfg(..)]` leaves out of a build.

use std::sync::LazyLock;

use asklsp_syntax::Syntax;
use asklsp_text::Span;
use cargo_metadata::cargo_platform::{Cfg, CfgExpr};
use regex::Regex;

use crate::language::pattern;

/// The parser recurses, and no real condition is longer.
const MAX_CONDITION_BYTES: usize = 2000;

/// What is set while one crate is compiled.
#[derive(Clone, Default)]
pub(crate) struct Options {
    pub set: Vec<Cfg>,
    /// Whether every feature is on, beside those that are listed.
    pub has_all_features: bool,
}

/// A stretch of code, and when it is compiled.
struct Region {
    span: Span,
    condition: CfgExpr,
}

impl Options {
    /// Takes options as `rustc --print cfg` spells them. One that cannot be read stays unset.
    pub fn add<'a>(&mut self, options: impl IntoIterator<Item = &'a str>) {
        self.set.extend(options.into_iter().filter_map(|option| option.parse().ok()));
    }

    fn meet(&self, condition: &CfgExpr) -> bool {
        match condition {
            CfgExpr::Not(inner) => !self.meet(inner),
            CfgExpr::All(parts) => parts.iter().all(|part| self.meet(part)),
            CfgExpr::Any(parts) => parts.iter().any(|part| self.meet(part)),
            CfgExpr::Value(Cfg::KeyPair(key, _)) if *key == "feature" && self.has_all_features => {
                true
            }
            other => other.matches(&self.set),
        }
    }
}

pub(super) fn conditional_code(text: &str, syntax: &Syntax) -> Vec<Span> {
    regions(text, syntax).iter().map(|region| region.span).collect()
}

/// The code that none of the builds has.
pub(crate) fn inactive_code(text: &str, syntax: &Syntax, builds: &[Options]) -> Vec<Span> {
    let regions = regions(text, syntax);
    let is_in = |region: &Region, build: &Options| {
        let mut around = regions.iter().filter(|outer| outer.span.covers(region.span));
        around.all(|outer| build.meet(&outer.condition))
    };

    let inactive = regions.iter().filter(|region| !builds.iter().any(|build| is_in(region, build)));
    inactive.map(|region| region.span).collect()
}

fn regions(text: &str, syntax: &Syntax) -> Vec<Region> {
    static ATTRIBUTE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"#!?\[\s*cfg\s*\(([^\]]*)\)\s*\]"));

    let mut regions = Vec::new();
    for found in ATTRIBUTE.captures_iter(text) {
        let attribute = Span::from(found.get_match().range());
        if syntax.is_prose(attribute.start) {
            continue;
        }

        // A macro's `#[cfg($condition)]` may be anything, so neither branch is known to be built.
        let written = Some(found[1].replace(['\n', '\r', '\t'], " "));
        let written = written.filter(|written| written.len() <= MAX_CONDITION_BYTES);
        let condition = written.and_then(|written| written.parse::<CfgExpr>().ok());

        let code = Code { text, syntax };
        let is_inner = found[0].starts_with("#!");
        let end = if is_inner { code.block_end(attribute.end) } else { code.item_end(attribute) };
        let span = Span { start: attribute.start, end };

        // In `cfg_if!`, the other branches follow.
        if text[..span.start as usize].ends_with("if ") {
            let others = Span { start: end, end: code.block_end(end) };
            let opposite = condition.clone().map(|own| CfgExpr::Not(own.into()));
            regions.push(Region { span: others, condition: opposite.unwrap_or(CfgExpr::False) });
        }
        regions.push(Region { span, condition: condition.unwrap_or(CfgExpr::False) });
    }
    regions
}

struct Code<'a> {
    text: &'a str,
    syntax: &'a Syntax,
}

impl Code<'_> {
    /// The end of the item, field, arm or statement that an attribute is on.
    fn item_end(&self, attribute: Span) -> u32 {
        let before =
            self.syntax.symbols.partition_point(|symbol| symbol.span.start < attribute.end);
        let item = self.syntax.symbols[..before].last().filter(|symbol| {
            symbol.span.covers(attribute) && attribute.end <= symbol.name_span.start
        });
        if let Some(item) = item {
            return item.span.end;
        }

        // A comma among an item's generics does not end it.
        let mut angles = 0;
        let mut outermost = self.marks(attribute.end).filter(|mark| mark.depth <= 0);
        let last = outermost.find(|mark| {
            match mark.byte {
                b'<' => angles += 1,
                b'>' => angles = (angles - 1).max(0),
                _ => {}
            }
            mark.depth < 0 || b";}".contains(&mark.byte) || mark.byte == b',' && angles == 0
        });
        last.map_or(self.text.len() as u32, |mark| mark.offset + 1)
    }

    fn block_end(&self, from: u32) -> u32 {
        let closing = self.marks(from).find(|mark| mark.depth < 0);
        closing.map_or(self.text.len() as u32, |mark| mark.offset)
    }

    /// The punctuation from an offset on.
    fn marks(&self, from: u32) -> impl Iterator<Item = Mark> {
        let bytes = self.text.as_bytes();
        let is_mark = move |&offset: &u32| {
            let at = offset as usize;
            let is_quoted = at > 0 && bytes[at - 1] == b'\'' && bytes.get(at + 1) == Some(&b'\'');
            b"()[]{}<>;,".contains(&bytes[at]) && !is_quoted && !self.syntax.is_prose(offset)
        };

        (from..bytes.len() as u32).filter(is_mark).scan(0, move |depth, offset| {
            let byte = bytes[offset as usize];
            *depth += i32::from(b"([{".contains(&byte)) - i32::from(b")]}".contains(&byte));
            Some(Mark { offset, byte, depth: *depth })
        })
    }
}

struct Mark {
    offset: u32,
    byte: u8,
    /// How many brackets are open after it, of those that the scan has passed.
    depth: i32,
}

#[cfg(test)]
mod tests {
    use asklsp_text::words;

    use super::*;
    use crate::language::parsed;

    #[test]
    fn code_is_inactive_if_no_build_meets_all_its_conditions() {
        let text = r#"
            #[cfg(windows)]
            impl<A, B> T for (A, B) where A: X, B: Y { fn f() { off(); } }
            #[cfg(feature = "a")]
            mod a {
                fn f() { on(); }
                #[cfg(not(feature = "b"))]
                fn g() { off(); }
            }
            #[cfg(all(unix,
                      not(feature = "b")))]
            fn g() {
                #[cfg(miri)]
                let x: Map<u8, u8> = off('}');
                match on() { #[cfg(miri)] 1 => off(), _ => on() }
            }
            // #[cfg(windows)]
            fn h() { on(); }
            cfg_if! { if #[cfg(unix)] { on(); } else { off(); } }
            cfg_if! { if #[cfg($any)] { off(); } else { off(); } }
            mod b { #![cfg(windows)] fn f() { off(); } }
            fn i() { on(); }
        "#;
        let mut usual = Options::default();
        usual.add(["unix"]);
        let builds = [Options { has_all_features: true, ..usual.clone() }, usual];

        let inactive = inactive_code(text, &parsed("a.rs", text), &builds);

        for (word, is_inactive) in [("on", false), ("off", true)] {
            for call in words::occurrences(text, word) {
                let is_covered = inactive.iter().any(|span| span.covers(call));
                assert_eq!(is_covered, is_inactive, "{}", &text[call.start as usize..]);
            }
        }
    }
}
