//! Tells from the text around a word that it declares nothing, without parsing.

use asklsp_text::Span;
use regex::bytes::{Regex, RegexBuilder};

/// How far a rule can see on each side, enough for a long list of imports.
const CONTEXT_BYTES: usize = 1024;

/// Regular expressions for the text just before and just after a word. Where both match, the
/// word is not the name of a symbol.
///
/// A rule needs positive evidence, so that a cut-off view can only make it fail. It must also
/// hold if that evidence is inside a comment or a string: so it cannot reach across the end of one.
pub(crate) type Use = (&'static str, &'static str);

pub(crate) struct Prefilter {
    rules: Vec<Rule>,
}

/// A compiled [`Use`]. A side without a regular expression matches any text.
struct Rule {
    before: Option<Regex>,
    after: Option<Regex>,
}

impl Prefilter {
    pub fn new(uses: &[Use]) -> Self {
        Prefilter { rules: uses.iter().map(Rule::new).collect() }
    }

    pub fn may_declare(&self, text: &str, name: Span) -> bool {
        let text = text.as_bytes();
        let Some(before) = text.get(..name.start as usize) else { return true };
        let Some(after) = text.get(name.end as usize..) else { return true };

        let after = &after[..after.len().min(CONTEXT_BYTES)];
        let padded;
        let before = match before.len().checked_sub(CONTEXT_BYTES) {
            Some(start) => &before[start..],
            None => {
                // The first line starts after a line break like any other.
                padded = [b"\n", before].concat();
                &padded
            }
        };

        !self.rules.iter().any(|rule| rule.matches(before, after))
    }
}

impl Rule {
    fn new(&(before, after): &Use) -> Rule {
        Rule { before: compile("", before, r"[ \t]*\z"), after: compile(r"\A[ \t]*", after, "") }
    }

    fn matches(&self, before: &[u8], after: &[u8]) -> bool {
        self.after.as_ref().is_none_or(|regex| regex.is_match(after))
            && self.before.as_ref().is_none_or(|regex| regex.is_match(before))
    }
}

fn compile(prefix: &str, pattern: &str, suffix: &str) -> Option<Regex> {
    if pattern.is_empty() {
        return None;
    }
    let anchored = format!("{prefix}(?:{pattern}){suffix}");
    let regex = RegexBuilder::new(&anchored).unicode(false).build();
    Some(regex.expect("built-in rules are valid"))
}
