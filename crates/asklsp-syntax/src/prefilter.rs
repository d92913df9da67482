//! Tells from the text around a word that it declares nothing, without parsing.

use asklsp_text::Span;
use regex::bytes::{Regex, RegexBuilder};

/// How far a rule can see on each side, enough for a long list of imports.
const REACH_BYTES: usize = 1024;

/// Regular expressions for the text just before and just after a word. Where both match, the
/// word is not the name of a non-local symbol.
///
/// A rule needs positive evidence, so that a cut-off view can only make it fail. It must also
/// hold if that evidence is inside a comment or a string: so it cannot reach across the end of one.
pub(crate) type Use = (&'static str, &'static str);

pub(crate) struct Prefilter(Vec<(Option<Regex>, Option<Regex>)>);

impl Prefilter {
    pub fn new(uses: &[Use]) -> Self {
        let compile = |open: &str, pattern: &str, close: &str| {
            (!pattern.is_empty()).then(|| {
                RegexBuilder::new(&format!("{open}(?:{pattern}){close}"))
                    .unicode(false)
                    .build()
                    .expect("built-in rules are valid")
            })
        };
        let rule = |&(before, after): &Use| {
            (compile("", before, r"[ \t]*\z"), compile(r"\A[ \t]*", after, ""))
        };
        Prefilter(uses.iter().map(rule).collect())
    }

    pub fn may_declare(&self, text: &str, name: Span) -> bool {
        let text = text.as_bytes();
        let (Some(before), Some(after)) =
            (text.get(..name.start as usize), text.get(name.end as usize..))
        else {
            return true;
        };
        let after = &after[..after.len().min(REACH_BYTES)];
        // The first line starts after a line break like any other.
        let padded;
        let before = match before.len().checked_sub(REACH_BYTES) {
            Some(start) => &before[start..],
            None => {
                padded = [b"\n", before].concat();
                &padded
            }
        };
        let fits = |regex: &Option<Regex>, side| regex.as_ref().is_none_or(|it| it.is_match(side));
        !self.0.iter().any(|rule| fits(&rule.1, after) && fits(&rule.0, before))
    }
}
